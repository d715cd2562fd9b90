"""From a new guest to a configured one, and from a saved edit to its result, beside :salt."""

import json
from pathlib import Path

from bench.samples import Samples, timed
from bench.vagrant import provisioning_time
from lab.devvm import Host, Server
from lab.load import new_id
from lab.process import write
from lab.salt import Master, key_pair
from lab.vagrant import HOST_ADDRESS, Project

FILES_ON_THE_MASTER = 5000
STATES_IN_A_FILE = 10


def write_states(folder: Path, count: int) -> None:
    """Half of them render a template of their own, and the others have their contents in line."""
    names = [f"part{number}" for number in range(count // STATES_IN_A_FILE)]
    write(folder / "top.sls", f"base: {{'*': {json.dumps(names)}}}\n")
    for name in names:
        sls = ""
        for number in range(STATES_IN_A_FILE):
            source = f"contents: line {number}"
            if number % 2:
                write(folder / name / f"files/{number}.j2", "id {{ grains.id }}\n")
                source = f"source: salt://{name}/files/{number}.j2, template: jinja"
            sls += f"/srv/{name}/{number}: {{file.managed: [makedirs: true, {source}]}}\n"
        write(folder / name / "init.sls", sls)


def seeded(server: Server, folder: Path) -> Project:
    """Only :salt, in a box that has a key which the master holds, and starts its minion at boot."""
    master, vm, (private, public) = server.master, new_id(), key_pair()
    master.put_key(vm, public)
    settings = {"id": vm, "master": HOST_ADDRESS, "master_port": master.ret_port}
    settings["publish_port"] = master.publish_port
    write(folder / "salt/minion.d/link.conf", json.dumps(settings))
    write(folder / "salt/pki/minion/minion.pem", private)
    write(folder / "salt/pki/minion/minion.pub", public)
    wants = write(folder / "wants.conf", "[Unit]\nWants=salt-minion.service\n")
    project = Project(Host(folder), server)
    project.highstate_by_vagrant()
    project.edit("config.vm.provision :devvm", "")
    at_boot = f"{wants}:/etc/systemd/system/multi-user.target.d/salt.conf"
    project.docker(f"d.volumes = {json.dumps([f'{folder}/salt:/etc/salt', at_boot])}")
    return project


def one_line(server: Server, folder: Path) -> Project:
    return Project(Host(folder).login(server), server)


def new_guests(samples: Samples, runs: int, server: Server, scratch: Path, size: str) -> None:
    whole, part = f"{size}: vagrant up (s)", f"{size}: of that, provisioning (s)"
    for turn in range(min(runs, 7)):
        for name, make in ((":salt", seeded), ("devvm", one_line)):
            with make(server, scratch / f"{make.__name__}{turn}") as project:

                def up(name: str = name, project: Project = project) -> None:
                    samples[f"{part}, {name}"].append(provisioning_time(project, "up"))

                samples[f"{whole}, {name}"].append(timed(up))
    samples.compare("a new guest to configured", f"{whole}, devvm", f"{whole}, :salt", "aim: 1")
    samples.compare("its provisioning alone", f"{part}, devvm", f"{part}, :salt")


def daily_loop(samples: Samples, runs: int, server: Server, scratch: Path, count: int) -> None:
    with seeded(server, scratch / "theirs") as theirs, one_line(server, scratch / "ours") as ours:
        own = ours.folder / "own"
        write_states(own, count)

        def edit_and_apply() -> None:
            with (own / "part0/files/1.j2").open("a") as template:
                template.write("one more line\n")
            said = ours.host.run("apply", "--states", own, cwd=ours.folder, env=ours.env).word
            assert f"{count} states, 1 changed" in said, said

        ways = {
            "vagrant provision (s), :salt": lambda: theirs.vagrant("provision").ok(),
            "vagrant provision (s), devvm": lambda: ours.vagrant("provision").ok(),
            "an edit, by devvm apply --states (s)": edit_and_apply,
            "salt-call state.apply in the guest (s)": lambda: theirs.sh(
                "salt-call state.apply"
            ).ok(),
        }
        theirs.vagrant("up").ok()
        ours.vagrant("up").ok()
        samples[f"{count} states: the first apply --states (s)"].append(timed(edit_and_apply))
        for _ in range(runs):
            for name, way in ways.items():
                samples[f"{count} states: {name}"].append(timed(way))
    salt, devvm, edit, salt_call = (f"{count} states: {name}" for name in ways)
    samples.compare("vagrant provision, to :salt's", devvm, salt, "aim: 0.6")
    samples.compare("an edit, to vagrant provision with :salt", edit, salt, "aim: 0.33")
    samples.compare("an edit, to salt-call", edit, salt_call, "aim: 1.3")


def measure(samples: Samples, runs: int, scratch: Path) -> None:
    for count in (40, 400):
        master, folder = Master(address=HOST_ADDRESS).prepare(), scratch / str(count)
        write_states(master.root / "srv/salt", count)
        for number in range(FILES_ON_THE_MASTER):
            write(master.root / f"srv/salt/other{number // 50}/files/{number}.conf", str(number))
        with master, Server(master, folder / "server") as server:
            new_guests(samples, runs, server.init().start(), folder, f"{count} states")
            daily_loop(samples, runs, server, folder, count)
