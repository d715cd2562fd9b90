"""Which certificates are believed, and the way through proxies and other addresses."""

import pytest

from helpers import certificate, clock, problem, refused, unchanged
from lab import relay
from lab.devvm import Guest, Host, Server
from lab.process import write


@pytest.mark.parametrize("with_real_ca", [False, True])
def test_another_certificate_is_named_by_its_issuer_and_told_nothing(
    master, server, host, guest, scratch, with_real_ca
):
    _, leaf, key = certificate(scratch / "proxy", "Acme Inspection CA")
    if with_real_ca:  # The CA's certificate is public. Only its signature counts.
        leaf.write_text(leaf.read_text() + (server.folder / "ca.pem").read_text())
    heard = []
    with unchanged(master), relay.serving(relay.impostor(leaf, key, heard)) as port:
        words = ["another certificate than the pinned one", "Acme Inspection CA", "proxy"]
        url = f"https://127.0.0.1:{port}"
        refused(host.run("login", "--server", url, stdin=server.key), *words)
        refused(guest.run("join", stdin=host.ticket("m1", "--guest-server", url)), *words)
    assert heard == []


def test_the_pin_holds_under_any_name_and_through_a_proxy(master, server, host, guest):
    seen = []
    ticket = host.ticket("m1", "--guest-server", "https://salt.invalid:9999")
    with relay.serving(relay.proxy(seen, server.port)) as port:
        env = {"HTTPS_PROXY": f"http://127.0.0.1:{port}"}
        vm = guest.run("join", stdin=ticket, env=env).word
        host.run("list", env=env | {"NO_PROXY": "127.0.0.1"}).ok()
    assert seen == ["salt.invalid:9999"] and master.keys() == {vm}


@pytest.mark.parametrize("offset", ["+40d", "-1000d"])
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


def test_adding_an_operators_certificate_locks_no_pinned_client_out(server, host, guest, scratch):
    vm = guest.join(host.ticket("m1"))
    ca, leaf, key = certificate(scratch / "pki")
    server.edit("# [tls]", f'[tls]\ncertificate = "{leaf}"\nkey = "{key}"')
    server.restart()
    assert list(host.vms()) == [vm] and guest.run("status").status == 0
    new_key = server.run("key", "add", "linux-dev-vm").word
    host.run("login", "--ca-file", ca, stdin=new_key).ok()
    assert list(host.vms()) == [vm]


def test_a_certificate_with_the_wrong_key_is_refused_at_init(master, scratch):
    ca, _, key = certificate(scratch / "pki")
    server = Server(master, scratch / "server")
    place = ["--url", server.url, "--salt-config", master.config_dir]
    refused(server.run("init", *place, "--tls-certificate", ca, "--tls-key", key), str(key))
    assert not server.folder.exists()


def test_failed_authentications_are_limited_and_valid_ones_are_not(server):
    answers = [server.call("GET", "/v1/group", "guess") for _ in range(60)]
    problem(answers[29], 401, "bad_credential")
    problem(next(answer for answer in answers if answer.status != 401), 429, "too_many_failures")
    assert server.call("GET", "/v1/group", server.key).status == 200
