"""What must hold with every real OpenID provider: one person leaves, and the other stays."""

import re

import pytest

from helpers import refused
from lab.devvm import Guest, Host
from lab.process import Daemon, wait_for, write

TABLE = """
[oidc.company]
issuer = "{provider.issuer}"
client_id = "{provider.client_id}"
client_secret_file = "client-secret"
callback_port = {provider.callback_port}
recheck_every = "1s"
grace = "3s"
sign_in_lasts = "30d"
"""
RULES = """admit = [
    { oidc = "company", claims = { preferred_username = "alice" } },
    { oidc = "company", claims = { preferred_username = "bob" } },
]
"""


def sign_in(host, server, provider, name):
    log = write(host.folder / "login.log", "")
    argv = [host.program, "login", "--sso", "--server", server.url, "--pin", server.pin()]
    login = Daemon(argv, log, env=host.env | {"BROWSER": "true"}, cwd=host.folder)

    def link():
        return re.search(r"open this link: (\S+)\n", log.read_text())

    try:
        login.wait_until(link)
        page = provider.sign_in(link()[1], name)
        assert login.process.wait(60) == 0, log.read_text()
        assert "You are signed in" in page
    finally:
        login.kill()


def bob_leaves_and_alice_stays(master, server, provider, scratch, *, vouches_for_leavers):
    secret = write(server.folder / "client-secret", provider.client_secret)
    secret.chmod(0o600)
    server.edit("\n[salt]", f"{TABLE.format(provider=provider)}\n[salt]")
    server.change("[groups.linux-dev-vm]\n", f"[groups.linux-dev-vm]\n{RULES}")
    server.run("doctor").ok()

    alice, bob = Host(scratch / "alice"), Host(scratch / "bob")
    sign_in(bob, server, provider, "bob")
    his = Guest(scratch / "his").join(bob.ticket("m1"))
    sign_in(alice, server, provider, "alice")
    hers = Guest(scratch / "hers").join(alice.ticket("m1"))
    assert master.keys() == {his, hers}

    provider.disable("bob")
    with pytest.raises(RuntimeError, match="the sign-in is stuck"):
        sign_in(Host(scratch / "his-other"), server, provider, "bob")

    if vouches_for_leavers:
        # Only the age of a sign-in ends it, so alice keeps hers young.
        def has_outlasted_bob():
            sign_in(alice, server, provider, "alice")
            return his not in master.keys()

        sign_in(alice, server, provider, "alice")
        server.change('sign_in_lasts = "30d"', 'sign_in_lasts = "10s"')
        wait_for(has_outlasted_bob, step=2)
    else:
        wait_for(lambda: his not in master.keys())
    alice.ticket("m2")
    refused(bob.run("up", "--machine", "m1"))
    assert master.keys() == {hers}

    def doctor_names(setting):
        done = server.run("doctor")
        assert done.status == 1 and setting in done.out + done.err, done

    secret.write_text("a-wrong-secret")
    doctor_names("client_secret_file")
    secret.write_text(provider.client_secret)
    server.edit(f'client_id = "{provider.client_id}"', 'client_id = "unknown"')
    doctor_names("client_id")
