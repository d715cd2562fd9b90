"""Processor time for each enrolment, renewal, restored key and imported key; the agent's size."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from bench.clients import new_vm, send
from bench.samples import Samples, processor_seconds, usage
from lab.devvm import Server, program
from lab.load import new_id
from lab.salt import Master, key_pair

CALLS, KEYS = 500, 3000
ENROLMENT = "processor time for an enrolment (ms)"
RENEWAL = "processor time for a renewal (ms)"
RESTORE = "processor time of vm restore, for each key (ms)"
IMPORT = "processor time of vm import, for each key (ms)"
AGENT = "the agent (MB)"


def ms_for_each(server: Server, calls: Sequence[object]) -> float:
    trust = {"pin": server.pin()}
    before = processor_seconds(server.daemon)
    if failed := send(server.url, trust, calls):
        raise AssertionError(f"{failed} calls failed")
    return 1000 * (processor_seconds(server.daemon) - before) / len(calls)


def requests(samples: Samples, runs: int, master: Master, folder: Path) -> None:
    key = key_pair()[1]
    with Server(master, folder) as server:
        server.init().start()
        for _ in range(runs):
            vms = [new_vm(key) for _ in range(CALLS)]
            enrolments = [{"enrol": [server.key, vm]} for vm in vms]
            samples[ENROLMENT].append(ms_for_each(server, enrolments))
            renewals = [{"renew": vm["vm_token"]} for vm in vms]
            samples[RENEWAL].append(ms_for_each(server, renewals))


def import_and_restore(samples: Samples, master: Master, folder: Path) -> None:
    server, key = Server(master, folder).init(), key_pair()[1]
    accepted, ids = master.pki_dir / "minions", {new_id() for _ in range(KEYS)}
    for vm in ids:
        master.put_key(vm, key)
    seconds, _ = usage(server, "vm", "import", "--yes")
    samples[IMPORT].append(1000 * seconds / KEYS)

    for vm in ids:
        (accepted / vm).unlink()
    seconds, _ = usage(server, "vm", "restore")
    samples[RESTORE].append(1000 * seconds / KEYS)
    for vm in ids:
        # This fails if a key was not put back.
        (accepted / vm).unlink()
    shutil.rmtree(folder)


def measure(samples: Samples, runs: int, scratch: Path) -> None:
    with Master(settings={"loop_interval": 3600}) as master:
        # First, since an import would also take the keys that the requests leave behind.
        for _ in range(min(runs, 3)):
            import_and_restore(samples, master, scratch / "bulk")
        requests(samples, min(runs, 5), master, scratch / "server")
    samples[AGENT].append(program("devvm-agent").stat().st_size / 1e6)
    samples.show()
