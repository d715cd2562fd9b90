"""A release's host and agents, while today's server moves and replaces its CA."""

import pytest

from changing import Developer, Move
from helpers import refused
from lab.devvm import Guest, Host, program


@pytest.mark.parametrize("upgrades", [False, True])
def test_old_programs_need_no_new_key_before_the_end(master, server, scratch, builds, upgrades):
    old = builds["old"].programs
    server.take_the_hook()  # So that it takes the ids that an old agent draws.
    developer = Developer(scratch, [server], old)
    host, move = developer.host, Move(server)

    move.begin()
    developer.renew("running").ok()
    developer.point_at(move.url, move.old_url)
    assert developer.up("running") == developer.ids["running"]
    assert master.keys() == developer.kept_ids()
    move.end()

    for step in "prepare", "switch", "undo", "switch":
        server.run("ca", step).ok()
        server.restart()
        developer.renew("running").ok()
        assert developer.up("running") == developer.ids["running"]
    new_key = server.run("key", "add", "linux-dev-vm").word
    for name, key in ("early", server.key), ("late", new_key):
        Host(scratch / name, old).login(server, key).run("logout").ok()
        direct = Guest(scratch / f"{name}-guest", old)
        direct.run("join", "--server", server.url, stdin=key).ok()
        direct.run("leave").ok()

    status = server.run("ca", "status", "--json").json()
    assert {vm["id"] for vm in status["vms"]} == developer.kept_ids()
    assert [it["readiness"] for it in status["logins"] + status["vms"]] == ["old_program"] * 3
    assert "--yes" in server.run("ca", "finish").err

    if upgrades:
        host.program = program("devvm")
        host.run("list").ok()
    server.run("ca", "finish", "--yes").ok()
    refused(developer.renew("running"), "another certificate")
    if not upgrades:
        refused(host.run("open"), "new service key")
        host.run("login", stdin=new_key).ok()
    developer.assert_both_come_up_as_before(master)
    assert master.keys() == developer.kept_ids()
