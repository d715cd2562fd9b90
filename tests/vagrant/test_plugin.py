"""The loader, the plugin that it loads, and the long copy that projects have committed."""

import shutil

import pytest

from lab.devvm import Host, Server
from lab.process import REPO, run, write
from lab.salt import VERSIONS, Master
from lab.vagrant import HOST_ADDRESS, Project

# vagrant/devvm.rb as `devvm init` wrote it at commit 8825023. A checkout may have no history.
LONG_PLUGIN = REPO / "tests/vagrant/long_plugin/devvm.rb"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


def test_without_a_usable_devvm_a_machine_cannot_come_up_and_can_be_destroyed(
    master, host, project, scratch
):
    project.without_highstate()
    project.edit(
        "provision :devvm", 'provision(:devvm, saltenv: "base") { |d| d.hostname = false }'
    )
    missing = {"PATH": SYSTEM_PATH}
    # What a devvm without `plugin source` does.
    old = write(scratch / "old/devvm", "#!/bin/sh\necho 'error: wrong usage' >&2\nexit 2\n")
    old.chmod(0o755)
    too_old = {"PATH": f"{old.parent}:{SYSTEM_PATH}"}

    def refusal(command, env):
        done = project.vagrant(command, env=env)
        assert done.status == 1 and "Creating" not in done.out
        (line,) = done.err.strip().splitlines()
        return line

    assert "install its package" in refusal("up", missing)
    assert refusal("up", too_old) == "`devvm` is too old: upgrade it"
    project.vagrant("up").ok()
    (vm,) = master.keys()

    assert "install its package" in refusal("package", missing)
    assert "running" in project.vagrant("status", env=missing).ok().out
    assert "Linux" in project.vagrant("ssh", "-c", "uname", "--", "-T", env=missing).ok().out
    project.vagrant("halt", env=missing).ok()
    destroyed = project.vagrant("destroy", "--force", env=missing).ok()
    assert destroyed.out.count("key stays on the master") == 1 and master.keys() == {vm}
    host.run("prune", "--yes").ok()
    assert master.keys() == set()


def test_the_gem_beside_a_loader_with_crlf_in_a_folder_with_spaces(master, server, scratch):
    host = Host(scratch / "my café").login(server)
    with Project(host, server) as project:
        project.without_highstate()
        loader = host.folder / "vagrant/devvm.rb"
        shutil.rmtree(loader.parent)
        host.run("init").ok()
        loader.write_bytes(loader.read_bytes().replace(b"\n", b"\r\n"))
        project.vagrant("up").ok()
        (vm,) = master.keys()

        gem = scratch / "vagrant-devvm.gem"
        run(["gem", "build", "vagrant/vagrant-devvm.gemspec", "--output", gem], cwd=REPO).ok()
        project.vagrant("plugin", "install", "--plugin-clean-sources", str(gem)).ok()
        assert project.vagrant("provision").ok().out.count(f"Enrolled as {vm}") == 1
        project.edit("require_relative", "# require_relative")
        assert project.vagrant("destroy", "--force").ok().out.count(f"Removed {vm}") == 1
        assert master.keys() == set()


def test_a_committed_long_plugin_keeps_working(master, host, project):
    project.highstate_by_vagrant()
    shutil.copy(LONG_PLUGIN, host.folder / "vagrant/devvm.rb")
    project.configure('config.vm.hostname = "web"')
    project.edit("provision :devvm", "provision :devvm, grains: { role: :web }")
    shown = project.vagrant("up").ok().out
    (vm,) = master.keys()
    assert f"Enrolled as {vm}" in shown and "devvm: the highstate passed" in shown
    assert vm in project.sh("cat /etc/motd").word and host.vms()[vm]["presence"] == "here"
    assert project.sh("hostname").word == "web"
    assert project.sh("salt-call --local --out=txt grains.get role").word == "local: web"

    assert f"Enrolled as {vm}" in project.vagrant("provision").ok().out
    assert f"Removed {vm}" in project.vagrant("destroy", "--force").ok().out
    assert master.keys() == set()


@pytest.fixture
def own_server(scratch):
    """On a master of its own, whose states a test may change."""
    with Master(address=HOST_ADDRESS) as master, Server(master, scratch / "server") as server:
        yield server.init().start()


@pytest.mark.needs(VERSIONS[0])
def test_a_failed_states_id_stays_text(own_server, scratch):
    ids = [r'echo PS1="\u@\h"', r"two  spaces \c * %{x} 'é'"]
    states = own_server.master.root / "srv/salt"
    quoted = [state_id.replace("'", "''") for state_id in ids]
    write(states / "top.sls", "base: {'*': [odd]}\n")
    failing = "".join(f"'{state_id}': test.fail_without_changes\n" for state_id in quoted)
    write(states / "odd.sls", f"{{% raw %}}\n{failing}{{% endraw %}}\n")

    with Project(Host(scratch / "host").login(own_server), own_server) as project:
        failed = project.vagrant("up")
        project.without_highstate()
        later = project.vagrant("provision").ok()
    verdict = f"failed in 2 of 2 states: {', '.join(ids)}"
    assert failed.status == 1 and all(f" {state_id}, in odd.sls" in failed.err for state_id in ids)
    assert "devvm: the last highstate, " in later.out and later.out.strip().endswith(verdict)
