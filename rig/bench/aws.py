"""`devvm discover` beside the aws CLI, on one moto."""

import time
from pathlib import Path

from bench.samples import Samples
from lab.aws import TOOLS, Moto
from lab.devvm import program
from lab.process import Argv, run


def measure(samples: Samples, runs: int, scratch: Path) -> None:
    filters = ["Name=tag:role,Values=salt", "Name=instance-state-name,Values=running"]
    query = ["--query", "Reservations[].Instances[].PrivateIpAddress", "--output", "text"]
    ways: dict[str, Argv] = {
        "devvm": [program("devvm"), "discover", "provider=aws tag_key=role tag_value=salt"],
        "aws CLI": [TOOLS / "aws", "ec2", "describe-instances", "--filters", *filters, *query],
    }
    with Moto(scratch) as moto:
        for role in ["salt"] * 3 + ["web"] * 17:
            moto.launch({"role": role})
        for _ in range(runs):
            found = []
            for name, argv in ways.items():
                started = time.monotonic()
                done = run(["/usr/bin/time", "--format=%M", *argv], env=moto.env).ok()
                samples[f"discovery, {name} (ms)"].append(1000 * (time.monotonic() - started))
                samples[f"discovery, {name}: peak memory (MiB)"].append(int(done.err) / 1024)
                found.append(sorted(done.out.split()))
            if found[0] != found[1] or len(found[0]) != 3:
                raise AssertionError(f"they disagree: {found}")
    times = "discovery, aws CLI (ms)", "discovery, devvm (ms)"
    samples.compare("the aws CLI's time to devvm's", *times, "aim: at least 8")
    memory = "discovery, devvm: peak memory (MiB)", "discovery, aws CLI: peak memory (MiB)"
    samples.compare("devvm's memory to the aws CLI's", *memory, "aim: at most 0.25")
