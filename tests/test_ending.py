"""The commands that end trust, against real masters and running minions."""

import pytest

from back_ends import away, beside, wait_for_its_looks
from helpers import enrolment, key_id, moving_clock, refused
from lab.devvm import Guest, Host
from lab.process import wait_for
from lab.salt import VERSIONS, Master, Minion
from sweeps import struck_at_each_write

V3006, V3007, V3008 = VERSIONS


def key_revoke(server, key):
    return "key", "revoke", key_id(key)


def login_revoke(server, key):
    return "login", "revoke", server.run("login", "list", "--json").json()[0]["id"]


def person_remove(server, key):
    return "person", "remove", "bob", "--yes"


def bobs_key(server):
    return server.run("key", "add", "linux-dev-vm", "--person", "bob").word


@pytest.mark.parametrize(
    ("command", "version", "place"),
    [(key_revoke, V3006, beside), (login_revoke, V3007, beside), (person_remove, V3008, away)],
)
def test_a_running_minion_loses_its_pillar_and_jobs_and_returns_only_by_a_new_join(
    scratch, command, version, place
):
    master = Master(version)
    with place(master, scratch) as server:
        if version == V3007:
            # From this Salt on, a request for a new AES key must have the master's present id.
            master.restart({"id": "renamed"})
            server.restart(env=server.env)  # As the package's unit does.
        key = bobs_key(server)
        host, guest = Host(scratch / "host").login(server, key), Guest(scratch / "guest")
        vm = guest.join(host.ticket("m1"))
        production = Minion.by_hand(master, scratch / "production", "prod-db")

        def who_runs(job):
            """By its effect, since the master would not list a removed minion's answer."""
            touch = f"touch {{{{ opts.root_dir }}}}/{job}"
            master.run("salt", "--timeout=5", "*", "cmd.run", touch, "template=jinja")
            return {root.name for root in (production.root, guest.root) if (root / job).exists()}

        with guest.minion(version) as minion, production:
            wait_for(lambda: who_runs("before") == {"production", "guest"}, 120)
            assert "dev_setting" in minion.call("pillar.items")

            assert "asked for a new AES key" in server.run(*command(server, key)).ok().err
            assert master.keys() == {"prod-db"}
            pillar = minion.attempt("pillar.items")
            assert pillar.status != 0 and "dev_setting" not in pillar.out
            wait_for(lambda: "the master has a new AES key" in server.log.read_text())
            wait_for(lambda: master.pings("prod-db"), 120)
            assert who_runs("after") == {"production"}

        refused(guest.run("renew"))
        refused(host.run("up", "--machine", "m1"))
        server.run("vm", "restore").ok()
        assert master.keys() == {"prod-db"}
        master.put_key(vm, (guest.pki_dir / "minion.pub").read_text())
        wait_for_its_looks(server, lambda: master.keys() == {"prod-db"})

        if command is person_remove:
            server.run("person", "allow", "bob").ok()
        joined = guest.join(host.login(server, bobs_key(server)).ticket("m1"))
        # A person's removal is for good, and a revocation is not.
        assert (joined == vm) == (command is not person_remove)
        assert "dev_setting" in minion.call("pillar.items")


@pytest.mark.needs("faketime")
def test_a_request_that_has_merely_gone_is_made_again(master, server, host, guest, scratch):
    env, set_clock = moving_clock(scratch)
    server.restart(env=env)
    Minion.by_hand(master, scratch / "production", "prod-db").call("test.ping")
    server.run("vm", "remove", guest.join(host.ticket("m1"))).ok()
    (master.cache_dir / ".dfn").unlink()
    set_clock("+90")
    wait_for((master.cache_dir / ".dfn").exists)
    assert "has not acted" in server.log.read_text()
    assert "the master has a new AES key" not in server.log.read_text()


@pytest.mark.parametrize("command", [key_revoke, person_remove])
def test_the_server_finishes_a_command_that_is_killed_at_any_write(master, server, command):
    key, vms = bobs_key(server), [enrolment() for _ in range(3)]
    for vm in vms:
        assert server.call("POST", "/v1/vms", key, vm).status == 200
    server.stop()
    server.env = {}  # So that no start asks Salt for the master's settings.
    outcomes = set()
    for _ in struck_at_each_write(server, "kill", *command(server, key), also=master.pki_dir):
        server.start()
        has_ended = server.call("POST", "/v1/vms", key, vms[0]).status != 200
        left = set() if has_ended else {vm["id"] for vm in vms}
        wait_for(lambda left=left: master.keys() == left)
        server.kill()
        outcomes.add(has_ended)
    assert outcomes == {False, True}
