import functools
import shutil
import tempfile
from pathlib import Path

import pytest

from lab.devvm import Guest, Host, Server
from lab.oidc import Provider
from lab.postgres import Postgres
from lab.salt import KEY_FOLDERS, Master


def pytest_collection_modifyitems(items):
    """Vagrant's tests are the longest. If they came last, most workers would end up idle."""
    items.sort(key=lambda test: test.path.parent.name != "vagrant")
    # One of them makes the packages at once, so that the others need not queue for them later.
    for test in [test for test in items if "dist" in test.fixturenames][:1]:
        items.remove(test)
        items.insert(0, test)


@pytest.fixture
def scratch():
    """Shorter than tmp_path, since minions and D-Bus put Unix sockets here."""
    with tempfile.TemporaryDirectory(prefix="t-") as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


@pytest.fixture(scope="session")
def shared_master():
    # It leaves a request for a rotation where tests can see it.
    with Master(settings={"loop_interval": 3600}) as master:
        yield master


@pytest.fixture
def master(shared_master):
    for name in KEY_FOLDERS:
        shutil.rmtree(shared_master.pki_dir / name, ignore_errors=True)
        (shared_master.pki_dir / name).mkdir()
    (shared_master.cache_dir / ".dfn").unlink(missing_ok=True)
    return shared_master


@pytest.fixture
def database(request):
    """A new PostgreSQL database's URL where a test asks for one, and else None for SQLite."""
    if getattr(request, "param", "sqlite") == "postgres":
        return request.getfixturevalue("postgres").new_database()


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as postgres:
        yield postgres


@pytest.fixture(scope="session")
def new_server(tmp_path_factory):
    """`init` starts Salt twice, so it runs once for each master, and tests get copies."""

    @functools.cache
    def original(master):
        return Server(master, tmp_path_factory.mktemp("server") / "server").init()

    return lambda master, folder: original(master).copy(folder)


@pytest.fixture
def server(master, new_server, scratch, database):
    with new_server(master, scratch / "server") as server:
        if database:
            server.run("database", "move", "--to", database).ok()
        yield server.start()


@pytest.fixture
def host(server, scratch):
    return Host(scratch / "host").login(server)


@pytest.fixture
def guest(scratch):
    return Guest(scratch / "guest")


@pytest.fixture
def provider():
    with Provider() as provider:
        yield provider


# Playwright is imported by the fixtures, so that other tests can be collected without it.
@pytest.fixture
def expect(chromium):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    return expect


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium")
    assert path, "Chromium is not installed: use scripts/test"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
