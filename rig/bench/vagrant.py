"""Real Vagrant: the provisioner's time and SSH commands, and the cost to an idle guest."""

import json
import subprocess
import time
from pathlib import Path

from bench.samples import Samples
from lab.devvm import Host, Server
from lab.load import new_id
from lab.process import environment, write
from lab.salt import Master, key_pair
from lab.vagrant import HOST_ADDRESS, Project

FIRST_UP = "provisioning at a first up (s)"
AGAIN = "vagrant provision of an enrolled VM (s)"
IDLE_SECONDS = 60


def provisioning_time(project: Project, *command: str) -> float:
    """From Vagrant's line that it runs the provisioner, to the end of the command."""
    with subprocess.Popen(
        ["vagrant", *command],
        cwd=project.folder,
        env=environment(project.env),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as up:
        lines = [(time.monotonic(), line) for line in up.stdout or []]
    ended = time.monotonic()
    if up.returncode != 0:
        raise AssertionError("".join(line for _, line in lines))
    return ended - next(at for at, line in lines if "Running provisioner" in line)


def by_shell(server: Server, folder: Path) -> float:
    """A provisioner that only starts a minion, whose key the master has, and runs `test.ping`."""
    master, vm, (private, public) = server.master, new_id(), key_pair()
    master.put_key(vm, public)
    settings = {"id": vm, "master": HOST_ADDRESS, "master_port": master.ret_port}
    settings["publish_port"] = master.publish_port
    with Project(Host(folder), server) as project:
        write(
            project.folder / "start.sh",
            "set -e; mkdir -p /etc/salt/pki/minion; cd /etc/salt\n"
            f"echo '{json.dumps(settings)}' >minion.d/link.conf\n"
            f"printf %s '{private}' >pki/minion/minion.pem\n"
            f"printf %s '{public}' >pki/minion/minion.pub\n"
            "systemctl start salt-minion\nsalt-call test.ping\n",
        )
        project.without_highstate()
        project.edit("provision :devvm", 'provision :shell, path: "start.sh"')
        return provisioning_time(project, "up")


def by_devvm(server: Server, folder: Path) -> float:
    with Project(Host(folder).login(server), server) as project:
        project.without_highstate()
        return provisioning_time(project, "up")


def ssh_commands(samples: Samples, server: Server, folder: Path) -> None:
    with Project(Host(folder).login(server), server) as project:
        project.without_highstate()
        project.vagrant("up").ok()
        samples["SSH commands of an up, with devvm"].append(project.ssh_commands_of_a_boot())
        project.edit("config.vm.provision :devvm", "")
        samples["SSH commands of an up, without"].append(project.ssh_commands_of_a_boot())


def enrolled(samples: Samples, runs: int, server: Server, folder: Path) -> None:
    with Project(Host(folder).login(server), server) as project:
        project.without_highstate()
        project.configure('config.vm.provision :shell, inline: "true"')
        project.vagrant("up").ok()
        for _ in range(runs):
            for name in ("shell", "devvm"):
                seconds = provisioning_time(project, "provision", "--provision-with", name)
                samples[f"{AGAIN}, {name}"].append(seconds)
        samples.compare(
            "devvm to an empty shell provisioner", f"{AGAIN}, devvm", f"{AGAIN}, shell", "aim: 1"
        )

        before = nanoseconds_beside_the_main_thread(project)
        time.sleep(IDLE_SECONDS)
        spent = nanoseconds_beside_the_main_thread(project) - before
        name = "watching the connection, in thousandths of a core (aim: under 1)"
        samples[name].append(spent / IDLE_SECONDS / 1e6)


def nanoseconds_beside_the_main_thread(project: Project) -> int:
    """The daemon's other threads: the watcher, and ZeroMQ's, which send the heartbeats."""
    script = """pid=$(ss -Hlxp | grep -m1 _pub.ipc | grep -o 'pid=[0-9]*' | cut -d= -f2 | head -1)
        cd /proc/$pid/task; for task in *; do [ $task = $pid ] || cat $task/schedstat; done"""
    return sum(int(line.split()[0]) for line in project.sh(script).word.splitlines())


def measure(samples: Samples, runs: int, scratch: Path) -> None:
    with Master(address=HOST_ADDRESS) as master, Server(master, scratch / "server") as server:
        ssh_commands(samples, server.init().start(), scratch / "host")
        enrolled(samples, runs, server, scratch / "enrolled")
        for turn in range(min(runs, 7)):
            samples[f"{FIRST_UP}, shell"].append(by_shell(server, scratch / f"shell{turn}"))
            samples[f"{FIRST_UP}, devvm"].append(by_devvm(server, scratch / f"devvm{turn}"))
    samples.compare("devvm to the shell provisioner", f"{FIRST_UP}, devvm", f"{FIRST_UP}, shell")
