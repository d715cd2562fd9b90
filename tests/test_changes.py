"""A server that moves or replaces its CA, and is killed on the way."""

import itertools

import pytest

from changing import Developer, Move
from lab.devvm import Guest
from lab.process import wait_for
from lab.salt import VERSIONS
from sweeps import struck_at_each_write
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


def test_each_step_of_a_new_ca_can_be_killed_at_any_write(server, scratch):
    guest = Guest(scratch / "guest")
    guest.run("join", "--server", server.url, stdin=server.key).ok()
    server.stop()
    # So that no start asks Salt for the master's settings.
    server.env = {}
    for step, stage in ("prepare", "prepared"), ("switch", "switched"), ("finish", "settled"):
        identity = guest.identity.read_bytes()
        for _ in struck_at_each_write(server, "kill", "ca", step):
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
