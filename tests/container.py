"""A machine with systemd and sshd that Vagrant did not make, on the Vagrant rig's Docker."""

import secrets

from lab.process import listening, run, wait_for

SYSTEMD = "--cgroupns=private --cap-add=SYS_ADMIN --tmpfs=/run --tmpfs=/run/lock --dns=127.0.0.1"


class Container:
    def __init__(self, *options):
        """`options` are for `docker run`."""
        self.options = [*SYSTEMD.split(), *options]
        self.name = f"attached-{secrets.token_hex(4)}"

    def make(self):
        self.delete()
        run(["docker", "run", "-d", f"--name={self.name}", *self.options, "devvm-guest"]).ok()
        address = "--format={{.NetworkSettings.IPAddress}}"
        self.address = run(["docker", "inspect", address, self.name]).word
        wait_for(lambda: listening(22, self.address))

    def sh(self, script):
        return run(["docker", "exec", "-i", self.name, "sh", "-es"], stdin=script)

    def delete(self):
        run(["docker", "rm", "--force", self.name])
