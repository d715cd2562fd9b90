"""The waits that devvm promises to keep short: a held call of the hook, and a silent server."""

from pathlib import Path

from bench.samples import Samples, timed
from lab.devvm import Guest, Host, Server
from lab.load import new_id
from lab.process import wait_for
from lab.salt import Master, key_pair


def measure(samples: Samples, runs: int, scratch: Path) -> None:
    with Master() as master, Server(master, scratch / "server") as server:
        host, guest = Host(scratch / "host").login(server.init().start()), Guest(scratch / "guest")
        server.take_the_hook()
        for _ in range(runs):
            server.hook(vm := new_id(), "register")
            master.put_key(vm, key_pair()[1], "minions_pre")
            took = timed(wait_for, (master.pki_dir / "minions" / vm).exists, 60, 0.005)
            samples["a held call of the hook, from the key's arrival (s)"].append(took)

        guest.join(host.ticket("m1"))
        with server.away():
            for _ in range(min(runs, 3)):
                took = timed(lambda: guest.join(host.ticket("m1")))
                samples["silent server: up and join of an enrolled machine (s)"].append(took)
            for _ in range(min(runs, 3)):
                took = timed(lambda: host.run("destroy", "--machine", "m1").ok())
                samples["silent server: destroy (s)"].append(took)
    samples.show()
