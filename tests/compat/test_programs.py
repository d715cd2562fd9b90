"""A release's host, agent, server and plugin, each beside today's others."""

import itertools
import json
import re

import pytest

from helpers import refused
from lab.devvm import Guest, Host, Server
from lab.process import run, wait_for
from lab.salt import VERSIONS, Master
from lab.vagrant import HOST_ADDRESS, Project

# Today's server refuses the ids that an old agent draws.
MIXES = [
    ages
    for ages in itertools.product(["old", "new"], repeat=3)
    if len(set(ages)) == 2 and ages[1:] != ("old", "new")
]


@pytest.mark.parametrize(("host_age", "agent_age", "server_age"), MIXES)
def test_a_vms_whole_life(master, scratch, builds, host_age, agent_age, server_age):
    with Server(master, scratch / "server", programs=builds[server_age].programs) as server:
        host = Host(scratch / "host", builds[host_age].programs).login(server.init().start())
        guest = Guest(scratch / "guest", builds[agent_age].programs)
        vm = guest.join(host.ticket("m1"))
        assert guest.minion(master.version).call("test.ping") is True
        assert host.vms()[vm]["state"] == "active"
        guest.run("renew").ok()
        if server_age == "new":
            assert server.vms()[vm]["health"] == "ok"
        if host_age == "new":
            assert "unknown" in host.run("show", vm).word
        guest.run("status").ok()
        host.run("doctor").ok()
        assert vm.encode() in server.page_session(host.run("open").word)("/").body

        master.run("salt-key", "--yes", "--include-accepted", "--reject", vm).ok()
        wait_for(lambda: server.state(vm) == "lapsed")
        assert f"{vm} is banned" in host.run("list").ok().err
        assert "lift the ban" in guest.run("renew").err
        master.run("salt-key", "--yes", "--delete", vm).ok()
        assert guest.join(host.ticket("m1")) == vm

        direct = Guest(scratch / "direct", builds[agent_age].programs)
        other = direct.run("join", "--server", server.url, stdin=server.key).word
        assert master.keys() == {vm, other}
        direct.run("leave").ok()
        host.run("destroy", "--machine", "m1").ok()
        assert master.keys() == set()
        host.run("logout").ok()


@pytest.mark.needs("vagrant", VERSIONS[0])
@pytest.mark.parametrize(("plugin_age", "server_age"), [("old", "new"), ("new", "old")])
def test_vagrant_up_and_destroy(scratch, builds, plugin_age, server_age):
    with (
        Master(address=HOST_ADDRESS) as master,
        Server(master, scratch / "server", programs=builds[server_age].programs) as server,
    ):
        host = Host(scratch / "host").login(server.init().start())
        with Project(host, server, source=builds[plugin_age].source) as project:
            shown = project.vagrant("up").ok().out
            (vm,) = host.vms()
            assert master.keys() == {vm}
            assert vm in project.sh("cat /etc/motd").word
            assert ("the highstate passed" in shown) == (plugin_age == "new")
            if server_age == "new":
                assert server.vms()[vm]["health"] == "ok"
            project.vagrant("destroy", "--force").ok()
            assert master.keys() == set()


def options(program, command=()):
    """Each command that the help lists, with each of its options."""
    text = run([program, *command, "--help"]).ok().out
    found = {(*command, option) for option in re.findall(r"(?m)^ +(?:-\w, )?(--[\w-]+)", text)}
    listing = text.partition("Commands:\n")[2].partition("\n\n")[0]
    for name in set(re.findall(r"(?m)^  (\S+)", listing)) - {"help"}:
        found |= options(program, (*command, name))
    return found


@pytest.mark.parametrize("line", ["devvm", "devvm plugin", "devvm-agent", "devvm-server"])
def test_every_command_and_option_is_still_there(builds, line):
    name, *command = line.split()
    old, new = (options(builds[age].programs / name, command) for age in ("old", "new"))
    assert len(old) > 5 and old <= new


def test_every_route_and_field_is_still_there(builds):
    def names(age):
        document = json.loads((builds[age].source / "docs/openapi.json").read_text())
        routes = {(path, method) for path, item in document["paths"].items() for method in item}
        schemas = document["components"]["schemas"].items()
        return routes | {
            (name, field) for name, it in schemas for field in it.get("properties", [])
        }

    assert len(names("old")) > 50 and names("old") <= names("new")


def test_an_old_agent_is_told_to_upgrade(master, host, scratch, builds):
    old = Guest(scratch / "guest", builds["old"].programs)
    refused(old.run("join", stdin=host.ticket("m1")), "upgrade")
    assert master.keys() == set()
    new = Guest(old.root)
    new.join(host.ticket("m1"))
    assert new.minion(master.version).call("test.ping") is True
