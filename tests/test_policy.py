"""Quotas, keys with limits, revoked logins, the audit trail, and reloading the settings."""

import pytest

from helpers import CREDENTIAL, clock, enrolment, key_id, problem, refused, unchanged
from lab.devvm import Guest, Host


def test_a_quota_names_the_owners_stalest_vm(master, server, host, scratch):
    server.change("vms_per_owner = 20", "vms_per_owner = 2\nvms_per_group = 3")
    guests = [Guest(scratch / f"guest{n}") for n in range(4)]
    _, stalest = (guests[n].join(host.ticket(f"m{n}")) for n in range(2))
    guests[0].run("renew").ok()
    with unchanged(master):
        done = guests[2].run("join", stdin=host.ticket("m2"))
        refused(done, "dev has reached the limit of 2 VMs", f"devvm destroy {stalest}")
    guests[3].join(host.ticket("m0"))  # A machine's new id takes the place of its old one.

    other = Host(scratch / "other").login(server)
    Guest(scratch / "others").join(other.ticket("m1"))
    problem(server.call("POST", "/v1/vms", server.key, enrolment()), 409, "quota_exceeded", "group")
    host.run("destroy", stalest).ok()
    guests[2].join(host.ticket("m2"))


def test_a_key_expires_and_its_logins_live_on(server, guest, scratch):
    key = server.run("key", "add", "linux-dev-vm", "--expires", "7d").word
    host = Host(scratch / "host").login(server, key)
    server.restart(env=clock("+8d"))
    refused(guest.run("join", "--server", server.url, stdin=key), "expired on")
    guest.join(host.ticket("m1"))


def test_a_keys_uses_are_logins_and_new_vms_but_not_retries(server, guest, scratch):
    key = server.run("key", "add", "linux-dev-vm", "--uses", "2").word
    join = ["join", "--server", server.url]
    problem(
        server.call("POST", "/v1/vms", key, enrolment(id="x-" + "0" * 16)), 403, "id_outside_group"
    )
    Host(scratch / "host").login(server, key)
    assert guest.run(*join, stdin=key).word == guest.run(*join, stdin=key).word

    refused(Guest(scratch / "second").run(*join, stdin=key), "no uses left")
    refused(Host(scratch / "late").run("login", "--server", server.url, stdin=key), "no uses left")
    assert server.run("key", "list", "--json").json()[1]["state"] == "used_up"


def test_revoking_a_login_ends_its_renewals_and_nobody_elses(server, host, guest, scratch):
    other = Guest(scratch / "others")
    other.join(Host(scratch / "other").login(server, name="other").ticket("m1"))
    vm = guest.join(host.ticket("m1"))
    (mine,) = [x for x in server.run("login", "list", "--json").json() if x["owner"] == "dev"]
    assert (mine["id"], mine["vms"]) == (host.run("whoami", "--json").json()[0]["login"], 1)

    assert vm in server.run("login", "revoke", mine["id"]).ok().err
    refused(guest.run("renew"), "was revoked")
    refused(host.run("up", "--machine", "m1"), "was revoked")
    listed = host.run("list")
    assert listed.status == 1 and "only what this host knows" in listed.err
    other.run("renew").ok()
    assert "revoked" in server.run("login", "list").word
    refused(server.run("login", "revoke", "nonesuch"), "login list")


def test_revoking_a_key_ends_the_renewals_of_its_direct_vms_until_a_new_one(server, guest):
    vm = guest.run("join", "--server", server.url, stdin=server.key).word
    server.run("key", "revoke", key_id(server.key)).ok()
    refused(guest.run("renew"), "was revoked")
    key = server.run("key", "add", "linux-dev-vm").word
    assert guest.run("join", "--server", server.url, stdin=key).word == vm
    guest.run("renew").ok()


def test_the_audit_trail_tells_who_did_what_and_what_was_refused(server, host, guest, scratch):
    def audit(*args):
        return server.run("audit", "--json", *args).json()

    vm = guest.join(host.ticket("m1"))
    other = Host(scratch / "other").login(server, name="other")
    refusal = other.run("destroy", vm).err
    host.run("destroy", "--machine", "m1").ok()
    server.add_group("linux-qa-vm")

    enrolled, denied, removed = audit("--vm", vm.upper())
    login = host.run("whoami", "--json").json()[0]["login"]
    wanted = {"action": "enrol", "actor": f"login {login}", "owner": "dev", "address": "127.0.0.1"}
    assert wanted.items() <= enrolled.items() and enrolled["request_id"] in server.log.read_text()
    assert (denied["refusal"], denied["owner"]) == ("not_your_vm", "other")
    assert denied["request_id"] in refusal
    assert (removed["action"], removed["detail"]) == ("remove", "its machine was destroyed")
    assert removed["actor"].startswith("machine ")

    assert audit("--refused") == [denied]
    assert [event["action"] for event in audit("--owner", "DEV")] == ["log_in", "enrol", "remove"]
    (added,) = audit("--group", "linux-qa-vm")
    assert (added["action"], added["actor"]) == ("add_key", "operator") and audit(
        "--limit", "1"
    ) == [added]
    assert audit("--since", denied["at"], "--until", added["at"]) == [denied, removed]
    assert (
        audit("--since", "1h")
        == audit("--since", "2020-01-01")
        == audit()
        != audit("--until", "1h")
    )
    assert server.run("audit", "--since", "01/02/2026").status == 2
    table = server.run("audit").word
    assert "refused DELETE" in table and not CREDENTIAL.search(table)


def test_a_flood_of_bad_credentials_does_not_flood_the_audit_trail(server):
    statuses = [server.call("GET", "/v1/vms", "guess").status for _ in range(80)]
    server.call("GET", "/nonesuch")
    assert len(server.run("audit", "--refused", "--json").json()) == statuses.count(401) < 80


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("lease =", "leese =", "did you mean `lease`?"),
        ('pki_dir = "', 'pki_dir = "/nonexistent', "cannot be written"),
        ("devvm.db", "other.db", "restart the server"),
        ("# [tls]", '[tls]\ncertificate = "no.pem"\nkey = "no.key"', "no.key"),
    ],
)
def test_a_bad_file_is_reported_and_the_old_settings_stay(server, old, new, words):
    server.edit("vms_per_owner = 20", "vms_per_group = 0")
    server.edit(old, new)
    verdict = server.reload()
    assert "the old settings stay in force" in verdict and words in verdict
    assert server.call("POST", "/v1/vms", server.key, enrolment()).status == 200
    server.change(new, old)
    assert server.call("POST", "/v1/vms", server.key, enrolment()).status == 409
