"""Old Vagrantfiles against our server, and the VMs that they have left on the master."""

import json
import shutil

import pytest

from helpers import clock, key_id, new_id, public_key, recipe_minion, refused, unchanged
from lab.devvm import Guest, Host, Server
from lab.process import REPO, Daemon, run, wait_for, write
from lab.salt import VERSIONS, Master, Minion
from lab.salt_api import HOOK, RECIPE_KEY, SaltApi

SUCCESS = (200, {"success": True})
HELD = (200, {"success": True, "held": True})


@pytest.fixture
def server(server):
    return server.take_the_hook()


def denied(answer, status, code):
    assert (answer[0], answer[1]["success"], answer[1]["code"]) == (status, False, code), answer
    assert answer[1]["detail"] and answer[1]["hint"]


def registered(master, server):
    master.put_key(vm := new_id(), public_key(), "minions_pre")
    assert server.hook(vm, "register") == SUCCESS
    return vm


@pytest.mark.parametrize("version", VERSIONS)
def test_the_recipes_guest_script_enrols_a_real_minion_and_its_curl_removes_it(scratch, version):
    with Master(version) as master, Server(master, scratch / "server") as server:
        server.init().start().take_the_hook()
        vm, minion = recipe_minion(master, scratch / "guest")
        start = [minion.programs / "salt-minion", "-c", minion.config_dir]
        script = [REPO / "rig/recipe/guest", server.url + HOOK, vm, RECIPE_KEY, *start]
        # The shell stays, so that the minion can be ended along with it.
        guest = Daemon(
            ["sh", "-c", '"$@"; echo "exit $?"; sleep 600', "sh", *script], scratch / "log"
        )
        try:
            guest.wait_until(lambda: "exit 0" in guest.log.read_text())
            assert '{"success":true' in guest.log.read_text()
            wait_for(
                lambda: (
                    master.run("salt", "--out=txt", vm, "test.ping").out.strip() == f"{vm}: True"
                )
            )
        finally:
            guest.kill()

        fields = [f"-did={vm}", f"-dkey={RECIPE_KEY}", "-daction=unregister"]
        assert run(["curl", "-sk", *fields, server.url + HOOK]).json() == {"success": True}
        assert master.keys() == set() and minion.attempt("test.ping").status != 0


def test_json_and_repeats_and_a_key_in_another_case(master, server):
    master.put_key(vm := new_id(), public_key(), "minions_pre")
    for _ in range(2):
        answer = server.call(
            "POST", HOOK, body={"id": vm, "key": RECIPE_KEY.upper(), "action": "register"}
        )
        assert (answer.status, answer.body) == SUCCESS
    assert master.key_files() == {f"minions/{vm}": public_key()}
    assert server.hook(vm, "unregister") == server.hook(vm, "unregister", server.key) == SUCCESS

    master.put_key(vm, public_key(1), "minions_pre")  # A Vagrantfile that keeps its id.
    assert server.hook(vm, "register") == SUCCESS
    assert master.key_files() == {f"minions/{vm}": public_key(1)}


def test_a_held_call_survives_a_restart_and_lasts_two_minutes(master, server):
    kept, cancelled, expired, late = (new_id() for _ in range(4))
    assert server.hook(expired, "register") == HELD
    server.restart(env=clock("+100"))
    assert server.hook(kept, "register") == server.hook(cancelled, "register") == HELD
    assert server.hook(cancelled, "unregister") == SUCCESS
    server.restart(env=clock("+121"))
    assert server.hook(late, "register") == HELD
    for vm in (expired, cancelled, kept, late):
        master.put_key(vm, public_key(), "minions_pre")
    wait_for(
        lambda: master.keys() == {kept, late} and master.keys("minions_pre") == {expired, cancelled}
    )


def test_the_hook_tells_the_truth(master, server, host, guest):
    agents = guest.join(host.ticket("m1"))
    hooked, unknown, banned = registered(master, server), new_id(), new_id()
    master.put_key(unknown, public_key())
    master.put_key(banned, public_key(), "minions_rejected")
    master.put_key(reused := registered(master, server), public_key(1), "minions_denied")
    qa_key = server.add_group("linux-qa-vm")
    with unchanged(master):
        denied(server.hook(reused, "register"), 409, "id_taken")
        denied(server.hook(hooked, "delete"), 422, "invalid_request")
        denied(server.hook(hooked, "unregister", ""), 401, "bad_credential")
        denied(server.hook(hooked, "unregister", qa_key), 403, "id_outside_group")
        denied(server.hook(new_id("linux-qa-vm-"), "register", qa_key), 403, "hook_is_off")
        denied(server.hook(banned, "register"), 403, "key_rejected")
        denied(server.hook(agents, "unregister"), 403, "not_your_vm")
        denied(server.hook(unknown, "unregister"), 404, "unknown_vm")
        twice = f"id={hooked}&id=prod-db&key={RECIPE_KEY}&action=unregister"
        assert server.call("POST", HOOK, body=twice.encode()).status == 422
    assert RECIPE_KEY not in server.log.read_text() + server.run("audit").word
    refused(server.run("key", "add", "linux-qa-vm", "--import", stdin=RECIPE_KEY), "already")


def test_a_retired_key_still_unregisters_and_a_revoked_one_does_not(master, server):
    first, second = registered(master, server), registered(master, server)
    server.run("key", "retire", key_id(RECIPE_KEY)).ok()
    denied(server.hook(new_id(), "register"), 401, "key_retired")
    assert server.hook(first, "unregister") == SUCCESS
    server.run("key", "revoke", key_id(RECIPE_KEY)).ok()
    denied(server.hook(second, "unregister"), 401, "key_revoked")
    assert master.keys() == {second}


def test_import_shows_then_adopts_what_fits_and_none_of_it_lapses(master, server, host, guest):
    old, foreign = new_id(), ["prod-db", new_id("linux-qa-vm-"), "linux-dev-vm-1"]
    for name in (old, *foreign):
        master.put_key(name, public_key())
    hooked, agents = registered(master, server), guest.join(host.ticket("m1"))
    with unchanged(master):
        assert old in server.run("vm", "import", "--dry-run").word
        assert server.run("vm", "import").status == 1 and old not in server.vms()
        assert server.run("vm", "import", "--yes", "--json").json() == [
            {"id": old, "group": "linux-dev-vm"}
        ]

    server.change('lease = "30d"', 'lease = "1s"')
    wait_for(lambda: agents not in master.keys())
    assert master.keys() == {old, hooked, *foreign}
    assert server.hook(old, "unregister") == SUCCESS and old not in master.keys()


@pytest.mark.parametrize("way", ["hook", "import", "neither"])
def test_an_agent_keeps_the_id_and_key_of_a_vm_that_had_none(master, server, host, guest, way):
    vm, minion = recipe_minion(master, guest.root)
    assert minion.attempt("test.ping").status != 0  # Salt makes its own key, and knocks.
    if way == "hook":
        assert server.hook(vm, "register") == SUCCESS
    else:
        master.run("salt-key", "--yes", "--accept", vm).ok()
    if way == "import":
        server.run("vm", "import", "--yes").ok()

    with unchanged(master):
        assert guest.join(host.ticket("m1")) == vm
    assert minion.call("test.ping") is True and host.vms()[vm]["owner"] == "dev"
    assert not list(guest.pki_dir.glob("minion.pem.*"))
    guest.run("renew").ok()
    denied(server.hook(vm, "unregister"), 403, "not_your_vm")
    host.run("destroy", "--machine", "m1").ok()
    assert master.keys() == set()


def test_an_id_is_not_inherited_without_its_private_key_or_from_a_box(
    master, server, host, scratch
):
    vm = new_id()
    Minion.by_hand(master, scratch / "box", vm)
    server.run("vm", "import", "--yes").ok()
    Minion.by_hand(master, scratch / "impostor", "scrap")
    write(scratch / "impostor/etc/salt/minion_id", vm)
    Minion.by_hand(master, scratch / "deleted", deleted := new_id())
    (master.pki_dir / "minions" / deleted).unlink()
    key = (master.pki_dir / "minions" / vm).read_text()

    assert Guest(scratch / "impostor").join(host.ticket("m1")) != vm
    shutil.copytree(scratch / "box", scratch / "image")
    direct = ["join", "--server", server.url, "--fresh"]
    assert Guest(scratch / "image").run(*direct, stdin=server.key).word != vm
    assert Guest(scratch / "box").join(host.ticket("m2", "--fresh")) != vm
    assert Guest(scratch / "deleted").join(host.ticket("m3")) != deleted
    assert (master.pki_dir / "minions" / vm).read_text() == key and server.vms()[vm][
        "has_agent"
    ] is False


def test_an_imported_key_logs_in_with_the_pin_from_devvm_toml(master, server, guest, scratch):
    note = server.run("key", "add", "linux-dev-vm", "--import", stdin="Tr0ub4dor&3").ok().err
    (pin,) = [line.split(": ", 1)[1] for line in note.splitlines() if "pin = " in line]
    assert "short enough to be guessed" in note
    refused(server.run("key", "add", "linux-dev-vm", "--import", stdin="short"), "8 to 256")
    host = Host(scratch / "host")
    write(host.folder / "devvm.toml", f'server = "{server.url}"\n{pin}\n')
    host.run("login", stdin="Tr0ub4dor&3\r\n").ok()
    refused(host.run("login", stdin="tr0ub4dor&3"), "does not know that service key")
    guest.join(host.ticket("m1"))
    direct = ["join", "--server", server.url, "--pin", json.loads(pin.split(" = ")[1])]
    Guest(scratch / "direct").run(*direct, stdin=RECIPE_KEY).ok()
    assert len(master.keys()) == 2


def webhook_host(scratch, master, url, trust):
    host = Host(scratch / "webhook")
    write(
        host.folder / "devvm.toml",
        f'protocol = "webhook"\nserver = "{url}"\ngroup = "linux-dev-vm"\nca_file = "{trust}"\n'
        f"master_port = {master.ret_port}\npublish_port = {master.publish_port}\n"
        f'master_key_file = "{master.pki_dir}/master.pub"\nservice_key = "{RECIPE_KEY}"\n',
    )
    return host


@pytest.mark.parametrize("version", VERSIONS)
def test_without_salt_the_agent_presents_its_key_to_a_stock_master_itself(scratch, guest, version):
    with SaltApi(Master(version), "reactor") as api:
        host = webhook_host(scratch, api.master, api.url, api.certificate)
        vm = guest.join(host.ticket("m1"))
        assert api.master.keys() == {vm} and guest.minion(version).call("test.ping") is True
        host.run("destroy", vm).ok()
        wait_for(lambda: api.master.keys() == set())


def test_the_webhook_protocol_also_works_on_our_servers_hook(master, server, guest, scratch):
    host = webhook_host(scratch, master, server.url, server.folder / "ca.pem")
    vm = guest.join(host.ticket("m1"))
    assert Guest(scratch / "restored").join(host.ticket("m1")) == vm  # A new key under the same id.
    assert Guest(scratch / "restored").minion(master.version).call("test.ping") is True
    host.run("destroy", "--machine", "m1").ok()
    assert master.keys() == set()


def test_a_machine_that_left_the_webhook_and_never_joined_loses_its_key(
    master, server, guest, scratch
):
    host = webhook_host(scratch, master, server.url, server.folder / "ca.pem")
    guest.join(host.ticket("m1"))
    (host.folder / "devvm.toml").unlink()
    host.login(server).ticket("m1")
    host.run("destroy", "--machine", "m1").ok()
    assert master.keys() == set()
