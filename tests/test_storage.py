"""One suite on SQLite and on PostgreSQL, and the move from one to the other."""

import contextlib
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

import test_boundaries
import test_drift
import test_hook
import test_policy
from helpers import api_login, enrolment, problem, refused, token
from lab.devvm import Guest
from lab.postgres import PASSWORD
from lab.process import wait_for

both = pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)
# These run on SQLite in their own files.
BORROWED = [
    test_policy.test_a_quota_names_the_owners_stalest_vm,
    test_policy.test_a_keys_uses_are_logins_and_new_vms_but_not_retries,
    test_policy.test_revoking_a_login_ends_its_renewals_and_nobody_elses,
    test_policy.test_the_audit_trail_tells_who_did_what_and_what_was_refused,
    test_drift.test_salt_key_r_bans_until_the_operator_lifts_it,
    test_drift.test_a_server_that_was_down_for_longer_than_the_lease_lapses_nobody,
    test_boundaries.test_users_text_stays_text,
    test_hook.test_import_shows_then_adopts_what_fits_and_none_of_it_lapses,
    test_hook.test_a_held_call_survives_a_restart_and_lasts_two_minutes,
]


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
@pytest.mark.parametrize("promise", BORROWED, ids=lambda promise: promise.__name__[5:40])
def test_postgresql_keeps_the_same_promises(request, database, promise):
    if promise.__module__ == "test_hook":
        request.getfixturevalue("server").take_the_hook()
    code = promise.__code__
    promise(*map(request.getfixturevalue, code.co_varnames[: code.co_argcount]))


@both
def test_one_ticket_and_the_last_place_in_a_quota_go_to_one_of_many(server):
    server.change("vms_per_owner = 20", "vms_per_owner = 3")
    login = api_login(server)

    def race(passes):
        with ThreadPoolExecutor(8) as pool:
            answers = pool.map(lambda it: server.call("POST", "/v1/vms", it, enrolment()), passes)
            return sorted(answer.body.get("code", "") for answer in answers)

    def ticket():
        body = {"machine_token": token("machine")}
        return server.call("POST", "/v1/tickets", login, body).body["pass"]

    assert race([ticket()] * 8) == [""] + ["ticket_spent"] * 7
    assert race([ticket() for _ in range(8)]) == [""] * 2 + ["quota_exceeded"] * 6


@both
def test_the_page_searches_sorts_and_counts(server, host, scratch):
    names = ["b_100%", "A'; --", "cx100"]
    vms = [
        Guest(scratch / f"g{n}").join(host.ticket(name, "--project", f"/{name}"))
        for n, name in enumerate(names)
    ]
    host.run("destroy", vms[2]).ok()
    for link in server.run("open").word, host.run("open").word:
        get = server.page_session(link)

        def shown(query, get=get):
            text = get(f"/?{query}").body.decode()
            return sorted((vm for vm in vms if vm in text), key=text.index)

        assert shown("sort=project&show=all") == [vms[1], vms[0], vms[2]]
        assert shown("sort=lease&reverse=true&show=all") == [vms[1], vms[0], vms[2]]
        assert shown("sort=seen") == [vms[1], vms[0]] and shown("show=removed") == [vms[2]]
        assert shown("q=B_100%25+DEV") == shown("q=_100%00&show=all") == [vms[0]]
        assert shown("q=%27%3B+--") == [vms[1]] and shown("page=4294967295") == []
        text = get("/").body.decode()
        assert all(words in text for words in ("2 active", "3 joins", "1 removals"))


@both
def test_a_database_of_a_newer_release_is_refused_untouched(server, database, postgres):
    server.stop()
    newer = (
        "INSERT INTO _sqlx_migrations SELECT 9999, description, installed_on, success, checksum, 0"
    )
    newer += " FROM _sqlx_migrations LIMIT 1"
    if database:
        postgres.psql(database, newer).ok()
    else:
        with contextlib.closing(sqlite3.connect(server.folder / "devvm.db")) as file, file:
            file.execute(newer)

    def contents():
        return postgres.dump(database) if database else (server.folder / "devvm.db").read_bytes()

    before = contents()
    for command in "serve", "audit":
        done = server.run(command)
        refused(done, "a newer devvm-server")
        assert PASSWORD not in done.err
    assert contents() == before


def test_a_move_to_postgresql_and_back_keeps_every_row(master, server, host, guest, postgres):
    def rows(name):
        with contextlib.closing(sqlite3.connect(server.folder / name)) as file:
            tables = file.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            ours = [table for (table,) in tables if table != "_sqlx_migrations"]
            file.execute("UPDATE masters SET seen_at = 0")  # A move sets it.
            return {table: set(file.execute(f"SELECT * FROM {table}")) for table in ours}

    vm = guest.join(host.ticket("m1", "--name", "é 123"))
    server.take_the_hook().hook(enrolment()["id"], "register")
    for _ in range(50):
        server.call("POST", "/v1/vms", server.key, enrolment(owner="42"))
    host.run("open").ok()
    url = postgres.new_database()
    refused(server.run("database", "move", "--to", url), "stop it")
    server.stop()
    with contextlib.closing(sqlite3.connect(server.folder / "devvm.db")) as file, file:
        file.execute("INSERT INTO spent_challenges VALUES ('c', 1)")
    before = rows("devvm.db")
    assert all(before.values()), "a table is empty, so its copy is not tested"

    refused(server.run("database", "move", "--to", postgres.url("absent")), "does not exist\n")
    unescaped = server.run("database", "move", "--to", url.replace(PASSWORD, "/hunter2"))
    refused(unescaped, "%2F")
    assert "hunter2" not in unescaped.err
    assert PASSWORD not in server.run("database", "move", "--to", "-", stdin=f"{url}\r\n").ok().err
    refused(server.run("database", "move", "--to", "sqlite://devvm.db"), "holds a registry")
    server.run("database", "move", "--to", "sqlite://back.db").ok()
    assert rows("back.db") == before and "# Settings of" in server.settings.read_text()

    server.edit("sqlite://back.db", url)
    server.start()
    assert guest.run("renew").ok() and host.vms().keys() == {vm}
    postgres.crash()
    problem(server.call("GET", "/healthz"), 503, "database_failed")
    postgres.start()
    wait_for(lambda: server.call("GET", "/healthz").status == 200)
    assert guest.run("leave").ok() and vm not in master.keys()
