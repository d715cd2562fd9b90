"""Old Vagrantfiles against our server, and the VMs that they have left on the master."""

import shutil

import pytest

from helpers import new_id, public_key, recipe_minion, unchanged
from lab.devvm import Guest, Host, Server
from lab.process import REPO, Daemon, run, wait_for, write
from lab.salt import OLDEST_AND_NEWEST, READY, Master, Minion
from lab.salt_api import HOOK, RECIPE_KEY, SaltApi

SUCCESS = (200, {"success": True})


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


@pytest.mark.parametrize("version", OLDEST_AND_NEWEST)
def test_the_recipes_guest_script_enrols_a_real_minion_and_its_curl_removes_it(scratch, version):
    with Master(version) as master, Server(master, scratch / "server") as server:
        server.init().start().take_the_hook()
        vm, minion = recipe_minion(master, scratch / "guest")
        script = [REPO / "rig/recipe/guest", server.url + HOOK, vm, RECIPE_KEY]
        # The shell stays, so that the minion can be ended along with it.
        guest = Daemon(
            ["sh", "-c", '"$@"; echo "exit $?"; sleep 600', "sh", *script, *minion.daemon_command],
            scratch / "log",
        )
        try:
            guest.wait_until(lambda: "exit 0" in guest.log.read_text())
            assert '{"success":true' in guest.log.read_text()
            guest.wait_until(lambda: READY in guest.log.read_text())
            wait_for(lambda: master.pings(vm))
        finally:
            guest.kill()

        fields = [f"-did={vm}", f"-dkey={RECIPE_KEY}", "-daction=unregister"]
        assert run(["curl", "-sk", *fields, server.url + HOOK]).json() == {"success": True}
        assert master.keys() == set() and minion.attempt("test.ping").status != 0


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


def webhook_host(scratch, master, url, trust):
    host = Host(scratch / "webhook")
    write(
        host.folder / "devvm.toml",
        f'protocol = "webhook"\nserver = "{url}"\ngroup = "linux-dev-vm"\nca_file = "{trust}"\n'
        f"master_port = {master.ret_port}\npublish_port = {master.publish_port}\n"
        f'master_key_file = "{master.pki_dir}/master.pub"\nservice_key = "{RECIPE_KEY}"\n',
    )
    return host


@pytest.mark.parametrize("version", OLDEST_AND_NEWEST)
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
