"""The ways in which machines really end, and those in which they only seem to."""

import shutil

import pexpect
import pytest

from container import pause
from helpers import broken_link
from lab.devvm import program
from lab.process import environment, run

# What vagrant-libvirt does when `up` fails: the provider's own destroy action, unasked.
CLEANS_UP_AFTER_A_FAILED_UP = """
class CleanUp
  def initialize(app, _env) = @app = app
  def call(env) = @app.call(env)
  def recover(env)
    return unless env[:machine].id
    quiet = env.merge(config_validate: false, force_confirm_destroy: true)
    env[:action_runner].run(VagrantPlugins::DockerProvider::Action.action_destroy, quiet)
  end
end
Class.new(Vagrant.plugin("2")) do
  name "clean up"
  action_hook(:clean_up, :machine_action_up) { |hook| hook.prepend(CleanUp) }
end
"""


@pytest.fixture
def project(project):
    project.without_highstate()
    return project


def presence(host):
    return {vm: row["presence"] for vm, row in host.vms().items()}


def test_off_the_vpn_a_vm_comes_up_and_its_destroy_is_queued(master, server, host, project):
    project.vagrant("up").ok()
    (vm,) = master.keys()
    project.vagrant("halt").ok()
    with server.away():
        up = project.vagrant("up").ok().out
        assert "warning: going on without the server" in up and "Enrolled" not in up
        assert f"Going on as {vm}, which the server has not confirmed" in up
        assert project.sh("hostname").word == vm
        assert [(row["state"], row["presence"]) for row in host.vms().values()] == [
            ("unknown", "here")
        ]

        # A guest with files to write, and no record of its earlier hostname.
        project.sh("rm /etc/salt/minion.d/_devvm.conf /var/lib/devvm/hostname.before").ok()
        project.edit("provision :devvm", "provision :devvm, hostname: false")
        upgraded = project.vagrant("provision").ok().out
        assert "Restarting the minion" in upgraded and "Signing in" not in upgraded
        assert project.sh("hostname").word == vm and vm in project.sh("cat /etc/hosts").word

        # As near as this provider comes to a suspended machine.
        pause(project.container())
        assert f"the removal of {vm} is queued" in project.vagrant("destroy", "--force").ok().out
        assert presence(host) == {vm: "waiting_for_removal"} and master.keys() == {vm}
    host.run("whoami").ok()
    assert master.keys() == set() and host.vms() == {}


def test_a_provider_that_destroys_after_a_failed_up_leaves_no_key(master, server, project):
    project.edit("Vagrant.configure", f"{CLEANS_UP_AFTER_A_FAILED_UP}\nVagrant.configure")
    project.edit(":devvm\n", ':devvm\nconfig.vm.provision :shell, inline: "false"\n')
    assert project.vagrant("up").status == 1
    assert [vm["state"] for vm in server.vms("--all").values()] == ["removed"]
    assert master.keys() == set()


def test_a_vm_deleted_in_the_hypervisor_goes_at_the_next_up_or_prune(master, host, project):
    project.vagrant("up").ok()
    (first,) = master.keys()
    run(["docker", "rm", "--force", project.container()]).ok()
    project.vagrant("up").ok()
    (second,) = master.keys()
    assert second != first and presence(host) == {second: "here"}
    assert "No VM is provably gone" in host.run("prune", "--yes").ok().err

    run(["docker", "rm", "--force", project.container()]).ok()
    assert second in host.run("prune", "--dry-run").word
    assert presence(host) == {second: "gone"} and "devvm prune" in host.run("list").err
    broken_link(host.run("doctor", "--json"), "record", "devvm prune")
    unattended = host.run("prune")
    assert unattended.status == 1 and "--yes" in unattended.err

    for answer, left in (("n", {second}), ("y", set())):
        terminal = pexpect.spawn(str(program("devvm")), ["prune"], env=environment(host.env))
        terminal.expect(second)
        terminal.expect(r"\[y/N\]")
        terminal.waitnoecho()
        terminal.send(f"{answer}\r")
        terminal.read()
        assert terminal.wait() == 0 and master.keys() == left


def test_destroy_finds_the_key_after_a_deletion_or_without_the_vagrantfiles_line(master, project):
    project.vagrant("up").ok()
    run(["docker", "rm", "--force", project.container()]).ok()
    assert "Removed" in project.vagrant("destroy", "--force").ok().out and not master.keys()

    project.vagrant("up").ok()
    project.edit("config.vm.provision :devvm", "")
    assert "Removed" in project.vagrant("destroy", "--force").ok().out and not master.keys()


def test_a_vm_whose_folder_moved_or_was_cleaned_is_never_pruned(master, host, project):
    project.vagrant("up").ok()
    (vm,) = master.keys()
    home, moved = project.folder, project.folder.with_name("moved")

    def is_kept(why):
        assert presence(host) == {vm: "cannot_tell"} and why in host.run("list").err
        assert f"Keeping {vm}" in host.run("prune", "--yes").ok().err and master.keys() == {vm}

    home.rename(moved)
    is_kept("has moved")
    shutil.copytree(moved, home, ignore=shutil.ignore_patterns(".vagrant"))
    project.vagrant("status").ok()  # Now it looks just like a machine that Vagrant has forgotten.
    project.vagrant("global-status", "--prune").ok()
    is_kept("removed or replaced")
    project.vagrant("up").ok()
    assert len(master.keys()) == 2
    project.vagrant("destroy", "--force").ok()
    is_kept("removed or replaced")

    project.folder = moved
    project.vagrant("up").ok()
    assert presence(host) == {vm: "here"} and host.vms()[vm]["project"] == str(moved)


def test_three_machines_in_parallel_get_three_ids_on_one_login(master, server, host, project):
    host.run("logout").ok()
    # No hex digits: Vagrant first tries a name as the start of an id in its index.
    project.configure("%w[x y z].each { |name| config.vm.define name }")
    project.vagrant("up", "--parallel", env={"DEVVM_SERVICE_KEY": server.key}).ok()
    assert presence(host) == dict.fromkeys(master.keys(), "here") and len(master.keys()) == 3
    assert [login["vms"] for login in server.run("login", "list", "--json").json()] == [3]
    project.vagrant("destroy", "--force", "--parallel").ok()
    assert master.keys() == set()
    left = {path.name for path in host.home.rglob("*.json")}
    assert left == {"logins.json", "ended-logins.json"}
