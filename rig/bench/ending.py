"""Revoking the shared key of a large fleet while others join, and the memory of a restore."""

import shutil
from collections.abc import Callable
from pathlib import Path

from bench.clients import Joins
from bench.samples import Samples, timed, usage
from lab.devvm import Server
from lab.fleet import GROUP, populate
from lab.postgres import Postgres
from lab.process import run
from lab.salt import Master

REVOKED = 5000
SIZES = (20_000, 200_000)


def populated(master: Master, folder: Path, size: int) -> tuple[Server, list[str]]:
    server = Server(master, folder).init()
    server.edit("vms_per_owner = 20", "vms_per_group = 300_000")
    return server, populate(server, size)


def revoke(samples: Samples, server: Server, vms: list[str], name: str) -> None:
    (leaked,) = server.run("key", "list", "--json").json()
    server.key = server.run("key", "add", GROUP).word
    run(["sync"]).ok()
    with server.start(), Joins(server) as joins:
        took = timed(lambda: server.run("key", "revoke", leaked["id"]).ok())
    if server.master.keys() & set(vms):
        raise AssertionError("the master still has revoked keys")
    what = f"key revoke, {REVOKED:,} VMs, {name}"
    samples[f"{what}: how long it takes (s)"].append(took)
    samples[f"{what}: the slowest join (s)"].append(joins.slowest)
    samples[f"{what}: joins that failed"].append(joins.failed)


def restore(samples: Samples, server: Server, lose: Callable[[], object], name: str) -> None:
    backup = server.folder.with_name("backup")

    def sample(what: str, *command: str) -> None:
        seconds, peak = usage(server, *command)
        samples[f"processor time of {what}, {name} (s)"].append(seconds)
        samples[f"peak memory of {what}, {name} (MiB)"].append(peak)

    sample("backup", "backup", str(backup))
    sample("restore", "restore", str(backup))
    lose()
    sample("restore when lost", "restore", str(backup), "--yes")
    for what in "restore", "restore when lost":
        above, below = (f"peak memory of {it}, {name} (MiB)" for it in (what, "backup"))
        samples.compare(f"memory of {what} to backup, {name}", above, below, "aim: at most 2")
    for folder in backup, server.folder / "replaced":
        shutil.rmtree(folder)


def restore_on_both(samples: Samples, server: Server, postgres: Postgres, size: int) -> None:
    restore(samples, server, (server.folder / "devvm.db").unlink, f"{size:,} VMs, SQLite")
    url = postgres.new_database()
    server.run("database", "move", "--to", url, timeout=900).ok()
    empty = "DROP SCHEMA public CASCADE; CREATE SCHEMA public"
    restore(samples, server, lambda: postgres.psql(url, empty).ok(), f"{size:,} VMs, PostgreSQL")


def measure(samples: Samples, runs: int, scratch: Path) -> None:
    with Postgres() as postgres:
        for name in ["SQLite", "PostgreSQL"] * min(runs, 3):
            with Master() as master:
                server, vms = populated(master, scratch / "server", REVOKED)
                if name == "PostgreSQL":
                    server.run("database", "move", "--to", postgres.new_database()).ok()
                revoke(samples, server, vms, name)
            shutil.rmtree(server.folder)
        samples.show()
        for size in SIZES:
            with Master(settings={"loop_interval": 3600}) as master:
                server, _ = populated(master, scratch / "server", size)
                restore_on_both(samples, server, postgres, size)
            shutil.rmtree(server.folder)
