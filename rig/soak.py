"""Two servers under load, each beside a master of its own: one is watched, and one is killed."""

import argparse
import os
import random
import statistics
import tempfile
import time
from pathlib import Path

from bench.samples import memory_mib
from lab.devvm import Server
from lab.load import Load
from lab.process import wait_for
from lab.salt import Master


def check(server: Server, load: Load) -> None:
    wait_for(lambda: server.master.keys() == set(load.alive))
    states = {vm: row["state"] for vm, row in server.vms().items()}
    if states != dict.fromkeys(load.alive, "active"):
        raise SystemExit("the registry is not what the clients were promised")


def main(minutes: int, scratch: Path) -> None:
    chance, kills, samples = random.Random(1), 0, list[tuple[float, int]]()
    with (
        Master() as one,
        Master() as two,
        Server(one, scratch / "watched") as watched,
        Server(two, scratch / "killed") as killed,
    ):
        servers = watched.init().start(), killed.init().start()
        with Load([watched]) as steady, Load([killed]) as shaken:
            deadline = time.monotonic() + 60 * minutes
            while time.monotonic() < deadline:
                shaken.go_on(chance.randrange(1, 400))
                killed.restart()
                kills += 1
                assert watched.daemon
                files = len(os.listdir(f"/proc/{watched.daemon.process.pid}/fd"))
                samples.append((memory_mib(watched.daemon), files))
        print(f"{steady.answered:,} requests without a kill; {shaken.answered:,} with {kills:,}")
        for server, load in zip(servers, (steady, shaken), strict=True):
            check(server, load)
        print("each master holds exactly its registry's active VMs")

    size = len(samples) // 4
    for at, (name, slack) in enumerate([("memory (MiB)", 3), ("open files", 4)]):
        quarters = [statistics.median(s[at] for s in samples[n * size :][:size]) for n in range(4)]
        print(f"{name}, by quarter: {', '.join(f'{value:.1f}' for value in quarters)}")
        # The first quarter fills the caches.
        if quarters[3] > quarters[1] + slack:
            raise SystemExit(f"{name} grew")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__)
    parser.add_argument("minutes", type=int, nargs="?", default=15, choices=range(1, 21))
    with tempfile.TemporaryDirectory(prefix="soak-") as folder:
        main(parser.parse_args().minutes, Path(folder))
