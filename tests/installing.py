"""Installing and uninstalling devvm in a container, by the commands of docs/install.md."""

import re
import shlex
import shutil

from container import Container
from lab.process import REPO, run

# The comments by which the manual tells one kind of package's commands from another's.
DEBIAN, RPM, ARCHIVE = "# Debian", "# RPM", "# Archive"
URL = "https://salt.example.com:9999"

# What Salt's own packages would set up: a Python of their own that alone has Salt, programs behind
# a shell's header and a link, and the master as the user salt.
MASTER = """
useradd --system salt
onedir=/opt/saltstack/salt
python3 -m venv --without-pip $onedir
echo /opt/salt >"$(echo $onedir/lib/*/site-packages)/salt.pth"
cat - /opt/salt/bin/salt-master >$onedir/salt-master <<'END'
#!/bin/sh
"true" ''''
"exec" "$(dirname "$(readlink -f "$0")")/bin/python3" "$0" "$@"
'''
END
chmod +x $onedir/salt-master
ln -s $onedir/salt-master /usr/bin
install -d -o salt -g salt /etc/salt/pki/master /var/cache/salt/master /run/salt/master
install -d -o salt -g salt /var/log/salt /etc/salt/master.d
echo '{user: salt, loop_interval: 1, enable_fqdns_grains: false}' >/etc/salt/master
cat >/etc/systemd/system/salt-master.service <<END
[Service]
ExecStart=/usr/bin/salt-master
TimeoutStopSec=10
END
systemctl start salt-master
timeout 120 bash -c 'until (: </dev/tcp/127.0.0.1/4506) 2>/dev/null; do sleep 0.5; done'
cp -p /etc/salt/pki/master/master.pub /etc/salt/pki/master/minions/prod-db
"""
# As an operator would have it, who has followed the manual on pillar and on salt-api.
OPERATORS_ADDITIONS = """
install -d -o salt /srv/devvm-pillar
sed -i 's|^# pillar_dir = .*|pillar_dir = "/srv/devvm-pillar"|' /var/lib/devvm-server/server.toml
echo 'ext_pillar: [stack: /srv/devvm-pillar/stack.cfg]' >/etc/salt/master.d/devvm.conf
install -D /dev/null /etc/salt/runners/devvm.py
cd /etc/systemd/system/devvm-server.service.d
printf '[Service]\\nReadWritePaths=/srv/devvm-pillar\\n' >override.conf
systemctl daemon-reload && systemctl restart devvm-server
"""
# Files that change by themselves, or that the manual says stay.
NOT_DEVVMS = re.compile(
    r"""/(tmp|var/tmp|var/log|var/backups|var/lib/(apt|dpkg|rpm|systemd)|var/cache/(apt|ldconfig))/
    | /run/(systemd|log|user|sudo|salt|lock)/ | /run/.*salt-[a-z]+\.pid
    | /etc/salt/minion\.d/_schedule
    | /var/cache/salt/master/(jobs|proc|file_lists|roots|\.[a-z]+_key|\.dfn)
    | /etc/(passwd|shadow|group|gshadow|subuid|subgid)- | .*/__pycache__/""",
    re.VERBOSE,
)


def blocks(heading, kind=""):
    """The blocks of shell beneath a heading of the manual, or only that kind of package's."""
    manual = (REPO / "docs/install.md").read_text()
    (section,) = re.findall(rf"(?ms)^##+ {re.escape(heading)}\n(.*?)(?=^##|\Z)", manual)
    every = re.findall(r"(?ms)^```sh\n(.*?)^```", section)
    chosen = [block for block in every if block.startswith(kind)]
    assert chosen, f"{heading} has no commands for {kind}"
    return chosen


def make_packages(programs, folder, *options, **variables):
    """By scripts/release, from stripped programs as a release has them."""
    stripped = shutil.copytree(programs, folder / "programs", dirs_exist_ok=True)
    run(["strip", *stripped.iterdir()]).ok()
    env = {"DEVVM_BIN": str(stripped), **variables}
    run([REPO / "scripts/release", *options, folder / "unfinished"], env=env).ok()
    return (folder / "unfinished").rename(folder / "dist")


class Computer(Container):
    """One machine that is master, developer's computer and guest. Leaving `with` deletes it."""

    def __init__(self, kind, packages):
        super().__init__(
            f"--volume={packages}:/packages:ro",
            "--volume=/usr:/mnt/host-usr:ro",
            "--add-host=salt.example.com:127.0.0.1",
        )
        self.kind = kind

    def __enter__(self):
        self.make()
        # In place of the person who answers apt's question.
        self.sh("echo 'APT::Get::Assume-Yes true;' >/etc/apt/apt.conf.d/yes").ok()
        if self.kind == RPM:
            self.sh((REPO / "tests/rpm-on-debian").read_text()).ok()
        return self

    def __exit__(self, *_):
        self.delete()

    def user(self, script):
        """Runs as someone who has sudo, and returns the output."""
        shell = shlex.quote(f"set -e; {script}")
        return self.sh(f"runuser --login vagrant --command {shell} </dev/null").word

    def follow(self, heading, kind=""):
        return self.user("".join(["cd /packages\n", *blocks(heading, kind)]))

    def install(self):
        self.follow("Install the server", self.kind)
        if self.kind != ARCHIVE:  # It has all the programs.
            self.follow("Install devvm on a developer's computer", self.kind)

    def start_server(self):
        """Logs the developer in too."""
        key = self.follow("Start the server")
        self.wait_for_server()
        self.user(f"echo {key} | devvm login --server {URL}")

    def wait_for_server(self):
        self.wait_until(f"curl -sfk {URL}/healthz")

    def wait_until(self, test):
        loop = shlex.quote(f"until {test}; do sleep 0.2; done")
        self.sh(f"timeout 120 bash -c {loop} </dev/null").ok()

    def keys(self, folder="minions"):
        return set(self.sh(f"ls /etc/salt/pki/master/{folder}").word.split())

    def unit(self, name):
        """A property of the server's unit."""
        return self.sh(f"systemctl show --value --property={name} devvm-server").word

    def traces(self):
        """Each user, each file that is worth comparing, and each folder with our name."""
        # A file may vanish while find reads its folder.
        find = "find / /run -xdev -ignore_readdir_race ! -type d -o -name '*devvm*'"
        paths = self.sh(find).word.splitlines()
        users = self.sh("cat /etc/passwd /etc/group").word.splitlines()
        return {path for path in paths if not NOT_DEVVMS.match(path)} | set(users)
