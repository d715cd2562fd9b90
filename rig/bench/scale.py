"""Three servers side by side, on masters with no VMs, 10,000 and 100,000."""

import contextlib
import time
from pathlib import Path

from bench.clients import new_vm
from bench.samples import Samples, memory_mib, timed
from lab.devvm import Host, Server
from lab.fleet import populate
from lab.process import run
from lab.salt import Master, key_pair

SIZES = (0, 10_000, 100_000)
# Long enough for the largest to check for drift several times.
WATCH = 40


def enrol(server: Server, bearer: str, key: str) -> str:
    body = new_vm(key)
    if (answer := server.call("POST", "/v1/vms", bearer, body)).status != 200:
        raise AssertionError(answer.body)
    return body["vm_token"]


def measure(samples: Samples, runs: int, scratch: Path) -> None:
    key = key_pair()[1]
    with contextlib.ExitStack() as stack:
        fleets: dict[str, tuple[Server, Host]] = {}
        for size in SIZES:
            master = stack.enter_context(Master(settings={"loop_interval": 3600}))
            server = stack.enter_context(Server(master, scratch / f"server{size}")).init()
            server.edit("vms_per_owner = 20", "vms_per_group = 200_000")
            populate(server, size)
            host = Host(scratch / f"host{size}").login(server.start())
            for _ in range(10):
                enrol(server, host.token(), key)
            fleets[f"{size:>7,} VMs"] = server, host
        run(["sync"]).ok()

        for _ in range(min(runs, 5)):
            for name, (server, _) in fleets.items():
                server.kill()
                samples[f"start-up, {name} (ms)"].append(1000 * timed(server.start))
                # With nothing to restore, this is one check for drift.
                took = timed(lambda server=server: server.run("vm", "restore").ok())
                samples[f"drift check, {name} (ms)"].append(1000 * took)

        deadline = time.monotonic() + WATCH
        while time.monotonic() < deadline:
            for name, (server, host) in fleets.items():
                started = time.monotonic()
                vm_token = enrol(server, server.key, key)
                samples[f"one enrolment, {name} (ms)"].append(1000 * (time.monotonic() - started))
                server.call("DELETE", "/v1/vm", vm_token)
                took = timed(lambda host=host: host.run("list").ok())
                samples[f"devvm list, {name} (ms)"].append(1000 * took)
                samples[f"memory, {name} (MiB)"].append(memory_mib(server.daemon))

        empty, some, many = fleets

    for what, above, below, aim in [
        ("one enrolment", some, empty, "aim: at most 1.5"),
        ("one enrolment", many, empty, "aim: at most 1.5"),
        ("devvm list", many, empty, "aim: at most 1.5"),
        ("start-up", many, some, "aim: at most 10"),
        ("drift check", many, some, "aim: about 10"),
    ]:
        names = f"{what}, {above} (ms)", f"{what}, {below} (ms)"
        samples.compare(f"{what}, {above.strip()} to {below.strip()}", *names, aim)
