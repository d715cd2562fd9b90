"""Keeping and printing measurements."""

import contextlib
import os
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lab.devvm import Server
from lab.process import Argv, Daemon, Done, run


class Samples(defaultdict[str, list[float]]):
    def __init__(self) -> None:
        super().__init__(list)
        self._shown: set[str] = set()

    def median(self, name: str) -> float:
        return statistics.median(self[name])

    def show(self) -> None:
        """Prints what is new."""
        for name in sorted(self.keys() - self._shown):
            figures = self.median(name), min(self[name]), max(self[name])
            print(f"{name:<76}" + "".join(f"{figure:9.2f}" for figure in figures), flush=True)
        self._shown = set(self)

    def compare(self, what: str, above: str, below: str, aim: str = "") -> None:
        """Prints a ratio of medians."""
        self.show()
        ratio = self.median(above) / self.median(below)
        print(f"  ratio: {what:<67}{ratio:9.2f}   {aim}", flush=True)


def timed(work: Callable[..., object], *args: object) -> float:
    started = time.monotonic()
    work(*args)
    return time.monotonic() - started


def memory_mib(daemon: Daemon | None) -> float:
    """The proportional set size of a daemon's processes, so that shared pages count once."""
    assert daemon
    kib = 0
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(ProcessLookupError, FileNotFoundError):
            if os.getpgid(int(process.name)) == daemon.process.pid:
                kib += int((process / "smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return kib / 1024


def processor_seconds(daemon: Daemon | None) -> float:
    """What all of a daemon's threads have used so far, the kernel's work for them included."""
    assert daemon
    fields = Path(f"/proc/{daemon.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measured(argv: Argv, **options: Any) -> tuple[Done, float, float]:
    """Runs a command. Also returns its processor time in seconds, and its peak MiB."""
    done = run(["/usr/bin/time", "--format=%U %S %M", *argv], timeout=900, **options)
    user, system, kib = map(float, done.err.splitlines()[-1].split())
    return done, user + system, kib / 1024


def usage(server: Server, *args: str) -> tuple[float, float]:
    """`measured`, for an operator's command that must pass."""
    done, seconds, peak = measured([server.program, *args, "--dir", server.folder])
    done.ok()
    return seconds, peak
