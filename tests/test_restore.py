"""A restore that is killed, or runs out of room, on both databases."""

import os
import shutil

import pytest

from helpers import files_beneath, key_id, refused
from lab.devvm import Guest
from small_disk import small_disk
from sweeps import struck_at_each_write


@pytest.fixture
def backup(server, host, scratch):
    """It has a key that has been revoked since, and a VM that has been removed."""
    old_key = server.run("key", "add", "linux-dev-vm").word
    _, removed = (Guest(scratch / name).join(host.ticket(name)) for name in ("kept", "removed"))
    shutil.rmtree(server.folder / "agents")
    server.run("backup", scratch / "backup").ok()
    server.run("vm", "remove", removed).ok()
    server.run("key", "revoke", key_id(old_key)).ok()
    server.stop()
    return scratch / "backup"


def states(server, *listing):
    return {it["id"]: it["state"] for it in server.run(*listing, "--json").json()}


def trust(server):
    return states(server, "key", "list") | states(server, "vm", "list", "--all")


# With PostgreSQL, the files that can fill a disk are the same drafts as with SQLite.
@pytest.mark.parametrize(
    ("database", "fault"),
    [("sqlite", "kill"), ("sqlite", "full"), ("postgres", "kill")],
    indirect=["database"],
)
def test_no_fault_at_any_write_loses_the_registry_or_revives_anything(server, backup, fault):
    before = trust(server)
    assert sorted(before.values()) == ["active", "active", "removed", "revoked"]
    for done in struck_at_each_write(server, fault, "restore", backup):
        assert done.status in ((-9,) if fault == "kill" else (0, 1)), done
        assert states(server, "key", "list").items() < before.items()
        assert "may come back" not in server.run("restore", backup).ok().err
        assert states(server, "vm", "list", "--all").items() < before.items()
    assert trust(server) == before


@pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)
@pytest.mark.needs("root")
def test_a_full_disk_changes_nothing(server, backup, scratch):
    def files():
        found, scrap = files_beneath(server.folder).items(), ("ballast", "devvm.db-shm")
        return {path: data for path, data in found if data and path.name not in scrap}

    before = trust(server)
    with small_disk(server.folder, scratch / "aside") as fill:
        whole, ballast, failures = files(), fill(), 0
        while (done := server.run("restore", backup)).status != 0:
            refused(done)
            assert files() == whole
            failures += 1
            os.truncate(ballast, ballast.stat().st_size - 50_000)
        assert failures > 3 and trust(server) == before
