"""What people put in a Vagrantfile and around it, and the shells that their boxes have."""

import json
import shutil
from pathlib import Path

import pexpect
import pytest

from helpers import CREDENTIAL, new_id
from lab.devvm import Host
from lab.process import environment, run, write

DEVVM = "config.vm.provision :devvm"
UNKIND_SHELL = """
cat >>/root/.profile <<'END'
alias rm='rm -i' mv='mv -i' printf=false
echo 'Welcome! { not JSON'
END
"""


@pytest.fixture
def project(project):
    project.without_highstate()
    return project


@pytest.mark.parametrize("sudoers", ["", "Defaults requiretty"])
def test_a_terminal_and_an_unkind_shell_do_no_harm(master, project, sudoers):
    project.vagrant("up", "--no-provision").ok()
    project.sh(f"{UNKIND_SHELL}\necho '{sudoers}' >/etc/sudoers.d/tty").ok()
    project.sh("touch /usr/local/bin/devvm-agent").ok()  # So that `mv -i` would ask.
    project.configure("config.ssh.pty = true")
    done = project.vagrant("provision", "--debug").ok()
    (vm,) = master.keys()
    assert f"Enrolled as {vm}" in done.out and "Welcome" not in done.out
    assert not CREDENTIAL.search(done.out + done.err)
    search = project.sh("grep -rls devvm_ticket_ /root /home /tmp /var/log; echo searched")
    assert search.status == 1 and search.out == ""


def test_each_step_is_shown_as_it_starts_though_profiles_print_or_hang(project):
    project.vagrant("up", "--no-provision").ok()
    project.sh("echo 'echo Welcome' >/home/vagrant/.bashrc").ok()
    project.sh("echo 'sleep 600' >>/root/.profile").ok()
    # The proof waits for a file, which the test makes only once it has seen that step.
    wait = 'case "$*" in *test.ping*) until [ -e /go ]; do sleep 0.1; done ;; esac'
    project.sh(f"sed -i '1a {wait}' /usr/bin/salt-call").ok()
    env = environment(project.env)
    terminal = pexpect.spawn("vagrant provision", cwd=project.folder, env=env, timeout=180)
    terminal.expect("root's profile did not end")
    terminal.expect("Signing in to the master")
    project.sh("touch /go").ok()
    terminal.expect("Enrolled as")
    terminal.read()
    assert terminal.wait() == 0


def test_the_inner_declaration_joins_and_the_hostname_is_the_vagrantfiles(
    master, server, host, project
):
    host.login(server, server.add_group("linux-qa-vm"))
    inner = 'config.vm.define("default") { |qa| qa.vm.provision :devvm, group: "linux-qa-vm" }'
    project.configure(inner)
    project.configure('config.vm.hostname = "api.dev.example"')
    assert project.vagrant("up").ok().out.count("Running provisioner: devvm") == 1
    project.vagrant("reload").ok()
    (vm,) = server.vms("--all")
    assert vm.startswith("linux-qa-vm-") and master.keys() == {vm}
    own_name = project.sh("devvm-agent renew; hostname").word
    assert own_name in ("api", "api.dev.example") and master.pings(vm)

    def hostname_after(old, new):
        project.edit(old, new)
        project.vagrant("provision").ok()
        return project.sh("hostname").word

    assert hostname_after("api.dev.example", new_id("linux-qa-vm-")) == vm
    assert (
        hostname_after('group: "linux-qa-vm"', 'group: "linux-qa-vm", hostname: false') == own_name
    )
    assert vm not in project.sh("cat /etc/hosts").word


def test_a_vagrantfile_that_cannot_work_is_refused_before_the_boot(master, project):
    project.edit(DEVVM, f"{DEVVM}\n  config.vm.provision :salt, run_highstate: true")

    def is_refused(words, old=DEVVM, new=DEVVM):
        project.edit(old, new)
        done = project.vagrant("up")
        assert done.status == 1 and words in done.err and "Creating" not in done.out
        project.edit(new, old)

    is_refused("is not a file", new=f'{DEVVM}, agent: "missing"')
    is_refused("--guest-server", new=f'{DEVVM}, guest_server: "ftp://x"')
    is_refused("config.vm.hostname", new=f'{DEVVM}, hostname: "web"')
    is_refused("`pillar` must be a hash", new=f'{DEVVM}, pillar: "a=b"')
    for name in ("key", "pub"):
        write(project.folder / name, "")
    is_refused("key pair", ":salt,", ':salt, minion_key: "key", minion_pub: "pub",')
    for name in ("key", "pub"):
        write(project.folder / f"salt/key/minion.{name}", "")
    is_refused("salt/key/minion.key")
    shutil.rmtree(project.folder / "salt")

    project.edit("run_highstate: true", "run_highstate: false")
    assert "Enrolled as" in project.vagrant("up", "--provision-with", "salt").ok().out
    project.vagrant("provision").ok()

    # Such keys are no obstacle while :salt does not run.
    for name in ("key", "pub"):
        write(project.folder / f"salt/key/minion.{name}", "")
    project.vagrant("up").ok()
    assert "key pair" in project.vagrant("provision").err


def test_two_machines_in_one_folder_and_a_copied_project_keep_their_keys(master, host, project):
    project.vagrant("up").ok()
    (first,) = master.keys()
    for name in (".vagrant-a", ".vagrant-b"):
        project.vagrant("up", env={"VAGRANT_DOTFILE_PATH": name}).ok()
    assert [row["presence"] for row in host.vms().values()] == ["here"] * 3
    assert len(master.keys()) == 3
    for name in (".vagrant-a", ".vagrant-b"):
        project.vagrant("destroy", "--force", env={"VAGRANT_DOTFILE_PATH": name}).ok()
    assert master.keys() == {first}

    original = project.folder
    project.folder = shutil.copytree(original, original.with_name("copy"))
    project.vagrant("provision").ok()
    shutil.rmtree(project.folder / ".vagrant/machines/default/docker")
    index = Path(project.env["VAGRANT_HOME"], "data/machine-index/index")
    index.write_text(json.dumps({"version": 1, "machines": {}}))
    project.folder = original
    assert f"Keeping {first}" in host.run("prune", "--yes").ok().err
    assert host.vms()[first]["presence"] == "cannot_tell" and master.keys() == {first}


def test_a_machine_has_one_key_from_any_home_and_none_after_its_destroy(
    master, server, host, project, scratch
):
    def home(name):
        return {"DEVVM_HOME": Host(scratch / name).login(server).env["DEVVM_HOME"]}

    project.vagrant("up").ok()
    (first,) = master.keys()
    project.vagrant("provision", env=home("second")).ok()
    assert master.keys() == {first}

    # That record cannot be read, as another user's could not.
    run(["rm", "-r", scratch / "second"]).ok()
    project.vagrant("provision", env=home("third")).ok()
    (second,) = master.keys()
    assert second != first

    assert f"Removed {second}" in project.vagrant("destroy", "--force").ok().out
    assert master.keys() == set()

    project.vagrant("up").ok()
    run(["docker", "rm", "--force", project.container()]).ok()
    assert "Removed" in project.vagrant("destroy", "--force", env=home("fourth")).ok().out
    assert master.keys() == set()
