"""From a release's Debian packages to today's, and then to none, by the manual's commands."""

import pytest

from installing import DEBIAN, MASTER, Computer, blocks, make_packages
from lab.process import run

# It reaches every minion that has the master's AES key, whether or not its own key is accepted.
JOB = "PYTHONPATH=/opt/salt python3 /opt/salt/bin/salt --async '*' file.touch"


@pytest.mark.needs("vagrant")
def test_a_released_package_is_upgraded_and_uninstalled(builds, scratch):
    for age, build in builds.items():
        make_packages(build.source, build.programs, scratch / age)
    old, new = "/packages/old/dist", "/packages/new/dist"
    version = run([builds["new"].programs / "devvm-server", "--version"]).word

    with Computer(DEBIAN, scratch) as computer:
        computer.sh(MASTER).ok()
        before = computer.traces()
        computer.install(old)
        computer.start_server()
        agent = "/usr/lib/devvm/agents/$(uname -m)/devvm-agent"
        vm = computer.user(f"devvm up --machine m1 | sudo {agent} join")

        def running_version():
            running = f"/proc/{computer.unit('MainPID')}/exe"
            return computer.sh(f"runuser --user salt -- {running} --version").word

        assert running_version() != version
        computer.follow("Upgrade", folder=new)
        computer.install(new)
        computer.wait_for_server()
        assert running_version() == version
        assert computer.unit("UnitFileState") == "enabled"
        computer.sh("test -f /var/backups/devvm-*/server.toml").ok()

        # The release's login and the release's agent carry on, and a new VM can join.
        assert vm in computer.user("devvm list")
        computer.user("sudo devvm-agent renew && sudo devvm-server doctor")
        other = computer.user(f"devvm up --machine m2 | sudo {agent} join --root /tmp/m2")
        assert computer.keys() == {"prod-db", vm, other}
        computer.wait_until(f"{JOB} /tmp/before && sleep 1 && test -e /tmp/before")

        computer.follow("Uninstall from a developer's computer")
        computer.follow("Uninstall from the master")
        assert computer.keys() == {"prod-db"}

        # The minion still runs. It cannot read the job, and has to ask for a key again.
        pending = f"/etc/salt/pki/master/minions_pre/{vm}"
        computer.wait_until(f"{JOB} /tmp/after; sleep 1; test -e {pending} -o -e /tmp/after")
        computer.sh("test ! -e /tmp/after").ok()

        in_the_guest = blocks("Uninstall from a guest")[0]
        computer.user(in_the_guest.replace("devvm-agent leave", "devvm-agent seal"))
        computer.follow("Remove the programs", DEBIAN)
        assert computer.traces() ^ before == {pending}
