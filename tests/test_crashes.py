"""A join may be killed between any two steps. A retry ends with one id and one key."""

import itertools
import json

from lab import relay
from lab.devvm import Guest
from lab.faults import Saboteur

# Far more than the writes of one command, so that a loop that never ends fails.
MOST_STEPS = 400


def steps(saboteur, fault):
    """Arms each step in turn, until one is past the end. Fails if the fault never struck."""
    for nth in itertools.count(1):
        assert nth < MOST_STEPS
        saboteur.arm(fault, nth)
        yield nth
        if not saboteur.struck:
            assert nth > 3
            return


def assert_enrolled_once(master, server, guest, vm):
    assert master.key_files() == {f"minions/{vm}": (guest.pki_dir / "minion.pub").read_text()}
    assert list(server.vms()) == [vm]
    assert json.dumps(vm) in (guest.root / "etc/salt/minion.d/zz-devvm.conf").read_text()
    assert [
        path for path in guest.root.rglob("*") if path.suffix in (".tmp", ".before-devvm")
    ] == []


def test_the_agent_killed_at_each_step(master, server, host, scratch):
    saboteur = Saboteur(scratch / "guests")
    for nth in steps(saboteur, "kill"):
        guest = Guest(scratch / f"guests/{nth}")
        ticket = host.ticket(f"m{nth}")
        first = guest.run("join", stdin=ticket, popen=saboteur.popen)
        assert (first.status == -9) == bool(saboteur.struck)
        registered = master.keys()
        vm = guest.join(ticket if nth % 2 else host.ticket(f"m{nth}"))
        assert registered <= {vm}, saboteur.struck
        assert_enrolled_once(master, server, guest, vm)
        host.run("destroy", "--machine", f"m{nth}").ok()
    assert len(server.vms("--all")) == nth


def test_the_server_killed_at_each_step(master, server, host, scratch):
    server.edit("rotate_aes_key = true", "rotate_aes_key = false")
    saboteur = Saboteur(server.folder, master.pki_dir)
    server.restart(popen=saboteur.popen)
    ticket = host.ticket("m1")
    for nth in steps(saboteur, "kill"):
        guest = Guest(scratch / f"guests/{nth}")
        first = guest.run("join", stdin=ticket)
        saboteur.disarm()
        assert first.status == 0 or saboteur.struck
        assert first.status != 0 or master.keys() == {first.word}
        server.restart(popen=saboteur.popen)
        assert master.keys() == set(server.vms()), saboteur.struck  # Before any retry.
        assert_enrolled_once(master, server, guest, guest.join(ticket))
        host.run("destroy", "--machine", f"m{nth}").ok()
        ticket = host.ticket(f"m{nth + 1}")
    assert len(server.vms("--all")) == nth


def test_a_lost_answer_is_asked_for_again_under_the_same_id(master, server, host, guest):
    lost = []

    def once_the_key_is_written():
        if master.keys() and not lost:
            lost.extend(master.keys())
            return True
        return False

    with relay.serving(lambda c: relay.splice(c, server.port, once_the_key_is_written)) as port:
        vm = guest.join(host.ticket("m1", "--guest-server", f"127.0.0.1:{port}"))
    assert lost == [vm]
    assert_enrolled_once(master, server, guest, vm)
