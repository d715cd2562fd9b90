"""A real PostgreSQL on loopback, in a folder of its own."""

import secrets
import shutil
import signal
import tempfile
from pathlib import Path
from typing import Any, Self

from lab.needs import require
from lab.process import Daemon, Done, free_port, run, write

PASSWORD = "a-password-for-tests"


def _program(name: str) -> Path:
    require("postgresql")
    found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    if not found:
        raise RuntimeError("PostgreSQL is not installed: use scripts/test")
    return found[-1]


class Postgres:
    """Runs inside `with`, as nobody, since it refuses to run as root."""

    def __enter__(self) -> Self:
        self.port, self.root = free_port(), Path(tempfile.mkdtemp(prefix="postgres-"))
        shutil.chown(self.root, "nobody")
        self._as: dict[str, Any] = {"user": "nobody", "cwd": self.root}
        password = write(self.root / "password", PASSWORD)
        options = [
            "--username=devvm",
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            "--locale=C.UTF-8",
        ]
        run(
            [_program("initdb"), "data", "--no-sync", "--pwfile", password, *options], **self._as
        ).ok()
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.crash()
        shutil.rmtree(self.root)

    def start(self) -> None:
        where = ["-D", "data", "-p", str(self.port), "-h", "127.0.0.1", "-k", ""]
        self.daemon = Daemon([_program("postgres"), *where], self.root / "log", **self._as)
        self.daemon.wait_until(lambda: self.psql(self.url("postgres"), "SELECT 1").status == 0)

    def crash(self) -> None:
        """Its immediate shutdown, after which it recovers from its log."""
        self.daemon.process.send_signal(signal.SIGQUIT)
        self.daemon.process.wait()

    def url(self, name: str) -> str:
        return f"postgres://devvm:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def new_database(self) -> str:
        """Returns its URL."""
        name = f"d{secrets.token_hex(4)}"
        self.psql(self.url("postgres"), f"CREATE DATABASE {name}").ok()
        return self.url(name)

    @staticmethod
    def psql(url: str, sql: str) -> Done:
        return run([_program("psql"), "-XAtq", "--set=ON_ERROR_STOP=1", url], stdin=sql)

    @staticmethod
    def dump(url: str) -> str:
        text = run([_program("pg_dump"), "--no-owner", "--inserts", url]).ok().out
        # Those lines hold a random word.
        return "".join(line for line in text.splitlines(True) if not line.startswith("\\"))
