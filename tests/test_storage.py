"""The move from SQLite to PostgreSQL and back."""

import contextlib
import sqlite3

from helpers import enrolment, new_id, problem, refused
from lab.fleet import report_of
from lab.postgres import PASSWORD
from lab.process import wait_for


def test_a_move_to_postgresql_and_back_keeps_every_row(master, server, host, guest, postgres):
    def rows(name):
        with contextlib.closing(sqlite3.connect(server.folder / name)) as file:
            tables = file.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            # Those two say where the file itself stands.
            ours = [table for (table,) in tables if table not in ("_sqlx_migrations", "moved")]
            file.execute("UPDATE masters SET seen_at = 0")  # A move sets it.
            return {table: set(file.execute(f"SELECT * FROM {table}")) for table in ours}

    vm = guest.join(host.ticket("m1", "--name", "é 123"))
    server.take_the_hook().hook(enrolment()["id"], "register")
    for _ in range(50):
        server.call("POST", "/v1/vms", server.key, enrolment(owner="42"))
    failing = enrolment()
    server.call("POST", "/v1/vms", server.key, failing)
    server.call("POST", "/v1/vm/report", failing["vm_token"], report_of(["nginx"]))
    server.run("ca", "prepare").ok()
    host.run("open").ok()
    server.run("key", "add", "linux-dev-vm", "--person", "alice").ok()
    url = postgres.new_database()
    refused(server.run("database", "move", "--to", url), "stop it")
    server.stop()
    with contextlib.closing(sqlite3.connect(server.folder / "devvm.db")) as file, file:
        file.execute("INSERT INTO spent_challenges VALUES ('c', 1)")
        file.execute("INSERT INTO endings VALUES (?, 'revoked', 'why', 'who', NULL)", [new_id()])
        columns = "sign_ins (person_id, claims, token_claims, refresh_token)"
        file.execute(f"INSERT INTO {columns} SELECT id, '{{}}', '{{}}', 'sealed' FROM persons")
    before = rows("devvm.db")
    assert all(before.values()), "a table is empty, so its copy is not tested"

    refused(server.run("database", "move", "--to", postgres.url("absent")), "does not exist\n")
    unescaped = server.run("database", "move", "--to", url.replace(PASSWORD, "/hunter2"))
    refused(unescaped, "%2F")
    assert "hunter2" not in unescaped.err
    assert PASSWORD not in server.run("database", "move", "--to", "-", stdin=f"{url}\r\n").ok().err
    refused(server.run("database", "move", "--to", "sqlite://devvm.db"), "was moved")
    server.run("database", "move", "--to", "sqlite://back.db").ok()
    assert rows("back.db") == before and "# Settings of" in server.settings.read_text()

    server.run("database", "move", "--to", postgres.new_database()).ok()
    server.start()
    assert guest.run("renew").ok() and host.vms().keys() == {vm}
    postgres.crash()
    problem(server.call("GET", "/healthz"), 503, "database_failed")
    postgres.start()
    wait_for(lambda: server.call("GET", "/healthz").status == 200)
    assert guest.run("leave").ok() and vm not in master.keys()
