"""What devvm adds to a join, beside a minion whose key the master already holds."""

import argparse
import secrets
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from lab.devvm import Guest, Host, Server
from lab.process import wait_for
from lab.salt import Master, Minion, key_pair


def timed(work: Callable[[], object]) -> float:
    started = time.monotonic()
    work()
    return time.monotonic() - started


def first_ping(minion: Minion) -> float:
    return timed(lambda: minion.attempt("test.ping").ok())


def held_call(server: Server) -> float:
    master, vm_id = server.master, f"linux-dev-vm-{secrets.token_hex(8)}"
    server.hook(vm_id, "register")
    master.put_key(vm_id, key_pair()[1], "minions_pre")
    return timed(lambda: wait_for((master.pki_dir / "minions" / vm_id).exists, step=0.005))


def resident_mib(server: Server) -> float:
    assert server.daemon
    status = Path(f"/proc/{server.daemon.process.pid}/status").read_text()
    return int(status.split("VmRSS:")[1].split()[0]) / 1024


def main(runs: int, scratch: Path) -> None:
    samples: dict[str, list[float]] = defaultdict(list)
    with Master() as master, Server(master, scratch / "server") as server:
        host = Host(scratch / "host").login(server.init().start())
        # The master's workers start after its ports open.
        first_ping(Minion.by_hand(master, scratch / "warm-up", "warm-up"))
        for run in range(runs):
            floor = first_ping(Minion.by_hand(master, scratch / f"floor{run}", f"floor{run}"))
            guest = Guest(scratch / f"guest{run}")
            started = time.monotonic()
            guest.join(host.ticket(f"m{run}"))
            added = time.monotonic() - started
            whole = added + first_ping(guest.minion(master.version))
            host.run("destroy", "--machine", f"m{run}").ok()

            samples["floor: first test.ping, key already accepted (s)"].append(floor)
            samples["devvm up and devvm-agent join (s)"].append(added)
            samples["from nothing to the first test.ping (s)"].append(whole)
            samples["the same, as a ratio to the floor"].append(whole / floor)
            samples["the server's resident memory (MiB)"].append(resident_mib(server))

        server.take_the_hook()
        for _ in range(runs):
            samples["a held call of the hook, from the key's arrival (s)"].append(held_call(server))

        guest.join(host.ticket("offline"))
        with server.away():
            for _ in range(3):
                samples["up and join, enrolled, with a silent server (s)"].append(
                    timed(lambda: guest.join(host.ticket("offline")))
                )
            for _ in range(3):
                samples["destroy, with a silent server (s)"].append(
                    timed(lambda: host.run("destroy", "--machine", "offline").ok())
                )

    print(f"{f'Salt {master.version}, {runs} runs':<54} median     min     max")
    for name, values in samples.items():
        print(f"{name:<54}{statistics.median(values):7.2f} {min(values):7.2f} {max(values):7.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("runs", type=int, nargs="?", default=15)
    with tempfile.TemporaryDirectory(prefix="bench-") as folder:
        main(parser.parse_args().runs, Path(folder))
