import os
from dataclasses import dataclass
from pathlib import Path

import pytest

from lab.process import REPO

RELEASES = (Path(__file__).parent / "releases").read_text().split()


@dataclass(frozen=True)
class Build:
    source: Path
    programs: Path


@pytest.fixture(params=RELEASES)
def builds(request):
    """A release as "old", and this checkout as "new"."""
    release = Path(os.environ["DEVVM_RELEASES"], request.param)
    return {
        "old": Build(release / "source", release / "target/programs/dev"),
        "new": Build(REPO, Path(os.environ["DEVVM_BIN"])),
    }
