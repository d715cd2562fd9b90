"""Reports and bulk work at 100,000 VMs, and how long a join waits meanwhile."""

import contextlib
import shutil
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.clients import Joins
from bench.samples import Samples, timed, usage
from lab.devvm import Server
from lab.fleet import populate
from lab.process import run, wait_for
from lab.salt import Master

SIZE = 100_000
SEARCH = "/?q=billing&sort=owner&page=100"
SEARCH_TIME = "a search of the fleet page (ms)"
LISTS = ("vm list", "vm list --json", "audit", "audit --json")


def sql(server: Server, statement: str) -> int:
    """Returns the number that it selects, if any."""
    connection = sqlite3.connect(server.folder / "devvm.db", timeout=60)
    with contextlib.closing(connection), connection:
        row = connection.execute(statement).fetchone()
    return int(row[0]) if row else 0


def until(is_done: Callable[[], object]) -> Callable[[], object]:
    return lambda: wait_for(is_done, timeout=600, step=0.5)


def searches(server: Server) -> Callable[[], object]:
    """Each of these four prepares a stopped server, starts it, and returns what to sit through."""
    get = server.start().page_session(server.run("open").word)
    return lambda: [*ThreadPoolExecutor(3).map(get, [SEARCH] * 15)]


def purge(server: Server) -> Callable[[], object]:
    sql(
        server,
        "WITH RECURSIVE numbers (n) AS"
        " (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 1000000)"
        " INSERT INTO events (number, at, action, actor, vm, shift)"
        " SELECT -n, n, 'rejoin', 'server', (SELECT id FROM vms WHERE rowid = 1 + n % 100000), 0"
        " FROM numbers",
    )
    run(["sync"]).ok()
    server.start()
    return until(lambda: sql(server, "SELECT MIN(number) FROM events") > 0)


def mass_lapse(server: Server) -> Callable[[], object]:
    sql(server, "UPDATE vms SET renewed_on = -4000000000 WHERE rowid <= 20000")
    server.start()
    settled = (
        "SELECT (SELECT SUM(vms) FROM group_sizes WHERE state = 'lapsed') IS 20000"
        " AND NOT EXISTS (SELECT 1 FROM placements JOIN vms ON id = vm_id"
        " WHERE owed > 0 AND state = 'lapsed')"
    )
    return until(lambda: sql(server, settled))


def lost_key_folder(server: Server) -> Callable[[], object]:
    accepted = server.master.pki_dir / "minions"
    count = len(server.master.keys())
    shutil.rmtree(accepted)
    accepted.mkdir()
    run(["sync"]).ok()
    server.start()
    lost = "SELECT COUNT(*) FROM placements WHERE trouble = 'lost'"
    return until(lambda: sql(server, lost) == count)


def reports(samples: Samples, runs: int, server: Server) -> None:
    get = server.start().page_session(server.run("open").word)
    for _ in range(runs):
        samples[SEARCH_TIME].append(1000 * timed(get, SEARCH))
    if b"/billing" not in get(SEARCH).body:
        raise AssertionError("the search found nothing")
    server.stop()
    for command in LISTS:
        _, peak = usage(server, *command.split())
        samples[f"peak memory of {command} (MiB)"].append(peak)
    samples.show()


def measure(samples: Samples, runs: int, scratch: Path) -> None:
    master = Master(settings={"loop_interval": 3600})
    with master, Server(master, scratch / "server") as server:
        server.init().edit("vms_per_owner = 20", "vms_per_group = 200_000")
        populate(server, SIZE)
        run(["sync"]).ok()
        reports(samples, min(runs, 7), server)

        for load in searches, purge, mass_lapse, lost_key_folder:
            what, sit_through = load.__name__.replace("_", " "), load(server)
            with Joins(server) as joins:
                samples[f"{what}: how long it takes (s)"].append(timed(sit_through))
                # The database may still be tidying up.
                time.sleep(1)
            server.stop()
            samples[f"{what}: the slowest join (s)"].append(joins.slowest)
            samples[f"{what}: joins that failed"].append(joins.failed)
            samples.show()
