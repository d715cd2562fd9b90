"""`devvm attach` and `detach`, over real Docker and real SSH."""

import os
import shutil

import pytest

from attaching import attach, attach_twice_and_make_anew, prune_after_deleting
from container import Container
from helpers import refused
from lab.process import run, wait_for, write


@pytest.fixture
def container():
    with Container() as container:
        yield container


@pytest.fixture
def point_ssh_at(host, server):
    """Has the host's ssh take "box" for an address. OpenSSH does not go by $HOME, but by -F."""
    folder = host.folder / "ssh"
    files = run(["dpkg", "-L", "vagrant"]).word.split()
    (key,) = [name for name in files if name.endswith("/keys/vagrant")]
    with open(key) as public_knowledge:
        write(folder / "key", public_knowledge.read()).chmod(0o600)
    script = f'#!/bin/sh\nexec {shutil.which("ssh")} -F {folder}/config "$@"\n'
    write(folder / "ssh", script).chmod(0o755)
    host.env["PATH"] = f"{folder}:{os.environ['PATH']}"
    settings = (
        f"IdentityFile {folder}/key\nUserKnownHostsFile /dev/null\nStrictHostKeyChecking no\n"
    )
    # These are for interactive logins. The port is the server's, and so is taken.
    settings += "RemoteCommand tmux attach\nRequestTTY force\nExitOnForwardFailure yes\n"
    settings += f"LocalForward {server.port} localhost:22\n"
    return lambda address: write(folder / "config", f"HostName {address}\n{settings}LogLevel error")


def test_docker(host, master, container):
    target = f"docker:{container.name}"
    vm_id = attach_twice_and_make_anew(host, master, target, container.make)

    no_engine = {"DOCKER_HOST": f"unix://{host.folder}/none"}
    assert "Docker does not answer" in host.run("prune", "--yes", env=no_engine).ok().err
    run(["docker", "stop", "--time=0", container.name]).ok()
    refused(host.run("attach", target), "is not running")
    prune_after_deleting(host, master, vm_id, container.delete)
    refused(host.run("attach", target), "No such container")


def test_ssh(host, master, container, point_ssh_at):
    def make_anew():
        container.make()
        point_ssh_at(container.address)

    target = "ssh://vagrant@box:22"
    point_ssh_at(container.address)
    container.sh("sed -i '1i echo Welcome' /home/vagrant/.bashrc").ok()
    vm_id = attach_twice_and_make_anew(host, master, target, make_anew)
    refused(host.run("attach", f"docker:{container.name}"), "enrolled already, as box:22")

    detached = host.run("detach", target).ok()
    assert "warning" not in detached.err and not master.keys() and not host.vms()
    assert (
        container.sh("find /etc /var/lib /usr/bin /usr/local /opt /tmp -name '*devvm*'").word == ""
    )
    assert container.sh("systemctl is-active salt-minion").status != 0

    container.sh("mv /etc/sudoers.d/vagrant /root").ok()
    refused(host.run("attach", target), "a password is required")
    container.sh("""
        mv /root/vagrant /etc/sudoers.d; echo 'Defaults requiretty' >/etc/sudoers.d/tty
        mount --bind -o ro /usr/local /usr/local
    """).ok()
    vm_id = attach(host, target, "--name", "mine", "--keep-hostname")
    assert container.sh("hostname").word != vm_id
    container.sh("systemctl start devvm-renew.service; test -x /opt/devvm/devvm-agent").ok()
    assert "the master answers" in host.run("doctor").word

    container.delete()
    point_ssh_at("127.0.0.1\nProxyCommand false")
    assert host.vms()[vm_id]["presence"] == "cannot_tell"
    pruned = host.run("prune", "--yes").ok()
    assert "run `devvm detach mine`" in pruned.err and master.keys() == {vm_id}
    assert "files stay in the guest" in host.run("detach", "mine").ok().err
    assert not master.keys() and not host.vms()


def test_vagrants_machine_is_left_to_vagrant_and_its_copy_is_not(project, host, master, container):
    project.without_highstate()
    project.vagrant("up").ok()
    (original,) = master.keys()
    refused(host.run("attach", f"docker:{project.container()}"), "run `vagrant up` there")

    identity = project.sh("cat /var/lib/devvm/identity.json").word
    container.sh(
        f"mkdir /var/lib/devvm; cat >/var/lib/devvm/identity.json <<'E'\n{identity}\nE"
    ).ok()
    copy = attach(host, "--name", "copy", "--", "docker", "exec", "-i", container.name)
    assert master.keys() == {original, copy} and master.pings(original) and master.pings(copy)
    refused(
        host.run("attach", "--name", "deaf", "--", "docker", "exec", container.name),
        "standard input",
    )


def test_a_container_whose_command_is_the_minion(host, master):
    command = "/opt/salt/install; exec salt-minion"
    container = run(
        ["docker", "run", "-d", "--dns=127.0.0.1", "devvm-guest", "sh", "-c", command]
    ).word
    try:
        wait_for(lambda: run(["docker", "exec", container, "ls", "/run/salt/minion"]).status == 0)
        done = host.run("attach", f"docker:{container}").ok()
        assert "this container's command" in done.err and "CAP_SYS_ADMIN" in done.err
        assert "as root" not in done.err
        run(["docker", "restart", "--time=0", container]).ok()
        wait_for(lambda: host.vms()[done.word]["report"]["minion_connected"])
        assert master.pings(done.word)
        assert "the minion still runs" in host.run("detach", f"docker:{container}").ok().err
    finally:
        run(["docker", "rm", "--force", container])
