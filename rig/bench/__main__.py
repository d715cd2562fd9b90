"""Measures a release build beside the webhook recipe, on real masters."""

import argparse
import tempfile
from pathlib import Path

from bench import (
    aws,
    bulk,
    causes,
    commands,
    cost,
    ending,
    people,
    plot,
    recipe,
    renewals,
    scale,
    states,
    vagrant,
    waits,
)
from bench.samples import Samples

MODULES = (
    *(recipe, cost, scale, causes, commands, bulk, ending),
    *(people, renewals, waits, aws, vagrant, states),
)
PARTS = {module.__name__.removeprefix("bench."): module for module in MODULES}

parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; default all")
parser.add_argument("--runs", type=int, default=15)
parser.add_argument("--plot", type=Path, metavar="FILE", help="needs recipe and scale")
args = parser.parse_args()
parts = args.parts or list(PARTS)
if args.runs < 1 or set(parts) - set(PARTS) or (args.plot and {"recipe", "scale"} - set(parts)):
    parser.error("give at least one run, known parts, and for a plot the two that it shows")

samples = Samples()
print(f"{'':<76}{'median':>9}{'min':>9}{'max':>9}")
for part in parts:
    with tempfile.TemporaryDirectory(prefix="bench-") as folder:
        PARTS[part].measure(samples, args.runs, Path(folder))
if args.plot:
    plot.draw(samples, args.plot)
