"""Each Salt's highstates, whoever runs them, as the server comes to know of them."""

import pytest

from helpers import broken_link, files_beneath
from lab.process import run, wait_for, write
from lab.salt import VERSIONS, Master, Minion
from states import SECRET, TREES, hears_of, highstate_of, serve

NEW_EACH_TIME = {"cmd_yaml": "date '+token: t%%N'"}


@pytest.fixture(scope="module", params=VERSIONS)
def own_master(request):
    with Master(request.param, settings={"ext_pillar": [NEW_EACH_TIME]}) as master:
        yield master


@pytest.fixture
def server(own_master, new_server, scratch):
    with new_server(own_master, scratch / "server") as server:
        yield server.start()


def test_a_highstate_is_reported_whoever_runs_it(own_master, server, host, guest):
    master = own_master
    vm_id = guest.join(host.ticket("m1"))
    minion = guest.minion(master.version)
    runners = {
        "salt-call": lambda: minion.attempt("state.highstate"),
        "the master": lambda: master.run("salt", "--timeout=60", vm_id, "state.apply"),
    }
    with minion:
        wait_for(lambda: master.pings(vm_id))
        for name, run_highstate in runners.items():
            for tree in ("failing", "not compiling", "passing"):
                serve(master, tree)
                done = run_highstate()
                assert (done.status == 0) == (tree == "passing"), (name, done)
                assert tree == "passing" or SECRET in done.out, (name, done)
                hears_of(server, vm_id, tree)

        serve(master, "failing")
        # One run only: the minion's stop would cut a later one short.
        job = ["function=state.apply", "hours=1", "run_on_start=True"]
        master.run("salt", vm_id, "schedule.add", "hourly", *job).ok()
        hears_of(server, vm_id, "failing")

    assert host.vms()[vm_id]["report"]["salt_version"] == master.version
    assert "failed in 1 of 2 states: install-tools" in host.run("show", vm_id).word
    broken_link(guest.run("status", "--json"), "highstate", "install-tools")
    kept = files_beneath(server.folder) | files_beneath(guest.root / "var/lib/devvm-salt")
    kept[server.log] = server.log.read_bytes()
    failures = guest.root / "var/lib/devvm-salt/results/failures.json"
    assert [path for path, data in kept.items() if SECRET.encode() in data] == [failures]
    assert failures.stat().st_mode & 0o777 == 0o600


def test_a_state_that_only_followed_is_no_cause(own_master, server, host, guest):
    vm_id = guest.join(host.ticket("m1"))
    serve(own_master, "failing")
    followers = "".join(
        f"step{n}: {{test.succeed_without_changes: [require: [{needed}]]}}\n"
        for n, needed in enumerate(["install-tools", *(f"step{n}" for n in range(6))])
    )
    sls = f"{TREES['failing'].sls}{followers}last: test.fail_without_changes\n"
    write(own_master.root / "srv/salt/common.sls", sls)
    guest.minion(own_master.version).attempt("state.apply")
    wait_for(lambda: highstate_of(server, vm_id).get("failed") == 9)
    assert highstate_of(server, vm_id)["failed_ids"] == ["install-tools", "last"]
    causes = [it["name"] for it in host.run("causes", "--json").json() if it["kind"] == "state"]
    assert causes == ["install-tools", "last"]


def test_what_is_no_highstate_does_not_count(own_master, server, host, guest):
    vm_id = guest.join(host.ticket("m1"))
    minion = guest.minion(own_master.version)
    serve(own_master, "failing")
    minion.attempt("state.apply", "test=True")
    minion.attempt("state.apply", "common")
    minion.attempt("state.top", "top.sls")
    minion.attempt("state.highstate", "exclude=[{id: install-tools}]")
    assert guest.run("report", "--json").json()["highstate"] is None

    interrupt = "stop: {cmd.run: [name: 'kill -INT $PPID; sleep 5']}"
    write(own_master.root / "srv/salt/common.sls", interrupt)
    salt_call = [minion.programs / "salt-call", "-c", minion.config_dir]
    # Tests that run in the background inherit a SIGINT that is ignored.
    assert run(["env", "--default-signal=INT", *salt_call, "state.apply"]).out == ""
    wait_for(lambda: highstate_of(server, vm_id).get("outcome") == "unfinished")

    top = own_master.root / "srv/pillar/top.sls"
    before = top.read_text()
    write(top, "base: {'*': [nonesuch]}")
    minion.attempt("state.apply")
    write(top, before)
    wait_for(lambda: highstate_of(server, vm_id).get("outcome") == "pillar_failed")

    write(own_master.root / "srv/salt/top.sls", "base: {'prod-*': [common]}")
    minion.attempt("state.apply")
    wait_for(lambda: highstate_of(server, vm_id).get("outcome") == "no_states")

    # A copy starts afresh.
    copy = guest.join(host.ticket("a copy"))
    assert highstate_of(server, copy) == {}


def test_a_verdict_is_about_this_run(own_master, host, guest):
    def verdict(*choices, run=("state.apply",)):
        guest.join(host.ticket("m1", *choices))
        done = guest.minion(own_master.version).attempt(*run)
        return done, guest.run("report", "--json").json()["highstate"]["verdict"]

    serve(own_master, "passing")
    assert verdict("--pillarenv=base", "--saltenv=base")[1] == TREES["passing"].verdict
    done, said = verdict("--pillarenv=bsae")
    assert done.status != 0 and "no pillarenv bsae" in said and "no pillarenv bsae" in done.out
    assert "motd" not in done.out
    done, said = verdict("--saltenv=bsae")
    assert done.status != 0 and "no saltenv bsae" in said

    add_role = "add: {grains.list_present: [name: roles, value: db]}"
    write(own_master.root / "srv/salt/common.sls", add_role)
    for _ in range(2):
        assert "change to the grain roles has no effect" in verdict("--grain=roles[]=web")[1]
    assert verdict("--grain=other=1")[1] == "passed: 1 state, 0 changed"

    verdict(run=["state.disable", "highstate"])
    assert verdict()[1].startswith("applied nothing: `state.disable highstate`")


def test_the_boxs_returner_runs_and_our_faults_fail_no_job(own_master, server, host, guest):
    vm_id = guest.join(host.ticket("m1"))
    returned = guest.root / "returned"
    code = f"def returner(ret):\n    open({str(returned)!r}, 'a').write(ret['fun'])\n"
    write(guest.root / "returners/noting.py", code)
    own = {"return": "noting", "returner_dirs": [str(guest.root / "returners")]}
    minion = Minion(own_master.version, guest.root, own)
    serve(own_master, "passing")
    minion.call("state.apply")
    assert "state.apply" in returned.read_text()
    hears_of(server, vm_id, "passing", "unknown")  # No daemon is known to run.

    folder = guest.root / "var/lib/devvm-salt"
    (folder / "results").rename(folder / "moved")
    done = minion.attempt("state.apply").ok()
    assert "recorder" not in done.err and len(done.json()["local"]) == 2

    guest.run("leave").ok()
    assert [path for path in files_beneath(guest.root) if "devvm" in str(path)] == [
        guest.root / "var/lib/devvm/lock"
    ]
