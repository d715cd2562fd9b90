"""Ways to break a VM, each with the health that it must show and the words that `doctor` must say.

The rows that need no Salt are in crates/devvm-server/tests/it/broken_vms.rs.
"""

from typing import NamedTuple

import pytest

from container import Container
from lab.devvm import Server
from lab.process import run, wait_for, write
from lab.salt import VERSIONS, Master
from lab.vagrant import HOST_ADDRESS

pytestmark = pytest.mark.needs(VERSIONS[0])

APPLY = "salt-call state.apply >/dev/null 2>&1 || true"
RESTART = "systemctl restart salt-minion"
STARTED = "systemctl show --value -p InvocationID salt-minion"
STUCK = "{source_address: 0.0.0.0, source_publish_port: 22}"
CONF = "/etc/salt/minion.d/box.conf"
# The VM's one state runs /state, which a row can fill with any shell.
STATE = "work: {cmd.run: [name: sh /state]}"
JOBS = "/var/cache/salt/minion/proc"
RESULTS = "/var/lib/devvm-salt/results"
NOISY_GRAIN = r"""
import atexit, os
def noisy():
    os.write(1, b"\xff{\"local\": false}")
    atexit.register(print, "bye")
    return {"noisy": 1}
"""
OWN_OUTPUT = "output: yaml, output_file: /out, log_level: debug, whitelist_modules: [test, config]"


class Way(NamedTuple):
    break_it: str
    health: str
    words: list
    mend_it: str


OF_HIGHSTATES = {
    "the highstate is disabled": Way(
        f"salt-call state.disable highstate; {APPLY}",
        "highstate_failed",
        ["applied nothing", "state.enable highstate"],
        f"salt-call state.enable highstate; {APPLY}",
    ),
    "the box has test: True": Way(
        f"echo 'test: True' >{CONF}; {APPLY}",
        "highstate_failed",
        ["applied nothing", "test=False"],
        f"salt-call state.apply test=False; rm {CONF}",
    ),
    "a state fills the disk": Way(
        f"""mkdir /small; mount -t tmpfs -o size=64k none /small; cp -a {RESULTS}/. /small
        mount --bind /small {RESULTS}; echo 'cat /dev/zero >/small/ballast' >/state; {APPLY}
        devvm-agent report""",
        "highstate_failed",
        ["failed in 1 of 1 state: work"],
        f"umount {RESULTS}; : >/state; {APPLY}; devvm-agent report",
    ),
    "the run is killed": Way(
        f"echo 'pkill -9 -f bin/salt-call' >/state; {APPLY}",
        "highstate_failed",
        ["cut short"],
        f": >/state; {APPLY}",
    ),
    "a masterless run passes after a failure": Way(
        f"""echo false >/state; {APPLY}; mkdir -p /srv/salt; cd /srv/salt
        echo "base: {{'*': [own]}}" >top.sls; echo 'own: test.nop' >own.sls
        salt-call --local state.apply; devvm-agent report""",
        "highstate_failed",
        ["failed in 1 of 1 state: work"],
        f": >/state; {APPLY}",
    ),
    "a custom grain prints, and the box has its own ways of output": Way(
        f"""mkdir /grains; echo '{NOISY_GRAIN}' >/grains/noisy.py
        echo 'grains_dirs: [/grains]' >{CONF}; salt-call test.ping | grep -a 'local": false'
        echo '{{grains_dirs: [/grains], {OWN_OUTPUT}}}' >{CONF}""",
        "ok",
        ["the master answers the test.ping"],
        f"rm {CONF}",
    ),
}
OF_DAEMONS = {
    "the minion is stopped, beside a second one and a program of its name": Way(
        """systemctl stop salt-minion; mkdir /second; cd /second
        echo '{id: second, root_dir: /second, master_type: disable, file_client: local}' >minion
        systemd-run --unit=second salt-minion -c /second
        systemd-run --unit=reader tail -f /usr/bin/salt-minion
        timeout 60 sh -c 'until [ -e var/run/salt/minion/*pub.ipc ]; do sleep 0.2; done'
        devvm-agent report""",
        "minion_down",
        ["the minion is not running"],
        f"systemctl stop second reader; {RESTART}",
    ),
    "the daemon runs without our hooks": Way(
        f"""echo 'log_handlers_dirs: [/own]' >/own.conf; echo 'include: /own.conf' >/etc/salt/minion
        {RESTART}; devvm-agent status; devvm-agent report""",
        "unknown",
        ["without devvm's hooks", "log_handlers_dirs"],
        f"rm /etc/salt/minion; {RESTART}",
    ),
    "the disk is full before any job": Way(
        f"""mkdir /small; mount -t tmpfs -o size=64k none /small; mkdir /small/jobs
        mount --bind /small/jobs {JOBS}; cat /dev/zero >/small/ballast || true
        devvm-agent renew""",
        "minion_down",
        ["takes no jobs", "is full", "make room"],
        f"umount {JOBS}; devvm-agent renew",
    ),
    "a grain turns a blackout on": Way(
        f"echo 'grains: {{minion_blackout: true}}' >{CONF}; {RESTART}",
        "minion_down",
        ["takes no jobs", "minion_blackout"],
        f"rm {CONF}; {RESTART}",
    ),
    "the box has its own sock_dir and ipc_mode": Way(
        f"""echo '{{sock_dir: /run/own, ipc_mode: tcp}}' >{CONF}; systemctl reset-failed
        {RESTART}; devvm-agent status; devvm-agent report""",
        "ok",
        ["the master answers the test.ping"],
        f"rm {CONF}",
    ),
    "the box makes the daemon connect from a port that is taken": Way(
        f"echo '{STUCK}' >{CONF}; {RESTART}",
        "not_connected",
        ["daemon is not connected", "source_publish_port: 22"],
        f"rm {CONF}; systemctl reset-failed; {RESTART}",
    ),
}


@pytest.fixture
def server(scratch):
    """On a master of its own, whose states these tests change, and which they stop."""
    with Master(address=HOST_ADDRESS) as master, Server(master, scratch / "server") as server:
        write(master.root / "srv/salt/top.sls", "base: {'*': [common]}")
        write(master.root / "srv/salt/common.sls", STATE)
        yield server.init().start()


@pytest.fixture
def guest(host, server):
    """An attached machine that is well."""
    with Container("--stop-signal=SIGRTMIN+3") as guest:
        guest.id = host.run("attach", guest.target).word
        becomes(server, guest, "not_configured")
        guest.sh(": >/state; salt-call state.apply").ok()
        becomes(server, guest, "ok")
        yield guest


def becomes(server, guest, health, why=""):
    try:
        wait_for(lambda: server.vms()[guest.id]["health"] == health)
    except TimeoutError:
        pytest.fail(f"{why}: not {health}, but {server.vms()[guest.id]}")


@pytest.mark.parametrize("ways", [OF_HIGHSTATES, OF_DAEMONS], ids=["highstates", "daemons"])
def test_each_way_shows_its_health_and_the_doctor_says_why(ways, server, host, guest):
    for name, way in ways.items():
        guest.sh(way.break_it).ok()
        becomes(server, guest, way.health, name)
        doctor = host.run("doctor")
        assert all(word in doctor.out for word in way.words), (name, doctor.out)
        assert (doctor.status == 0) == (way.health in ("ok", "unknown")), (name, doctor.out)
        guest.sh(way.mend_it).ok()
        becomes(server, guest, "ok", f"after {name}")


def test_a_master_that_is_down_causes_no_restart_and_a_halt_is_no_fault(server, host, guest):
    before = guest.sh(STARTED).word
    server.master.daemon.kill()
    becomes(server, guest, "not_connected")
    assert "cannot reach the Salt master" in host.run("doctor").out
    guest.sh("devvm-agent mend; devvm-agent renew").ok()
    server.master.restart({})
    becomes(server, guest, "ok")
    assert guest.sh(STARTED).word == before

    for signal, health in (("STOP", "not_connected"), ("CONT", "ok")):
        guest.sh(f"systemctl kill --signal={signal} salt-minion; devvm-agent report").ok()
        becomes(server, guest, health)

    guest.sh(f"echo false >/state; {APPLY}").ok()
    run(["docker", "stop", "--time=60", guest.name]).ok()
    listed = server.vms()[guest.id]
    assert listed["health"] == "offline"
    assert listed["reason"] == "it is halted, and its last highstate failed in 1 of 1 state: work"
    assert "it is halted" in host.run("doctor").word
    run(["docker", "start", guest.name]).ok()
    becomes(server, guest, "highstate_failed")


def test_a_stuck_daemon_is_restarted_once_and_never_during_a_job(server, host, guest):
    def is_restarted_by(script):
        before = guest.sh(STARTED).word
        guest.sh(script).ok()
        return guest.sh(STARTED).word != before

    # The test alone decides when the agent looks.
    guest.sh(f"""systemctl stop devvm-report.path; echo 'sleep 600' >/state
        echo '{STUCK}' >{CONF}; {RESTART}; systemd-run --unit=job salt-call state.apply
        timeout 60 sh -c 'until pgrep -x sleep; do sleep 0.2; done'""").ok()
    assert not is_restarted_by("devvm-agent mend; systemctl is-active job")
    assert is_restarted_by("systemctl stop job; devvm-agent mend")
    wait_for(lambda: guest.sh("test -e /run/salt/minion/*pub.ipc").status == 0)
    assert not is_restarted_by("devvm-agent mend")

    guest.sh(f"rm {CONF}; for _ in $(seq 9); do {RESTART} || true; done").ok()
    assert "start-limit-hit" in guest.sh("systemctl show -p Result salt-minion").word
    host.run("attach", guest.target).ok()
    assert server.master.pings(guest.id)


def test_no_state_is_cut_short_whoever_runs_it(server, host, guest):
    own_restart = "rm /var/lib/devvm-salt/log_handlers/devvm_watcher.py; devvm-agent renew"
    guest.sh(f"echo '{own_restart}' >/state").ok()
    before = guest.sh(STARTED).word
    applied = server.master.run("salt", "--timeout=120", guest.id, "state.apply").ok()
    assert "the next renewal makes it" in applied.out and guest.sh(STARTED).word == before

    # This state runs the agent while the agent waits for it. Salt keeps no file for its job.
    guest.sh("""echo 'touch /begun; until [ -e /go ]; do sleep 0.1; done
        devvm-agent renew 2>/said; touch /ended' >/state
        salt-call schedule.add later function=state.apply hours=9 jid_include=False persist=False
        salt-call schedule.run_job later
        timeout 60 sh -c 'until [ -e /begun ]; do sleep 0.1; done'
        devvm-agent renew 2>/waits &
        timeout 60 sh -c 'until grep -q "Waiting for Salt" /waits; do sleep 0.1; done'
        touch /go; wait $!; rm /begun /ended""").ok()
    assert "another devvm-agent is at work" in guest.sh("cat /said").out
    assert guest.sh(STARTED).word != before

    guest.sh("echo 'touch /begun; sleep 8; touch /ended' >/state").ok()
    wait_for(lambda: server.master.pings(guest.id))
    server.master.run("salt", "--async", guest.id, "state.apply").ok()
    wait_for(lambda: guest.sh("test -e /begun").status == 0)
    assert "Waiting for Salt, which is running state.apply" in host.run("detach", guest.target).err
    guest.sh("test -e /ended").ok()
