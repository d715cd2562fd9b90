"""Each doctor, against each broken link. Those inside a running guest are in vagrant/."""

import os
import shutil

import pytest

from helpers import (
    CREDENTIAL,
    broken_link,
    certificate,
    clock,
    enrolment,
    key_id,
)
from lab import relay
from lab.devvm import Host
from lab.process import free_port, wait_for, write

CHAIN = ["settings", "name", "port", "certificate", "credential", "record", "key", "master_ports"]


@pytest.fixture
def vm(host, guest):
    return guest.join(host.ticket("m1"))


@pytest.fixture
def doctors(server, host, guest, vm):
    return {
        "host": lambda: host.run("doctor", "--json"),
        "guest": lambda: guest.run("status", "--json"),
        "server": lambda: server.run("doctor", "--json"),
    }


def find(doctors, link, **words):
    """Each named doctor stops at this link, after all that come before it."""
    for name, word in words.items():
        before = broken_link(doctors[name](), link, word)
        wanted = (CHAIN + ["minion"])[: (CHAIN + ["minion"]).index(link)]
        assert [x for x in dict.fromkeys(before) if x != link] == wanted


def test_all_is_well_in_words_that_are_safe_to_paste(server, host, guest, vm):
    for done in (host.run("doctor"), guest.run("status"), server.run("doctor")):
        assert [line.split()[0] for line in done.word.splitlines()][:7] == ["ok"] * 7
        assert not CREDENTIAL.search(done.out + done.err)


def test_the_settings(server, host, guest, doctors):
    write(host.folder / "devvm.toml", f'service_key = "{server.key}"\nsevrer = "x"\n')
    server.edit("listen =", "lisen =")
    (guest.pki_dir / "minion.pub").unlink()
    find(doctors, "settings", host="`server`", server="`listen`", guest="minion.pub")
    guest.run("renew").ok()  # As its hint says.
    assert doctors["guest"]().status == 0
    guest.run("seal").ok()
    find(doctors, "settings", guest="not enrolled")


def test_the_name(server, host, guest, doctors):
    for path in (server.settings, host.home / "logins.json", guest.identity):
        path.write_text(path.read_text().replace("https://127.0.0.1", "https://salt.invalid"))
    find(doctors, "name", **dict.fromkeys(doctors, "salt.invalid"))


def test_the_port(server, doctors):
    server.kill()
    find(doctors, "port", **dict.fromkeys(doctors, f"127.0.0.1:{server.port}"))


def test_the_certificate(server, doctors, scratch):
    _, leaf, key = certificate(scratch / "proxy", "Acme Inspection CA")
    server.kill()
    with relay.serving(relay.impostor(leaf, key, []), server.port):
        find(doctors, "certificate", **dict.fromkeys(doctors, "Acme Inspection CA"))

    server.edit("# [tls]", f'[tls]\ncertificate = "{leaf}"\nkey = "{key}"')
    server.start().launcher = ["env", *(f"{k}={v}" for k, v in clock("+60d").items())]
    find(doctors, "certificate", server="is valid only until")


def test_the_credential(server, doctors, scratch):
    server.run("key", "revoke", key_id(server.key)).ok()
    find(doctors, "credential", host="was revoked", guest="was revoked", server="key add")
    stranger = Host(scratch / "stranger")
    broken_link(stranger.run("doctor", "--json"), "settings", "devvm init")
    before = broken_link(stranger.run("doctor", "--json", "--server", server.url), "credential")
    assert before == CHAIN[:4]


def test_the_record(master, server, host, doctors, vm):
    host.vms()
    (master.pki_dir / "minions" / vm).unlink()
    wait_for(lambda: server.state(vm) == "lapsed")
    find(doctors, "record", host="same id", guest="same id")
    server.run("vm", "remove", vm).ok()
    find(doctors, "record", host="no VM on the server", guest="a new id")


def test_the_record_when_the_cap_holds_lapses_back(master, server, doctors):
    for _ in range(12):
        assert server.call("POST", "/v1/vms", server.key, enrolment()).status == 200
    server.change('lease = "30d"', 'lease = "1s"')
    wait_for(lambda: len(master.keys()) == 3)
    wait_for(lambda: "3 VMs" in doctors["server"]().out)
    find(doctors, "record", server="the cap on lapses")


def test_the_key_on_the_master(master, server, doctors):
    shutil.rmtree(master.pki_dir / "devvm_staging")
    shutil.rmtree(master.pki_dir / "minions")
    find(doctors, "key", server="cannot be written")
    broken_link(doctors["guest"](), "key", "cannot be written")
    broken_link(doctors["host"](), "key", "cannot be written")
    (master.pki_dir / "minions").mkdir()
    find(doctors, "key", **dict.fromkeys(doctors, "devvm-server vm restore"))
    server.run("vm", "restore").ok()
    assert [doctor().status for doctor in doctors.values()] == [0, 0, 0]


def test_the_masters_ports(master, server, doctors):
    closed = free_port()
    server.change(f"publish_port = {master.publish_port}", f"publish_port = {closed}")
    find(doctors, "master_ports", host=f"port {closed}", server=f"port {closed}", guest="changed")


def test_a_rotation_that_the_master_ignores(master, doctors):
    os.utime(write(master.cache_dir / ".dfn", "an old id"), (0, 0))
    find(doctors, "minion", server="master_id")
