"""The fleet page, in a real Chromium."""

import re

import pytest

from helpers import enrolment, problem
from lab.devvm import Guest, Host, Server
from lab.fleet import populate
from lab.salt import VERSIONS, Master

MARKUP = "<img src=x onerror=\"document.title='run'\"></td><b>é&amp;"


@pytest.fixture
def visit(chromium):
    """Opens a link in a new profile. In the end, nothing was asked of another host or blocked."""
    contexts, strays = [], []

    def visit(link, **options):
        contexts.append(chromium.new_context(ignore_https_errors=True, **options))
        page, origin = contexts[-1].new_page(), "/".join(link.split("/")[:3])
        page.on("request", lambda asked: asked.url.startswith(origin) or strays.append(asked.url))
        page.on(
            "console", lambda said: "Content Security" in said.text and strays.append(said.text)
        )
        page.goto(link)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert strays == []


def ids(page):
    return page.locator("#vms tbody th").all_inner_texts()


def test_a_developer_signs_in_searches_and_opens_a_vm_by_keyboard(
    server, host, scratch, visit, expect
):
    api, web = (
        Guest(scratch / name).join(host.ticket(name, "--project", f"/src/{name}", "--name", MARKUP))
        for name in ("api", "web")
    )
    other = Host(scratch / "other").login(server, name=MARKUP)
    theirs = Guest(scratch / "theirs").join(other.ticket("m1"))
    other.run("destroy", web)

    link = host.run("open").word
    page = visit(link)
    expect(page.get_by_role("heading", name="2 active")).to_be_visible()
    assert set(ids(page)) == {api, web} and "devvm_page" not in page.url
    (cookie,) = page.context.cookies()
    assert (cookie["httpOnly"], cookie["secure"], cookie["sameSite"]) == (True, True, "Lax")

    def tab_to(text):
        for _ in range(30):
            page.keyboard.press("Tab")
            if text in page.evaluate("document.activeElement.outerHTML"):
                return
        pytest.fail(f"{text} is out of the keyboard's reach")

    tab_to('type="search"')
    page.keyboard.type("SRC/web\n")
    expect(page.locator("#vms tbody th")).to_have_text([web])
    tab_to(f'href="/vms/{web}"')
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name=web)).to_be_visible()
    expect(page.get_by_text(MARKUP, exact=True)).to_be_visible()
    assert page.locator("tbody tr td:nth-child(2)").all_inner_texts() == ["enrol"]

    # Another's VM is as one that does not exist.
    page.goto(f"{server.url}/?show=all&q={theirs}")
    assert ids(page) == []
    assert page.goto(f"{server.url}/vms/{theirs}").status == 404
    expect(visit(link).get_by_role("status")).to_contain_text("has been used")

    # The operator sees all, and a refusal too.
    everyone = visit(server.run("open").word)
    expect(everyone.get_by_text(MARKUP, exact=True)).to_be_visible()
    assert set(ids(everyone)) == {api, web, theirs} and everyone.locator("img, b").count() == 0
    everyone.get_by_role("searchbox").fill(f'">{MARKUP}')
    everyone.get_by_role("button", name="Search").click()
    expect(everyone.get_by_text("No VM matches")).to_be_visible()
    assert everyone.locator("img, b").count() == 0
    everyone.goto(f"{server.url}/vms/{web}")
    expect(everyone.get_by_text("someone else's VM")).to_be_visible()
    everyone.get_by_role("button", name="Sign out").click()
    expect(everyone.get_by_role("alert")).to_contain_text("devvm open")
    assert "devvm_page" not in server.log.read_text()


@pytest.mark.needs(VERSIONS[0])
def test_it_pages_through_a_hundred_thousand_vms_in_light_and_dark(scratch, visit, expect):
    with Master() as master, Server(master, scratch / "server") as server:
        populate(server.init(), 100_000)
        page = visit(server.start().run("open").word)
        expect(page.get_by_text("100,000 VMs, page 1 of 2,000")).to_be_visible()
        page.get_by_role("link", name="Id", exact=True).click()
        page.wait_for_url(re.compile("sort=id"))
        page.get_by_role("link", name="Last", exact=True).click()
        expect(page.get_by_text("page 2,000 of 2,000")).to_be_visible()
        assert ids(page) == sorted(master.keys())[-50:]
        page.get_by_role("searchbox").fill("/dev4242/")
        page.keyboard.press("Enter")
        expect(page.locator("#vms tbody th")).to_have_count(10)

        full = server.call("POST", "/v1/vms", server.key, enrolment())
        problem(full, 409, "quota_exceeded", "limit of 100000")
        server.run("vm", "remove", ids(page)[0]).ok()
        assert server.call("POST", "/v1/vms", server.key, enrolment()).status == 200

        grounds = []
        for scheme in "light", "dark":
            page.emulate_media(color_scheme=scheme)
            ground = page.evaluate("getComputedStyle(document.body).backgroundColor")
            grounds.append(int(re.findall(r"\d+", ground)[0]))
        assert grounds[0] > 200 and grounds[1] < 50
