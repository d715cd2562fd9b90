"""A guest on its own: copies, snapshots, the timer, and its doctor."""

import contextlib
import json

from helpers import broken_link
from lab.devvm import Host
from lab.process import free_port, run, wait_for, write
from lab.vagrant import Project

BOOTED = "systemctl is-system-running --wait || true"


def on_hardware(project, uuid):
    folder = write(project.folder / "hardware/product_uuid", f"{uuid}\n").parent
    project.docker(f'd.volumes = ["{folder}:/hardware"]')
    project.configure("config.ssh.insert_key = false")  # As for any box that is to be packaged.


@contextlib.contextmanager
def packaged(project, server, scratch, name):
    """Another developer's project, whose box is a copy of this project's machine."""
    image = run(["docker", "commit", project.container()]).word.removeprefix("sha256:")
    try:
        with Project(Host(scratch / name).login(server), server) as copy:
            copy.without_highstate()
            copy.docker(f'd.image = "{image}"')
            on_hardware(copy, name)
            yield copy
    finally:
        run(["docker", "rmi", image])


def test_a_copy_of_an_enrolled_vm_never_acts_as_the_original(master, server, project, scratch):
    project.without_highstate()
    on_hardware(project, "original")
    project.vagrant("up").ok()
    (original,) = master.keys()

    with packaged(project, server, scratch, "copy") as copy:
        copy.vagrant("up", "--no-provision").ok()
        copy.sh(BOOTED)
        assert copy.sh("systemctl is-active salt-minion").out.strip() == "failed"
        assert f"a copy of {original}" in copy.sh("journalctl -u salt-minion").word
        assert f"a copy of {original}" in copy.sh("devvm-agent renew").err
        broken_link(copy.sh("devvm-agent status --json"), "settings", "a copy of")

        copy.vagrant("provision").ok()
        own = copy.sh("hostname").word
        assert master.keys() == {original, own} and own != original
        copy.sh("devvm-agent status").ok()
        copy.vagrant("destroy", "--force").ok()

    with packaged(project, server, scratch, "leaver") as copy:
        copy.vagrant("up", "--no-provision").ok()
        assert "its key stays" in copy.sh("devvm-agent leave").ok().err
    assert master.keys() == {original}
    project.sh("devvm-agent status").ok()

    secrets = [project.sh("cat /etc/salt/pki/minion/minion.pem").word.splitlines()[10]]
    secrets.append(
        json.loads(project.sh("cat /var/lib/devvm/identity.json").word)["enrolled"]["identity"][
            "token"
        ]
    )
    search = f"grep -rlF -e '{secrets[0]}' -e {secrets[1]} /etc /var /home /root /tmp"
    assert project.sh(search).status == 0
    project.sh("devvm-agent seal").ok()
    assert project.sh(search).out == ""
    with packaged(project, server, scratch, "sealed") as copy:
        copy.vagrant("up").ok()
        assert master.keys() == {original, copy.sh("hostname").word} and len(master.keys()) == 2


def test_a_snapshot_keeps_its_id_unless_it_is_from_before_the_enrolment(master, project):
    project.without_highstate()
    state = "etc/salt var/lib/devvm"

    def restore(name):
        project.sh(f"cd /; rm -rf {state}; tar -xf {name}.tar").ok()
        project.vagrant("reload").ok()
        (vm,) = master.keys()
        assert project.sh("hostname; salt-call --out=txt test.ping").word.split() == [
            vm,
            "local:",
            "True",
        ]
        return vm

    project.vagrant("up", "--no-provision").ok()
    project.sh("cd /; tar -cf before.tar etc/salt").ok()
    project.vagrant("provision").ok()
    (first,) = master.keys()
    project.sh(f"cd /; tar -cf after.tar {state}").ok()

    assert restore("after") == first
    second = restore("before")
    assert len({first, second, restore("after")}) == 3  # A removed id is final.


def test_the_timer_keeps_a_running_vm_and_a_halted_one_comes_back(master, server, host, project):
    project.without_highstate()
    server.change('lease = "30d"', 'lease = "30s"')
    project.vagrant("up").ok()
    (vm,) = master.keys()
    wait_for(lambda: server.log.read_text().count("POST /v1/vm/renew") >= 5, 180, step=1)
    assert "lapse" not in [event["action"] for event in server.run("audit", "--json").json()]

    project.vagrant("halt").ok()
    wait_for(lambda: not master.keys(), 120)
    assert host.vms()[vm]["state"] == "lapsed" and "lease of 30s ran out" in host.run("list").err
    project.vagrant("up").ok()
    assert master.keys() == {vm} and project.sh("systemctl is-active devvm-renew.timer").status == 0

    # The same guest, where systemd is not the init.
    project.sh("devvm-agent leave").ok()
    assert project.sh("ls /etc/systemd/system/devvm* /etc/systemd/system/*/devvm*").out == ""
    join = f"echo {server.key} | devvm-agent join --server {server.url}"
    done = project.sh(f"unshare --mount sh -es <<'END'\nmount -t tmpfs none /run\n{join}\nEND").ok()
    assert "crontab: */1 * * * * /usr/local/bin/devvm-agent renew" in done.err


def test_the_doctors_find_what_is_broken_inside_a_guest(master, server, host, project):
    project.without_highstate()
    project.vagrant("up").ok()

    def status():
        return project.sh("devvm-agent status --json")

    links = ["settings", "name", "port", "certificate", "credential", "record", "key"]
    links += ["master_ports", "minion"]
    for report in (status().json(), host.run("doctor", "--json").json()):
        found = [(check["link"], check["ok"]) for check in report["checks"]]
        assert found == [*((link, True) for link in links), ("highstate", None)]

    project.sh("systemctl stop salt-minion").ok()
    broken_link(status(), "minion", "systemctl start salt-minion")
    on_the_host = host.run("doctor", "--json")
    broken_link(on_the_host, "minion", "not well: the minion is not running the guest says: run")
    project.sh("systemctl start salt-minion; systemctl stop devvm-renew.timer").ok()
    broken_link(status(), "minion", "devvm-renew.timer")
    project.sh("systemctl start devvm-renew.timer; echo 'id: x' >/etc/salt/minion.d/zzz.conf").ok()
    broken_link(status(), "minion", "zzz.conf has `id: ")
    project.sh("rm /etc/salt/minion.d/zzz.conf").ok()

    closed = free_port()
    server.change(f"ret_port = {master.ret_port}", f"ret_port = {closed}")
    assert f"port {closed}" in project.sh("devvm-agent renew").err
    broken_link(status(), "master_ports", f"port {closed}")


def test_the_doctor_gets_into_a_guest_as_up_does(host, project):
    def doctor(folder=project.folder):
        return host.run("doctor", "--json", cwd=folder, env=project.env)

    project.without_highstate()
    project.configure('config.vm.define "default"')
    project.vagrant("up").ok()
    project.sh("echo 'Defaults requiretty' >/etc/sudoers.d/tty").ok()
    broken_link(doctor(), "minion", "must have a tty", "config.ssh.pty")
    project.configure("config.ssh.pty = true")
    project.configure('config.ssh.extra_args = ["-oRemoteCommand=tmux"]')
    assert "the master answers" in doctor().word

    # As states may, during the last provisioner.
    project.sh("rm /etc/sudoers.d/tty").ok()
    project.edit("config.ssh.pty = true", "")
    project.edit("\nend", '\nconfig.vm.provision :shell, inline: "rm /etc/sudoers.d/vagrant"\nend')
    shown = project.vagrant("provision").ok().out
    assert "cannot tell how the highstate ended" in shown and "use sudo without a password" in shown
    done = doctor()
    broken_link(done, "minion", "sudo: a password is required", "use sudo without a password")
    assert "vagrant up" not in done.out

    project.edit('define "default"', 'define "renamed"')
    said = doctor(project.folder.parent).word
    assert "Vagrant cannot tell how default in" in said and "was not found configured" in said
