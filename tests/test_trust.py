"""A guest whose clock is wrong, and an operator's own certificate at `init`."""

import pytest

from helpers import certificate, clock, refused
from lab.devvm import Guest, Host, Server
from lab.process import write


@pytest.mark.parametrize("offset", ["+40d", "-1000d"])
@pytest.mark.needs("faketime")
def test_a_guest_whose_clock_is_far_off_joins(master, server, scratch, guest, offset):
    # The agent is static and takes no preloaded library, so the server's clock is the one moved.
    server.restart(env=clock(offset))
    host = Host(scratch / "host").login(server)
    assert {guest.join(host.ticket("m1"))} == master.keys()


def test_an_operators_certificate_is_checked_by_a_ca_file_or_the_platform(master, scratch, guest):
    ca, leaf, key = certificate(scratch / "pki")
    with Server(master, scratch / "server") as server:
        server.init("--tls-certificate", leaf, "--tls-key", key).start()
        host = Host(scratch / "host")
        login = ["login", "--server", server.url]
        refused(host.run(*login, stdin=server.key), "issued by CN=Acme Corp CA", "ca_file")
        host.run(*login, stdin=server.key, env={"SSL_CERT_FILE": str(ca)}).ok()
        by_name = ["--server", f"localhost:{server.port}", "--ca-file", ca]
        refused(host.run("login", *by_name, stdin=server.key), "not valid for name")

        write(host.folder / "devvm.toml", f'server = "{server.url}"\nca_file = "../pki/ca.pem"\n')
        host.run("login", stdin=server.key).ok()
        guest.join(host.ticket("m1"))  # The ticket brings the CA.
        direct = ["join", "--server", server.url, "--ca-file", ca]
        Guest(scratch / "direct").run(*direct, stdin=server.key).ok()
        assert len(master.keys()) == 2


def test_a_certificate_with_the_wrong_key_is_refused_at_init(master, scratch):
    ca, _, key = certificate(scratch / "pki")
    server = Server(master, scratch / "server")
    place = ["--url", server.url, "--salt-config", master.config_dir]
    refused(server.run("init", *place, "--tls-certificate", ca, "--tls-key", key), str(key))
    assert not server.folder.exists()
