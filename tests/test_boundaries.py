"""What no credential can reach: other groups, other people's VMs, and keys that are not ours."""

import json
import shutil
import sqlite3

import pytest

from helpers import api_login, enrolment, new_id, problem, public_key, refused, token, unchanged
from lab.devvm import Guest, Host
from lab.salt import Minion


def test_one_groups_key_can_neither_enrol_nor_remove_another_groups_vm(master, server, guest):
    qa_key = server.add_group("linux-qa-vm")
    qa_vm = guest.run("join", "--server", server.url, stdin=qa_key).word
    assert qa_vm.startswith("linux-qa-vm-")
    login = api_login(server)
    with unchanged(master):
        for vm in (qa_vm, new_id("linux-qa-vm-"), new_id("linux-dev-vm-a"), new_id("prod-db-")):
            answer = server.call("POST", "/v1/vms", server.key, enrolment(id=vm))
            problem(answer, 403, "id_outside_group", vm)
        problem(server.call("DELETE", f"/v1/vms/{qa_vm}", login), 403, "not_your_vm")
        problem(server.call("DELETE", f"/v1/vms/{qa_vm}", server.key), 401, "bad_credential")
        refused(guest.run("join", "--server", server.url, stdin=server.key), "already enrolled")


def test_a_machine_token_does_not_carry_a_vm_into_another_group(master, server, host, guest):
    vm = guest.join(host.ticket("m1"))
    (record,) = (host.home / "machines").iterdir()
    machine = json.loads(record.read_text())["token"]
    qa = api_login(server, server.add_group("linux-qa-vm"))
    assert (
        server.call("POST", "/v1/machines/claim", qa, {"machine_tokens": [machine]}).status == 200
    )
    assert server.call("GET", "/v1/vms", qa).body == {"vms": []}
    problem(server.call("POST", "/v1/tickets", qa, {"machine_token": machine}), 403, "wrong_group")
    assert list(host.vms()) == [vm]


def test_production_keeps_its_key_and_its_pillar(master, server, host, guest, scratch):
    production = Minion.by_hand(master, scratch / "production", "prod-db")
    lookalike = new_id("prod-db-")
    master.put_key(lookalike, public_key())
    guest.join(host.ticket("m1"))
    with unchanged(master):
        for vm in ("prod-db", lookalike):
            refused(host.run("destroy", vm), vm)
            assert server.run("vm", "remove", vm).status == 1
            assert server.call("POST", "/v1/vms", server.key, enrolment(id=vm)).status in (403, 422)
    assert production.call("pillar.items") == {"prod_secret": "only-for-prod"}
    assert guest.minion(master.version).call("pillar.items") == {"dev_setting": "for-dev"}


def test_an_id_never_reaches_salt_as_a_pattern_or_a_path(master, server, host, guest):
    vm = guest.join(host.ticket("m1"))
    master.put_key("prod-db", public_key())
    login = api_login(server)
    strays = {"linux-dev-vm-*": "*", f"{vm},prod-db": ",", f"../{vm}": ".", f"{vm}/x": "/"}
    strays |= {f"{vm}\n": "\\n", f"{vm} ": " ", vm.upper(): "L", f"{vm[:-1]}[0-f]": "["}
    with unchanged(master):
        for text, stray in strays.items():
            answer = server.call("POST", "/v1/vms", server.key, enrolment(id=text))
            problem(answer, 422, "invalid_id", f"holds '{stray}'")
            path = "".join(f"%{byte:02x}" for byte in text.encode())
            problem(server.call("DELETE", f"/v1/vms/{path}", login), 422, "invalid_id")
        refused(host.run("destroy", "linux-dev-vm-*"), "holds '*'")


@pytest.mark.parametrize("folder", ["minions", "minions_pre"])
def test_an_id_that_another_key_holds_on_the_master_is_refused(master, server, folder):
    request = enrolment()
    master.put_key(request["id"], public_key(1), folder)
    with unchanged(master):
        problem(server.call("POST", "/v1/vms", server.key, request), 409, "id_taken")
    assert server.vms("--all") == {}


def test_an_enrolled_id_needs_both_its_key_and_its_token(master, server):
    first = enrolment()
    assert server.call("POST", "/v1/vms", server.key, first).status == 200
    with unchanged(master):
        for change in ({"public_key": public_key(1)}, {"vm_token": token("vm")}, {"id": new_id()}):
            problem(server.call("POST", "/v1/vms", server.key, first | change), 409, "id_taken")
        assert server.call("POST", "/v1/vms", server.key, first).status == 200


def test_someone_elses_vm_stays_theirs_whatever_name_is_typed(master, server, host, guest, scratch):
    vm = guest.join(host.ticket("m1"))
    namesake = Host(scratch / "namesake").login(server, name="dev")
    with unchanged(master):
        assert namesake.vms() == {}
        refused(namesake.run("destroy", vm), "someone else's VM")
        namesake.ticket("m1")
        namesake.run("destroy", "--machine", "m1").ok()
    host.run("destroy", f" {vm.upper()}\r\n").ok()
    assert master.keys() == set()


def test_a_rejection_is_never_overridden(master, server, host, guest):
    vm = guest.join(host.ticket("m1"))
    master.run("salt-key", "--yes", "--include-accepted", "--reject", vm).ok()
    with unchanged(master):
        refused(guest.run("join", stdin=host.ticket("m1")), "salt-key -r")
        host.run("destroy", "--machine", "m1").ok()
    assert master.keys("minions_rejected") == {vm}


def test_a_removal_leaves_a_key_that_is_not_the_recorded_one(master, server, host, guest):
    vm = guest.join(host.ticket("m1"))
    master.put_key(vm, public_key())
    with unchanged(master):
        host.run("destroy", "--machine", "m1").ok()


def test_an_old_database_deletes_nothing_and_takes_back_only_a_keys_holder(master, server, scratch):
    with sqlite3.connect(server.folder / "devvm.db") as live:
        live.execute("VACUUM INTO ?", [str(scratch / "old.db")])
    guest = Guest(scratch / "guest")
    vm = guest.run("join", "--server", server.url, stdin=server.key).word
    server.kill()
    for path in server.folder.glob("devvm.db*"):
        path.unlink()
    shutil.copy(scratch / "old.db", server.folder / "devvm.db")

    with unchanged(master):
        server.start()
        copied = enrolment(id=vm, public_key=(guest.pki_dir / "minion.pub").read_text())
        problem(server.call("POST", "/v1/vms", server.key, copied), 409, "id_taken")
        assert guest.run("join", "--server", server.url, stdin=server.key).word == vm
    assert list(server.vms()) == [vm]


def test_success_means_that_the_master_accepts_the_key_now(master, server, host, guest):
    vm = guest.join(host.ticket("m1"))
    (master.pki_dir / "minions" / vm).rename(master.pki_dir / "minions_pre" / vm)
    assert guest.join(host.ticket("m1")) == vm
    assert master.key_files() == {f"minions/{vm}": (guest.pki_dir / "minion.pub").read_text()}


def test_users_text_stays_text(master, server, guest, scratch):
    name = "'; DROP TABLE vms; -- {{ 7*7 }} $(id) <b> \"\u202e"
    host = Host(scratch / "host").login(server, name=name)
    project = host.folder / name
    project.mkdir()
    vm = guest.join(host.ticket(f"../{name}\n", "--project", project, "--name", name))
    for listed in (host.vms()[vm], server.vms()[vm]):
        assert (listed["owner"], listed["name"], listed["project"]) == (name, name, str(project))
    for table in (host.run("list").word, server.run("vm", "list").word, host.run("whoami").word):
        assert name.replace("\u202e", "\\u{202e}") in table and "\u202e" not in table

    for owner in ("a\x1b[2J", "a\nWARN forged", "x" * 257):
        problem(
            server.call("POST", "/v1/logins", server.key, {"owner": owner}), 422, "invalid_request"
        )
    server.call("POST", "/v1/vms", server.key, enrolment(id="a\nforged"))
    assert "\nforged" not in server.log.read_text()
