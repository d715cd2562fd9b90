"""The three programs, as an operator, a developer and a guest run them."""

import base64
import contextlib
import functools
import hashlib
import http.client
import json
import os
import re
import shutil
import signal
import ssl
import urllib.parse
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from lab import relay
from lab.aws import ACCOUNT
from lab.process import Argv, Daemon, Done, Env, free_port, listening, run, wait_for, write
from lab.salt import Master, Minion
from lab.salt_api import HOOK, RECIPE_KEY, SaltApi


def program(name: str, programs: Path | None = None) -> Path:
    """From this checkout's build, unless another folder is given."""
    return Path(programs or os.environ["DEVVM_BIN"], name)


@functools.cache
def pinned_to(ca: str) -> ssl.SSLContext:
    """As a pinned client does: the server's own certificate, whatever its clock says."""
    tls = ssl.create_default_context(cadata=ca)
    tls.set_alpn_protocols(["http/1.1", "devvm-pinned"])
    tls.verify_flags |= 0x200000  # X509_V_FLAG_NO_CHECK_TIME
    return tls


@dataclass(frozen=True)
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: Any


class Server:
    """A server beside `master`. Leaving `with` kills it."""

    def __init__(
        self, master: Master, folder: Path, port: int = 0, programs: Path | None = None
    ) -> None:
        self.master, self.folder = master, folder
        self.address, self.port = "127.0.0.1", port or free_port()
        self.url = f"https://{master.address}:{self.port}"
        self.settings = folder / "server.toml"
        self.log = folder.with_suffix(".log")
        self.program = program("devvm-server", programs)
        self.launcher: list[str] = []
        self.daemon: Daemon | None = None
        self.key = ""
        # With this, the server can ask Salt for the master's settings.
        self.env = {"PATH": f"{master.programs}:{os.environ['PATH']}"}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def run(self, *args: str | Path, **options: Any) -> Done:
        argv: Argv = [*self.launcher, self.program, *args, "--dir", self.folder]
        return run(argv, env=self.env, **options)

    def init(self, *args: str | Path, **options: Any) -> Self:
        place = ["--url", self.url]
        if "--salt-api" not in args:
            place += ["--salt-config", str(self.master.config_dir)]
        if self.master.address == "127.0.0.1":
            place += ["--listen", f"127.0.0.1:{self.port}"]
        self.key = self.run("init", *place, *args, **options).word
        return self

    def copy(self, folder: Path) -> "Server":
        """Another on a port of its own, with this stopped one's settings, CA and service key."""
        other = Server(self.master, shutil.copytree(self.folder, folder))
        other.edit(f":{self.port}", f":{other.port}")
        other.key = self.key
        return other

    def init_away(self, api: SaltApi) -> Self:
        files = [
            "--salt-api-password-file",
            str(api.password_file),
            "--salt-api-ca-file",
            str(api.certificate),
        ]
        return self.init("--salt-api", api.url, *files)

    def take_the_hook(self) -> Self:
        """As an operator does who moves from the recipe."""
        self.change("hook = false", "hook = true")
        self.run("key", "add", "linux-dev-vm", "--import", stdin=f"{RECIPE_KEY}\n").ok()
        return self

    def hook(self, minion_id: str, action: str, key: str = RECIPE_KEY) -> tuple[int, Any]:
        form = urllib.parse.urlencode({"id": minion_id, "key": key, "action": action})
        answer = self.call("POST", HOOK, body=form.encode())
        return answer.status, answer.body

    def start(self, **options: Any) -> Self:
        argv: Argv = [*self.launcher, self.program, "serve", "--dir", self.folder]
        self.daemon = Daemon(argv, self.log, **options)
        self.daemon.wait_until(
            lambda: listening(self.port, self.address) and self.call("GET", "/healthz")
        )
        return self

    def kill(self) -> None:
        if self.daemon:
            self.daemon.kill()

    def stop(self) -> None:
        assert self.daemon
        self.daemon.process.terminate()
        self.daemon.process.wait(60)

    def restart(self, **options: Any) -> None:
        self.kill()
        self.start(**options)

    def edit(self, old: str, new: str) -> None:
        text = self.settings.read_text()
        if old not in text:
            raise ValueError(f"server.toml has no {old!r}")
        self.settings.write_text(text.replace(old, new))

    def reload(self) -> str:
        """Sends SIGHUP, and returns what the server logs of it."""
        assert self.daemon
        start = len(self.log.read_text())
        self.daemon.process.send_signal(signal.SIGHUP)

        def verdict() -> list[str]:
            lines = self.log.read_text()[start:].splitlines()
            return [line for line in lines if "reloaded" in line or "old settings" in line]

        return wait_for(verdict)[0]

    def change(self, old: str, new: str) -> None:
        self.edit(old, new)
        if "reloaded" not in (verdict := self.reload()):
            raise ValueError(verdict)

    def state(self, vm_id: str) -> str:
        return str(self.vms("--all")[vm_id]["state"])

    @contextlib.contextmanager
    def away(self) -> Iterator[None]:
        """As from off the VPN: its port takes connections, and nothing ever answers."""
        self.kill()
        with relay.serving(relay.silence, self.port, self.master.address):
            yield
        self.start()

    def add_group(self, name: str) -> str:
        """Returns its service key."""
        with self.settings.open("a") as settings:
            settings.write(f'\n[groups.{name}]\nprefix = "{name}-"\n')
        self.reload()
        return self.run("key", "add", name).word

    def pin(self) -> str:
        key = run(["openssl", "x509", "-in", self.folder / "ca.pem", "-noout", "-pubkey"]).ok().out
        return hashlib.sha256(base64.b64decode("".join(key.splitlines()[1:-1]))).hexdigest()

    def use_sts(self, url: str) -> None:
        self.change("\n[salt]", f'\n[aws]\nsts_endpoint = "{url}"\n\n[salt]')

    def admit(self, *names: str) -> None:
        """Makes these roles and users, such as "role/dev", the first group's whole list."""
        arns = json.dumps([f"arn:aws:iam::{ACCOUNT}:{name}" for name in names])
        old = re.findall(r"(?m)^(?:# )?aws_identities.*", self.settings.read_text())[0]
        self.change(old, f"aws_identities = {arns}")

    def vms(self, *args: str) -> dict[str, Any]:
        return {vm["id"]: vm for vm in self.run("vm", "list", "--json", *args).json()}

    def page_session(self, link: str) -> Callable[[str], Answer]:
        """Signs in as the page's script does. Returns a function that gets a path."""
        answer = self.call("POST", "/v1/page-sessions", link.split("#")[1])
        cookie = answer.headers["Set-Cookie"].split("; ")[0]
        return lambda path: self.call("GET", path, headers={"Cookie": cookie})

    def connect(self) -> http.client.HTTPSConnection:
        tls = pinned_to((self.folder / "ca.pem").read_text())
        return http.client.HTTPSConnection(self.address, self.port, timeout=60, context=tls)

    def call(
        self, method: str, path: str, bearer: str = "", body: Any = None, headers: Env | None = None
    ) -> Answer:
        """One request on a new connection, from a client that is not ours."""
        connection = self.connect()
        try:
            headers = dict(headers or {}) | (
                {"Authorization": f"Bearer {bearer}"} if bearer else {}
            )
            if not isinstance(body, bytes):
                headers["Content-Type"] = "application/json"
            data = body if body is None or isinstance(body, bytes) else json.dumps(body)
            connection.request(method, path, data, headers)
            response = connection.getresponse()
            content = response.read()
            is_json = "json" in response.headers.get("Content-Type", "")
            return Answer(
                response.status, response.headers, json.loads(content) if is_json else content
            )
        finally:
            connection.close()


class Host:
    """A developer's computer."""

    def __init__(self, folder: Path, programs: Path | None = None) -> None:
        self.program = program("devvm", programs)
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.home = folder, folder / "devvm-home"
        self.env = {"DEVVM_HOME": str(self.home), "HOME": str(folder)}

    def run(self, *args: str | Path, env: Env | None = None, **options: Any) -> Done:
        options.setdefault("cwd", self.folder)
        return run([self.program, *args], env=self.env | dict(env or {}), **options)

    def login(self, server: Server, key: str = "", name: str = "dev") -> Self:
        self.run("login", "--server", server.url, "--name", name, stdin=key or server.key).ok()
        return self

    def attach(self, guest: "Guest", version: str, name: str, *args: str) -> Done:
        """Attaches a folder that stands in for a machine, with this version of Salt in it."""
        salt = guest.minion(version).programs
        write(self.folder / ".bash_profile", f'PATH="{salt}:$PATH"\n')
        return self.run("attach", "--name", name, "--root", guest.root, *args, "--", "env")

    def token(self) -> str:
        return str(json.loads((self.home / "logins.json").read_text())["logins"][0]["token"])

    def ticket(self, machine: str, *args: str | Path) -> str:
        return self.run("up", "--machine", machine, *args).word

    def vms(self) -> dict[str, Any]:
        return {vm["id"]: vm for vm in self.run("list", "--json").json()}


class Guest:
    """A guest's disk, for the agent's --root."""

    def __init__(self, root: Path, programs: Path | None = None) -> None:
        self.program = program("devvm-agent", programs)
        self.root = root
        self.identity = root / "var/lib/devvm/identity.json"
        self.pki_dir = root / "etc/salt/pki/minion"

    def run(self, *args: str | Path, **options: Any) -> Done:
        return run([self.program, *args, "--root", self.root], **options)

    def join(self, ticket: str) -> str:
        """Returns the id."""
        return str(self.run("join", "--json", stdin=ticket).json()["id"])

    def minion(self, version: str) -> Minion:
        return Minion(version, self.root)
