"""Two real masters, a server beside each, and one PostgreSQL."""

import contextlib
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from helpers import api_login, broken_link, enrolment, problem, public_key, refused, token
from lab import relay
from lab.devvm import Guest, Host
from lab.load import Load
from lab.process import wait_for, write
from lab.salt import VERSIONS
from twins import beside_each, twin_masters

pytestmark = pytest.mark.needs(VERSIONS[0])


@pytest.fixture(scope="module")
def masters():
    with twin_masters() as masters:
        yield masters


@pytest.fixture
def pair(masters, postgres, scratch):
    with beside_each(masters, postgres, scratch) as pair:
        yield pair


def settled(pair, ids):
    with contextlib.suppress(TimeoutError):
        wait_for(lambda: all(server.master.keys() == set(ids) for server in pair))
    assert [server.master.keys() for server in pair] == [set(ids)] * 2


def test_kills_and_database_crashes_leave_both_masters_with_exactly_the_active_vms(pair, postgres):
    chance = random.Random(1)
    with Load(pair) as load:
        for turn in range(24):
            load.go_on(chance.randrange(3, 25))
            if turn % 4 == 3:
                postgres.crash()
                postgres.start()
            else:
                victim = chance.choice(pair)
                victim.kill()
                load.go_on(chance.randrange(1, 15))
                victim.start()
    assert load.interrupted and load.alive
    settled(pair, load.alive)
    states = {vm: row["state"] for vm, row in pair[1].vms().items()}
    assert states == dict.fromkeys(load.alive, "active")
    for server in pair:
        wait_for(lambda server=server: "a new AES key" in server.log.read_text())


def test_a_developer_hears_that_the_database_is_down(pair, postgres, scratch):
    host = Host(scratch / "host").login(pair[0])
    both = ",".join(server.url for server in pair)
    postgres.crash()
    try:
        refused(host.run("up", "--machine", "m1", "--server", both), "database failed", "reached")
        broken_link(host.run("doctor", "--json"), "record", "database failed")
        refused(pair[0].run("vm", "list"), "Connection refused")
    finally:
        postgres.start()
    assert host.ticket("m1")


def test_a_vm_outlives_a_master_and_its_server(postgres, scratch):
    with twin_masters() as masters, beside_each(masters, postgres, scratch) as (one, two):
        host, guest = Host(scratch / "host").login(one), Guest(scratch / "guest")
        # The project learns of the second server later, and nobody logs in again.
        write(host.folder / "devvm.toml", f'server = ["{one.url}", "{two.url}"]\n')
        vm = guest.join(host.ticket("m1"))
        settled((one, two), [vm])
        assert guest.minion(masters[0].version).call("test.ping") is True

        one.kill()
        masters[0].daemon.kill()
        with relay.serving(relay.silence, one.port):
            settings = (guest.root / "etc/salt/minion.d/zz-devvm.conf").read_text()
            guest.run("renew").ok()
            assert (guest.root / "etc/salt/minion.d/zz-devvm.conf").read_text() == settings
            assert guest.minion(masters[0].version).call("pillar.get", "dev_setting") == "for-dev"
            late = Guest(scratch / "late").join(host.ticket("m2"))
            assert f"Removed {vm}" in host.run("destroy", "--machine", "m1", cwd="/").err
        assert (masters[0].keys(), masters[1].keys()) == ({vm}, {late})
        one.start()
        settled((one, two), [late])


def test_a_ticket_and_a_quota_hold_across_servers(pair):
    for server in pair:
        server.change("vms_per_owner = 20", "vms_per_owner = 3")
    login = api_login(pair[0])

    def race(passes):
        def enrol(at):
            return pair[at % 2].call("POST", "/v1/vms", passes[at], enrolment()).body

        with ThreadPoolExecutor(8) as pool:
            return [body["vm"]["id"] for body in pool.map(enrol, range(8)) if "vm" in body]

    def ticket():
        body = {"machine_token": token("machine")}
        return pair[1].call("POST", "/v1/tickets", login, body).body["pass"]

    first, more = race([ticket()] * 8), race([ticket() for _ in range(8)])
    assert (len(first), len(more)) == (1, 2)
    settled(pair, first + more)


def test_a_ban_on_one_master_holds_on_both(pair):
    one, two = pair
    body = enrolment()
    assert one.call("POST", "/v1/vms", one.key, body).status == 200
    settled(pair, [body["id"]])
    two.master.run("salt-key", "--yes", "--include-accepted", "--reject", body["id"]).ok()
    settled(pair, [])
    problem(one.call("POST", "/v1/vms", one.key, body), 403, "key_rejected")
    two.master.run("salt-key", "--yes", "--delete", body["id"]).ok()
    wait_for(lambda: one.call("POST", "/v1/vms", one.key, body).status == 200, step=0.3)
    settled(pair, [body["id"]])


def test_a_master_that_was_away_drops_an_ids_former_key(pair):
    one, two = pair
    vm = enrolment()["id"]
    one.take_the_hook()
    one.master.put_key(vm, public_key(0), "minions_pre")
    one.hook(vm, "register")
    settled(pair, [vm])
    two.kill()
    for which in 2, 1:
        one.hook(vm, "unregister")
        one.master.put_key(vm, public_key(which), "minions_pre")
        one.hook(vm, "register")
    two.start()
    wait_for(lambda: [m["owed"] for m in one.run("master", "list", "--json").json()] == [0, 0])
    assert one.state(vm) == "active"
    assert one.master.key_files() == two.master.key_files() == {f"minions/{vm}": public_key(1)}


def test_a_master_needs_its_own_name_and_a_new_one_gets_every_key(pair):
    one, two = pair
    two.stop()
    vm = one.call("POST", "/v1/vms", one.key, enrolment()).body["vm"]["id"]
    broken_link(one.run("doctor", "--json"), "key", "second has had no server", "master forget")
    two.edit('"second"', '"main"')
    refused(one.run("master", "forget", "main"), "its server runs")
    one.stop()
    refused(two.run("serve"), "main already has a server", "`name`")
    one.start()
    one.run("master", "forget", "second").ok()
    one.run("doctor").ok()

    two.edit('"main"', '"third"')
    two.start()
    settled(pair, [vm])
