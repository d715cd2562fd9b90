"""Any write of a join or a destroy may fail, or be the program's last. A retry converges."""

import itertools
import json

import pytest

from helpers import files_beneath
from lab import relay
from lab.devvm import Guest, Host
from lab.faults import Saboteur
from lab.process import wait_for

# Far more than the writes of one command, so that a loop that never ends fails.
MOST_STEPS = 400
FAULTS = pytest.mark.parametrize("fault", ["kill", "full"])


def steps(saboteur, fault):
    """Arms each step in turn, until one is past the end. Fails if the fault never struck."""
    for nth in itertools.count(1):
        assert nth < MOST_STEPS
        saboteur.arm(fault, nth)
        yield nth
        if not saboteur.struck:
            assert nth > 2
            return


def assert_enrolled_once(master, server, guest, vm):
    assert master.key_files() == {f"minions/{vm}": (guest.pki_dir / "minion.pub").read_text()}
    assert list(server.vms()) == [vm]
    assert json.dumps(vm) in (guest.root / "etc/salt/minion.d/zz-devvm.conf").read_text()
    assert [
        path for path in guest.root.rglob("*") if path.suffix in (".tmp", ".before-devvm")
    ] == []


def assert_failed_cleanly(done, saboteur, fault):
    """A full disk is survived or named. It is never a panic, or a usage error."""
    if not saboteur.struck:
        done.ok()
    elif fault == "kill":
        assert done.status == -9
    else:
        assert done.status == 0 or (done.status == 1 and "No space left" in done.err), done


@FAULTS
def test_each_step_of_the_agents_join(master, server, host, scratch, fault):
    saboteur = Saboteur(scratch / "guests")
    for nth in steps(saboteur, fault):
        guest = Guest(scratch / f"guests/{nth}")
        ticket = host.ticket(f"m{nth}")
        assert_failed_cleanly(
            guest.run("join", stdin=ticket, popen=saboteur.popen), saboteur, fault
        )
        registered = master.keys()
        vm = guest.join(ticket if nth % 2 else host.ticket(f"m{nth}"))
        assert registered <= {vm}, saboteur.struck
        assert_enrolled_once(master, server, guest, vm)
        host.run("destroy", "--machine", f"m{nth}").ok()
    assert len(server.vms("--all")) == nth


@FAULTS
def test_each_step_of_the_agents_leave(master, server, scratch, fault):
    saboteur = Saboteur(scratch / "guests")
    for nth in steps(saboteur, fault):
        guest = Guest(scratch / f"guests/{nth}")
        guest.run("join", "--server", server.url, stdin=server.key).ok()
        assert_failed_cleanly(guest.run("leave", popen=saboteur.popen), saboteur, fault)
        guest.run("leave").ok()
        assert master.keys() == set() and not any(files_beneath(guest.root).values())


@FAULTS
def test_each_step_of_the_hosts_first_up(master, server, scratch, fault):
    saboteur = Saboteur(scratch / "hosts")
    env = {"DEVVM_SERVER": server.url, "DEVVM_SERVICE_KEY": server.key}
    for nth in steps(saboteur, fault):
        host, guest = Host(scratch / f"hosts/{nth}"), Guest(scratch / f"guests/{nth}")
        host.env |= env
        first = host.run("up", "--machine", "m", popen=saboteur.popen)
        assert_failed_cleanly(first, saboteur, fault)
        early = {guest.join(first.out)} if first.out else set()
        vm = guest.join(host.ticket("m"))
        assert early <= {vm} == set(host.vms())
        assert_enrolled_once(master, server, guest, vm)
        host.run("destroy", "--machine", "m").ok()


@FAULTS
def test_each_step_of_the_hosts_destroy(master, server, host, scratch, fault):
    saboteur = Saboteur(host.home)
    for nth in steps(saboteur, fault):
        Guest(scratch / f"guests/{nth}").join(host.ticket(f"m{nth}"))
        first = host.run("destroy", "--machine", f"m{nth}", popen=saboteur.popen)
        assert_failed_cleanly(first, saboteur, fault)
        # Once it has succeeded, nobody will run it again, and any other command must do.
        host.run(*(["whoami"] if first.status == 0 else ["destroy", "--machine", f"m{nth}"])).ok()
        assert master.keys() == set() and server.vms() == {}
        assert [path.name for path in host.home.rglob("*.json")] == ["logins.json"]


@pytest.fixture
def saboteur(master, server):
    """For the server, whose background work is kept from using up the count."""
    server.edit("rotate_aes_key = true", "rotate_aes_key = false")
    saboteur = Saboteur(server.folder, master.pki_dir, master.cache_dir)
    server.restart(popen=saboteur.popen)
    return saboteur


def recover(server, saboteur, fault):
    saboteur.disarm()
    if fault == "kill":
        server.restart(popen=saboteur.popen)


@FAULTS
def test_each_step_of_the_servers_join(master, server, host, saboteur, scratch, fault):
    for nth in steps(saboteur, fault):
        guest = Guest(scratch / f"guests/{nth}")
        first = host.run("up", "--machine", f"m{nth}")
        if first.status == 0:
            first = guest.run("join", stdin=first.word)
        recover(server, saboteur, fault)
        assert first.status == 0 or saboteur.struck
        assert first.status != 0 or master.keys() == {first.word}
        # Without any retry, the master comes to match the records, and the audit trail does.
        wait_for(lambda: master.keys() == set(server.vms()))
        assert_enrolled_once(master, server, guest, guest.join(host.ticket(f"m{nth}")))
        host.run("destroy", "--machine", f"m{nth}").ok()
    assert_audited_once(server, nth)


@FAULTS
def test_each_step_of_the_servers_destroy(master, server, host, saboteur, scratch, fault):
    Guest(scratch / "guests/1").join(host.ticket("m1"))
    for nth in steps(saboteur, fault):
        first = host.run("destroy", "--machine", f"m{nth}").ok()
        recover(server, saboteur, fault)
        assert "is queued" in first.err or master.keys() == set()
        assert host.vms() == {} and master.keys() == set()
        Guest(scratch / f"guests/{nth + 1}").join(host.ticket(f"m{nth + 1}"))
    host.run("destroy", "--machine", f"m{nth + 1}").ok()
    assert_audited_once(server, nth + 1)


def assert_audited_once(server, count):
    events = server.run("audit", "--json").json()
    for action in ("enrol", "remove"):
        told = sorted(event["vm"] for event in events if event["action"] == action)
        assert told == sorted(server.vms("--all")) and len(told) == count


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
