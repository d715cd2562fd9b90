"""Our tools against a stock salt-api, and a VM's way from the recipe to a server and back."""

import json

import pytest

from helpers import new_id
from lab.devvm import Host, Server
from lab.process import wait_for, write
from lab.salt import OLDEST_AND_NEWEST, VERSIONS, Master
from lab.salt_api import HOOK, RECIPE_KEY, SaltApi
from lab.vagrant import HOST_ADDRESS, Project

pytestmark = pytest.mark.needs(VERSIONS[0])


@pytest.fixture
def version():
    return VERSIONS[0]


@pytest.fixture
def api(version):
    with SaltApi(Master(version, address=HOST_ADDRESS), "recipe") as api:
        yield api


@pytest.fixture
def project(api, scratch):
    with Project(Host(scratch / "host"), api) as project:
        project.use_webhook(api)
        project.host.run("login", stdin=RECIPE_KEY, cwd=project.folder).ok()
        yield project


@pytest.mark.parametrize("version", OLDEST_AND_NEWEST)
def test_up_and_destroy_against_a_stock_salt_api(api, project):
    master, host = api.master, project.host
    shown = project.vagrant("up", "--debug").ok()
    (vm,) = master.keys()
    assert vm in project.sh("cat /etc/motd").word and project.sh("hostname").word == vm
    assert RECIPE_KEY not in shown.out + shown.err
    assert project.sh(f"grep -rlsF -D skip {RECIPE_KEY} /etc /home /root /run /tmp /var").out == ""
    listed = host.run("list", "--json")
    assert [(row["id"], row["presence"]) for row in listed.json()] == [(vm, "here")]
    assert "this host's own records" in listed.err
    host.run("doctor", cwd=project.folder).ok()

    project.sh("cd /; tar -cf snapshot.tar var/lib/devvm etc/salt").ok()
    # As after a snapshot from before the enrolment: the master still has the old key.
    project.sh(
        "systemctl stop salt-minion; rm -r /var/lib/devvm /etc/salt/pki /etc/salt/minion*/"
    ).ok()
    project.vagrant("provision", "--provision-with", "devvm").ok()
    assert master.keys() == {vm}
    # And then the later snapshot, whose key has been replaced meanwhile.
    project.sh("cd /; tar -xf snapshot.tar").ok()
    assert "Signing in" in project.vagrant("provision", "--provision-with", "devvm").ok().out

    project.vagrant("halt").ok()
    api.kill()
    assert "is queued" in project.vagrant("destroy", "--force").ok().out
    api.start()
    assert host.vms() == {}
    wait_for(lambda: master.keys() == set())


def test_a_guest_without_salt_is_accepted_once_it_is_installed(api, project):
    project.highstate_by_vagrant()
    project.docker('d.env = { "WITHOUT_SALT" => "1" }')
    bootstrap = "#!/bin/sh\nset -e\n/opt/salt/install\nsystemctl enable --now salt-minion\n"
    write(project.folder.parent / "install-salt.sh", bootstrap)
    project.vagrant("up").ok()
    (vm,) = api.master.keys()
    assert vm in project.sh("cat /etc/motd").word
    project.vagrant("halt").ok()
    project.vagrant("destroy", "--force").ok()
    wait_for(lambda: api.master.keys() == set())


def test_tls_is_checked_and_a_wrong_key_is_found_out(api, project):
    settings = project.folder / "devvm.toml"
    trusting = settings.read_text()
    for line, words in (("", "is not trusted"), (f'pin = "{"0" * 64}"', "than the pinned one")):
        settings.write_text(trusting.replace('ca_file = "api.crt"', line))
        failed = project.vagrant("up")
        assert failed.status == 1 and words in failed.err and "Creating" not in failed.out

    settings.write_text(trusting)
    failed = project.vagrant("up", env={"DEVVM_SERVICE_KEY": "f" * 32})
    assert failed.status == 1 and "check the service key" in failed.err and not api.master.keys()
    project.vagrant("up", env={"DEVVM_SERVICE_KEY": RECIPE_KEY}).ok()
    vm = project.sh("hostname").word
    assert vm in project.sh("cat /etc/motd").word

    # The daemon had no part in the id's first sign-in, where Salt 3006 can make two sessions.
    started = "systemctl show --value --timestamp=us+utc -p InactiveExitTimestamp salt-minion"
    started = float(project.sh(f'date +%s.%N -d "$({started})"').word)
    assert (api.master.cache_dir / "sessions" / vm).stat().st_mtime < started


def up_by_the_recipe(api, project):
    master, vm = api.master, new_id()
    project.without_highstate()
    project.edit("config.vm.provision :devvm", "# the recipe")
    project.vagrant("up").ok()
    link = {"id": vm, "master": HOST_ADDRESS, "master_port": master.ret_port}
    project.sh(f"echo '{json.dumps(link)}' >/etc/salt/minion; systemctl start salt-minion").ok()
    wait_for(lambda: vm in master.keys("minions_pre"))
    project.sh(f"curl -sk -d id={vm} -d key={RECIPE_KEY} -d action=register {api.url}{HOOK}").ok()
    wait_for(lambda: master.keys() == {vm})
    return vm


@pytest.mark.parametrize("halted", [False, True])
def test_a_recipe_vm_is_destroyed_before_it_has_ever_joined(api, project, halted):
    vm = up_by_the_recipe(api, project)
    project.edit("# the recipe", "config.vm.provision :devvm")
    if halted:
        project.vagrant("halt").ok()
    shown = project.vagrant("destroy", "--force").ok().out
    assert ("stays on the master" in shown) == halted
    wait_for(lambda: api.master.keys() == ({vm} if halted else set()))


def test_a_vm_keeps_its_id_and_key_from_the_recipe_to_a_server_and_back(api, project, scratch):
    master, vm = api.master, up_by_the_recipe(api, project)
    before = master.key_files()

    def still_the_same():
        assert f"Enrolled as {vm}" in project.vagrant("provision").ok().out
        assert master.key_files() == before and list(project.host.vms()) == [vm]
        project.sh("devvm-agent status").ok()
        return project.sh("systemctl is-active devvm-renew.timer").status == 0

    project.edit("# the recipe", "config.vm.provision :devvm")
    assert not still_the_same()

    with Server(master, scratch / "server") as server:
        server.init().start().take_the_hook().run("vm", "import", "--yes").ok()
        write(project.folder / "devvm.toml", f'server = "{server.url}"\ngroup = "linux-dev-vm"\n')
        project.host.login(server)
        assert still_the_same() and server.vms()[vm]["has_agent"]
        project.host.run("logout", "--server", server.url).ok()

    project.use_webhook(api)
    assert not still_the_same()
    project.vagrant("destroy", "--force").ok()
    wait_for(lambda: master.keys() == set())
