"""Causes at 10,000 and 100,000 VMs on each database, and how long joins wait during a bad commit.

A third of each fleet fails, in 50 different ways.
"""

import contextlib
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.clients import Joins, new_vm, send
from bench.samples import Samples, timed
from lab.devvm import Answer, Host, Server
from lab.fleet import GROUP, populate, report_of, token_of
from lab.postgres import Postgres
from lab.process import run
from lab.salt import Master, key_pair

SIZES = (10_000, 100_000)
STATES = [f"install-package-{number}" for number in range(50)]
REPORTS = 5000
# Each with its visitor, its address, and the aim for its ratio.
PAGES = {
    "first page": ("operator", "/", 2),
    "a lead's first page": ("lead", "/", 2),
    "a developer's first page": ("developer", "/", 2),
    "one cause's VMs": ("operator", f"/?cause=state:{STATES[7]}", 10),
    "VMs by owner": ("operator", "/?sort=owner", 10),
    "a search for a word": ("operator", "/?q=billing", 10),
}


def load(get: Callable[[str], Answer], path: str) -> None:
    if (answer := get(path)).status != 200 or b"/vms/" not in answer.body:
        raise AssertionError(answer.body)


def visitors(server: Server, folder: Path) -> dict[str, Callable[[str], Answer]]:
    links = {"operator": server.run("open").word}
    for name in "lead", "developer":
        key = server.run("key", "add", GROUP, "--person", name).word
        host = Host(folder / name).login(server, key)
        server.call("POST", "/v1/vms", host.token(), new_vm(key_pair()[1]))
        links[name] = host.run("open").word
    return {name: server.page_session(link) for name, link in links.items()}


def questions(samples: Samples, runs: int, servers: dict[str, Server], scratch: Path) -> None:
    sessions = {name: visitors(server, scratch / name) for name, server in servers.items()}
    for _ in range(3 * runs):
        for name, server in servers.items():
            for what, (visitor, path, _aim) in PAGES.items():
                took = timed(load, sessions[name][visitor], path)
                samples[f"{what}, {name} (ms)"].append(1000 * took)
            took = timed(lambda server=server: server.run("vm", "causes").ok())
            samples[f"vm causes, {name} (ms)"].append(1000 * took)
    small, large = servers
    for what, aim in {**{what: it[2] for what, it in PAGES.items()}, "vm causes": 2}.items():
        names = f"{what}, {large} (ms)", f"{what}, {small} (ms)"
        samples.compare(f"{what}, {large} to a tenth", *names, f"aim: at most {aim}")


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
            server.edit("vms_per_group = 2", 'leads = [{ person = "lead" }]\nvms_per_group = 2')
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
            questions(samples, runs, servers, scratch)
            for name, (server, ids) in zip(servers, fleets.values(), strict=True):
                bad_commit(samples, server, name, ids)
            samples.show()
