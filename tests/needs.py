"""A pytest plugin that works out what the chosen tests need, so that only that is installed.

A need follows from a test's fixtures, its parameters or its folder. Any other is declared with
`@pytest.mark.needs("strace")`. rig/needs knows how to meet each.
"""

from pathlib import Path

import pytest

import lab.needs
from lab.salt import VERSIONS

OF_FIXTURES = {
    "shared_master": f"salt-{VERSIONS[0]}",
    "postgres": "postgresql",
    "chromium": "chromium",
    "keyring": "keyring",
    "moto": "moto",
    "provider": "oidc",
    "project": "vagrant",
}
OF_PARAMETERS = {"postgres": "postgresql", "nobody": "root"} | {
    version: f"salt-{version}" for version in VERSIONS
}


def needs_of(test):
    needs = {OF_FIXTURES[name] for name in test.fixturenames if name in OF_FIXTURES}
    parameters = test.callspec.params.values() if hasattr(test, "callspec") else []
    needs |= {OF_PARAMETERS[value] for value in map(str, parameters) if value in OF_PARAMETERS}
    for mark in test.iter_markers("needs"):
        needs |= {f"salt-{need}" if need in VERSIONS else need for need in mark.args}
    if test.path.parent.name == "vagrant":
        needs.add("vagrant")
    return needs


def pytest_addoption(parser):
    parser.addoption("--write-needs", type=Path, help="list the chosen tests' needs in this file")


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(*names): what must be installed, or a Salt version")


def pytest_collection_finish(session):
    if path := session.config.getoption("--write-needs"):
        needs = set().union(*map(needs_of, session.items))
        path.write_text("".join(f"{need}\n" for need in sorted(needs)))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    lab.needs.declared = needs_of(item)
