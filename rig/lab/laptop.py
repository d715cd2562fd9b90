"""A laptop whose link can go down, and whose guest is behind libslirp, as VirtualBox's is."""

import os
from pathlib import Path
from typing import Self

from lab.needs import require
from lab.process import Argv, Daemon, free_port, run, wait_for


class Laptop:
    """A network namespace, inside `with`. Its link leads to `far_end`, an address of this one."""

    def __init__(self, log: Path) -> None:
        require("slirp4netns")
        self._log = log
        # No other test has this number.
        number = free_port()
        self._link = f"laptop{number}"
        self.far_end, self._address = (f"10.{number >> 8}.{number & 255}.{n}" for n in (1, 2))

    def __enter__(self) -> Self:
        holder = Daemon(["unshare", "--net", "sleep", "infinity"], self._log)
        self._daemons = [holder]
        self._namespace = f"/proc/{holder.process.pid}/ns/net"
        wait_for(lambda: os.readlink(self._namespace) != os.readlink("/proc/self/ns/net"))
        pair = f"{self._link} type veth peer name wifi netns {holder.process.pid}"
        for command in (
            f"link add {pair}",
            f"address add {self.far_end}/30 dev {self._link}",
            f"link set {self._link} up",
        ):
            run(["ip", *command.split()]).ok()
        run(self._inside("ip", "address", "add", f"{self._address}/30", "dev", "wifi")).ok()
        self.set_link("up")
        return self

    def __exit__(self, *_: object) -> None:
        for daemon in self._daemons:
            daemon.kill()

    def set_link(self, state: str) -> None:
        run(self._inside("ip", "link", "set", "wifi", state)).ok()

    def connect_guest(self, pid: str) -> None:
        """Gives the network namespace of that process its only way out."""
        nat = Daemon(self._inside("slirp4netns", "--configure", pid, "tap0"), self._log)
        self._daemons.append(nat)
        nat.wait_until(lambda: "tap0" in Path(f"/proc/{pid}/net/route").read_text())

    def _inside(self, *command: str) -> Argv:
        return ["nsenter", f"--net={self._namespace}", *command]
