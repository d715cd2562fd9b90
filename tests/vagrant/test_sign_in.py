"""Single sign-on from a first `vagrant up`, in a real Chromium at a real provider."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from helpers import answer_the_provider, browser_tab
from lab.devvm import Host
from lab.process import wait_for, write


@pytest.fixture
def host(scratch):
    """Nobody has logged in on it."""
    return Host(scratch / "host")


def test_a_first_up_signs_in_and_a_leavers_key_goes_by_itself(
    master, server, project, provider, chromium, expect, scratch
):
    provider.serve(server, 'recheck_every = "1s"\ngrace = "1s"')
    with (project.folder / "devvm.toml").open("a") as settings:
        settings.write(f'login = "sso"\npin = "{server.pin()}"\n')
    project.without_highstate()
    link = scratch / "link"
    browser = write(
        scratch / "browser", f'#!/bin/sh\necho "$1" >{link}.new; mv {link}.new {link}\n'
    )
    browser.chmod(0o755)

    with ThreadPoolExecutor() as pool, browser_tab(chromium) as page:
        up = pool.submit(project.vagrant, "up", env={"BROWSER": str(browser)})
        wait_for(lambda: link.exists() or (up.done() and up.result().ok()), 300)
        page.goto(link.read_text())
        answer_the_provider(page, "alice")
        expect(page.get_by_text("You are signed in to devvm")).to_be_visible()
    assert "as alice@example.com" in up.result().ok().out
    (vm,) = master.keys()
    assert master.pings(vm) and server.vms()[vm]["verified"]

    provider.tell("account", name="alice", disabled=True)
    wait_for(lambda: not master.keys())
    assert server.state(vm) == "lapsed"
