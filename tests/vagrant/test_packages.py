"""The main job from each way of installing devvm, outside the checkout."""

import fcntl
import os
import shutil
import tarfile
from pathlib import Path

import pytest

from helpers import ID
from lab.devvm import Guest, Host, Server, program
from lab.process import REPO, run

# What Salt's own packages would set up: a Python of their own that alone has Salt, programs behind
# a shell's header and a link, and the master as the user salt.
MASTER = """
useradd --system salt
onedir=/opt/saltstack/salt
python3 -m venv --without-pip $onedir
echo /opt/salt >"$(echo $onedir/lib/*/site-packages)/salt.pth"
cat - /opt/salt/bin/salt-master >$onedir/salt-master <<'END'
#!/bin/sh
"true" ''''
"exec" "$(dirname "$(readlink -f "$0")")/bin/python3" "$0" "$@"
'''
END
chmod +x $onedir/salt-master
ln -s $onedir/salt-master /usr/bin
install -d -o salt -g salt /etc/salt/pki/master /var/cache/salt/master /run/salt/master
install -d -o salt -g salt /var/log/salt /etc/salt/master.d
echo '{user: salt, loop_interval: 1, enable_fqdns_grains: false}' >/etc/salt/master
printf '[Service]\\nExecStart=/usr/bin/salt-master\\n' >/etc/systemd/system/salt-master.service
systemctl start salt-master
timeout 120 bash -c 'until (: </dev/tcp/127.0.0.1/4506) 2>/dev/null; do sleep 0.5; done'
"""
# The README's lines.
OPERATOR = """
dpkg --install /vagrant/*.deb >&2
devvm-server init --url https://127.0.0.1:9999
systemctl enable --now devvm-server
timeout 60 sh -c 'until curl -sfk https://127.0.0.1:9999/healthz; do sleep 0.2; done' >&2
"""
RESTART = """
systemctl restart salt-master
timeout 120 bash -c 'until (: </dev/tcp/127.0.0.1/4505) 2>/dev/null; do sleep 0.5; done'
timeout 60 sh -c 'until curl -sfk https://127.0.0.1:9999/healthz; do sleep 0.2; done'
"""
# A reload runs with all of the unit's restrictions.
PROBE = """
mkdir /run/systemd/system/devvm-server.service.d && cd /run/systemd/system/devvm-server.service.d
printf '[Service]\\nExecReload=\\nExecReload=/bin/sh /etc/probe\\n' >probe.conf
systemctl daemon-reload
"""


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """Made once for all of pytest's workers, from stripped programs as a release has them."""
    shared = tmp_path_factory.getbasetemp().parent / os.environ["PYTEST_XDIST_TESTRUNUID"]
    shared.mkdir(exist_ok=True)
    with (shared / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (shared / "dist").exists():
            stripped = shutil.copytree(programs(), shared / "programs", dirs_exist_ok=True)
            run(["strip", *stripped.iterdir()]).ok()
            run([REPO / "scripts/release", shared / "new"], env={"DEVVM_BIN": str(stripped)}).ok()
            (shared / "new").rename(shared / "dist")
    return shared / "dist"


def programs():
    return program("devvm").parent


def the_main_job(master, scratch):
    with Server(master, scratch / "server") as server:
        host, guest = Host(scratch / "host").login(server.init().start()), Guest(scratch / "guest")
        vm = guest.join(host.ticket("m1"))
        assert guest.minion(master.version).call("test.ping") is True and vm in host.vms()
        host.run("destroy", "--machine", "m1").ok()
        assert master.keys() == set()


def test_the_debian_packages_under_the_real_unit(dist, project):
    for package in dist.glob("*.deb"):
        shutil.copy(package, project.folder)
    project.vagrant("up", "--no-provision").ok()
    project.sh(MASTER).ok()
    key = project.sh(OPERATOR).word

    def developer(command):
        return project.sh(f"runuser -l vagrant -c '{command}'").word

    developer(f"echo {key} | devvm login --server https://127.0.0.1:9999")
    vm = developer("devvm up --machine m1 | sudo devvm-agent join")
    assert ID.fullmatch(vm) and vm in developer("devvm list")
    developer("sudo devvm-agent status && sudo devvm-server doctor")

    # The unit hides the master's settings from the server, which follows them all the same.
    project.sh(f"echo 'transport: tcp' >/etc/salt/master.d/tcp.conf\n{RESTART}").ok()
    developer("sudo devvm-agent renew && sudo devvm-agent status && sudo devvm-server doctor")
    assert 'transport: "tcp"' in project.sh("cat /etc/salt/minion.d/_devvm.conf").word

    # The server hands out its package's agent, where the host has none of its own.
    project.sh("mv /usr/bin/devvm-agent /root").ok()
    assert '"sha256"' in developer("devvm plugin agent --project . --arch $(uname -m)")

    def as_the_server(command):
        return project.sh(f"echo '{command}' >/etc/probe && systemctl reload devvm-server")

    project.sh(PROBE).ok()
    assert project.sh("ps -o user= -C devvm-server").word == "salt"
    as_the_server(f"test -w /etc/salt/pki/master/minions/{vm}").ok()
    project.sh("mkdir /root/.aws && touch /root/.aws/config /root/other && chmod 755 /root").ok()
    as_the_server("cat /root/.aws/config").ok()
    for command in [
        "cat /root/other",
        "cat /etc/salt/pki/master/master.pem",
        ": >>/etc/salt/pki/master/master.pub",
        "cat /var/cache/salt/master/.salt_key",
        "touch /var/cache/salt/master/extmods/x",
        "touch /var/log/salt/x",
        "ls /run/salt/master",
    ]:
        project.sh(f"runuser -u salt -- sh -c '{command}'").ok()
        assert as_the_server(command).status != 0, command

    project.sh(
        "dpkg --install /vagrant/devvm-server_*.deb && systemctl is-active devvm-server"
    ).ok()
    developer(f"devvm destroy {vm}")
    assert project.sh("ls /etc/salt/pki/master/minions").word == ""
    rotated = "journalctl -u devvm-server | grep -q 'a new AES key'"
    project.sh(f'timeout 60 sh -c "until {rotated}; do sleep 0.5; done"').ok()
    project.sh("dpkg --purge devvm-server && test -f /var/lib/devvm-server/ca.key").ok()
    assert project.sh("systemctl is-active devvm-server").status != 0


def test_the_gem(dist, master, host, project):
    shutil.rmtree(host.folder / "vagrant")
    project.edit("require_relative", "# require_relative")
    (gem,) = dist.glob("*.gem")
    project.vagrant("plugin", "install", "--plugin-clean-sources", str(gem)).ok()
    project.vagrant("up").ok()
    (vm,) = master.keys()
    assert vm in project.sh("cat /etc/motd").word
    project.vagrant("destroy", "--force").ok()
    assert master.keys() == set()


def test_the_archive(dist, master, scratch, monkeypatch):
    (sums,) = dist.glob("SHA256SUMS-*")
    assert len(run(["sha256sum", "--check", sums], cwd=dist).word.splitlines()) == 5
    with tarfile.open(*dist.glob("*.tar.gz")) as archive:
        archive.extractall(scratch / "unpacked")
    (top,) = (scratch / "unpacked").iterdir()
    assert "\\-\\-aws" in (top / "share/man/man1/devvm-agent-join.1").read_text()
    assert "backup" in (top / "share/bash-completion/completions/devvm-server").read_text()
    monkeypatch.setenv("DEVVM_BIN", str(top / "bin"))
    the_main_job(master, scratch)


@pytest.mark.needs("cargo-install")
def test_cargo_install_from_a_git_url(master, scratch, monkeypatch):
    # It asks the registry, so scripts/test runs it before the tests lose their network.
    installed = Path(os.environ["DEVVM_RIG"], "installed")
    assert (installed / ".crates.toml").read_text().count("git+file://") == 3
    monkeypatch.setenv("DEVVM_BIN", str(installed / "bin"))
    the_main_job(master, scratch)
