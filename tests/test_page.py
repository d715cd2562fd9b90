"""The fleet page, in a real Chromium."""

import re

import pytest

from helpers import api_login, enrolment, problem
from lab.devvm import Guest, Host, Server
from lab.fleet import populate, report_of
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


def tab_to(page, html):
    """Returns how many presses it took."""
    for presses in range(1, 40):
        page.keyboard.press("Tab")
        if html in page.evaluate("document.activeElement.closest('body *')?.outerHTML ?? ''"):
            return presses
    pytest.fail(f"{html} is out of the keyboard's reach")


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

    tab_to(page, 'type="search"')
    page.keyboard.type("SRC/web\n")
    expect(page.locator("#vms tbody th")).to_have_text([web])
    tab_to(page, f'href="/vms/{web}?')
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name=web)).to_be_visible()
    expect(page.get_by_text(MARKUP, exact=True)).to_be_visible()
    assert page.locator("tbody tr td:nth-child(2)").all_inner_texts() == ["joined"]

    # Another's VM is as one that does not exist.
    page.goto(f"{server.url}/?show=all&q={theirs}")
    assert ids(page) == []
    assert page.goto(f"{server.url}/vms/{theirs}").status == 404
    expect(visit(link).get_by_role("status")).to_contain_text("has been used")

    # The operator sees all, and a refusal too.
    everyone = visit(server.run("open").word)
    expect(everyone.locator("#vms").get_by_text(MARKUP, exact=True)).to_be_visible()
    assert set(ids(everyone)) == {api, web, theirs} and everyone.locator("img, b").count() == 0
    everyone.get_by_role("searchbox").fill(f'">{MARKUP}')
    everyone.get_by_role("button", name="Search").click()
    expect(everyone.get_by_text("No VM matches")).to_be_visible()
    assert everyone.locator("img, b").count() == 0
    everyone.goto(f"{server.url}/vms/{web}")
    expect(everyone.get_by_text("someone else's VM")).to_be_visible()
    everyone.get_by_role("button", name="Sign out").click()
    expect(everyone.get_by_role("main")).to_contain_text("run devvm-server open")
    assert "devvm_page" not in server.log.read_text()


@pytest.mark.parametrize("width", [1280, 390], ids=["desk", "phone"])
@pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)
def test_an_operator_finds_an_owners_vm_and_reads_why(server, database, visit, expect, width):
    def enrol(owner, **report):
        body = enrolment()
        server.call("POST", "/v1/vms", api_login(server, owner=owner), body)
        if report:
            report = {"agent_version": "0.2.0", "salt_version": "3006.30"} | report
            assert server.call("POST", "/v1/vm/report", body["vm_token"], report).status < 300
        return body["id"]

    counts = {"passed": 1, "changed": 0, "failed": 1, "failed_ids": [MARKUP + "x" * 120]}
    highstate = {"at": "2026-01-01T00:00:00Z", "outcome": "failed", **counts}
    failed = enrol("alice", highstate=highstate, system=MARKUP)
    stopped = enrol("bob", minion_running=False)
    passed = highstate | {"outcome": "passed", "failed": 0, "failed_ids": []}
    evidence = {"minion_running": True, "minion_connected": True, "highstate": passed}
    well = enrol("alice", **evidence, salt_version="3008.6")
    enrol("carol")
    page = visit(server.run("open").word, viewport={"width": width, "height": 800})

    def check_layout():
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator("img, b").count() == 0
        sizes = "all => all.map(it => parseFloat(getComputedStyle(it).fontSize))"
        assert min(page.locator("main *:visible").evaluate_all(sizes)) >= 11

    def search(owner, health):
        page.get_by_label("Owner").fill(owner)
        page.get_by_role("combobox", name="Health").select_option(label=health)
        page.get_by_role("button", name="Search").click()

    expect(page.get_by_role("heading", name="2 VMs need attention")).to_be_visible()
    expect(page.locator("#versions")).to_contain_text("3006.30 on 2")
    check_layout()
    state = page.locator("#vms .state").first.bounding_box()
    assert state["x"] + state["width"] <= width

    rows = page.locator("#vms tbody th")
    search("Alice", "needs attention")
    expect(rows).to_have_text([failed])
    search("", "minion down")
    expect(rows).to_have_text([stopped])
    page.go_back()
    expect(rows).to_have_text([failed])
    expect(page.get_by_label("Owner")).to_have_value("Alice")
    expect(page.get_by_role("combobox", name="Health")).to_have_value("unwell")

    rows.get_by_role("link").click()
    expect(page.locator(".trouble")).to_contain_text(f"failed in 1 of 2 states: {MARKUP}")
    expect(page.locator(".trouble")).to_contain_text(f"salt {failed} state.apply")
    check_layout()
    page.get_by_role("link", name="All VMs").click()
    expect(rows).to_have_text([failed])

    page.get_by_role("link", name="3008.6").click()
    expect(rows).to_have_text([well])
    page.get_by_role("link", name="Audit trail").click()
    expect(page.get_by_role("link", name=stopped)).to_be_visible()
    check_layout()


@pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)
def test_an_operator_follows_a_cause_to_its_vms_and_acts_without_losing_the_place(
    server, database, visit, expect
):
    def fail(state, owner):
        body = enrolment() | {"owner": owner}
        assert server.call("POST", "/v1/vms", server.key, body).status == 200
        server.call("POST", "/v1/vm/report", body["vm_token"], report_of([state]))

    for number in range(103):
        fail("install-nginx", f"dev{number % 40}")
    for number in range(7):
        fail(f"{number}{MARKUP}{'x' * 150}", "bob")
    options = {"viewport": {"width": 390, "height": 800}, "color_scheme": "dark"}
    page = visit(server.run("open").word, **options)
    first = page.locator("#causes tbody tr").first
    expect(first).to_have_text(re.compile(r"^state install-nginx failed103\d+\w ago40$"))
    assert first.bounding_box()["y"] < 400
    tab_to(page, "2 rarer causes</summary>")
    page.keyboard.press("Enter")
    shown = page.locator("#causes tbody th:visible").all_inner_texts()
    assert shown == [it["cause"] for it in server.run("vm", "causes", "--json").json()]
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator("img, b").count() == 0

    first.get_by_role("link").press("Enter")
    expect(page.get_by_text("103 VMs, page 1 of 3")).to_be_visible()
    expect(page.locator("#vms tbody tr").first).to_contain_text("states: install-nginx")
    # The same search twice.
    for count in 104, 105:
        fail("install-nginx", "dev0")
        page.get_by_role("button", name="Search").click()
        expect(page.get_by_text(f"{count} VMs, page 1 of 3")).to_be_visible()

    page.get_by_role("link", name="Last", exact=True).click()
    expect(page.get_by_text("page 3 of 3")).to_be_visible()
    gone, *others = ids(page)
    page.get_by_role("link", name=gone).click()
    page.get_by_role("link", name="Remove").click()
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_role("status")).to_have_text(f"{gone} is now removed.")
    expect(page.get_by_text("104 VMs, page 3 of 3")).to_be_visible()
    assert ids(page) == others

    page.get_by_role("link", name="Audit trail").click()
    page.get_by_label("VM", exact=True).fill(gone)
    page.keyboard.press("Enter")
    expect(page.locator("tbody td:nth-child(2)")).to_have_text(["removed", "joined"])


@pytest.mark.needs(VERSIONS[0])
def test_it_pages_through_a_hundred_thousand_vms_in_light_and_dark(scratch, visit, expect):
    with Master() as master, Server(master, scratch / "server") as server:
        populate(server.init(), 100_000, by_links=True)
        page = visit(server.start().run("open").word)
        expect(page.get_by_text("100,000 VMs, page 1 of 2,000")).to_be_visible()
        page.get_by_role("link", name="Id", exact=True).click()
        page.wait_for_url(re.compile("sort=id"))
        for number in 2, 3, 4:
            assert tab_to(page, ">Next<") <= (20 if number == 2 else 3)
            page.keyboard.press("Enter")
            expect(page.get_by_text(f"page {number} of 2,000")).to_be_visible()
            # Only then does the keyboard start from the link's fragment.
            page.wait_for_load_state()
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
