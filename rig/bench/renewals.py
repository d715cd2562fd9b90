"""100,000 VMs that renew hourly, on each database: at that pace, and as fast as it can go."""

import random
import time
from pathlib import Path

from bench.clients import Joins, send
from bench.samples import Samples, memory_mib, processor_seconds, timed
from lab.devvm import Server
from lab.fleet import populate, token_of
from lab.postgres import Postgres
from lab.process import run
from lab.salt import Master

SIZE = 100_000
HOURLY = SIZE / 3600
SECONDS, FLAT_OUT = 40, 5000


def renew(samples: Samples, server: Server, name: str, ids: list[str]) -> None:
    run(["sync"]).ok()
    server.start()
    with Joins(server) as joins:
        started, before = time.monotonic(), processor_seconds(server.daemon)
        for number, vm in enumerate(random.sample(ids, round(SECONDS * HOURLY))):
            time.sleep(max(0, started + number / HOURLY - time.monotonic()))
            asked = time.monotonic()
            if (answer := server.call("POST", "/v1/vm/renew", token_of(vm))).status != 200:
                raise AssertionError(answer.body)
            samples[f"{name}, hourly: a renewal (ms)"].append(1000 * (time.monotonic() - asked))
        used = (processor_seconds(server.daemon) - before) / (time.monotonic() - started)
        samples[f"{name}, hourly: the server's share of one core (%)"].append(100 * used)

        calls = [{"renew": token_of(vm)} for vm in random.sample(ids, FLAT_OUT)]
        trust, failed = {"pin": server.pin()}, samples[f"{name}, flat out: renewals that failed"]
        took = timed(lambda: failed.append(send(server.url, trust, calls)))
    samples[f"{name}, flat out: times the hourly pace"].append(FLAT_OUT / took / HOURLY)
    samples[f"{name}: the slowest join meanwhile (s)"].append(joins.slowest)
    samples[f"{name}: joins that failed"].append(joins.failed)
    samples[f"{name}: the server's memory (MiB)"].append(memory_mib(server.daemon))
    server.stop()
    samples.show()


def measure(samples: Samples, _runs: int, scratch: Path) -> None:
    master = Master(settings={"loop_interval": 3600})
    with master, Server(master, scratch / "server") as server, Postgres() as postgres:
        server.init().edit("vms_per_owner = 20", "vms_per_group = 200_000")
        ids = populate(server, SIZE)
        renew(samples, server, "SQLite", ids)
        server.run("database", "move", "--to", postgres.new_database()).ok()
        renew(samples, server, "PostgreSQL", ids)
