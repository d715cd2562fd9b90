"""A real django-oauth-toolkit on loopback: rig/django-oidc/provider.py."""

import sys
from pathlib import Path
from typing import Self

from lab.browser import browse
from lab.needs import require
from lab.process import REPO, Argv, Daemon, free_port, listening, run

MANAGE: Argv = [sys.executable, REPO / "rig/django-oidc/provider.py"]
PASSWORD = "a-password-for-tests"

SET_UP = """
from django.core.management import call_command
call_command("migrate", verbosity=0)
for name in "alice", "bob":
    User.objects.create_user(name, name + "@example.com", {password!r})
Application.objects.create(
    name="devvm",
    client_id={client_id!r},
    client_secret={client_secret!r},
    client_type="confidential",
    authorization_grant_type="authorization-code",
    algorithm="RS256",
    redirect_uris={redirect!r},
)
"""


class DjangoProvider:
    """Runs inside `with`, with the accounts alice and bob and a confidential client."""

    client_id, client_secret = "devvm", "a-secret-for-tests"

    def __init__(self, folder: Path) -> None:
        self.folder, self.port, self.callback_port = folder, free_port(), free_port()
        self.issuer = f"http://127.0.0.1:{self.port}/o"

    def __enter__(self) -> Self:
        require("django-oauth-toolkit")
        self.folder.mkdir()
        run(["openssl", "genrsa", "-out", self.folder / "key.pem", "2048"]).ok()
        self.shell(
            SET_UP.format(
                password=PASSWORD,
                client_id=self.client_id,
                client_secret=self.client_secret,
                redirect=f"http://127.0.0.1:{self.callback_port}/callback",
            )
        )
        argv = [*MANAGE, "runserver", "--noreload", f"127.0.0.1:{self.port}"]
        self.daemon = Daemon(argv, self.folder / "log", cwd=self.folder)
        self.daemon.wait_until(lambda: listening(self.port))
        return self

    def __exit__(self, *_: object) -> None:
        self.daemon.kill()

    def shell(self, code: str) -> None:
        """Django's shell, which has imported the models."""
        run([*MANAGE, "shell", "--command", code], cwd=self.folder).ok()

    def sign_in(self, url: str, name: str) -> str:
        """Returns the page that the user is sent back to."""
        return browse(url, {"username": name, "password": PASSWORD, "allow": "Authorize"})

    def disable(self, name: str) -> None:
        """As the box "Active" in Django's admin site does."""
        self.shell(
            f"user = User.objects.get(username={name!r}); user.is_active = False; user.save()"
        )
