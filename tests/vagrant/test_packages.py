"""The main job from each way of installing devvm, outside the checkout, and uninstalling it."""

import fcntl
import json
import os
import re
import shutil
import tarfile
from pathlib import Path

import pytest

from helpers import ID
from installing import (
    ARCHIVE,
    DEBIAN,
    MASTER,
    OPERATORS_ADDITIONS,
    RPM,
    Computer,
    blocks,
    make_packages,
)
from lab.devvm import Guest, Host, Server, program
from lab.process import REPO, run

# A reload runs with all of the unit's restrictions.
PROBE = """
mkdir /run/systemd/system/devvm-server.service.d && cd /run/systemd/system/devvm-server.service.d
printf '[Service]\\nExecReload=\\nExecReload=/bin/sh /etc/probe\\n' >probe.conf
systemctl daemon-reload
"""
REMOVE_PROBE = """
rm -r /run/systemd/system/devvm-server.service.d /etc/probe /root/.aws /root/other
rm /var/cache/salt/master/extmods/x
systemctl daemon-reload
"""

# It reaches every minion that has the master's AES key, whether or not its own key is accepted.
JOB = "PYTHONPATH=/opt/salt python3 /opt/salt/bin/salt --async '*' file.touch"

pytestmark = pytest.mark.needs("rpm")


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """Made once for all of pytest's workers."""
    shared = tmp_path_factory.getbasetemp().parent / os.environ["PYTEST_XDIST_TESTRUNUID"]
    shared.mkdir(exist_ok=True)
    with (shared / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (shared / "dist").exists():
            make_packages(programs(), shared)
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


def remove_the_programs(computer):
    computer.follow("Remove the programs", computer.kind)
    # Any other state means that systemd was not reloaded, or that the server still runs.
    assert (computer.unit("LoadState"), computer.unit("ActiveState")) == ("not-found", "inactive")


def check_the_sandbox(computer, vm):
    def as_the_server(command):
        return computer.sh(f"echo '{command}' >/etc/probe && systemctl reload devvm-server")

    computer.sh(PROBE).ok()
    as_the_server(f"test -w /etc/salt/pki/master/minions/{vm}").ok()
    computer.sh("mkdir /root/.aws && touch /root/.aws/config /root/other && chmod 755 /root").ok()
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
        computer.sh(f"runuser -u salt -- sh -c '{command}'").ok()
        assert as_the_server(command).status != 0, command
    computer.sh(REMOVE_PROBE).ok()


def test_the_debian_packages_from_install_to_uninstall(dist):
    with Computer(DEBIAN, dist) as computer:
        computer.sh(MASTER).ok()
        before = computer.traces()
        computer.install()
        computer.start_server()
        assert computer.sh("ps -o user= -C devvm-server").word == "salt"

        # The host has no agent of its own, so the server hands out its package's.
        agent = json.loads(computer.user("devvm plugin agent --project . --arch $(uname -m)"))
        vm = computer.user(f"devvm up --machine m1 | sudo {agent['path']} join")
        assert ID.fullmatch(vm) and vm in computer.user("devvm list")
        computer.user("sudo devvm-agent status && sudo devvm-server doctor")

        # The unit hides the master's settings from the server, which follows them all the same.
        computer.sh("echo 'transport: tcp' >/etc/salt/master.d/devvm.conf").ok()
        computer.sh("systemctl restart salt-master").ok()
        computer.wait_until("(: </dev/tcp/127.0.0.1/4505) 2>/dev/null")
        computer.wait_for_server()
        computer.sh("dpkg --install /packages/devvm-agent_*.deb").ok()
        computer.user("sudo /usr/bin/devvm-agent renew && sudo /usr/bin/devvm-agent status")
        computer.user("sudo devvm-server doctor")
        assert 'transport: "tcp"' in computer.sh("cat /etc/salt/minion.d/_devvm.conf").word
        check_the_sandbox(computer, vm)

        computer.follow("Uninstall from a guest")
        assert computer.keys() == {"prod-db"}
        computer.wait_until("journalctl -u devvm-server | grep -q 'a new AES key'")

        # Without the manual's other steps, the server's folder stays for a later install.
        remove_the_programs(computer)
        computer.sh("test -f /var/lib/devvm-server/ca.key").ok()
        computer.install()
        computer.sh("systemctl enable --now devvm-server").ok()
        computer.wait_for_server()
        computer.user("devvm up --machine m2 | sudo /usr/lib/devvm/agents/*/* join --root /tmp/m2")
        assert len(computer.keys()) == 2

        computer.follow("Uninstall from a developer's computer")
        computer.follow("Uninstall from the master")
        remove_the_programs(computer)
        assert computer.traces() ^ before == set()


def test_a_debian_upgrade_keeps_the_fleet_and_an_uninstall_cuts_it_off(dist):
    with Computer(DEBIAN, dist) as computer:
        computer.sh(MASTER).ok()
        before = computer.traces()
        computer.install()
        computer.start_server()
        agent = "/usr/lib/devvm/agents/$(uname -m)/devvm-agent"
        vm = computer.user(f"devvm up --machine m1 | sudo {agent} join")

        # apt takes a package of the same version only when told to, and then runs an upgrade.
        computer.sh("echo 'APT::Get::ReInstall true;' >>/etc/apt/apt.conf.d/yes").ok()
        first_server = computer.unit("MainPID")
        computer.follow("Upgrade")
        computer.install()
        computer.wait_for_server()
        assert computer.unit("MainPID") not in (first_server, "0")
        assert computer.unit("UnitFileState") == "enabled"
        computer.sh("test -f /var/backups/devvm-*/server.toml").ok()

        # The login and the guest carry on, and a new VM can join.
        assert vm in computer.user("devvm list")
        computer.user("sudo devvm-agent renew && sudo devvm-server doctor")
        other = computer.user(f"devvm up --machine m2 | sudo {agent} join --root /tmp/m2")
        assert computer.keys() == {"prod-db", vm, other}
        computer.wait_until(f"{JOB} /tmp/before && sleep 1 && test -e /tmp/before")

        computer.follow("Uninstall from a developer's computer")
        computer.follow("Uninstall from the master")
        assert computer.keys() == {"prod-db"}

        # The minion still runs. It cannot read the job, and has to ask for a key again.
        pending = f"/etc/salt/pki/master/minions_pre/{vm}"
        computer.wait_until(f"{JOB} /tmp/after; sleep 1; test -e {pending} -o -e /tmp/after")
        computer.sh("test ! -e /tmp/after").ok()

        in_the_guest = blocks("Uninstall from a guest")[0]
        computer.user(in_the_guest.replace("devvm-agent leave", "devvm-agent seal"))
        remove_the_programs(computer)
        assert computer.traces() ^ before == {pending}


@pytest.mark.parametrize("kind", [RPM, ARCHIVE], ids=["rpm", "archive"])
def test_the_server_from_install_to_uninstall(dist, kind):
    prefix = {RPM: "/usr", ARCHIVE: "/usr/local"}[kind]
    with Computer(kind, dist) as computer:
        computer.sh(MASTER).ok()
        before = computer.traces()
        computer.install()
        computer.start_server()
        computer.sh(OPERATORS_ADDITIONS).ok()
        computer.wait_for_server()
        assert computer.sh("ps -o user= -C devvm-server").word == "salt"
        agent = f"{prefix}/lib/devvm/agents/$(uname -m)/devvm-agent"
        vm = computer.user(f"devvm up --machine m1 | sudo {agent} join --root /tmp/m1")
        assert computer.keys() == {"prod-db", vm}
        assert f"/srv/devvm-pillar/{vm}.yml" in computer.traces()

        # rpm takes a package of the same version only when told to, and then runs an upgrade.
        computer.sh("echo 'rpm alias --upgrade --upgrade --force' >/etc/popt").ok()
        first_server = computer.unit("MainPID")
        computer.follow("Upgrade")
        computer.follow("Install the server", kind)
        computer.sh("rm /etc/popt && systemctl reload devvm-server").ok()
        assert computer.unit("MainPID") not in (first_server, "0")
        assert computer.unit("UnitFileState") == "enabled"

        computer.follow("Uninstall from a developer's computer")
        computer.follow("Uninstall from the master")
        remove_the_programs(computer)
        assert computer.traces() ^ before == set()


def test_away_from_a_master_the_server_has_a_user_of_its_own(dist):
    with Computer(DEBIAN, dist) as computer:
        before = computer.traces()
        computer.follow("Install the server", DEBIAN)
        assert computer.unit("User") == "devvm-server"
        computer.user(blocks("Uninstall from the master")[-1])
        remove_the_programs(computer)
        assert computer.traces() ^ before == set()


def test_a_package_declares_what_its_program_needs(dist):
    def depends(name):
        return run(["dpkg-deb", "--field", *dist.glob(f"{name}_*.deb"), "Depends"]).word

    symbols = run(["objdump", "--dynamic-syms", program("devvm-server")]).word
    glibc = max(map(int, re.findall(r"GLIBC_2\.(\d+)", symbols)))
    assert depends("devvm-server") == f"libc6 (>= 2.{glibc}), libgcc-s1, passwd, procps"
    assert depends("devvm-agent") == ""
    requires = run(["rpm", "--query", "--requires", *dist.glob("devvm-server-*.rpm")]).word.split()
    assert {"/usr/bin/kill", f"libc.so.6(GLIBC_2.{glibc})(64bit)"} <= set(requires)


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
    assert len(run(["sha256sum", "--check", sums], cwd=dist).word.splitlines()) == 8
    with tarfile.open(*dist.glob("*.tar.gz")) as archive:
        archive.extractall(scratch / "unpacked")
    (top,) = (scratch / "unpacked").iterdir()
    assert "\\-\\-aws" in (top / "share/man/man1/devvm-agent-join.1").read_text()
    assert "backup" in (top / "share/bash-completion/completions/devvm-server").read_text()
    formula = (REPO / "packaging/homebrew/devvm.rb.in").read_text()
    homebrews = re.findall(r'\.install (?:Dir\[)?"(.*?)"', formula)
    assert homebrews and all(list(top.glob(pattern)) for pattern in homebrews)
    monkeypatch.setenv("DEVVM_BIN", str(top / "bin"))
    the_main_job(master, scratch)


@pytest.mark.needs("cargo-install")
def test_cargo_install_from_a_git_url(master, scratch, monkeypatch):
    # It asks the registry, so scripts/test runs it before the tests lose their network.
    installed = Path(os.environ["DEVVM_RIG"], "installed")
    assert (installed / ".crates.toml").read_text().count("git+file://") == 3
    monkeypatch.setenv("DEVVM_BIN", str(installed / "bin"))
    the_main_job(master, scratch)
