"""Every stored format, as its program once wrote it, opens whole. Never edit tests/formats."""

import re
import shutil
import socket
from pathlib import Path

import pytest

from fixtures import FOLDER, MASTER, PORT
from helpers import refused
from lab.devvm import Guest, Host, Server

SETS = sorted((Path(__file__).parent / "formats").iterdir())


@pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)
@pytest.mark.parametrize("stored", SETS, ids=lambda path: path.name)
def test_what_a_release_stored_carries_on(stored, master, scratch, database, postgres):
    old = shutil.copytree(stored, scratch / "old")
    with Server(master, old / "server") as server:
        for path in [*old.rglob("*.json"), *old.rglob("*.toml")]:
            path.write_text(path.read_text().replace(f":{PORT}", f":{server.port}"))
        server.edit(MASTER, str(master.root))
        if database:
            here = f"{socket.gethostname()}:{old.resolve()}"
            dump = re.sub(rf"[\w.-]+:{FOLDER}", here, (old / "postgres.sql").read_text())
            postgres.psql(database, dump).ok()
            server.edit("sqlite://devvm.db", database)
        server.run("vm", "restore").ok()
        server.start()
        by_name = {vm["name"]: vm for vm in server.vms().values()}
        assert by_name.keys() == {"kept", "destroyed", None} and by_name[None]["verified"]
        assert master.keys() == {vm["id"] for vm in by_name.values()}
        actions = [event["action"] for event in server.run("audit", "--json").json()]
        assert (actions.count("enrol"), actions.count("add_key")) == (3, 2)

        # The login, the webhook's key, devvm.toml, and both kinds of machine record.
        host, kept = Host(old / "host"), by_name["kept"]["id"]
        logins = host.run("whoami", "--json")
        assert [login["state"] for login in logins.json()] == ["active", "unknown"]
        assert f"Removed {by_name['destroyed']['id']}" in logins.err
        assert [(vm["id"], vm["project"]) for vm in host.vms().values()] == [(kept, "/srv/project")]

        # The identities, a ticket and the service key.
        for name in "kept", "by-aws":
            Guest(old / name).run("renew").ok()
        assert Guest(old / "kept").join(host.ticket("kept")) == kept
        ticket = (old / "ticket-kept").read_text()
        refused(Guest(scratch / "new").run("join", stdin=ticket), f"reach 127.0.0.1:{PORT}")
        Host(scratch / "newcomer").login(server, (old / "service-key").read_text())
