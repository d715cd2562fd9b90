"""What a release's programs stored, opened by today's."""

import pytest

from helpers import key_id, new_id, public_key, refused
from lab.devvm import Guest, Host, Server
from lab.process import wait_for

LISTINGS = ["vm list --all", "login list --all", "key list", "audit"]


def listings(server):
    return {line: server.run(*line.split(), "--json").json() for line in LISTINGS}


def register(server, vm):
    server.master.put_key(vm, public_key(), "minions_pre")
    return server.hook(vm, "register")[0]


@pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)
def test_an_installation_is_upgraded_whole(master, scratch, builds, database):
    old, new = builds["old"].programs, builds["new"].programs
    with Server(master, scratch / "server", programs=old) as server:
        server.init()
        if database:
            server.run("database", "move", "--to", database).ok()
        server.start().take_the_hook()
        host = Host(scratch / "host", old).login(server)
        kept, banned, queued = (
            Guest(scratch / name, old).join(host.ticket(name))
            for name in ("kept", "banned", "queued")
        )
        master.run("salt-key", "--yes", "--include-accepted", "--reject", banned).ok()
        wait_for(lambda: server.state(banned) == "lapsed")
        unregistered, removed = new_id(), new_id()
        assert register(server, unregistered) == register(server, removed) == 200
        assert server.hook(unregistered, "unregister")[0] == 200
        server.run("vm", "remove", removed).ok()
        revoked = server.run("key", "add", "linux-dev-vm").word
        server.run("key", "revoke", key_id(revoked)).ok()
        developers_page = server.page_session(host.run("open").word)
        operators_page = server.page_session(server.run("open").word)
        unused_ticket = host.ticket("later")
        server.stop()
        host.run("destroy", "--machine", "queued").ok()
        before = listings(server)

        server.program = new / "devvm-server"
        for line, rows in listings(server).items():
            assert len(rows) == len(before[line]) > 0
            for then, now in zip(before[line], rows, strict=True):
                assert then.items() <= now.items()
        server.start()

        host = Host(scratch / "host", new)
        assert set(host.vms()) == {kept, banned} and server.state(queued) == "removed"
        Guest(scratch / "kept", new).run("renew").ok()
        assert Guest(scratch / "kept", new).join(host.ticket("kept")) == kept
        refused(Guest(scratch / "banned", new).run("renew"), "lift the ban")
        later = Guest(scratch / "later", new).join(unused_ticket)
        assert (register(server, unregistered), register(server, removed)) == (200, 410)
        assert master.keys() == {kept, later, unregistered}
        assert server.call("GET", "/v1/group", revoked).body["code"] == "key_revoked"
        assert unregistered.encode() in operators_page("/").body
        assert kept.encode() in developers_page("/").body
        assert unregistered.encode() not in developers_page("/").body

        # A developer or a guest may still run the release on what today's programs wrote.
        assert set(Host(scratch / "host", old).vms()) == {kept, banned, later}
        Guest(scratch / "later", old).run("renew").ok()
