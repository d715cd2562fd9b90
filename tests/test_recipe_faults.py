"""The webhook recipe's faults: each is shown on the recipe, and is absent from what replaces it."""

import contextlib
import json

import pytest

from helpers import new_id, public_key
from lab.devvm import Server
from lab.process import wait_for
from lab.salt import OLDEST_AND_NEWEST, Master
from lab.salt_api import HOOK, RECIPE_KEY, SaltApi


def faults(master, door, settle):
    """Tries each, and returns the names of those that it found."""
    found = set()

    def accepted(*ids):
        for name in ids:
            master.put_key(name, public_key())
        return set(ids)

    def soon(check):
        settle()
        with contextlib.suppress(TimeoutError):
            return wait_for(check, 5)

    master.put_key(vm := new_id(), public_key(), "minions_pre")
    status, body = door.hook(vm, "register", "f" * 32)
    settle()
    assert vm not in master.keys()
    if status == 200 and body["success"]:
        found.add("a wrong key answers success")

    door.hook(vm := new_id(), "register")
    settle()
    master.put_key(vm, public_key(), "minions_pre")
    if not soon(lambda: vm in master.keys()):
        found.add("an early call is lost")

    (vm,) = accepted(new_id())
    accepted("prod-db")
    for text in (f"{vm},prod-db", f"linux-dev-vm-,prod-db,{vm}"):
        door.hook(text, "unregister")
    if soon(lambda: "prod-db" not in master.keys()):
        found.add("a comma deletes production")

    group = accepted(new_id(), new_id())
    for text in ("linux-dev-vm-*", "linux-dev-vm-" + "?" * 16):
        door.hook(text, "unregister")
    with contextlib.suppress(TimeoutError):  # Not settle() first: the glob would take its key too.
        wait_for(lambda: not group & master.keys(), 5)
    if soon(lambda: not group <= master.keys()):
        found.add("a glob deletes the group")
    return found


@pytest.mark.parametrize("version", OLDEST_AND_NEWEST)
def test_the_recipe_has_all_four(version):
    with SaltApi(Master(version), "recipe") as api:
        assert len(faults(api.master, api, api.settle)) == 4


@pytest.mark.parametrize("version", OLDEST_AND_NEWEST)
def test_our_reactor_has_only_those_of_salt_api_itself(version):
    with SaltApi(Master(version), "reactor") as api:
        found = faults(api.master, api, api.settle)
        assert found == {"a wrong key answers success", "an early call is lost"}

        before = api.master.key_files()
        vm = sorted(api.master.keys())[0]
        for text in ([vm, "prod-db"], f"{vm}\n", {"a": 1}):
            assert json.loads(
                api.post(HOOK, {"id": text, "key": RECIPE_KEY, "action": "unregister"})[1]
            )
        api.settle()
        assert api.master.key_files() == before
        assert RECIPE_KEY not in (api.master.config_dir / "reactor.sls").read_text()


@pytest.mark.parametrize("version", OLDEST_AND_NEWEST)
def test_our_server_has_none(scratch, version):
    with Master(version) as master, Server(master, scratch / "server") as server:
        server.init().start().take_the_hook()
        # Its answers come after the fact, so there is nothing to wait for.
        assert faults(master, server, lambda: None) == set()
