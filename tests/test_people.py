"""People with real minions and a real Chromium. The Rust tests have the rules."""

import json
import re

from helpers import answer_the_provider, browser_tab, enrolment
from lab.devvm import Guest, Host
from lab.process import Daemon, wait_for


def test_a_device_flow_leads_to_a_vm_that_salt_can_target_by_its_person(
    master, server, provider, chromium, expect, scratch
):
    server.edit('# pillar_dir = "', f'pillar_dir = "{master.root}')
    provider.serve(server)
    host = Host(scratch / "host")
    argv = [host.program, "login", "--sso", "--server", server.url, "--pin", server.pin()]
    over_ssh = host.env | {"SSH_CONNECTION": "10.0.0.1 1 10.0.0.2 22"}
    login = Daemon(argv, scratch / "login.log", env=over_ssh)
    try:
        asked = wait_for(lambda: re.search(r"open (\S+) .* code (\S+)\n", login.log.read_text()))
        with browser_tab(chromium) as page:
            page.goto(asked[1])
            page.get_by_placeholder("Enter code").fill(asked[2])
            page.get_by_role("button", name="Continue").click()
            expect(page.get_by_role("heading", name="Confirm Device")).to_be_visible()
            page.get_by_role("button", name="Continue").click()
            answer_the_provider(page, "bob")
            assert login.process.wait(60) == 0, login.log.read_text()
    finally:
        login.kill()

    his, copy = Guest(scratch / "his"), Guest(scratch / "copy")
    vm = his.join(host.ticket("m1"))
    typed = copy.join(Host(scratch / "other").login(server, name="bob@example.com").ticket("m1"))

    def answering(*target):
        done = master.run("salt", "--static", "--out=json", *target, "test.ping")
        return {name for name, answer in json.loads(done.out or "{}").items() if answer is True}

    with his.minion(master.version), copy.minion(master.version):
        everyone = server.run("vm", "list", "--ids").word
        wait_for(lambda: answering("-L", everyone) == {vm, typed}, 120)
        assert answering("-I", "devvm:person:bob@example.com") == {vm}


def test_a_lead_is_asked_before_a_removal_and_another_site_cannot_send_it(
    master, server, chromium, expect, scratch
):
    server.change("# leads = ", "leads = ")
    vm = enrolment()
    assert server.call("POST", "/v1/vms", server.key, vm).status == 200
    key = server.run("key", "add", "linux-dev-vm", "--person", "alice").word
    lead = Host(scratch / "lead").login(server, key)

    with browser_tab(chromium) as page:
        page.goto(lead.run("open").word)
        page.get_by_role("link", name=vm["id"]).click()
        page.get_by_role("link", name="Remove").click()
        expect(page.get_by_role("heading", name=f"Remove {vm['id']}?")).to_be_visible()
        token = page.locator("[name=form_token]").get_attribute("value")

        # Another port is the same site to a cookie, and this one even knows the form's token.
        other = page.context.new_page()
        form = f'<form method=post action="{page.url}"><button name=form_token value={token}>Win'
        other.route(
            "https://127.0.0.1:1234/", lambda it: it.fulfill(body=form, content_type="text/html")
        )
        other.goto("https://127.0.0.1:1234/")
        other.get_by_role("button").click()
        expect(other.get_by_text("another site sent that form")).to_be_visible()
        assert master.keys() == {vm["id"]}

        page.get_by_role("button", name="Remove").click()
        page.get_by_role("status").get_by_role("link", name=vm["id"]).click()
        expect(page.get_by_text("alice, a lead of its group, removed it").first).to_be_visible()
    assert master.keys() == set()
