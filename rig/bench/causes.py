"""Causes at 10,000 and 100,000 VMs on each database, and how long joins wait during a bad commit.

A third of each fleet fails, in 50 different ways.
"""

import contextlib
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.clients import Joins, send
from bench.samples import Samples, timed
from lab.devvm import Answer, Server
from lab.fleet import populate, report_of, token_of
from lab.postgres import Postgres
from lab.process import run
from lab.salt import Master

SIZES = (10_000, 100_000)
STATES = [f"install-package-{number}" for number in range(50)]
REPORTS = 5000
PAGES = {
    "first page": "/",
    "one cause's VMs": f"/?cause=state:{STATES[7]}",
    "a search for a word": "/?q=billing",
}


def load(get: Callable[[str], Answer], path: str) -> None:
    if (answer := get(path)).status != 200 or b"/vms/" not in answer.body:
        raise AssertionError(answer.body)


def questions(samples: Samples, runs: int, servers: dict[str, Server]) -> None:
    sessions = {name: it.page_session(it.run("open").word) for name, it in servers.items()}
    for _ in range(3 * runs):
        for name, server in servers.items():
            for what, path in PAGES.items():
                samples[f"{what}, {name} (ms)"].append(1000 * timed(load, sessions[name], path))
            took = timed(lambda server=server: server.run("vm", "causes").ok())
            samples[f"vm causes, {name} (ms)"].append(1000 * took)
    small, large = servers
    for what in *PAGES, "vm causes":
        aim = "aim: at most " + ("2" if what in ("first page", "vm causes") else "10")
        names = f"{what}, {large} (ms)", f"{what}, {small} (ms)"
        samples.compare(f"{what}, {large} to a tenth", *names, aim)


def bad_commit(samples: Samples, server: Server, name: str, ids: list[str]) -> None:
    """The reports come as fast as the server takes them."""
    state = f"new-{random.getrandbits(32)}"
    report = report_of([state])
    calls = [{"report": [token_of(vm), report]} for vm in random.sample(ids, REPORTS)]
    with Joins(server) as joins:
        took = timed(partial(send, server.url, {"pin": server.pin()}, calls))
    counts = {it["name"]: it["vms"] for it in server.run("vm", "causes", "--json").json()}
    if counts[state] != REPORTS:
        raise AssertionError(f"{counts[state]} reports were counted")
    what = f"{REPORTS:,} reports, {name}"
    samples[f"{what}: how long they take (s)"].append(took)
    samples[f"{what}: the slowest join (s)"].append(joins.slowest)
    samples[f"{what}: joins that failed"].append(joins.failed)


def measure(samples: Samples, runs: int, scratch: Path) -> None:
    with Postgres() as postgres, contextlib.ExitStack() as stack:
        fleets = {}
        for size in SIZES:
            master = stack.enter_context(Master(settings={"loop_interval": 3600}))
            server = stack.enter_context(Server(master, scratch / f"server{size}")).init()
            server.edit("vms_per_owner = 20", "vms_per_group = 200_000")
            fleets[size] = server, populate(server, size, failing=1 / 3, states=STATES)

        for database in "SQLite", "PostgreSQL":
            servers = {}
            for size, (server, _) in fleets.items():
                if database == "PostgreSQL":
                    server.stop()
                    url = postgres.new_database()
                    server.run("database", "move", "--to", url, timeout=900).ok()
                    # As PostgreSQL would do by itself within a minute.
                    postgres.psql(url, "VACUUM ANALYZE").ok()
                servers[f"{size:,} VMs, {database}"] = server.start()
            run(["sync"]).ok()
            questions(samples, runs, servers)
            for name, (server, ids) in zip(servers, fleets.values(), strict=True):
                bad_commit(samples, server, name, ids)
            samples.show()
