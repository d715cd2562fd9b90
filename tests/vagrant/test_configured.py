"""What `vagrant up` with :salt, and the server, say of a real guest's minion and highstate."""

import pytest

from helpers import broken_link
from lab.devvm import Server
from lab.process import wait_for, write
from lab.salt import VERSIONS, Master
from lab.vagrant import HOST_ADDRESS
from states import SECRET, TREES, hears_of, highstate_of, serve


@pytest.fixture
def server(version, scratch):
    """On a master of its own, since these tests change its states."""
    root = scratch / "master"
    settings = {
        "file_roots": {"base": [f"{root}/srv/salt"], "branch": [f"{root}/branch"]},
        "pillar_roots": {"base": [f"{root}/srv/pillar"], "dev": [f"{root}/dev"]},
        "state_top_saltenv": "base",
        "pillarenv": "base",
    }
    master = Master(version, address=HOST_ADDRESS, settings=settings, root=root)
    with master, Server(master, scratch / "server") as server:
        yield server.init().start()


@pytest.fixture
def project(project):
    project.highstate_by_vagrant()
    return project


def last_line(done):
    return (done.err if done.status else done.out).strip().splitlines()[-1]


@pytest.mark.parametrize("version", VERSIONS)
def test_vagrant_ends_with_the_highstates_result(project, server, host, version):
    project.use_salt(version)
    commands = {"failing": "up", "not compiling": "provision", "passing": "provision"}
    for name, command in commands.items():
        serve(server.master, name)
        done = project.vagrant(command)
        tree = TREES[name]
        assert (done.status == 0) == (name == "passing")
        assert last_line(done) == f"==> default: devvm: the highstate {tree.verdict}", done
        (vm_id,) = host.vms()
        hears_of(server, vm_id, name)
    assert host.vms()[vm_id]["report"]["salt_version"] == version

    def health_becomes(wanted):
        wait_for(lambda: server.vms()[vm_id]["health"] == wanted)

    # From here on it is systemd that has the agent report.
    serve(server.master, "failing")
    server.master.run("salt", "--timeout=60", vm_id, "state.apply")
    health_becomes("highstate_failed")
    # Salt's comments may hold secrets. The owner reads them in the guest, and the server never.
    assert SECRET in host.run("show", vm_id, "--json").word
    assert SECRET not in server.log.read_text() + server.run("vm", "show", vm_id, "--json").word
    if version != VERSIONS[0]:
        return
    broken_link(host.run("doctor", "--json", cwd=project.folder), "highstate", "install-tools")

    project.sh("systemctl stop salt-minion").ok()
    health_becomes("minion_down")
    assert "its minion is not running" in host.run("list").err
    line = last_line(project.vagrant("up").ok())
    assert "devvm: the last highstate, " in line and line.endswith(TREES["failing"].verdict)
    health_becomes("highstate_failed")

    project.sh("systemctl kill --signal=KILL salt-minion").ok()
    health_becomes("minion_down")
    project.sh("systemctl start salt-minion").ok()
    health_becomes("highstate_failed")

    # :salt succeeds in each of these, and the last highstate has passed.
    serve(server.master, "passing")
    project.sh("salt-call state.apply").ok()
    project.edit("run_highstate", 'salt_call_args: ["test=True"], run_highstate')
    assert "did not run the master's whole highstate" in last_line(
        project.vagrant("provision").ok()
    )
    project.edit('salt_call_args: ["test=True"], ', "")
    project.sh("salt-call state.disable highstate").ok()
    done = project.vagrant("provision")
    assert done.status == 1 and "applied nothing: `state.disable highstate`" in last_line(done)

    project.vagrant("halt").ok()
    assert server.vms()[vm_id]["health"] == "offline"


@pytest.mark.parametrize("version", VERSIONS)
def test_salt_may_be_busy_whoever_started_the_run(project, server, version):
    root = server.master.root
    project.use_salt(version)
    serve(server.master, "passing")
    slow = "touch /begun; sleep 8; echo >>/ended"
    write(root / "srv/salt/slow.sls", f"slow: {{cmd.run: [name: '{slow}']}}")
    job = "{function: state.sls, args: [slow], hours: 1, run_on_start: true}"
    write(root / "srv/pillar/dev.sls", f"schedule: {{slow: {job}}}")
    done = project.vagrant("up").ok()
    assert "Waiting for Salt, which is running state.sls" in done.out
    assert last_line(done).endswith(TREES["passing"].verdict)
    if version != VERSIONS[0]:
        return

    # A run that begins between the join and :salt's highstate.
    (vm,) = server.master.keys()
    write(root / "srv/pillar/dev.sls", "a: b")
    begun = "until rm /begun 2>/dev/null; do sleep 0.1; done"
    start = f"rm -f /begun; systemd-run salt-call state.sls slow; {begun}"
    salt = "config.vm.provision :salt"
    project.edit(salt, f'config.vm.provision :shell, inline: "{start}"\n{salt}')
    assert last_line(project.vagrant("provision").ok()).endswith(TREES["passing"].verdict)

    # A new grain takes a restart, which waits for the master's job. :salt alone brings that too.
    project.sh("rm /ended").ok()
    project.edit("provision :devvm", 'provision :devvm, grains: { role: "new" }')
    server.master.run("salt", "--async", vm, "cmd.run", "sleep 15; touch /ended").ok()
    shown = project.vagrant("provision", "--provision-with", "salt").ok().out
    assert "Waiting for Salt, which is running cmd.run" in shown
    assert project.sh("test -e /ended; salt-call --out=txt grains.get role").word == "local: new"


@pytest.mark.parametrize("version", VERSIONS[:1])
def test_a_vm_on_a_branch_with_a_role_beside_one_on_base(project, server, host, version):
    root = server.master.root
    for folder, env in (("srv/salt", "base"), ("branch", "branch")):
        write(root / folder / "top.sls", f"{env}: {{'*': [note]}}")
        facts = f"{env} {{{{ grains.get('role', 'none') }}}} {{{{ pillar.dev_setting }}}}"
        write(root / folder / "note.sls", f"/note: {{file.managed: [contents: '{facts}']}}")
    write(root / "dev/top.sls", "dev: {'*': [own]}")
    write(root / "dev/own.sls", "dev_setting: from-dev")
    project.configure('config.vm.define "plain"')
    project.configure('config.vm.define("web") { |web| web.vm.provision :devvm, **{} }')

    for bad, cause in {
        "grains: { gpu: true }": "the grain gpu must be text, and is true",
        'grains: "role=web"': "`grains` must be a hash",
        'saltenv: "my branch"': "holds a space",
    }.items():
        project.edit("**{}", bad)
        assert cause in project.vagrant("up", "web").err
        project.edit(bad, "**{}")
    assert not list(project.folder.glob(".vagrant/machines/web/*/id"))

    odd = "{{ 7*7 }}: #\n'\" é"
    grains = r"""{ role: :web, tier: "1.10", disks: [1, "no"], odd: "{{ 7*7 }}: #\n'\" é" }"""
    options = f'grains: {grains}, saltenv: "branch", pillarenv: "dev"'
    project.edit("**{}", options)
    project.vagrant("up").ok()
    ids = {vm["name"]: vm_id for vm_id, vm in host.vms().items()}

    def on_web(*job):
        return server.master.run("salt", "--out=json", ids["web"], *job).json()[ids["web"]]

    assert project.sh("cat /note", "web").word == "branch web from-dev"
    assert project.sh("cat /note", "plain").word == "base none for-dev"
    seen = on_web("grains.item", "tier", "disks", "odd")
    assert seen == {"tier": "1.10", "disks": ["1", "no"], "odd": odd}
    reported = wait_for(lambda: highstate_of(server, ids["web"]))
    assert (reported["saltenv"], reported["pillarenv"]) == ("branch", "dev")

    # The box's own grains stay beside ours, also once states have cleaned minion.d and taken over.
    for change, site in {
        "echo 'grains: {site: main, disks: [x]}' >minion": "main",
        "rm minion.d/zz-*; echo '{grains: {site: own}, saltenv: base}' >minion.d/own.conf": "own",
    }.items():
        project.sh(f"cd /etc/salt; {change}; systemctl restart salt-minion", "web").ok()
        seen = project.sh("salt-call --local --out=json grains.item site disks", "web").json()
        assert seen["local"] == {"site": site, "disks": ["1", "no"]}
    project.sh("grep include /etc/salt/minion; rm /etc/salt/minion.d/own.conf", "web").ok()

    project.edit(options, "**{}")
    project.vagrant("provision", "web").ok()
    assert project.sh("cat /note", "web").word == "base none for-dev"
    assert on_web("grains.get", "role") == "" and host.vms().keys() == set(ids.values())
