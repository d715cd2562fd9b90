"""examples/install-salt.sh, with each ending that Vagrant's :salt gives its arguments."""

import os

import pytest

from lab.process import REPO, run, write


@pytest.mark.parametrize(
    ("given", "passed_on"),
    [
        ("", "stable 3006.30"),
        ("-F -c /tmp", "-F -c /tmp stable 3006.30"),
        ("-F -c /tmp 3007.1", "-F -c /tmp stable 3007.1"),
        ("onedir", "onedir 3006.30"),
        ("-P stable 3006.9", "-P stable 3006.9"),
        ("git v3006.9", "git v3006.9"),
        ("testing", "testing"),
    ],
)
def test_the_bootstrap_script_gets_one_type_and_one_version(scratch, given, passed_on):
    # The real script installs from the internet. This one only shows what it is given.
    write(scratch / "bin/curl", '#!/bin/sh\necho \'echo "$*"\' >"$3"\n').chmod(0o755)
    script = (REPO / "examples/install-salt.sh").read_text().replace("/tmp/", f"{scratch}/")
    env = {"PATH": f"{scratch}/bin:{os.environ['PATH']}"}
    assert run(["sh", "-c", script, "install", *given.split()], env=env).word == passed_on
