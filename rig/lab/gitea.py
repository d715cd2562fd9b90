"""A real Gitea on loopback, as an OpenID provider."""

import base64
import json
import os
import shutil
import urllib.request
from pathlib import Path
from typing import Any, Self

from lab.browser import browse, opener
from lab.needs import require
from lab.process import Argv, Daemon, free_port, listening, run, write

PASSWORD = "a-password-for-tests"

SETTINGS = """
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"""


class Gitea:
    """Runs inside `with`, with the accounts alice and bob and a confidential client."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.port, self.callback_port = folder, free_port(), free_port()
        self.issuer = f"http://127.0.0.1:{self.port}"

    def __enter__(self) -> Self:
        require("gitea")
        programs = Path(os.environ["DEVVM_RIG"], "gitea/bin")
        if not (programs / "gitea").exists():
            raise RuntimeError("Gitea is not installed: use scripts/test-gitea")
        settings = write(self.folder / "app.ini", SETTINGS.format(port=self.port))
        # It refuses to run as root.
        for path in self.folder, settings:
            shutil.chown(path, "nobody")
        env = {"USER": "nobody", "HOME": str(self.folder), "PATH": f"{programs}:{os.defpath}"}
        options: dict[str, Any] = {"user": "nobody", "cwd": self.folder, "env": env}
        gitea: Argv = [programs / "gitea", "--work-path", self.folder, "--config", settings]

        run([*gitea, "migrate"], **options).ok()
        admin = f"--admin --username boss --email boss@example.com --password {PASSWORD}"
        run([*gitea, "admin", "user", "create", *admin.split()], **options).ok()
        self.daemon = Daemon([*gitea, "web"], self.folder / "log", **options)
        try:
            self.daemon.wait_until(lambda: listening(self.port))
            self._populate()
        except BaseException:
            self.daemon.kill()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.daemon.kill()

    def sign_in(self, url: str, name: str) -> str:
        """Returns the page that the user is sent back to."""
        return browse(url, {"user_name": name, "password": PASSWORD, "granted": "true"})

    def disable(self, name: str) -> None:
        """As the box "Disable Sign-In" in the site's administration does."""
        self.call("PATCH", f"admin/users/{name}", login_name=name, prohibit_login=True)

    def call(self, method: str, path: str, **body: Any) -> Any:
        """Its API, as its administrator."""
        login = base64.b64encode(f"boss:{PASSWORD}".encode()).decode()
        headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
        url, data = f"{self.issuer}/api/v1/{path}", json.dumps(body).encode()
        request = urllib.request.Request(url, data, headers, method=method)
        with opener().open(request, timeout=60) as answer:
            return json.loads(answer.read() or "null")

    def _populate(self) -> None:
        for name in "alice", "bob":
            account = {"username": name, "email": f"{name}@example.com", "password": PASSWORD}
            self.call("POST", "admin/users", **account, must_change_password=False)
        client = self.call(
            "POST",
            "user/applications/oauth2",
            name="devvm",
            confidential_client=True,
            redirect_uris=[f"http://127.0.0.1:{self.callback_port}/callback"],
        )
        self.client_id: str = client["client_id"]
        self.client_secret: str = client["client_secret"]
