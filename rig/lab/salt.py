"""Real Salt masters and minions, each beneath a folder of its own."""

import json
import os
import pwd
import shutil
import tempfile
from pathlib import Path
from typing import Any, Self

from lab.needs import require
from lab.process import REPO, Argv, Daemon, Done, free_port, listening, run, wait_for, write

VERSIONS = ("3006.30", "3007.17", "3008.6")
# For slow tests of what 3007 does as its neighbours do.
OLDEST_AND_NEWEST = (VERSIONS[0], VERSIONS[-1])
KEY_FOLDERS = ("minions", "minions_pre", "minions_rejected", "minions_denied")
Settings = dict[str, Any]

# Each of these starts other programs or asks the DNS, whenever a minion starts.
NO_SLOW_GRAINS: Settings = {
    "enable_fqdns_grains": False,
    "enable_gpu_grains": False,
    "disable_grains": ["disks", "lvm", "mdadm", "zfs"],
}
# A master has no use for grains of its own, and would gather them anew for each runner's call. Two
# workers are the fewest that can disagree on a minion's session.
LIGHT_MASTER: Settings = {"skip_grains": True, "worker_threads": 2}
# With these, salt-call gives up within seconds when its key is not accepted.
IMPATIENT: Settings = {"auth_tries": 1, "acceptance_wait_time": 1, "rejected_retry": True}
# A job that is sent before a minion logs this is lost, and `salt` waits 15 s for its answer.
READY = "Minion is ready to receive requests"

# The states are the example's. The pillar shows whom the master takes for whom.
PILLAR = {
    "top.sls": "base: {'linux-dev-vm-*': [dev], 'prod-*': [prod]}\n",
    "dev.sls": "dev_setting: for-dev\n",
    "prod.sls": "prod_secret: only-for-prod\n",
}


def programs(version: str) -> Path:
    require(f"salt-{version}")
    folder = Path(os.environ["DEVVM_RIG"], f"salt-{version}", "bin")
    if not (folder / "salt-master").exists():
        raise RuntimeError(f"Salt {version} is not in {folder.parent}: use scripts/test")
    return folder


def key_pair() -> tuple[str, str]:
    """A private key and its public half, in the form that Salt compares."""
    private = run(["openssl", "genrsa", "2048"]).ok().out
    return private, run(["openssl", "rsa", "-pubout"], stdin=private).ok().out


class Master:
    """A running master, inside `with`."""

    def __init__(
        self,
        version: str = VERSIONS[0],
        *,
        address: str = "127.0.0.1",
        user: str | None = None,
        settings: Settings | None = None,
        root: Path | None = None,
    ) -> None:
        self._wanted_root = root
        self.version, self.address, self.user = version, address, user
        self.programs = programs(version)
        self.settings = settings or {}

    def prepare(self) -> Self:
        """Writes its settings and trees, which `with` does too."""
        if hasattr(self, "root"):
            return self
        # Not under pytest's long paths: Salt puts Unix sockets here.
        self.root = self._wanted_root or Path(tempfile.mkdtemp(prefix="master-"))
        self.config_dir = self.root / "etc/salt"
        self.pki_dir = self.config_dir / "pki/master"
        self.cache_dir = self.root / "var/cache/salt/master"
        self.ret_port, self.publish_port = free_port(), free_port()
        self._configure()
        return self

    def __enter__(self) -> Self:
        self.prepare()
        argv: Argv = [self.programs / "salt-master", "-c", str(self.config_dir)]
        group = pwd.getpwnam(self.user).pw_gid if self.user else None
        options: dict[str, Any] = {"cwd": self.root, "user": self.user, "group": group}
        self.daemon = Daemon(
            argv, self.root / "output.log", env={"HOME": str(self.root)}, **options
        )
        try:
            address, ports = (
                self.settings.get("interface", "127.0.0.1"),
                (self.ret_port, self.publish_port),
            )
            self.daemon.wait_until(lambda: all(listening(port, address) for port in ports))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.daemon.kill()
        shutil.rmtree(self.root, ignore_errors=True)

    def keys(self, folder: str = "minions") -> set[str]:
        return set(os.listdir(self.pki_dir / folder))

    def key_files(self) -> dict[str, str]:
        """Every key of every kind, to compare before and after."""
        return {
            f"{folder}/{name}": (self.pki_dir / folder / name).read_text()
            for folder in KEY_FOLDERS
            for name in self.keys(folder)
        }

    def put_key(self, minion_id: str, pem: str, folder: str = "minions") -> None:
        (self.pki_dir / folder / minion_id).write_text(pem)

    def run(self, tool: str, *args: str) -> Done:
        """Runs salt, salt-key or salt-run against this master."""
        return run([self.programs / tool, "-c", self.config_dir, *args])

    def pings(self, minion_id: str) -> bool:
        """Whether the minion's daemon answers the master's own test.ping."""
        return (
            self.run("salt", "--out=txt", minion_id, "test.ping").out.strip()
            == f"{minion_id}: True"
        )

    def restart(self, settings: Settings) -> None:
        """With these settings added."""
        self.daemon.kill()
        wait_for(lambda: not listening(self.ret_port) and not listening(self.publish_port))
        (self.root / "var/run/salt-master.pid").unlink(missing_ok=True)
        path = self.config_dir / "master"
        write(path, json.dumps(json.loads(path.read_text()) | settings))
        self.__enter__()

    def _configure(self) -> None:
        config: Settings = {
            **NO_SLOW_GRAINS,
            **LIGHT_MASTER,
            "root_dir": str(self.root),
            "interface": "127.0.0.1" if self.address == "127.0.0.1" else "0.0.0.0",
            "ret_port": self.ret_port,
            "publish_port": self.publish_port,
            "user": self.user or pwd.getpwuid(os.getuid()).pw_name,
            "loop_interval": 1,
            "file_roots": {"base": [str(self.root / "srv/salt")]},
            "ext_pillar": [{"stack": str(self.root / "srv/devvm-pillar/stack.cfg")}],
            "pillar_roots": {"base": [str(self.root / "srv/pillar")]},
        }
        if self.version >= "3008":
            config["worker_pools"] = {"default": {"worker_count": 2, "commands": ["*"]}}
        write(self.config_dir / "master", json.dumps(config | self.settings))  # JSON is YAML.
        shutil.copytree(REPO / "examples/salt", self.root / "srv/salt")
        for name, text in PILLAR.items():
            write(self.root / "srv/pillar" / name, text)
        if self.user:
            run(["chown", "-R", f"{self.user}:", self.root]).ok()


class Minion:
    """A minion beneath `root`, where the agent writes minion.d and the keys."""

    def __init__(self, version: str, root: Path, settings: Settings | None = None) -> None:
        self.programs, self.root = programs(version), root
        self.config_dir = root / "etc/salt"
        self.daemon: Daemon | None = None
        config = {**NO_SLOW_GRAINS, **IMPATIENT, "root_dir": str(root), **(settings or {})}
        write(self.config_dir / "minion", json.dumps(config))

    @classmethod
    def by_hand(cls, master: Master, root: Path, minion_id: str) -> Self:
        """One that the master accepts, and devvm knows nothing of."""
        link = {"id": minion_id, "master": "127.0.0.1", "master_port": master.ret_port}
        minion = cls(master.version, root, link)
        private, public = key_pair()
        write(minion.config_dir / "pki/minion/minion.pem", private).chmod(0o400)
        write(minion.config_dir / "pki/minion/minion.pub", public)
        master.put_key(minion_id, public)
        return minion

    @property
    def daemon_command(self) -> Argv:
        """At this level of logging, the daemon says when it is READY."""
        return [self.programs / "salt-minion", "-c", self.config_dir, "--log-level=info"]

    def start(self, until: str = READY) -> None:
        """Runs the daemon, which `call` does not need, and waits until it logs these words."""
        log = self.root / "output.log"
        log.unlink(missing_ok=True)
        self.daemon = Daemon(self.daemon_command, log)
        try:
            self.daemon.wait_until(lambda: until in log.read_text())
        except BaseException:
            self.kill()
            raise

    def kill(self) -> None:
        if self.daemon:
            self.daemon.kill()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def attempt(self, *args: str) -> Done:
        return run([self.programs / "salt-call", "-c", self.config_dir, "--out=json", *args])

    def call(self, *args: str) -> Any:
        return self.attempt(*args).json()["local"]
