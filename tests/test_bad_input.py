"""Each mistake has its own message, with the cause and the next step, and changes nothing."""

import codecs
import re

import pytest

from helpers import (
    clock,
    enrolment,
    key_id,
    payload,
    problem,
    public_key,
    refused,
    token,
    unchanged,
)
from lab.devvm import Guest, Host, Server
from lab.process import free_port, run, write


@pytest.fixture
def try_key(master, server, guest, scratch):
    """Both programs that take a service key refuse this one in these words."""

    def attempt(key, *words, url=None):
        with unchanged(master):
            where = ["--server", url or server.url]
            refused(Host(scratch / "new").run("login", *where, stdin=key), *words)
            refused(guest.run("join", *where, stdin=key), *words)
        assert not guest.identity.exists() and not (guest.root / "etc").exists()

    return attempt


def test_a_wrong_key(server, try_key):
    body = bytearray(payload(server.key))
    body[5] ^= 1
    try_key(token("key", bytes(body)), "does not know that service key")
    try_key(server.key[:-9], "cut off or mistyped")
    try_key("hunter2", "not a service key")
    try_key(server.key[10:], "not one that devvm made", "--pin")


def test_a_retired_key_admits_nobody_new_and_its_logins_live_on(server, host, scratch, try_key):
    server.run("key", "retire", key_id(server.key).upper()).ok()
    try_key(server.key, "was retired on")
    Guest(scratch / "other").join(host.ticket("m1"))
    assert [key["state"] for key in server.run("key", "list", "--json").json()] == ["retired"]


def test_a_revoked_key_ends_its_logins_and_their_tickets(master, server, host, scratch, try_key):
    ticket = host.ticket("m1")
    server.run("key", "revoke", key_id(server.key)).ok()
    try_key(server.key, "was revoked on", "group linux-dev-vm")
    with unchanged(master):
        refused(host.run("up", "--machine", "m1"), "its service key was revoked", "devvm login")
        refused(Guest(scratch / "other").run("join", stdin=ticket), "its service key was revoked")
    refused(server.run("key", "revoke", "nonesuch"), "key list")


def test_another_servers_key(master, server, scratch, try_key):
    other = Server(master, scratch / "other").init()
    try_key(other.key, "made by another devvm server")
    problem(server.call("GET", "/v1/group", other.key), 401, "another_servers_key")


def test_an_unreachable_server(server, try_key):
    port = free_port()
    try_key(server.key, f"cannot reach 127.0.0.1:{port}", "refused", url=f"127.0.0.1:{port}")
    try_key(server.key, "its name is unknown", url="salt.invalid")


def test_a_spent_ticket(master, host, guest, scratch):
    ticket = host.ticket("m1")
    vm = guest.join(ticket)
    with unchanged(master):
        refused(Guest(scratch / "second").run("join", stdin=ticket), "ticket is spent", vm)
        assert guest.join(ticket) == vm


def test_an_expired_ticket_costs_an_enrolled_guest_nothing(master, server, host, guest):
    vm = guest.join(host.ticket("m1"))
    ticket = host.ticket("m2")
    server.restart(env=clock("+11m"))
    with unchanged(master):
        refused(guest.run("join", stdin=ticket), "ticket expired on")
    assert guest.join(host.ticket("m1")) == vm


def test_a_ticket_of_a_destroyed_machine(master, host, guest):
    ticket = host.ticket("m1")
    host.run("destroy", "--machine", "m1").ok()
    with unchanged(master):
        refused(guest.run("join", stdin=ticket), "ticket is void")


def test_what_is_no_whole_ticket(server, host, guest):
    ticket = host.ticket("m1")
    refused(guest.run("join", stdin=ticket[: len(ticket) // 2]), "cut off")
    refused(guest.run("join"), "ticket is empty")
    refused(guest.run("join", stdin=server.key), "this is a service key", "--server")
    refused(guest.run("join", stdin=token("ticket", b"\x02{}")), "newer devvm")
    assert "limit of 1 MiB" in guest.run("join", stdin="x" * (2**20 + 1)).err
    assert not guest.root.exists()


def test_a_malformed_public_key(master, server):
    def public(*how):
        private = run(["openssl", "genpkey", *how]).ok().out
        return run(["openssl", "pkey", "-pubout"], stdin=private).ok().out

    keys = {
        "ssh-rsa AAAA": "not whole PEM",
        public_key()[:200]: "not whole PEM",
        run(["openssl", "genrsa"]).out: "a private key",
        public("-algorithm", "ed25519"): "not an RSA key",
        public("-algorithm", "rsa", "-pkeyopt", "rsa_keygen_bits:2040"): "2048 to 8192",
    }
    with unchanged(master):
        for key, why in keys.items():
            answer = server.call("POST", "/v1/vms", server.key, enrolment(public_key=key))
            problem(answer, 422, "invalid_public_key", why)


def test_a_public_key_in_another_wrapping_is_written_as_salt_compares_it(master, server):
    pkcs1 = run(["openssl", "rsa", "-pubin", "-RSAPublicKey_out"], stdin=public_key()).ok().out
    request = enrolment(public_key=pkcs1.replace("\n", "\r\n"))
    assert server.call("POST", "/v1/vms", server.key, request).status == 200
    assert (master.pki_dir / "minions" / request["id"]).read_bytes() == public_key().encode()


def test_a_key_folder_that_cannot_be_written(master, server, host, guest):
    # Root heeds the folder's mode once it has lost this capability.
    server.kill()
    server.launcher = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    server.start()
    (master.pki_dir / "minions").chmod(0o500)
    with unchanged(master):
        done = guest.run("join", stdin=host.ticket("m1"))
        refused(done, "cannot be written", "Permission denied", "operator")
        assert server.call("GET", "/healthz").status == 503 and server.vms() == {}
    (master.pki_dir / "minions").chmod(0o700)
    assert {guest.join(host.ticket("m1"))} == master.keys()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("pki_dir =", "pki_dri =", ["unknown field `pki_dri`", "did you mean `pki_dir`?"]),
        ("lease =", "Lease =", ["did you mean `lease`?"]),
        ("[groups.", "[group.", ["did you mean `groups`?"]),
        ('"30d"', '"a month"', ["not a length of time"]),
        ('"linux-dev-vm-"', '"linux-*"', ["holds '*'"]),
        ("version = 1", "version = 2\nnew_thing = 1", ["newer devvm"]),
        ('"30d"', '"30d"\n[groups.linux]\nprefix = "linux-"', ["overlap"]),
        ('"127.0.0.1"]', '"127.0.0.1:4506"]', ["not a host name"]),
    ],
)
def test_a_mistake_in_the_servers_settings(master, scratch, old, new, words):
    server = Server(master, scratch / "server").init()
    server.edit(old, new)
    refused(server.run("serve"), "server.toml", *words)


def test_a_typo_in_devvm_toml_names_its_line_and_quotes_no_key(server, host):
    write(host.folder / "devvm.toml", f'server = "{server.url}"\nservice_kye = "{server.key}"\n')
    done = host.run("up", "--machine", "m1")
    refused(done, "devvm.toml", "line 2", "did you mean `service_key`?")
    assert server.key not in done.err

    write(host.folder / "devvm.toml", f'server = "{server.url}"\ngroup = "linux-dev"\n')
    done = host.run("up", "--machine", "m1", env={"DEVVM_SERVICE_KEY": server.key})
    refused(done, "no group linux-dev", "did you mean linux-dev-vm?")


def test_files_and_keys_work_as_people_save_and_paste_them(master, server, scratch):
    def windows(text):
        return text.replace("\n", "\r\n")

    server.settings.write_bytes(codecs.BOM_UTF8 + windows(server.settings.read_text()).encode())
    server.restart()
    host = Host(scratch / "host")
    settings = windows(f'server = " {server.url.upper()}/ "\ngroup = "Linux-Dev-VM "\n')
    for number, encoding in enumerate(["utf-8-sig", "utf-16"]):
        (host.folder / "devvm.toml").write_bytes(settings.encode(encoding))
        host.run("login", stdin=windows(f'  "{server.key.upper()}" \n\n').encode(encoding)).ok()
        wrapped = re.sub("(.{76})", "\\1\r\n", host.ticket(f"m{number}"))
        Guest(scratch / f"guest{number}").join(wrapped.encode(encoding))
    assert len(master.keys()) == 2


def test_wrong_usage_exits_2_and_does_not_echo_a_key(server, host, guest):
    for done in (
        host.run("login", server.key),
        host.run("login", "--server", server.key),
        host.run("destroy"),
        guest.run("join", server.key),
        server.run("serve", server.key),
    ):
        assert done.status == 2 and server.key not in done.err


def test_a_choice_may_have_any_case_and_a_lookalike_is_named(server, host):
    start = f'server = "{server.url}"\n'
    write(host.folder / "devvm.toml", f'{start}protocol = " DevVM"\nlogin = "Service_Key"\n')
    host.ticket("m1")
    for line, words in [
        ('protocol = "webhok"', "did you mean `webhook`?"),
        ('group\u00a0= "g"', "U+00A0"),
        ("group = \u201cg\u201d", "U+201C"),
        ('group = "g"\rpin = ""', "U+000D"),
    ]:
        write(host.folder / "devvm.toml", start + line)
        refused(host.run("up", "--machine", "m1"), "line 2", words)
