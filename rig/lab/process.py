"""Running programs, and waiting for things without sleeping longer than it takes."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

T = TypeVar("T")
Argv = Sequence[str | Path]
Env = Mapping[str, str]
Popen = Callable[..., "subprocess.Popen[Any]"]

REPO = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Done:
    """A program that has ended."""

    status: int
    out: str
    err: str

    def ok(self) -> Self:
        if self.status != 0:
            raise AssertionError(f"exit {self.status}\n{self.out[-6000:]}{self.err[-6000:]}")
        return self

    def json(self) -> Any:
        return json.loads(self.ok().out)

    @property
    def word(self) -> str:
        return self.ok().out.strip()


def environment(more: Env) -> dict[str, str]:
    """The caller's, less whatever could lead a program to its own devvm, keyring or AWS."""
    own = ("AWS_", "ECS_", "DEVVM_", "DBUS_", "XDG_", "SALT_", "PYTHONPATH", "DISPLAY", "WAYLAND_")
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(own) and not name.upper().endswith("_PROXY")
    }
    nowhere = {
        "DBUS_SESSION_BUS_ADDRESS": "unix:path=/nonexistent",
        "AWS_CONFIG_FILE": "/nonexistent",
        "AWS_SHARED_CREDENTIALS_FILE": "/nonexistent",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    return kept | nowhere | dict(more)


def run(
    argv: Argv,
    *,
    stdin: str | bytes = "",
    env: Env | None = None,
    timeout: float = 300,
    popen: Popen = subprocess.Popen,
    **options: Any,
) -> Done:
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with popen(argv, env=environment(env or {}), **pipes, **options) as process:
        try:
            data = stdin.encode() if isinstance(stdin, str) else stdin
            out, err = process.communicate(data, timeout)
        except subprocess.TimeoutExpired as late:
            late.add_note(f"its processes:\n{_family(process.pid)}")
            late.add_note(f"its output:\n{_last_words(process)}")
            raise
        finally:
            process.kill()
    return Done(process.returncode, out.decode(errors="replace"), err.decode(errors="replace"))


def _family(pid: int) -> str:
    """A process and all beneath it, each with what it waits for."""
    ps = ["ps", "-eHww", "--no-headers", "-o", "pid,ppid,stat,etime,wchan:24,args"]
    members, lines = {pid}, []
    for line in subprocess.check_output(ps, errors="replace").splitlines():
        own, parent = map(int, line.split()[:2])
        if own == pid or parent in members:
            members.add(own)
            lines.append(line[:300])
    return "\n".join(lines)


def _last_words(process: "subprocess.Popen[bytes]") -> str:
    """On SIGQUIT, Docker and the rig's Vagrant also print where each thread stands."""
    process.send_signal(signal.SIGQUIT)
    streams: tuple[bytes | None, bytes | None]
    try:
        streams = process.communicate(timeout=5)
    except subprocess.TimeoutExpired as late:
        streams = late.stdout, late.stderr
    return "\n".join(text[-6000:].decode(errors="replace") for text in streams if text)


class Daemon:
    """A program in a process group of its own, which `kill` ends whole."""

    def __init__(
        self,
        argv: Argv,
        log: Path,
        *,
        env: Env | None = None,
        popen: Popen = subprocess.Popen,
        **options: Any,
    ) -> None:
        self.log = log
        with log.open("ab") as out:
            streams = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": out}
            self.process = popen(
                argv, env=environment(env or {}), process_group=0, **streams, **options
            )

    def wait_until(self, ready: Callable[[], object], timeout: float = 120) -> None:
        wait_for(lambda: self.process.poll() is not None or ready(), timeout, step=0.02)
        if self.process.poll() is not None:
            raise RuntimeError(f"it stopped:\n{self.log.read_text()}")

    def kill(self) -> None:
        # Once it has been waited for, its number may be another's.
        if self.process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


def wait_for(check: Callable[[], T], timeout: float = 60, step: float | None = None) -> T:
    """The first true value of check().

    Unless `step` is given, the pauses grow from 20 ms to a second. Many checks start a program, and
    would otherwise take the processor from the work that they wait for.
    """
    started = time.monotonic()
    while not (value := check()):
        waited = time.monotonic() - started
        if waited > timeout:
            raise TimeoutError(f"still not so after {timeout} s")
        time.sleep(step or min(max(0.02, waited / 4), 1))
    return value


class _Ports:
    """Below the range that the system hands out, so that a stopped server's port stays free."""

    def __init__(self) -> None:
        worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
        self.unused = iter(range(20_000 + 1000 * worker, 21_000 + 1000 * worker))

    def __call__(self) -> int:
        return next(port for port in self.unused if not listening(port))


free_port = _Ports()


def listening(port: int, address: str = "127.0.0.1") -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((address, port)) == 0


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path
