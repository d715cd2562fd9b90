"""devvm and the recipe on one master, in turns: a join, a burst, and idle memory."""

import time
from pathlib import Path

from bench.clients import new_vm, send
from bench.samples import Samples, memory_mib
from lab.devvm import Guest, Host, Server
from lab.load import new_id
from lab.process import REPO, Argv, Daemon, wait_for
from lab.salt import Master, Minion, key_pair
from lab.salt_api import HOOK, RECIPE_KEY, SaltApi

WAYS = ("floor", "devvm", "tuned recipe", "recipe as written")
BURST = 200
# The recipe never says that it has finished.
QUIET = 5


def first_ping(way: str, api: SaltApi, host: Host, root: Path) -> tuple[float, float]:
    """Seconds until the minion is started, and until a `test.ping` beside it has passed."""
    master, vm = api.master, new_id()
    link = {"id": vm, "master": "127.0.0.1", "master_port": master.ret_port}
    if way == "recipe as written":
        link["acceptance_wait_time"] = 10
    minion = (
        Minion.by_hand(master, root, vm) if way == "floor" else Minion(master.version, root, link)
    )
    hook = [f"{api.url}{HOOK}", vm, RECIPE_KEY]
    scripts: dict[str, Argv] = {
        "tuned recipe": [REPO / "rig/recipe/guest-tuned", *hook, root / "etc/salt/pki/minion"],
        "recipe as written": [REPO / "rig/recipe/guest", *hook],
    }
    script = scripts.get(way, ["sh", "-c", '"$@" &', "guest"])
    # The shell stays, so that its process group is still ours to end.
    argv: Argv = ["sh", "-c", '"$@"; echo "ended $?"; exec sleep 300', "sh", *script]

    started = time.monotonic()
    if way == "devvm":
        Guest(root).join(host.ticket(vm))
    prepared = time.monotonic() - started
    guest = Daemon([*argv, minion.programs / "salt-minion", "-c", minion.config_dir], root / "log")
    try:
        wait_for(lambda: "ended 0" in guest.log.read_text(), step=0.005)
        wait_for(lambda: minion.attempt("test.ping").status == 0, step=0.02)
        return prepared, time.monotonic() - started
    finally:
        guest.kill()


def burst(
    master: Master, url: str, trust: object, calls: dict[str, object]
) -> tuple[float, int, int]:
    """Keys accepted a second, keys never accepted, and calls that failed."""
    started = time.monotonic()
    failed = send(url, trust, [*calls.values()])
    last, accepted = time.monotonic(), len(master.keys() & calls.keys())
    while accepted < len(calls) and time.monotonic() < last + QUIET:
        time.sleep(0.02)
        if (count := len(master.keys() & calls.keys())) > accepted:
            last, accepted = time.monotonic(), count
    return accepted / (last - started), len(calls) - accepted, failed


def burst_of_enrolments(server: Server) -> tuple[float, int, int]:
    key = key_pair()[1]
    vms = [new_vm(key) for _ in range(BURST)]
    calls: dict[str, object] = {vm["id"]: {"enrol": [server.key, vm]} for vm in vms}
    figures = burst(server.master, server.url, {"pin": server.pin()}, calls)
    for vm in vms:
        server.call("DELETE", "/v1/vm", vm["vm_token"])
    return figures


def bursts(samples: Samples, api: SaltApi, server: Server) -> None:
    master, key = api.master, key_pair()[1]
    results = {"devvm": burst_of_enrolments(server)}
    pending = [new_id() for _ in range(BURST)]
    for vm in pending:
        master.put_key(vm, key, "minions_pre")
    calls: dict[str, object] = {
        vm: {"hook": {"id": vm, "key": RECIPE_KEY, "action": "register"}} for vm in pending
    }
    results["recipe"] = burst(master, api.url, {"roots": api.certificate.read_text()}, calls)
    api.settle()
    for path in [
        master.pki_dir / name / vm for vm in pending for name in ("minions", "minions_pre")
    ]:
        path.unlink(missing_ok=True)
    for way, figures in results.items():
        for name, figure in zip(
            ("keys a second", "keys lost", "calls failed"), figures, strict=True
        ):
            samples[f"burst, {way}: {name}"].append(figure)


def measure(samples: Samples, runs: int, scratch: Path) -> None:
    # Salt's own defaults, so that the recipe runs as it would on a real master.
    master = Master(settings={"loop_interval": 60, "worker_threads": 5, "skip_grains": False})
    with SaltApi(master, "recipe") as api, Server(master, scratch / "server") as server:
        server.init().edit("vms_per_owner = 20", f"vms_per_owner = {runs}")
        host = Host(scratch / "host").login(server.start())
        # The master's workers start after its ports open.
        first_ping("floor", api, host, scratch / "warm-up")
        for turn in range(runs):
            # The recipe as written is mostly its sleeps, so a few runs tell all.
            for way in WAYS[: 4 if turn % 5 == 0 else 3]:
                prepared, whole = first_ping(way, api, host, scratch / f"{turn}-{WAYS.index(way)}")
                samples[f"first ping, {way} (s)"].append(whole)
                if way == "devvm":
                    samples["up and join, devvm (s)"].append(prepared)
            samples["memory, devvm (MiB)"].append(memory_mib(server.daemon))
            samples["memory, salt-api (MiB)"].append(memory_mib(api.daemon))
        ours = "first ping, devvm (s)"
        samples.compare("devvm to the floor", ours, "first ping, floor (s)", "aim: at most 1.2")
        samples.compare(
            "devvm to the tuned recipe", ours, "first ping, tuned recipe (s)", "aim: under 1"
        )
        samples.compare("devvm to the recipe as written", ours, "first ping, recipe as written (s)")
        memory = "memory, devvm (MiB)", "memory, salt-api (MiB)"
        samples.compare("memory, devvm to salt-api", *memory, "aim: at most 0.33")

        for _ in range(min(runs, 5)):
            bursts(samples, api, server)
        rates = "burst, devvm: keys a second", "burst, recipe: keys a second"
        samples.compare("the rate of devvm to the recipe's", *rates)
