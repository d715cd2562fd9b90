"""A large fleet, written straight into a stopped server's SQLite file and its master's keys."""

import contextlib
import hashlib
import json
import random
import sqlite3
import time
from collections.abc import Sequence
from typing import Any

from lab.devvm import Server
from lab.load import token
from lab.process import REPO
from lab.salt import VERSIONS

GROUP = "linux-dev-vm"
RECOUNT = REPO / "crates/devvm-server/src/store/copy/recount.sql"
DAY = 86_400_000
PROJECTS = ["api", "billing", "build-farm", "docs", "search", "web"]


def token_of(vm: str) -> str:
    return token("vm", hashlib.sha256(vm.encode()).digest())


def report_of(failed: Sequence[str], at: float | None = None) -> dict[str, Any]:
    """From a VM whose minion is connected, and in which these states failed."""
    highstate = {
        "at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(at)),
        "outcome": "failed" if failed else "passed",
        "saltenv": "base",
        **{"passed": 41, "changed": 2, "failed": len(failed), "failed_ids": failed},
    }
    return {
        "agent_version": "0.3.0",
        "salt_version": VERSIONS[0],
        "system": "Debian GNU/Linux 12 (bookworm)",
        "minion_running": True,
        "minion_connected": True,
        "highstate": highstate,
    }


def add_report(database: sqlite3.Connection, vm: str, seen_at: int, failed: Sequence[str]) -> None:
    chance = random.Random(vm)
    report = report_of(failed, seen_at // 1000) | {"salt_version": chance.choice(VERSIONS)}
    health = "highstate_failed" if failed else "ok"
    if chance.random() < 0.005:
        health, report["minion_running"], report["minion_connected"] = "minion_down", False, False
    database.execute("INSERT INTO reports VALUES (?, ?)", [vm, json.dumps(report)])
    database.execute("UPDATE vms SET reported_health = ? WHERE id = ?", [health, vm])


def populate(
    server: Server,
    count: int,
    *,
    by_links: bool = False,
    failing: float = 0.01,
    states: Sequence[str] = ("install-toolchain",),
) -> list[str]:
    """Ten VMs to a login, which joined over 40 days. Returns their ids.

    The share `failing` of them fail in one of `states` each.

    The master's own key stands in for theirs. `by_links` lets each thousand share one file, which
    is far quicker to make and to delete. That would flatter a measurement.
    """
    ids: list[str] = []
    accepted = server.master.pki_dir / "minions"
    chance, now = random.Random(count), int(time.time() * 1000)
    public_key = (server.master.pki_dir / "master.pub").read_text().strip() + "\n"
    (server.master.pki_dir / "devvm_staging").mkdir(exist_ok=True)
    with contextlib.closing(sqlite3.connect(server.folder / "devvm.db")) as database, database:
        key_id, name, number = database.execute(
            "SELECT id, name, (SELECT MAX(number) FROM events) FROM service_keys, masters"
        ).fetchone()

        def insert(table: str, **row: object) -> None:
            marks = ", ".join("?" * len(row))
            database.execute(
                f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", [*row.values()]
            )

        for at in range(count):
            vm, owner = f"{GROUP}-{chance.getrandbits(64):016x}", f"dev{at // 10}"
            digest, joined = (
                hashlib.sha256(token_of(vm).encode()).hexdigest(),
                now - chance.randrange(40 * DAY),
            )
            shared = {"group_name": GROUP, "owner": owner}
            if at % 10 == 0:
                login = digest[:12]
                insert(
                    "logins", id=login, digest=digest, key_id=key_id, created_at=joined, **shared
                )
            project = f"/home/{owner}/{chance.choice(PROJECTS)}"
            insert("machines", id=digest, group_name=GROUP, project=project, name="default")
            silent = int((now - joined) * chance.random() ** 4 / 2)
            insert(
                "vms",
                **{"id": vm, "state": "active", "public_key": public_key, "token_digest": digest},
                **{"machine_id": digest, "login_id": login, "created_at": joined},
                **{"seen_at": now - silent, "renewed_on": -silent},
                **shared,
            )
            failed = [chance.choice(states)] if chance.random() < failing else []
            add_report(database, vm, now - silent, failed)
            insert("placements", vm_id=vm, master=name, owed=0)
            event = {"action": "enrol", "actor": f"login {login}", "vm": vm, "shift": 1}
            insert("events", number=number + 1 + at, at=joined, **event, **shared)
            if by_links and at % 1000:
                (accepted / vm).hardlink_to(accepted / ids[-1])
            else:
                server.master.put_key(vm, public_key)
            ids.append(vm)
        database.executescript(RECOUNT.read_text())
    # This has the server note each VM's health.
    server.run("vm", "causes", timeout=900).ok()
    return ids
