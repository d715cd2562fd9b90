"""Each command once, with its time and its peak memory, in a fleet and in one ten times as large.

Each fleet has a personal key for every third VM, and one person owns a tenth of the VMs. The parts
`states`, `scale`, `people` and `aws` have `apply`, `serve`, single sign-on and `discover`.
"""

import contextlib
import hashlib
import shlex
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

from bench.samples import Samples, measured
from lab.devvm import Guest, Host, Server
from lab.fleet import GROUP, populate
from lab.postgres import Postgres
from lab.process import Argv, write
from lab.salt import Master

SIZES = (4000, 40_000)
# In this order, so what ends much comes last. A word in braces is filled in. After `<` comes the
# command's input, or what the server must be first.
COMMANDS = """
devvm init --server {url}
devvm login --server {url} <{key}
devvm whoami
devvm up --machine m1
devvm-agent join <{last}
devvm-agent renew
devvm-agent report
devvm-agent status
devvm attach --name web --root {attached} -- env
devvm list
devvm list --all
devvm list --all --json
devvm causes
devvm show {vm}
devvm doctor
devvm open --print
devvm prune --dry-run
devvm detach web
devvm-agent leave
devvm-agent seal
devvm destroy --machine m1
devvm admin key add {group} --person new
devvm admin key list
devvm admin person list
devvm admin person show builder
devvm admin person allow builder
devvm admin person remove builder --dry-run
devvm admin login list
devvm admin login revoke {login}
devvm admin key retire {personal}
devvm admin key revoke {personal}
devvm logout
devvm completions bash
devvm-server doctor
devvm-server open
devvm-server reach {group}
devvm-server group list
devvm-server group add qa
devvm-server key add {group}
devvm-server key list
devvm-server vm list
devvm-server vm list --json
devvm-server vm list --unwell
devvm-server vm list --failing install-toolchain
devvm-server vm list --saltenv none
devvm-server vm causes
devvm-server vm show {vm}
devvm-server vm import --dry-run
devvm-server vm restore
devvm-server person list
devvm-server person show builder
devvm-server person allow builder
devvm-server login list
devvm-server audit
devvm-server audit --owner dev7 --limit 10
devvm-server master list
devvm-server master learn
devvm-server master describe --salt-config {salt}
devvm-server ca for-browsers
devvm-server ca prepare
devvm-server ca status
devvm-server ca status --json
devvm-server ca switch
devvm-server ca undo
devvm-server ca finish --yes <switched
devvm-server backup {backup}
devvm-server restore {backup} <stopped
devvm-server login revoke {login}
devvm-server key retire {shared}
devvm-server vm remove --failing install-toolchain --yes
devvm-server person remove builder --yes
devvm-server key revoke {shared}
devvm-server group remove {group} --yes
devvm-server database move --to {postgres}
"""
# The guest has no Salt, so these find a fault.
MAY_FAIL = ("devvm-agent status", "devvm doctor")


def add_people(server: Server, size: int) -> None:
    pin = server.pin()
    with contextlib.closing(sqlite3.connect(server.folder / "devvm.db")) as database, database:
        for number in range(size // 3):
            digest = hashlib.sha256(str(number).encode()).hexdigest()
            person, name = digest[-12:], f"person{number}" if number else "builder"
            database.execute(
                "INSERT INTO persons VALUES (?, 'personal_key', ?, ?, 1, NULL)",
                [person, name, name],
            )
            database.execute(
                "INSERT INTO service_keys (id, digest, group_name, created_at, person_id, pin)"
                " VALUES (?, ?, ?, 1, ?, ?)",
                [digest[:12], digest, GROUP, person, pin],
            )
        for table in "logins", "vms":
            database.execute(
                f"UPDATE {table} SET owner = 'builder', person_id ="
                " (SELECT id FROM persons WHERE name = 'builder') WHERE owner LIKE '%0'"
            )
        database.execute("UPDATE vms SET recheck_at = 0")


def prepare(server: Server, size: int) -> dict[str, str]:
    """Starts the server. Returns the words for the commands."""
    server.init().edit("vms_per_owner = 20", "vms_per_group = 200_000")
    server.edit("# admins = ", "admins = ")
    server.edit("vms_per_group = 2", 'leads = [{ person = "carol" }]\nvms_per_group = 2')
    (shared,) = server.run("key", "list", "--json").json()
    ids = populate(server, size, failing=0.1)
    add_people(server, size)
    server.run("vm", "causes").ok()
    key = server.start().run("key", "add", GROUP, "--person", "carol").word
    keys = server.run("key", "list", "--json").json()
    logins = server.run("login", "list", "--json").json()
    return {
        "url": server.url,
        "group": GROUP,
        "salt": str(server.master.config_dir),
        "key": key,
        "vm": ids[0],
        "shared": shared["id"],
        "personal": next(it["id"] for it in keys if it["person"] == "person1"),
        "login": next(it["id"] for it in logins if it["owner"] == "dev1"),
    }


def run_all(
    server: Server, words: dict[str, str], folder: Path
) -> Iterator[tuple[str, float, float]]:
    """Yields each command with its seconds and its MiB."""
    host, guest = Host(folder / "host"), Guest(folder / "guest")
    write(host.folder / "Vagrantfile", "")
    words |= {"attached": str(folder / "attached"), "backup": str(folder / "backup"), "last": ""}
    for line in COMMANDS.strip().splitlines():
        command, _, given = line.partition(" <")
        if given == "switched":
            server.run("ca", "switch").ok()
        elif given == "stopped":
            server.stop()
        name, *args = shlex.split(command.format(**words))
        programs: dict[str, Argv] = {
            "devvm": [host.program, *args],
            "devvm-agent": [guest.program, *args, "--root", guest.root],
            "devvm-server": [server.program, *args, "--dir", server.folder],
        }
        options = {"stdin": given.format(**words), "env": host.env | server.env, "cwd": host.folder}
        started = time.monotonic()
        done, _, peak = measured(programs[name], **options)
        yield command, time.monotonic() - started, peak
        if "warning: showing only" in done.err:
            raise AssertionError(done.err)
        words["last"] = (done if command in MAY_FAIL else done.ok()).out


def measure(_samples: Samples, _runs: int, scratch: Path) -> None:
    figures = []
    with Postgres() as postgres:
        for size in SIZES:
            master, folder = Master(settings={"loop_interval": 3600}), scratch / str(size)
            with master, Server(master, folder / "server") as server:
                folder.mkdir()
                words = prepare(server, size) | {"postgres": postgres.new_database()}
                figures.append(list(run_all(server, words, folder)))
    print(f"Seconds, their ratio, and MiB, at {SIZES[0]:,} and {SIZES[1]:,} VMs:")
    for (command, *small), (_, *large) in zip(*figures, strict=True):
        times = f"{small[0]:8.2f}{large[0]:8.2f}  x{large[0] / small[0]:<6.1f}"
        print(f"{command:<60}{times}{small[1]:6.0f}{large[1]:6.0f}", flush=True)
