"""A machine with systemd that Vagrant did not make, on the Vagrant rig's Docker."""

import secrets

from lab.process import run, wait_for
from lab.salt import programs

SYSTEMD = "--cgroupns=private --cap-add=SYS_ADMIN --tmpfs=/run --tmpfs=/run/lock --dns=127.0.0.1"


def pause(name):
    """With cgroup v1, Docker can fail to freeze a busy container, and then leaves it running."""
    for _ in range(10):
        done = run(["docker", "pause", name])
        if "unable to freeze" not in done.err:
            break
    done.ok()


class Container:
    def __init__(self, *options, salt=None):
        """`options` are for `docker run`. `salt` is a version, in place of the image's own."""
        self.options = [*SYSTEMD.split(), *options]
        if salt:
            packages = next(programs(salt).parent.glob("lib/python3*/site-packages"))
            self.options.append(f"--volume={packages}:/opt/other-salt:ro")
        self.name = f"attached-{secrets.token_hex(4)}"
        self.target = f"docker:{self.name}"

    def __enter__(self):
        self.make()
        return self

    def __exit__(self, *_):
        self.delete()

    def make(self):
        self.delete()
        run(["docker", "run", "-d", f"--name={self.name}", *self.options, "devvm-guest"]).ok()
        self.address = self.inspect("NetworkSettings.IPAddress")
        wait_for(lambda: self.sh("ss -Htln sport = :22").out)

    def inspect(self, field):
        return run(["docker", "inspect", f"--format={{{{.{field}}}}}", self.name]).word

    def sh(self, script):
        return run(["docker", "exec", "-i", self.name, "sh", "-es"], stdin=script)

    def delete(self):
        run(["docker", "rm", "--force", self.name])
