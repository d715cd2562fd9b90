"""`highstate: true`, and `devvm apply` in a Vagrant project."""

import json
import os
import signal

import pexpect
import pytest

from applying import put, read_until, started, waits_for
from lab.devvm import Server
from lab.mirror import Mirror
from lab.process import environment, run, wait_for, write
from lab.salt import VERSIONS, Master
from lab.vagrant import HOST_ADDRESS

SECRET = "hunter2-from-the-vagrantfile"
NO_SALT_CALL = "! pgrep -f 'salt-cal[l]|seq 120[0]'"


@pytest.fixture
def server(scratch):
    """On a master of its own, since these tests change its states."""
    settings = {"fileserver_list_cache_time": 0}
    master = Master(address=HOST_ADDRESS, settings=settings, root=scratch / "master")
    with master, Server(master, scratch / "server") as server:
        yield server.init().start()


@pytest.fixture
def tree(server):
    return put(server.master.root / "srv/salt", {"top.sls": "base: {'*': [work]}"})


def devvm(project, *args):
    return project.host.run(*args, cwd=project.folder, env=project.env)


def without_vagrant(project, *args):
    """Any start of Vagrant fails."""
    write(project.host.folder / "bin/vagrant", "#!/bin/sh\nexit 9\n").chmod(0o755)
    path = {"PATH": f"{project.host.folder}/bin:{project.env['PATH']}"}
    return project.host.run(*args, cwd=project.folder, env=path)


@pytest.mark.needs("gnupg", VERSIONS[0])
def test_a_box_without_salt_gets_the_masters_version_or_none(project, server, host, scratch):
    project.docker('d.env = { "WITHOUT_SALT" => "1" }')
    project.vagrant("up", "--no-provision").ok()
    with Mirror(scratch / "mirror") as mirror:
        server.change("[salt]\n", f'[salt]\nmirror = "{mirror.url}/"\n')
        mirror.prepare_guest(project)
        mirror.offer(VERSIONS[-1])

        def is_refused(words):
            before = project.sh("find /etc/apt -type f").word
            done = project.vagrant("up")
            assert done.status == 1 and words in done.err, done
            assert project.sh("! command -v salt-call; find /etc/apt -type f").word == before

        other = "ID=plan9\nNAME=plan9\nVERSION_ID=4\nPRETTY_NAME='Plan 9'"
        project.sh(f'cd /etc; mv os-release debian_version /; echo "{other}" >os-release').ok()
        is_refused("cannot install on Plan 9")
        project.sh("mv /os-release /debian_version /etc").ok()
        is_refused(f"{mirror.url} lacks that version")

        mirror.offer(VERSIONS[0])
        # So that apt takes the new index, though it may be from the same second.
        project.sh("rm -rf /var/lib/apt/lists/*").ok()
        shown = project.vagrant("up").ok().out
    assert f"Installing Salt {VERSIONS[0]}, as the master has" in shown
    assert "The highstate passed: 3 states" in shown.splitlines()[-1]
    assert project.sh("dpkg-query --show salt-minion").word.split()[1] == VERSIONS[0]
    (vm,) = wait_for(lambda: [vm for vm in host.vms().values() if vm["health"] == "ok"])
    assert vm["id"] in project.sh("cat /etc/motd").word


@pytest.mark.needs(VERSIONS[0])
def test_a_week_with_one_vm(project, server, host, tree):
    project.edit("highstate: true", f'highstate: true, pillar: {{ db: {{ pass: "{SECRET}" }} }}')
    note = "/note: {file.managed: [contents: '{{ pillar.db.pass }} {{ grains.role }}']}\n"
    fails = "tools: {cmd.run: [name: 'test -e /fixed']}\n"
    grain = "def role():\n    return {'role': 'web'}\n"
    put(tree, {"top.sls": "base: {'G@role:web': [work]}", "_grains/role.py": grain})
    write(tree / "work.sls", note + waits_for("/go") + fails)

    with started(["vagrant", "up"], project.env, project.folder) as up:
        said = read_until(up, "[2/3] cmd.run slow (running for")
        assert said.index("Enrolled as") < said.index("[1/3] file.managed /note (changed)")
        assert SECRET not in project.sh("ps -eww -o args; touch /go").word
        last_words = up.stdout.read().split("devvm: error: ")[1]
        assert up.wait() == 1
    assert "cause: cmd.run tools, in work.sls" in last_words and last_words.count("\n") < 6
    (vm,) = wait_for(lambda: [id for id, it in host.vms().items() if it["report"]["highstate"]])
    assert "cmd.run tools, in work.sls" in without_vagrant(project, "show").word
    assert SECRET not in server.log.read_text() + json.dumps(server.vms())
    # The daemon has learned the new grain too.
    ask = ("salt", "--out=txt", vm, "grains.get", "role")
    wait_for(lambda: server.master.run(*ask).out.split() == [f"{vm}:", "web"])

    # The next `up` runs it again, here on a terminal. The one after that does not.
    project.sh("touch /fixed").ok()
    env = environment(project.env | {"TERM": "xterm"})
    env.pop("CI", None)
    terminal = pexpect.spawn("vagrant up", cwd=project.folder, env=env, timeout=180)
    terminal.expect_exact("[====        ] 2/3 cmd.run slow")
    terminal.expect("The highstate passed: 3 states")
    terminal.read()
    assert terminal.wait() == 0
    shown = project.vagrant("up").ok().out
    assert "devvm: the last highstate" in shown and "[1/3]" not in shown

    # `apply` has the Vagrantfile's pillar, and needs no Vagrant.
    write(project.folder / "salt/work.sls", note.replace("/note", "/mine"))
    without_vagrant(project, "apply", "--states", "salt").ok()
    assert project.sh("cat /mine").word == f"{SECRET} web"
    # Unless the guest's host key is another than it was.
    new_keys = "rm /etc/ssh/ssh_host_*; ssh-keygen -A; systemctl restart ssh"
    project.sh(new_keys).ok()
    assert "vagrant failed" in without_vagrant(project, "apply").err
    assert "passed: 3 states" in devvm(project, "apply").word

    project.sh("rm /go").ok()
    for command in (["vagrant", "provision"], [host.program, "apply"]):
        with started(command, project.env, project.folder) as running:
            read_until(running, "cmd.run slow (running for")
            os.killpg(running.pid, signal.SIGINT)
            assert running.wait(60) != 0
        wait_for(lambda: project.sh(NO_SALT_CALL).status == 0, 30)

    run(["docker", "stop", project.container()]).ok()
    assert "default is not running" in devvm(project, "apply").err
    project.vagrant("destroy", "--force").ok()
    assert not list((host.home / "runs").iterdir())


@pytest.mark.needs(VERSIONS[0])
def test_of_three_machines_one_fails(project, server, host, tree):
    project.configure("%w[web db cache].each { |name| config.vm.define(name) }")
    project.edit("highstate: true", "highstate: true, pillar: { a: 1 }")
    project.configure(
        'config.vm.define("db") { |db| db.vm.provision :devvm, highstate: true, pillar: { a: 0 } }'
    )
    write(tree / "work.sls", "work: {test.configurable_test_state: [result: {{ pillar.a == 1 }}]}")
    done = project.vagrant("up")
    assert done.status == 1 and done.err.count("the highstate failed in 1 of 1 state") == 1
    assert all(f"{name}: The highstate passed" in done.out for name in ("web", "cache"))
    again = project.vagrant("up")
    assert again.status == 1 and again.out.count("[1/1]") == again.out.count("db: [1/1]") == 1

    # Each waits until all three have begun.
    ids = {vm["name"]: vm_id for vm_id, vm in host.vms().items()}
    write(tree / "slow.sls", waits_for("/go"))
    with started([host.program, "apply", "slow", "work"], project.env, project.folder) as applying:
        said = ""
        while not all(f"{name}: [1/2] cmd.run slow (running" in said for name in ids):
            said += read_until(applying, "slow (running")
        for name in ids:
            project.sh("touch /go", name).ok()
        said = applying.stdout.read()
        assert applying.wait() == 1
    assert all(f"{name}: The run of slow, work passed" in said for name in ("web", "cache"))
    assert "error: db: the run of slow, work failed in 1 of 2 states" in said

    done = devvm(project, "apply", "--machine", "db", "--machine", "WEB", "--json")
    results = [(it["machine"], it["id"], it["passed"]) for it in json.loads(done.out)]
    assert done.status == 1 and results == [("db", ids["db"], False), ("web", ids["web"], True)]
    assert "name one of cache, db, web" in devvm(project, "show").err

    project.vagrant("halt", "db").ok()
    devvm(project, "destroy", "cache").ok()
    assert server.master.keys() == {ids["web"], ids["db"]}
    done = devvm(project, "apply")
    assert "skipping db: db is not running" in " ".join(done.err.replace("\n  cause", "").split())
    assert "cannot apply states to cache" in done.err and "web: The highstate passed" in done.out


@pytest.mark.needs(*VERSIONS[:2])
def test_a_box_with_a_newer_salt_that_is_not_root(project, tree):
    project.use_salt(VERSIONS[1])
    project.vagrant("up", "--no-provision").ok()
    project.sh("useradd salt; echo 'user: salt' >/etc/salt/minion.d/user.conf").ok()
    write(tree / "work.sls", "/tmp/note: {file.managed: [source: salt://note]}")
    write(tree / "note", "theirs")
    warning = f"Salt {VERSIONS[1]} is newer than the master's"
    assert warning in project.vagrant("up").ok().out
    assert warning in devvm(project, "show").word and warning in devvm(project, "doctor").word

    for text in ("mine", "edited"):
        write(project.folder / "salt/note", text)
        said = devvm(project, "apply", "--states", "salt").word
        assert "From your folder: 0 of 1 state (note)" in said
        assert project.sh("stat -c %U /tmp/note; cat /tmp/note").word.split() == ["salt", text]
