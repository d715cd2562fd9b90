"""The two builds that take turns: this checkout's, and the first release's."""

import os
from dataclasses import dataclass
from pathlib import Path

from bench.samples import Samples
from lab.process import REPO


@dataclass(frozen=True)
class Build:
    name: str
    source: Path
    programs: Path


_FIRST = Path(os.environ["DEVVM_FIRST_RELEASE"])
OURS = Build("devvm", REPO, Path(os.environ["DEVVM_BIN"]))
FIRST = Build("first release", _FIRST / "source", _FIRST / "target/programs/release")
BUILDS = (OURS, FIRST)


def compare_builds(samples: Samples, what: str) -> None:
    """For samples that are named `what`, a comma and the build."""
    samples.compare(
        f"{what}, to the first release", f"{what}, {OURS.name}", f"{what}, {FIRST.name}"
    )
