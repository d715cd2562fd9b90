"""The plugin and the examples, from `up` to a configured VM."""

import contextlib
import json
import shutil
import threading
from pathlib import Path

import pexpect

from helpers import CREDENTIAL, ID, inside_ticket
from lab.devvm import Host, program
from lab.process import environment, free_port, run, wait_for, write
from lab.vagrant import HOST_ADDRESS, Project

DEVVM = "config.vm.provision :devvm"
MINION_STARTED = "systemctl show --value -p InvocationID salt-minion"


def had_a_session_before_its_minion_started(master, project, vm):
    """Otherwise two workers of the master can each make one, and then disagree."""
    show = "systemctl show --value --timestamp=us+utc -p ExecMainStartTimestamp salt-minion"
    started = float(project.sh(f'date --date="$({show})" +%s.%N').word)
    return (master.cache_dir / "sessions" / vm).stat().st_mtime < started


def test_a_vm_keeps_one_id_from_up_to_destroy(master, host, project):
    project.vagrant("destroy", "--force").ok()  # It was never created.
    assert "Signing in" in project.vagrant("up").ok().out
    (vm,) = master.keys()
    assert ID.fullmatch(vm) and project.sh("hostname").word == vm
    assert project.sh("cat /etc/motd").word == f"{vm} is managed by Salt."
    listed = host.run("list", cwd="/").word.splitlines()[1].split()
    assert listed[:3] == [vm, "linux-dev-vm", "active"]
    assert str(project.folder) in listed and "default" in listed
    wait_for(lambda: master.run("salt", "--out=txt", vm, "test.ping").out.strip() == f"{vm}: True")
    assert had_a_session_before_its_minion_started(master, project, vm)

    started = project.sh(MINION_STARTED).word
    assert "Signing in" not in project.vagrant("provision").ok().out
    assert project.sh(MINION_STARTED).word == started

    for commands in (["halt"], ["up"]), (["reload"],):
        outputs = [project.vagrant(*command).ok().out for command in commands]
        assert f"Enrolled as {vm}" in outputs[-1] and "Restarting" not in outputs[-1]
        assert project.sh("hostname; systemctl is-active salt-minion").word.split() == [
            vm,
            "active",
        ]
    assert master.keys() == {vm}

    declined = pexpect.spawn("vagrant destroy", cwd=project.folder, env=environment(project.env))
    declined.expect(r"\[y/N\]", timeout=120)
    declined.sendline("n")
    declined.expect("will not be destroyed", timeout=120)
    declined.read()
    assert master.keys() == {vm}

    project.vagrant("halt").ok()
    assert f"Removed {vm}" in project.vagrant("destroy", "--force").ok().out
    assert master.keys() == set() and host.vms() == {}


def test_a_guest_without_salt_joins_and_the_salt_provisioner_installs_it(master, project):
    project.highstate_by_vagrant()
    project.docker('d.env = { "WITHOUT_SALT" => "1" }')
    bootstrap = "#!/bin/sh\nset -e\n/opt/salt/install\nsystemctl enable --now salt-minion\n"
    write(project.folder.parent / "install-salt.sh", bootstrap)
    project.edit(f"  {DEVVM}\n", "")  # Even if it is listed after :salt.
    project.edit("\nend", f"\n  {DEVVM}\nend")
    assert "Salt is not installed yet" in project.vagrant("up").ok().out
    (vm,) = master.keys()
    assert vm in project.sh("cat /etc/motd").word and master.keys("minions_pre") == set()
    assert had_a_session_before_its_minion_started(master, project, vm)


def test_after_a_failed_join_the_next_up_enrols_and_provisions(master, server, project):
    closed = free_port()
    project.edit(DEVVM, f'{DEVVM}, guest_server: "https://{HOST_ADDRESS}:{closed}"')
    failed = project.vagrant("up")
    assert failed.status == 1 and f"cannot reach {HOST_ADDRESS}:{closed}" in failed.err
    assert master.keys() == set()

    project.edit(f"{HOST_ADDRESS}:{closed}", f"{HOST_ADDRESS}:{server.port}")
    server.edit(f"publish_port = {master.publish_port}", f"publish_port = {closed}")
    server.restart()
    failed = project.vagrant("up")
    assert failed.status == 1 and f"port {closed} of {HOST_ADDRESS}" in failed.err
    assert "key" not in failed.err
    (vm,) = master.keys()

    server.edit(f"publish_port = {closed}", f"publish_port = {master.publish_port}")
    server.restart()
    project.sh("echo 'id: impostor' >/etc/salt/minion.d/zzz.conf").ok()
    failed = project.vagrant("up")
    assert failed.status == 1 and 'zzz.conf has `id: "impostor"`' in failed.err

    project.sh("rm /etc/salt/minion.d/zzz.conf").ok()
    project.vagrant("up").ok()
    assert master.keys() == {vm} and vm in project.sh("cat /etc/motd").word


def test_a_fresh_clone_fails_before_the_boot_or_asks_for_the_key(master, server, scratch):
    with Project(Host(scratch / "new"), server) as project:
        project.without_highstate()

        def fails_early(words, **options):
            done = project.vagrant("up", **options)
            assert done.status == 1 and words in done.err and "Creating" not in done.out

        fails_early("cannot run `devvm`", env={"PATH": "/usr/local/bin:/usr/bin:/bin"})
        fails_early("you are not logged in")
        server.kill()
        fails_early("cannot reach", env={"DEVVM_SERVICE_KEY": server.key})
        server.start()
        project.edit(DEVVM, f'{DEVVM}, gruop: "x"')
        fails_early("gruop", env={"DEVVM_SERVICE_KEY": server.key})
        project.edit(', gruop: "x"', "")
        project.host.run("logout").ok()

        terminal = pexpect.spawn(
            "vagrant up", cwd=project.folder, env=environment(project.env), timeout=300
        )
        terminal.expect("Service key for group linux-dev-vm")
        terminal.waitnoecho()
        terminal.sendline(server.key)
        shown = terminal.read().decode()
        assert terminal.wait() == 0, shown
        assert len(master.keys()) == 1 and server.key not in shown


@contextlib.contextmanager
def watching_arguments():
    """Collects the command lines of all processes, the guest's too."""
    seen, stop = set(), threading.Event()

    def watch():
        while not stop.wait(0.005):
            for path in Path("/proc").glob("[0-9]*/cmdline"):
                with contextlib.suppress(OSError):
                    seen.add(path.read_bytes().decode(errors="replace"))

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield seen
    finally:
        stop.set()
        thread.join()


def test_no_secret_is_in_any_output_or_arguments_and_none_of_the_hosts_in_the_guest(
    master, server, scratch
):
    host = Host(scratch / "new")
    with Project(host, server) as project:
        # This devvm notes each ticket on its way.
        spy = f'#!/bin/bash\nset -o pipefail\n{program("devvm")} "$@" | tee -a {scratch}/results\n'
        write(scratch / "bin/devvm", spy).chmod(0o755)
        env = {"DEVVM_SERVICE_KEY": server.key, "PATH": f"{scratch}/bin:{project.env['PATH']}"}
        with watching_arguments() as arguments:
            runs = [project.vagrant("up", "--debug", env=env).ok()]
        runs.append(project.vagrant("provision", "--machine-readable", env=env).ok())
        private = project.sh("cat /etc/salt/pki/minion/minion.pem").word.splitlines()[10]
        identity = project.sh("cat /var/lib/devvm/identity.json").word
        project.sh("echo broken >/var/lib/devvm/identity.json").ok()
        for flag in ("--debug", "--machine-readable"):
            runs.append(project.vagrant("provision", flag, env=env))
            assert runs[-1].status == 1 and "damaged" in runs[-1].out + runs[-1].err

        lines = (scratch / "results").read_text().splitlines()
        requests = [json.loads(line) for line in lines if line.startswith('{"')]
        tickets = sorted({"".join(it["secrets"]) for it in requests if it.get("secrets")})
        hosts = CREDENTIAL.findall("".join(path.read_text() for path in host.home.rglob("*.json")))
        hosts += [server.key, *tickets, *(inside_ticket(ticket)["pass"] for ticket in tickets)]
        assert len(tickets) == 4 and len(hosts) == 11
        assert any("devvm-agent\0join" in line for line in arguments)
        shown = [*(done.out + done.err for done in runs), *arguments]
        shown += [
            server.log.read_text(),
            master.daemon.log.read_text(),
            project.sh("journalctl").out,
        ]
        shown = "".join(shown)
        assert "printf" in shown
        assert [
            s for s in [*hosts, *CREDENTIAL.findall(identity), private] if s[-40:] in shown
        ] == []

        project.sh(f"echo {tickets[0]} >/tmp/planted").ok()
        search = "grep -rlsFf - -D skip /etc /home /root /run /tmp /usr/local /vagrant /var"
        in_guest = ["docker", "exec", "-i", project.container(), *search.split()]
        assert run(in_guest, stdin="\n".join(hosts)).out.split() == ["/tmp/planted"]


def test_the_agent_comes_from_the_first_of_four_sources(server, host, project, scratch):
    project.without_highstate()
    agent = program("devvm-agent").read_bytes()

    def marked(path, mark):
        """The same program, with bytes after its end that tell where it came from."""
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(agent + mark.encode().rjust(10))

    def provision_gives(mark, fresh=True):
        if fresh:
            project.sh("rm /usr/local/bin/devvm-agent").ok()
        done = project.vagrant("provision").ok()
        assert project.sh("tail -c 10 /usr/local/bin/devvm-agent").word == mark
        return done.out

    # Beside this devvm is an agent for another processor, as on a host that emulates its guests.
    beside = scratch / "bin/devvm-agent"
    beside.parent.mkdir()
    beside.write_bytes(agent[:18] + (22).to_bytes(2, "little") + agent[20:])
    shutil.copy(program("devvm"), beside.parent)
    project.env["PATH"] = f"{beside.parent}:/usr/local/bin:/usr/bin:/bin"
    (on_server,) = server.folder.glob("agents/*/devvm-agent")
    on_server.unlink()
    failed = project.vagrant("up")
    assert failed.status == 1 and "has no agent for" in failed.err

    marked(on_server, "server")
    assert "Downloading" in provision_gives("server", fresh=False)
    assert "Downloading" not in provision_gives("server")
    (cached,) = (host.home / "agents").iterdir()
    cached.write_bytes(b"damaged")
    assert "Downloading" in provision_gives("server")

    marked(beside, "beside")
    provision_gives("server", fresh=False)  # The guest's own is of this version.
    provision_gives("beside")

    marked(project.folder / "my agent", "configured")
    project.edit(DEVVM, f'{DEVVM}, agent: "my agent"')
    provision_gives("configured", fresh=False)


def test_the_two_groups_example(master, server, host):
    host.login(server, server.add_group("linux-qa-vm"))
    with Project(host, server, "two-groups") as project:
        project.vagrant("up").ok()
        names = {vm["name"]: vm["id"] for vm in host.vms().values()}
        assert names["qa"].startswith("linux-qa-vm-") and set(names.values()) == master.keys()
        assert project.sh("test -f /etc/gitconfig", "dev").status == 0
        assert project.sh("test -f /etc/motd -a ! -f /etc/gitconfig", "qa").status == 0
        project.vagrant("destroy", "--force", "qa").ok()
        assert master.keys() == {names["dev"]}


def test_the_shell_example(master, server, scratch):
    with Project(Host(scratch / "new"), server, "shell") as project:
        shutil.copy(program("devvm-agent"), project.folder)
        env = {"DEVVM_SERVER": server.url, "DEVVM_SERVICE_KEY": server.key}
        done = project.vagrant("up", env=env).ok()
        (vm,) = master.keys()
        assert vm in project.sh("cat /etc/motd").word and server.key not in done.out
        assert json.loads(project.sh("devvm-agent status --json").word)["state"] == "active"
        project.vagrant("ssh", "-c", "sudo devvm-agent leave", "--", "-T").ok()
        assert master.keys() == set()
        assert project.sh("systemctl is-active salt-minion").out.strip() != "active"


def test_an_enrolled_machine_costs_one_ssh_command(project):
    project.without_highstate()
    project.vagrant("up").ok()
    with_devvm = project.ssh_commands_of_a_boot()
    project.edit(DEVVM, "")
    assert with_devvm == project.ssh_commands_of_a_boot() + 1
