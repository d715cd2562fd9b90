"""A server that moves, replaces its CA or is restored, and is killed on the way."""

import itertools
import shutil

import pytest

from changing import Developer, Move
from helpers import key_id
from lab.devvm import Guest
from lab.faults import Saboteur
from lab.process import wait_for
from lab.salt import VERSIONS
from twins import beside_each, twin_masters


@pytest.mark.needs(VERSIONS[0])
def test_two_servers_get_new_addresses_and_then_a_new_ca(postgres, scratch):
    with twin_masters() as masters, beside_each(masters, postgres, scratch) as pair:
        developer = Developer(scratch, pair)
        moves = [Move(server) for server in pair]

        def go_on():
            developer.renew("running").ok()
            developer.host.run("list").ok()

        for step in *(move.begin for move in moves), *(move.end for move in moves):
            step()
            go_on()
        for step, server in zip(["prepare", "switch", "finish"], itertools.cycle(pair)):
            server.run("ca", step, *(["--yes"] if step == "finish" else [])).ok()
            for each in pair:
                each.restart()
            go_on()

        pair[0].kill()
        developer.assert_both_come_up_as_before(masters[1])
        pair[0].start()
        wait_for(lambda: all(master.keys() == developer.kept_ids() for master in masters))
        assert len(pair[0].run("login", "list", "--json").json()) == 1


def killed_at_each_write(server, *command, every=1):
    """Yields after each kill. Before each try, it puts the server's folder back as it was."""
    saboteur, before = Saboteur(server.folder), server.folder.with_name("before")
    shutil.copytree(server.folder, before, ignore=shutil.ignore_patterns("agents"))
    for nth in range(1, 3000, every):
        shutil.rmtree(server.folder)
        shutil.copytree(before, server.folder)
        saboteur.arm("kill", nth)
        done = server.run(*command, popen=saboteur.popen)
        if not saboteur.struck:
            assert done.ok() and nth > 10
            shutil.rmtree(before)
            return
        yield
    raise AssertionError("it never ends")


def test_each_step_of_a_new_ca_can_be_killed_at_any_write(server, scratch):
    guest = Guest(scratch / "guest")
    guest.run("join", "--server", server.url, stdin=server.key).ok()
    server.stop()
    # So that no start asks Salt for the master's settings.
    server.env = {}
    for step, stage in ("prepare", "prepared"), ("switch", "switched"), ("finish", "settled"):
        identity = guest.identity.read_bytes()
        for _ in killed_at_each_write(server, "ca", step):
            server.start()
            guest.run("renew").ok()
            server.kill()
            server.run("ca", step).ok()
            assert server.run("ca", "status", "--json").json()["stage"] == stage
            assert (server.folder / "next-ca.key").exists() == (stage != "settled")
            guest.identity.write_bytes(identity)
        server.start()
        guest.run("renew").ok()
        server.stop()


def test_a_restore_can_be_killed_and_run_again(server, host, scratch):
    kept, removed = (Guest(scratch / name).join(host.ticket(name)) for name in ("kept", "removed"))
    shutil.rmtree(server.folder / "agents")
    server.run("backup", scratch / "backup").ok()
    server.run("vm", "remove", removed).ok()
    server.run("key", "revoke", key_id(server.key)).ok()
    server.stop()
    for _ in killed_at_each_write(server, "restore", scratch / "backup", every=23):
        assert "may have come back" not in server.run("restore", scratch / "backup").ok().err
        assert list(server.vms()) == [kept]
        assert server.run("key", "list", "--json").json()[0]["state"] == "revoked"
