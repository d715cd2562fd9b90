"""What scripts/release and scripts/manifests refuse, and the manifests that they lead to."""

import hashlib
import json
import platform
import re
import shutil

import pytest

from lab.devvm import program
from lab.process import REPO, run, write

OTHER_ARCH = {"x86_64": "aarch64", "aarch64": "x86_64"}[platform.machine()]
PLATFORMS = ["linux-aarch64", "linux-x86_64", "macos-arm64", "macos-x86_64", "windows-x86_64"]
REPOSITORY = "https://github.com/example/devvm"


def release_is_refused(scratch, *args, **variables):
    """Returns the message."""
    env = {"DEVVM_BIN": str(program("devvm").parent), **variables}
    done = run([REPO / "scripts/release", *args, scratch / "dist"], env=env)
    assert done.status == 1 and list((scratch / "dist").iterdir()) == [], done
    return done.err


def test_a_strict_release_needs_the_agents_of_both_architectures(scratch):
    assert f"no agent for {OTHER_ARCH} guests" in release_is_refused(scratch, "--strict")


def test_a_file_is_never_packaged_as_the_agent_for_another_architecture(scratch):
    agent = write(scratch / "agents" / OTHER_ARCH / "devvm-agent", "<html>Not found</html>")
    message = release_is_refused(scratch, DEVVM_AGENTS=str(scratch / "agents"))
    assert f"is no agent for {OTHER_ARCH}: it is for no Linux at all" in message

    shutil.copy(program("devvm-agent"), agent)
    message = release_is_refused(scratch, DEVVM_AGENTS=str(scratch / "agents"))
    assert f"is no agent for {OTHER_ARCH}: it is for {platform.machine()}" in message


@pytest.fixture
def downloads(scratch):
    """Writes a release's checksums into scratch, and returns each archive's URL with its own."""
    downloads = {}
    for name in PLATFORMS:
        archive = f"devvm-1.2.3-{name}.tar.gz"
        digest = hashlib.sha256(name.encode()).hexdigest()
        mode = "*" if "windows" in name else " "
        write(scratch / f"SHA256SUMS-{name}", f"{'0' * 64}  other.deb\n{digest} {mode}{archive}\n")
        downloads[name] = f"{REPOSITORY}/releases/download/v1.2.3/{archive}", digest
    return downloads


@pytest.mark.needs("ruby")
def test_the_manifests_have_each_archives_own_checksum(scratch, downloads):
    run([REPO / "scripts/manifests", scratch, "1.2.3", REPOSITORY]).ok()
    scoop = json.loads((scratch / "devvm.json").read_text())["architecture"]["64bit"]
    assert (scoop["url"], scoop["hash"]) == downloads.pop("windows-x86_64")
    assert scoop["url"].endswith(f"/{scoop['extract_dir']}.tar.gz")

    run(["ruby", "-c", scratch / "devvm.rb"]).ok()
    formula = (scratch / "devvm.rb").read_text()
    assert set(re.findall(r'url "(.*)"\s+sha256 "(.*)"', formula)) == set(downloads.values())


def test_no_manifest_is_made_without_every_checksum(scratch, downloads):
    done = run([REPO / "scripts/manifests", scratch, "1.2.4", REPOSITORY])
    assert done.status == 1 and "has no checksum of devvm-1.2.4-" in done.err

    (scratch / "SHA256SUMS-macos-arm64").unlink()
    done = run([REPO / "scripts/manifests", scratch, "1.2.3", REPOSITORY])
    assert done.status == 1 and "SHA256SUMS-macos-arm64 is missing" in done.err
    assert list(scratch.glob("devvm.*")) == []
