"""Projects for real Vagrant, whose machines are containers. Run under rig/vagrant/inside."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any, Self

from lab.devvm import Host, Server
from lab.needs import require
from lab.process import REPO, Done, Env, run, write
from lab.salt import programs
from lab.salt_api import SaltApi

# Where guests find the host, and so the server and the master.
HOST_ADDRESS = "172.17.0.1"


class Project:
    """A copy of one of the examples, pointed at `server`. Leaving `with` destroys its machines."""

    def __init__(self, host: Host, server: Server | SaltApi, example: str = "one-vm") -> None:
        require("vagrant")
        if "DOCKER_HOST" not in os.environ or not shutil.which("vagrant"):
            raise RuntimeError("Vagrant's rig is not running: use scripts/test")
        self.host = host
        for name in ("examples", "vagrant"):
            shutil.copytree(REPO / name, host.folder / name, dirs_exist_ok=True)
        self.folder = host.folder / "examples" / example
        write(self.folder / "devvm.toml", f'server = "{server.url}"\ngroup = "linux-dev-vm"\n')
        # A home of its own, so that projects share no machine index.
        vagrant_home = host.folder / "vagrant-home"
        vagrant_home.mkdir(exist_ok=True)
        shutil.copy(REPO / "rig/vagrant/Vagrantfile", vagrant_home)
        host.env["VAGRANT_HOME"] = str(vagrant_home)
        self.env = host.env | {"PATH": f"{host.program.parent}:{os.environ['PATH']}"}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for container in self._containers():
            run(["docker", "rm", "--force", container])

    def vagrant(self, *args: str, env: Env | None = None, **options: Any) -> Done:
        env = self.env | dict(env or {})
        try:
            return run(["vagrant", *args], env=env, cwd=self.folder, timeout=600, **options)
        except subprocess.TimeoutExpired as late:
            for container in self._containers():
                top = run(["docker", "top", container, "-Ho", "pid,stat,etime,wchan:24,args"])
                late.add_note(f"a guest's processes:\n{top.out}{top.err}")
            raise

    def _containers(self) -> list[str]:
        return [path.read_text() for path in self.folder.glob(".vagrant*/machines/*/*/id")]

    def container(self, name: str = "default") -> str:
        (path,) = self.folder.glob(f".vagrant/machines/{name}/*/id")
        return path.read_text()

    def sh(self, script: str, name: str = "default") -> Done:
        """Runs as root in the guest, and sooner than `vagrant ssh` would."""
        return run(["docker", "exec", "-i", self.container(name), "sh", "-es"], stdin=script)

    def edit(self, old: str, new: str) -> None:
        path: Path = self.folder / "Vagrantfile"
        text = path.read_text()
        if old not in text:
            raise ValueError(f"the Vagrantfile has no {old!r}")
        path.write_text(text.replace(old, new))

    def configure(self, ruby: str) -> None:
        """Adds a line to the Vagrantfile, with `config` in scope."""
        self.edit("  config.vm.box", f"  {ruby}\n  config.vm.box")

    def docker(self, ruby: str) -> None:
        """Adds a line to the provider's settings, which are `d`."""
        self.configure(f"config.vm.provider(:docker) {{ |d| {ruby} }}")

    def use_salt(self, version: str) -> None:
        """Gives the guest this version of the host's Salt, in place of the image's own."""
        packages = next(programs(version).parent.glob("lib/python3*/site-packages"))
        self.docker(f"d.volumes = {json.dumps([f'{packages}:/opt/other-salt:ro'])}")

    def use_stub(self, provider: str) -> None:
        """A provider whose hypervisor cannot run here. See rig/vagrant/stubs."""
        home = Path(self.env["VAGRANT_HOME"])
        box = home / "boxes/stub/0" / provider
        write(box / "metadata.json", json.dumps({"provider": provider}))
        for name in ("box.ovf", "Virtual Machines/box.xml", "Virtual Hard Disks/box.vhdx"):
            write(box / name, "")
        stub = provider if provider in ("virtualbox", "hyperv") else "others"
        with (home / "Vagrantfile").open("a") as vagrantfile:
            vagrantfile.write(f'require "{REPO}/rig/vagrant/stubs/{stub}"\n')
        self.edit('"bento/debian-12"', '"stub"')
        self.configure('config.vm.synced_folder ".", "/vagrant", disabled: true')
        self.configure(
            'config.vm.network :forwarded_port, id: "ssh", guest: 22, host: 2222, disabled: true'
        )
        self.env["VAGRANT_DEFAULT_PROVIDER"] = provider

    def use_webhook(self, api: SaltApi) -> None:
        """The example's devvm.toml, for this master."""
        text = (REPO / "examples/webhook/devvm.toml").read_text()
        ports = f"master_port = {api.master.ret_port}\npublish_port = {api.master.publish_port}\n"
        write(
            self.folder / "devvm.toml",
            text.replace("https://salt.example.com:9999", api.url) + ports,
        )
        shutil.copy(api.certificate, self.folder)

    def without_highstate(self) -> None:
        self.edit(", highstate: true", "")

    def highstate_by_vagrant(self) -> None:
        """Leaves the highstate to Vagrant's own :salt."""
        salt = 'provision :salt, run_highstate: true, bootstrap_script: "../install-salt.sh"'
        self.edit(", highstate: true", f"\n  config.vm.{salt}")

    def ssh_commands_of_a_boot(self) -> int:
        """Halts the machine first. The empty command is Vagrant's poll for the boot's end."""
        self.vagrant("halt").ok()
        log = self.vagrant("up", env={"VAGRANT_LOG": "info"}).ok().err
        return len(re.findall(r"ssh: Execute: \S", log))
