"""One VM under libvirt, through all that happens to VMs. scripts/test-vm runs it."""

import os
import re
import shutil
import time

import pytest

from lab.devvm import Host, Server
from lab.process import REPO, run, wait_for, write
from lab.salt import VERSIONS, Master
from lab.vagrant import HOST_ADDRESS

pytestmark = pytest.mark.needs(VERSIONS[0])


@pytest.fixture
def master():
    with Master(address=HOST_ADDRESS, settings={"timeout": 20}) as master:
        yield master


class Machine:
    """The example's machine, as a developer and the hypervisor's owner handle it."""

    def __init__(self, host, server):
        assert "DEVVM_LIBVIRT_RIG" in os.environ, (
            "libvirt's rig is not running: use scripts/test-vm"
        )
        for name in ("examples", "vagrant"):
            shutil.copytree(REPO / name, host.folder / name)
        self.folder = host.folder / "examples/one-vm"
        write(self.folder / "devvm.toml", f'server = "{server.url}"\ngroup = "linux-dev-vm"\n')
        self.env = host.env | {"PATH": f"{host.program.parent}:{os.environ['PATH']}"}
        self.env["DEVVM_LIBVIRT_RIG"] = os.environ["DEVVM_LIBVIRT_RIG"]

    def vagrant(self, *args):
        return run(["vagrant", *args], env=self.env, cwd=self.folder, timeout=1800).word

    @property
    def domain(self):
        return (self.folder / ".vagrant/machines/default/libvirt/id").read_text()


def virsh(*args, **options):
    return run(["virsh", "--quiet", *args], **options).word


def boot_a_copy(domain, key):
    """A copy of a halted machine's disk, on new hardware. Returns a way to run commands in it."""
    xml = virsh("dumpxml", domain)
    disk = re.search(r"<source file='([^']+)'", xml)[1]
    shutil.copy(disk, f"{disk}.copy")
    xml = re.sub(r"<uuid>.*</uuid>|<mac address.*/>", "", xml).replace(disk, f"{disk}.copy")
    virsh("create", "/dev/stdin", stdin=re.sub(r"<name>.*</name>", "<name>copy</name>", xml))
    lease = wait_for(lambda: re.search(r"([\d.]+)/24", virsh("domifaddr", "copy")), 600, step=2)
    options = "-F none -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null".split()

    def ssh(command, stdin=""):
        return run(
            ["ssh", *options, "-i", key, f"vagrant@{lease[1]}", command], stdin=stdin, timeout=900
        )

    wait_for(lambda: ssh("true").status == 0, 600, step=2)
    return ssh


def test_a_real_vms_whole_life(master, scratch):
    started = time.monotonic()

    def passed(what):
        print(f"\n{time.monotonic() - started:5.0f} s  {what}", end="", flush=True)

    def is_refused(vm):
        return "No minions matched" in master.run("salt", vm, "test.ping").out

    with Server(master, scratch / "server") as server:
        host = Host(scratch / "host").login(server.init().start())
        machine = Machine(host, server)

        machine.vagrant("up")
        (vm,) = master.keys()
        assert master.pings(vm)
        passed("up: it answers")

        machine.vagrant("suspend")
        master.run("salt-key", "--yes", "--delete", vm).ok()
        wait_for(lambda: server.state(vm) == "lapsed", step=1)
        assert is_refused(vm)
        machine.vagrant("up")
        assert master.pings(vm)
        passed("suspend, a lapse, up: refused, then it answers")

        machine.vagrant("suspend")
        machine.vagrant("resume")
        assert master.pings(vm)
        passed("suspend, resume: it answers")

        # Each job moves the master's end of the connection on from where the snapshot has it.
        machine.vagrant("snapshot", "save", "live")
        assert master.pings(vm)
        machine.vagrant("snapshot", "restore", "live")
        assert master.pings(vm)
        passed("a live snapshot and its restore: it answers")

        virsh("snapshot-revert", machine.domain, "live")
        reverted = time.monotonic()
        wait_for(lambda: master.pings(vm), 300)
        passed(f"the same behind Vagrant's back: it answers in {time.monotonic() - reverted:.0f} s")

        machine.vagrant("snapshot", "delete", "live")
        key = re.search(r"IdentityFile (.*)", machine.vagrant("ssh-config"))[1]
        machine.vagrant("halt")
        assert not master.pings(vm)
        passed("halt: no answer")

        in_copy = boot_a_copy(machine.domain, key)
        wait_for(lambda: in_copy("systemctl is-failed salt-minion").status == 0, 300, step=2)
        assert f"a copy of {vm}" in in_copy("sudo devvm-agent status").out and not master.pings(vm)
        own = in_copy("sudo devvm-agent join", host.ticket("copy")).word
        assert master.keys() == {vm, own} and master.pings(own)
        host.run("destroy", "--machine", "copy").ok()
        virsh("destroy", "copy")
        passed("a copy with another DMI id: silent as the original, and it answers as itself")

        machine.vagrant("up")
        assert master.keys() == {vm} and master.pings(vm)
        passed("up after the halt: it answers")

        virsh("destroy", machine.domain)
        virsh("undefine", "--storage", "vda", machine.domain)
        machine.vagrant("up")
        (successor,) = master.keys()
        assert is_refused(vm) and master.pings(successor)
        passed("deletion in the hypervisor, up: the old id is refused, and a new one answers")

        machine.vagrant("destroy", "--force")
        assert master.keys() == set() and is_refused(successor)
        passed("destroy: refused\n")
