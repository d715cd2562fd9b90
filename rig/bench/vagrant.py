"""The SSH commands of `vagrant up` for an enrolled machine, with devvm and without."""

from pathlib import Path

from bench.samples import Samples
from lab.devvm import Host, Server
from lab.salt import Master
from lab.vagrant import HOST_ADDRESS, Project


def measure(samples: Samples, _runs: int, scratch: Path) -> None:
    with Master(address=HOST_ADDRESS) as master, Server(master, scratch / "server") as server:
        host = Host(scratch / "host").login(server.init().start())
        with Project(host, server) as project:
            project.without_highstate()
            project.vagrant("up").ok()
            samples["SSH commands of an up, with devvm"].append(project.ssh_commands_of_a_boot())
            project.edit("config.vm.provision :devvm", "")
            samples["SSH commands of an up, without"].append(project.ssh_commands_of_a_boot())
    samples.show()
