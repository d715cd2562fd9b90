"""The queue of destroys, `list` without a server, and commands in parallel."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from helpers import refused, token
from lab.devvm import Guest, Host, Server


@pytest.mark.parametrize(
    "command",
    [
        "list",
        "whoami",
        "logout",
        "doctor",
        "prune",
        "init",
        "up --machine m2",
        "destroy --machine m3",
    ],
)
def test_any_later_command_delivers_a_queued_destroy(master, server, host, guest, command):
    guest.join(host.ticket("m1"))
    server.kill()
    assert "is queued" in host.run("destroy", "--machine", "m1").ok().err
    server.start()
    host.run(*command.split()).ok()
    assert master.keys() == set()


def test_the_queue_needs_no_login(master, server, host, guest):
    guest.join(host.ticket("m1"))
    host.run("logout").ok()
    assert "not logged in" in host.run("list").ok().err
    server.kill()
    host.run("destroy", "--machine", "m1").ok()
    server.start()
    refused(host.run("list"), "not logged in")
    assert master.keys() == set()


def test_a_server_that_is_away_does_not_hold_up_another(master, server, host, scratch):
    with Server(master, scratch / "second") as second:
        host.login(second.init().start())
        stuck, free = (
            Guest(scratch / name).join(host.ticket(name, "--server", at.url))
            for name, at in (("stuck", server), ("free", second))
        )
        with server.away():
            listed = host.run("list", "--json")
            assert [vm["state"] for vm in listed.json()] == ["active", "unknown"]
            assert "showing only what this host knows of group linux-dev-vm" in listed.err
            host.run("destroy", "--machine", "stuck").ok()
            assert f"Removed {free}" in host.run("destroy", "--machine", "free").ok().err
            assert master.keys() == {stuck}


def test_without_the_server_only_an_enrolled_guest_comes_up(server, host, guest, scratch):
    vm = guest.join(host.ticket("m1"))
    host.ticket("never-joined")
    online = host.ticket("m1")
    server.kill()
    assert guest.join(host.ticket("m1")) == guest.join(online) == vm
    refused(host.run("up", "--machine", "new"), "cannot reach")
    for root in (guest.root, scratch / "empty"):
        refused(Guest(root).run("join", stdin=host.ticket("never-joined")), "not enrolled")


def test_a_vm_that_this_host_has_no_record_of_is_elsewhere(master, server, host, guest, scratch):
    vm = guest.join(host.ticket("m1"))
    laptop = Host(scratch / "laptop")
    laptop.home.mkdir()
    shutil.copy(host.home / "logins.json", laptop.home)
    assert (
        laptop.vms()[vm]["presence"] == "elsewhere" and host.vms()[vm]["presence"] == "cannot_tell"
    )
    for anyone in (host, laptop):
        assert anyone.run("prune", "--yes", "--json").json() == []
    assert master.keys() == {vm}


def test_outside_vagrant_a_new_machine_in_the_same_place_replaces_the_old(master, host, scratch):
    def up(ref, name):
        return Guest(scratch / ref).join(host.ticket(ref, "--project", ".", "--name", name))

    up("m1", "web")
    assert {up("m2", "db"), up("m3", "web")} == master.keys()


def test_a_destroy_that_the_server_has_no_record_of_says_so(master, server, host, guest):
    vm = guest.join(host.ticket("m1"))
    host.vms()
    (path,) = (host.home / "machines").iterdir()
    path.write_text(json.dumps(json.loads(path.read_text()) | {"token": token("machine")}))
    assert f"salt-key -d {vm}" in host.run("destroy", "--machine", "m1").ok().err
    assert master.keys() == {vm}


def test_a_damaged_record_is_named_and_hides_no_other(server, host, scratch):
    ids = {Guest(scratch / name).join(host.ticket(name)) for name in "ab"}
    damaged = next((host.home / "machines").iterdir())
    damaged.write_text("{")
    listed = host.run("list", "--json")
    assert {vm["id"] for vm in listed.json()} == ids and f"{damaged} is damaged" in listed.err
    assert damaged.read_text() == "{"


def test_parallel_commands_never_damage_the_state(master, server, host, scratch):
    def life(number):
        with ThreadPoolExecutor(2) as twice:
            tickets = list(twice.map(host.ticket, [f"m{number}"] * 2))
            guest = Guest(scratch / f"guest{number}")
            (vm,) = set(twice.map(guest.join, tickets))
            assert "warning" not in host.run("list").ok().err
            if number % 2:
                return {vm}
            for done in twice.map(lambda _: host.run("destroy", "--machine", f"m{number}"), "12"):
                done.ok()
            return set()

    with ThreadPoolExecutor(6) as pool:
        kept = set().union(*pool.map(life, range(18)))
    assert set(host.vms()) == kept == master.keys() and len(kept) == 9
    records = [json.loads(path.read_text()) for path in host.home.glob("machines/*")]
    assert {record["vm"] for record in records} == kept and not list(host.home.glob("destroyed/*"))
