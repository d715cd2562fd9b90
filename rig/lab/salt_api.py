"""A real salt-api beside a master: with the webhook recipe, our reactor, or our runner."""

import hashlib
import http.client
import json
import secrets
import shutil
import ssl
import urllib.parse
from pathlib import Path
from typing import Any, Literal, Self

from lab.process import REPO, Argv, Daemon, free_port, listening, run, wait_for, write
from lab.salt import Master

Role = Literal["recipe", "reactor", "runner"]
HOOK = "/hook/dev/service"
# The key of linux-dev-vm- in recipe/service.sls.
RECIPE_KEY = "0123456789abcdef0123456789abcdef"


class SaltApi:
    """Starts `master` and salt-api inside `with`, with the settings that examples/ ships."""

    def __init__(self, master: Master, role: Role) -> None:
        self.master, self.role = master, role
        self.port = free_port()
        self.url = f"https://{master.address}:{self.port}"
        self.daemon: Daemon | None = None

    def __enter__(self) -> Self:
        self.master.prepare()
        self._configure(self.master.config_dir)
        self.master.__enter__()
        try:
            self.start()
            if self.role != "runner":
                self.settle()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self.master.__exit__()

    def start(self) -> None:
        argv: Argv = [self.master.programs / "salt-api", "-c", self.master.config_dir]
        self.daemon = Daemon(argv, self.master.root / "api.log")
        self.daemon.wait_until(lambda: listening(self.port))

    def kill(self) -> None:
        if self.daemon:
            self.daemon.kill()
            wait_for(lambda: not listening(self.port))
            (self.master.root / "var/run/salt-api.pid").unlink(missing_ok=True)

    def post(
        self, path: str, body: Any, headers: dict[str, str] | None = None
    ) -> tuple[int, bytes]:
        connection = http.client.HTTPSConnection(
            "127.0.0.1", self.port, timeout=60, context=self._tls
        )
        kind = "x-www-form-urlencoded" if isinstance(body, str) else "json"
        try:
            data = body if isinstance(body, str) else json.dumps(body)
            headers = {"Content-Type": f"application/{kind}", **(headers or {})}
            connection.request("POST", path, data, headers)
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()

    def hook(self, minion_id: str, action: str, key: str = RECIPE_KEY) -> tuple[int, Any]:
        form = urllib.parse.urlencode({"id": minion_id, "key": key, "action": action})
        status, body = self.post(HOOK, form)
        return status, json.loads(body)

    def settle(self) -> None:
        """Sends a good call through the reactor, behind any that came before, and undoes it."""
        probe = f"linux-dev-vm-{secrets.token_hex(8)}"
        public = (self.master.pki_dir / "master.pub").read_text()
        self.master.put_key(probe, public, "minions_pre")
        # Calls are lost until the reactor listens.
        wait_for(lambda: self.hook(probe, "register") and probe in self.master.keys(), step=1)
        wait_for(lambda: self.hook(probe, "unregister") and probe not in self.master.keys(), step=1)

    def _configure(self, folder: Path) -> None:
        self.certificate = folder / "api.crt"
        self.password_file = write(folder / "api.password", f"{secrets.token_hex(8)}\n")
        new = (
            "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=salt -keyout api.key -out api.crt"
        )
        run([*new.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=folder).ok()
        self._tls = ssl.create_default_context(cafile=self.certificate)

        if self.role == "runner":
            text = (
                (REPO / "examples/salt-api/devvm.conf")
                .read_text()
                .replace("# pillar_dir", "pillar_dir")
            )
            shutil.copytree(REPO / "examples/salt-api/runners", folder / "runners")
            write(folder / "api.users", f"devvm:{self.password_file.read_text()}")
        else:
            text = (REPO / "examples/webhook/master.conf").read_text()
            reactor = {
                "recipe": "rig/recipe/service.sls",
                "reactor": "examples/webhook/reactor.sls",
            }
            shutil.copy(REPO / reactor[self.role], folder / "reactor.sls")
        for old, own in {
            "/etc/salt": folder,
            "/srv": self.master.root / "srv",
            "port: 8000": f"port: {self.port}",
            "port: 9999": f"port: {self.port}",
            "PUT_THE_DIGEST_HERE": hashlib.sha256(RECIPE_KEY.encode()).hexdigest(),
        }.items():
            text = text.replace(old, str(own))
        write(folder / "master.d/api.conf", text)
