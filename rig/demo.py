"""A VM's whole life, shown step by step on a real Salt master. scripts/demo runs this."""

import signal
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from lab.devvm import Guest, Host, Server
from lab.process import REPO, Done, wait_for, write
from lab.salt import Master
from lab.vagrant import HOST_ADDRESS, Project


def tell(text: str) -> None:
    print(f"\n== {text}", flush=True)


def show(command: str, done: Done) -> str:
    """Prints a command that succeeded, with its output. Returns its standard output."""
    print(f"$ {command}")
    for line in (done.ok().err + done.out).splitlines():
        print(f"  {line}", flush=True)
    return done.word


def expect(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"demo: it is not so that {claim}")
    print(f"ok: {claim}", flush=True)


def show_enrolled(master: Master, host: Host) -> str:
    wait_for(lambda: all(vm["health"] == "ok" for vm in host.vms().values()))
    tell("The developer lists their VMs, and the operator the master's keys")
    show("devvm list", host.run("list"))
    show("salt-key --list all", master.run("salt-key", "--list", "all"))
    (vm_id,) = host.vms()
    expect(master.keys() == {vm_id}, f"the master accepts {vm_id}, and nobody ran salt-key -a")
    return vm_id


def try_an_edit(host: Host, folder: Path, read_motd: Callable[[], str]) -> None:
    tell("The developer tries an edit of one of the master's states, without a push")
    original = (REPO / "examples/salt/common.sls").read_text()
    write(folder / "salt/common.sls", original.replace("is managed by Salt", "is all mine"))
    for command in ("apply --states salt --test", "apply --states salt"):
        show(f"devvm {command}", host.run(*command.split(), cwd=folder))
    expect("is all mine" in read_motd(), "the guest's motd is the edited one")


def without_vagrant(master: Master, host: Host, scratch: Path) -> None:
    tell("The developer attaches a machine, for which a folder stands in here")
    guest = Guest(scratch / "guest")
    attach = host.attach(guest, master.version, "demo", "--highstate")
    show("devvm attach --name demo --root guest --highstate -- env", attach)
    with guest.minion(master.version):
        vm_id = show_enrolled(master, host)
    motd = guest.root / "etc/motd"
    expect(vm_id in motd.read_text(), "the highstate wrote the guest's motd")
    try_an_edit(host, host.folder, motd.read_text)

    tell("The developer detaches the machine")
    show("devvm detach demo", host.run("detach", "demo"))
    expect(not list(guest.pki_dir.glob("minion.*")), "the guest's key pair is gone")


def with_vagrant(master: Master, host: Host, project: Project) -> None:
    tell("vagrant up, with examples/one-vm/Vagrantfile")
    show("vagrant up", project.vagrant("up"))
    vm_id = show_enrolled(master, host)
    expect(project.sh("hostname").word == vm_id, "the guest's hostname is its id")
    expect(vm_id in project.sh("cat /etc/motd").word, "the highstate wrote the guest's motd")
    try_an_edit(host, project.folder, lambda: project.sh("cat /etc/motd").word)

    tell("The machine is destroyed")
    show("vagrant destroy --force", project.vagrant("destroy", "--force"))


def main(vagrant: bool, scratch: Path) -> None:
    tell("Starting a real Salt master in a scratch folder")
    master = Master(address=HOST_ADDRESS if vagrant else "127.0.0.1")
    with master, Server(master, scratch / "server") as server:
        tell("The operator runs two commands beside it")
        print(f"$ devvm-server init --dir server --url {server.url} >key")
        server.init()
        print("$ devvm-server serve --dir server &")
        server.start()

        tell("A developer logs in, once")
        host = Host(scratch / "developer")
        login = host.run("login", "--server", server.url, stdin=server.key)
        show(f"devvm login --server {server.url} <key", login)

        if vagrant:
            with Project(host, server) as project:
                with_vagrant(master, host, project)
        else:
            without_vagrant(master, host, scratch)
        expect(not master.keys() and not host.vms(), "the key is gone, and so is the VM")
        wait_for(lambda: not master.keys("minions_pre"))
        show("salt-key --list all", master.run("salt-key", "--list", "all"))


if __name__ == "__main__":
    # Leave the `with` blocks, so that no daemon stays behind.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    with tempfile.TemporaryDirectory(prefix="devvm-demo-") as folder:
        main("--vagrant" in sys.argv, Path(folder))
    tell("Done, and cleaned up")
