"""Backups, and certificates that change under a running server."""

import shutil
import socket
import ssl

import pytest

from helpers import moving_clock, refused
from lab.devvm import Guest, Host, Server
from lab.load import Load
from lab.process import wait_for


@pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)
def test_a_backup_taken_under_load_restores_old_logins_and_agents(
    master, server, host, guest, scratch
):
    vm, late = guest.join(host.ticket("m1")), Guest(scratch / "late")
    with Load([server]) as load:
        load.go_on(150)
        server.run("backup", scratch / "backup").ok()
        load.go_on(20)
    late_vm = late.join(host.ticket("m2"))
    refused(server.run("backup", scratch / "backup"), "not empty")
    refused(server.run("backup", server.folder / "inside"), "would be lost with it")
    assert (scratch / "backup").stat().st_mode & 0o777 == 0o700
    server.kill()
    shutil.rmtree(server.folder)

    shutil.copytree(scratch / "backup", scratch / "restored")
    with Server(master, scratch / "restored", server.port) as restored:
        # Of one moment: each VM and its events are there together, or not at all.
        vms, events = restored.vms("--all"), restored.run("audit", "--json").json()
        gone = {name for name, row in vms.items() if row["state"] == "removed"}
        assert vms.keys() == {event["vm"] for event in events if event["action"] == "enrol"}
        assert gone and gone == {event["vm"] for event in events if event["action"] == "remove"}

        restored.start()
        assert guest.run("renew").ok() and host.vms().keys() == {vm}
        assert guest.minion(master.version).call("test.ping") is True
        # What came after the backup keeps its key, and is on record again at its next join.
        assert late.join(host.ticket("m2")) == late_vm
        assert set(load.alive) <= master.keys()
        Host(scratch / "newcomer").login(restored, server.key)


def presented(server, *protocols):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    tls.set_alpn_protocols(["http/1.1", *protocols])
    with tls.wrap_socket(socket.create_connection(("127.0.0.1", server.port))) as secured:
        return secured.getpeercert(binary_form=True)


@pytest.mark.needs("faketime")
def test_the_server_renews_its_certificate_under_the_same_pin(server, host, scratch):
    env, set_clock = moving_clock(scratch)
    server.restart(env=env)
    first = presented(server)
    set_clock("+31d")
    wait_for(lambda: presented(server) != first, step=0.2)
    assert "active" in host.run("whoami").word
