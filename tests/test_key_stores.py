"""The key store is written twice: in the server, and in the runner that salt-api calls.

These tables hold both to the same answers, and to the same files on the master.
"""

import json

import pytest

from helpers import enrolment, public_key
from lab.devvm import Server
from lab.process import write
from lab.salt import KEY_FOLDERS, OLDEST_AND_NEWEST, Master
from lab.salt_api import SaltApi

ACCEPTED, PENDING, REJECTED, DENIED = KEY_FOLDERS

# What the master holds under an id, the answer to a join with key "own", and what it then holds.
JOINS = [
    ({}, "joined", {ACCEPTED: "own"}),
    ({PENDING: "own"}, "joined", {ACCEPTED: "own"}),
    ({PENDING: "other"}, "id_taken", {PENDING: "other"}),
    ({DENIED: "other"}, "joined", {ACCEPTED: "own", DENIED: "other"}),
    ({ACCEPTED: "other"}, "id_taken", {ACCEPTED: "other"}),
    ({ACCEPTED: "no text"}, "id_taken", {ACCEPTED: "no text"}),
    ({ACCEPTED: "other", PENDING: "own"}, "id_taken", {ACCEPTED: "other", PENDING: "own"}),
    ({REJECTED: "other"}, "key_rejected", {REJECTED: "other"}),
]
# The same, for a VM that has joined before.
REJOINS = [
    ({ACCEPTED: "own with CRLF"}, "joined", {ACCEPTED: "own with CRLF"}),
    ({ACCEPTED: "own", PENDING: "other"}, "joined", {ACCEPTED: "own"}),
    ({ACCEPTED: "other", PENDING: "own"}, "id_taken", {ACCEPTED: "other", PENDING: "own"}),
]
# What it holds when that VM is removed, the exit status of `vm remove`, and what it holds then.
REMOVALS = [
    ({}, 0, {}),
    ({ACCEPTED: "own with CRLF"}, 0, {}),
    ({ACCEPTED: "own", PENDING: "own", DENIED: "own"}, 0, {}),
    ({ACCEPTED: "own", PENDING: "other", DENIED: "other"}, 0, {PENDING: "other", DENIED: "other"}),
    ({ACCEPTED: "own", REJECTED: "own"}, 0, {REJECTED: "own"}),
    ({ACCEPTED: "other", PENDING: "own"}, 1, {ACCEPTED: "other"}),
]
STACK = "{{ minion_id }}.yml\nthe-operators-own.yml\n"


def key_texts():
    own, other = public_key().encode(), public_key(1).encode()
    crlf = own.replace(b"\n", b"\r\n")
    return {"own": own, "own with CRLF": crlf, "other": other, "no text": b"\xff\xfe"}


def put(master, vm, keys):
    """By renames, so that a running server never sees half a key."""
    for folder in KEY_FOLDERS:
        path, draft = master.pki_dir / folder / vm, master.root / "draft"
        if folder in keys:
            draft.write_bytes(key_texts()[keys[folder]])
            draft.rename(path)
        else:
            path.unlink(missing_ok=True)


def held(master, vm):
    names = {text: name for name, text in key_texts().items()}
    paths = {folder: master.pki_dir / folder / vm for folder in KEY_FOLDERS}
    return {folder: names[path.read_bytes()] for folder, path in paths.items() if path.exists()}


def enrol(server, **changes):
    """Returns the request."""
    body = enrolment(**changes)
    assert server.call("POST", "/v1/vms", server.key, body).status == 200
    return body


def joins(server, table, new_request):
    rows = []
    for before, _, _ in table:
        body = new_request()
        put(server.master, body["id"], before)
        answer = server.call("POST", "/v1/vms", server.key, body).body
        rows.append((before, answer.get("code", "joined"), held(server.master, body["id"])))
    return rows


def removals(server, vms):
    rows = []
    for vm, (before, _, _) in zip(vms, REMOVALS, strict=True):
        put(server.master, vm, before)
        status = server.run("vm", "remove", vm).status
        rows.append((before, status, held(server.master, vm)))
    return rows


def take_through_the_tables(server):
    """Returns all else that the server has learned from the master, or has left there."""
    master, pillar = server.master, server.master.root / "srv/devvm-pillar"
    write(pillar / "stack.cfg", STACK)
    server.start()
    assert joins(server, JOINS, enrolment) == JOINS
    assert joins(server, REJOINS, lambda: enrol(server)) == REJOINS

    answer = server.call("POST", "/v1/vms", server.key, enrolment()).body
    vms = [enrol(server, owner="Zoë {{ 7 }} \"'\\")["id"] for _ in REMOVALS]
    facts = (pillar / f"{vms[0]}.yml").read_text()
    # A running server would mend the keys before the command sees them.
    server.stop()
    assert removals(server, vms) == REMOVALS
    assert [vm for vm in vms if (pillar / f"{vm}.yml").exists()] == []
    assert (pillar / "stack.cfg").read_text() == STACK

    request = master.cache_dir / ".dfn"
    found = {
        "the master's options": json.loads((server.folder / "master.json").read_text())["options"],
        "what a guest is told": answer["master"],
        "the pillar": facts,
        "the mode of the request for an AES key": request.stat().st_mode,
        # Salt 3006 does not read it.
        "its text": request.read_text() if master.version >= "3007" else None,
    }
    request.unlink()
    return found


@pytest.mark.parametrize("version", OLDEST_AND_NEWEST)
def test_both_key_stores_give_the_same_answers(scratch, version):
    # It leaves a request for a rotation where the test can see it.
    master = Master(version, settings={"loop_interval": 3600})
    with (
        SaltApi(master, "runner") as api,
        Server(master, scratch / "beside") as beside,
        Server(master, scratch / "away") as away,
    ):
        beside.init().edit('# pillar_dir = "', f'pillar_dir = "{master.root}')
        away.init_away(api).edit("pillar = false", "pillar = true")
        assert take_through_the_tables(beside) == take_through_the_tables(away)
