"""Rechecking 5,000 people who are all due at once, and the commands that manage them."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from bench.bulk import sql
from bench.clients import Joins, new_vm
from bench.provider import Provider
from bench.samples import Samples, timed
from lab.devvm import Host, Server
from lab.fleet import GROUP
from lab.postgres import Postgres
from lab.process import wait_for
from lab.salt import Master, key_pair

SIZES = (500, 5000)
# The default, in seconds.
RECHECK_EVERY = 600
REQUESTS_A_SECOND = 50


def sign_in_and_enrol(server: Server, public_key: str, number: int) -> None:
    flow = server.call("POST", "/v1/sso/browser-flows", body={"callback_port": 1}).body
    (nonce,) = parse_qs(urlsplit(flow["url"]).query)["nonce"]
    end = {"flow": flow["flow"], "code": f"person-{number} {nonce}"}
    login = server.call("POST", "/v1/sso/logins", body=end).body["login"]["token"]
    if server.call("POST", "/v1/vms", login, new_vm(public_key)).status != 200:
        raise AssertionError("someone who has signed in cannot enrol")


def commands(samples: Samples, runs: int, server: Server, admin: Host, size: int) -> None:
    for number in range(runs):
        person = f"new-{size}-{number}"
        for words in (
            ["key", "add", GROUP, "--person", person],
            ["person", "remove", f"person-{size - 1 - number}@example.com", "--dry-run"],
            ["person", "list", "--json"],
            ["login", "list", "--json"],
        ):
            what = f"{' '.join(words[:2])}, {size:,} people"
            for name, run in ("devvm admin", partial(admin.run, "admin")), ("local", server.run):
                started = time.monotonic()
                run(*words).ok()
                samples[f"{what}, {name} (ms)"].append(1000 * (time.monotonic() - started))
    samples.show()


def recheck(
    samples: Samples, server: Server, provider: Provider, query: Callable[[str], int], what: str
) -> None:
    server.stop()
    query("UPDATE sign_ins SET next_check_at = 0")
    since = int(1000 * time.time())
    left = f"SELECT COUNT(*) FROM sign_ins WHERE vouched_at < {since}"
    with Joins(server.start()) as busy:
        took = timed(lambda: wait_for(lambda: query(left) == 0, 2 * RECHECK_EVERY, step=1))
    with Joins(server) as idle:
        time.sleep(min(took, 20))
    if query("SELECT COUNT(*) FROM sign_ins WHERE refused_at IS NOT NULL"):
        raise AssertionError("someone was suspended")

    samples[f"{what}: how long it takes (s)"].append(took)
    samples[f"{what}: share of recheck_every"].append(took / RECHECK_EVERY)
    samples[f"{what}: answers of 429"].append(provider.refused)
    samples[f"{what}: requests before Retry-After"].append(provider.too_early)
    samples[f"{what}: joins that failed"].append(busy.failed)
    during, after = f"{what}: the slowest join (s)", f"{what}: the slowest join afterwards (s)"
    samples[during].append(busy.slowest)
    samples[after].append(idle.slowest)
    samples.compare("the slowest join, to the slowest afterwards", during, after)


def measure(samples: Samples, runs: int, scratch: Path) -> None:
    master = Master(settings={"loop_interval": 3600})
    with master, Server(master, scratch / "server") as server, Provider() as provider:
        table = f'[oidc.company]\nissuer = "{provider.issuer}"\nclient_id = "devvm"'
        server.init().edit("\n[salt]", f"\n{table}\n\n[salt]")
        server.edit("# admins = ", "admins = ")
        server.edit("hook = false", 'admit = [{ oidc = "company", anyone = true }]')
        key = server.start().run("key", "add", GROUP, "--person", "carol").word
        admin = Host(scratch / "admin").login(server, key)
        add = partial(sign_in_and_enrol, server, key_pair()[1])
        for so_far, size in zip((0, *SIZES), SIZES, strict=False):
            with ThreadPoolExecutor(4) as threads:
                list(threads.map(add, range(so_far, size)))
            commands(samples, runs, server, admin, size)

        what = f"rechecking {SIZES[-1]:,}"
        recheck(samples, server, provider, partial(sql, server), f"{what}, SQLite")
        provider.limit_to(REQUESTS_A_SECOND)
        limited = f"{what} at {REQUESTS_A_SECOND} requests a second"
        recheck(samples, server, provider, partial(sql, server), limited)

        provider.limit_to(None)
        with Postgres() as postgres:
            url = postgres.new_database()
            server.stop()
            server.run("database", "move", "--to", url).ok()

            def in_postgres(statement: str) -> int:
                answer = postgres.psql(url, statement).ok().out.strip()
                return int(answer) if answer.isdigit() else 0

            recheck(samples, server.start(), provider, in_postgres, f"{what}, PostgreSQL")
            server.stop()
