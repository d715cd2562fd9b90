"""The same promises on both back ends, on each Salt, and what only salt-api can get wrong."""

import json
import os
import re
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from back_ends import away, beside, wait_for_its_looks
from helpers import enrolment, new_id, problem, public_key, recipe_minion, refused
from lab import relay
from lab.devvm import Guest, Host, Server
from lab.process import wait_for
from lab.salt import OLDEST_AND_NEWEST, VERSIONS, Master, Minion
from lab.salt_api import SaltApi

HOSTILE = "{{ salt['cmd.run']('id') }} {% raise %} {# \" \\ : é 😀 ' &a *b"


def keys(master):
    """By Salt's own tool, which knows any key store."""
    listing = master.run("salt-key", "--list=all", "--out=json").json()
    return {state: set(ids) for state, ids in listing.items() if ids}


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("place", [beside, away])
def test_a_back_end_keeps_the_registrys_promises(scratch, place, version):
    master = Master(version)
    with place(master, scratch) as server:
        # A join is trusted at once, and its pillar is text.
        host, guest = Host(scratch / "host").login(server, name=HOSTILE), Guest(scratch / "guest")
        vm = guest.join(host.ticket("m1", "--name", "null"))
        minion = guest.minion(version)
        unmask = ["unmask=True"] if version >= "3008" else []
        facts = {"owner": HOSTILE, "group": "linux-dev-vm", "project": None, "machine": "null"}
        facts |= {"verified": False, "person": None, "person_id": None}
        assert minion.call("pillar.get", "devvm", *unmask) == facts
        assert keys(master) == {"minions": {vm}}

        # A guest is offered the master's own Salt, and the script that came with it.
        token = json.loads(guest.identity.read_text())["enrolled"]["identity"]["token"]
        installer = server.call("GET", "/v1/vm/salt-installer", token).body
        (script,) = master.programs.parent.glob("lib/*/*/salt/cloud/deploy/bootstrap-salt.sh")
        assert installer == {"version": version, "mirror": None, "script": script.read_text()}

        # The operator's hand wins. A VM that comes back has the session that the master remembers.
        session = (master.cache_dir / "sessions" / vm).read_bytes()
        master.run("salt-key", "--yes", "--delete", vm).ok()
        wait_for_its_looks(server, lambda: server.state(vm) == "lapsed")
        host.login(server, server.run("key", "add", "linux-dev-vm", "--person", HOSTILE).word)
        assert guest.join(host.ticket("m1", "--name", "web")) == vm
        facts |= {"machine": "web", "verified": True, "person": HOSTILE}
        facts["person_id"] = server.run("person", "show", HOSTILE, "--json").json()["id"]
        assert minion.call("pillar.get", "devvm", *unmask) == facts
        assert (master.cache_dir / "sessions" / vm).read_bytes() == session
        banned = enrolment()
        assert server.call("POST", "/v1/vms", server.key, banned).status == 200
        master.run("salt-key", "--yes", "--include-accepted", "--reject", banned["id"]).ok()
        problem(server.call("POST", "/v1/vms", server.key, banned), 403, "key_rejected")
        server.run("vm", "remove", banned["id"]).ok()

        # Another's key is neither overwritten nor removed, until it is imported.
        old, old_minion = recipe_minion(master, scratch / "old")
        old_minion.attempt("test.ping")
        problem(server.call("POST", "/v1/vms", server.key, enrolment(id=old)), 409, "id_taken")
        master.run("salt-key", "--yes", "--accept", old).ok()
        problem(server.call("POST", "/v1/vms", server.key, enrolment(id=old)), 409, "id_taken")
        assert old in server.run("vm", "import", "--yes").word
        server.take_the_hook()
        assert server.hook(old, "unregister")[0] == 200

        # An early call to the hook is held.
        early, early_minion = recipe_minion(master, scratch / "early")
        assert server.hook(early, "register")[1]["held"]
        wait_for(lambda: early_minion.attempt("test.ping").status == 0)

        # A removal takes the key, the cache and the pillar, and asks for a rotation.
        assert list(master.cache_dir.glob(f"*/{vm}*"))
        server.change('rotate_every = "5m"', 'rotate_every = "1s"')
        earlier = len(server.log.read_text())
        host.run("destroy", vm).ok()
        assert not list(master.cache_dir.glob(f"*/{vm}*")) + list(master.root.glob(f"srv/*/{vm}*"))
        assert minion.attempt("test.ping").status != 0
        rotated = re.compile("asked the master for a new AES key.*has a new AES key", re.DOTALL)
        wait_for(lambda: rotated.search(server.log.read_text(), earlier))
        wanted = {"minions": {early}, "minions_rejected": {banned["id"]}}
        wait_for_its_looks(server, lambda: keys(master) == wanted)
        server.run("doctor").ok()


@pytest.mark.needs(VERSIONS[0])
@pytest.mark.parametrize("place", [beside, away])
def test_every_vm_comes_back_when_both_the_registry_and_the_master_are_lost(scratch, place):
    master = Master()
    with place(master, scratch) as server:
        vms = [enrolment() for _ in range(5)]
        for vm in vms:
            assert server.call("POST", "/v1/vms", server.key, vm).status == 200
        before = master.key_files()
        server.run("backup", scratch / "backup").ok()
        server.kill()
        shutil.rmtree(server.folder)
        shutil.rmtree(master.pki_dir / "devvm_staging")
        for path in master.pki_dir.glob("minions/*"):
            path.unlink()

        assert "the master is new" in server.run("restore", scratch / "backup", "--yes").ok().err
        server.start()
        wait_for_its_looks(server, lambda: "vm restore" in server.run("doctor").out)
        server.run("vm", "restore").ok()
        assert master.key_files() == before
        assert [vm["state"] for vm in server.vms().values()] == ["active"] * 5


@pytest.mark.needs(VERSIONS[-1])
def test_salt_api_serves_a_key_store_that_is_not_files(scratch):
    # Only as far as signing in: with this driver, Salt 3008.6 gives no minion its pillar, even one
    # that salt-key has accepted.
    master = Master(VERSIONS[-1], settings={"keys.cache_driver": "mmap_key", "log_level": "info"})
    with away(master, scratch) as server:
        host, guest = Host(scratch / "host").login(server), Guest(scratch / "guest")
        vm = guest.join(host.ticket("m1"))
        assert keys(master) == {"minions": {vm}} and not list(master.pki_dir.glob("minions/*"))
        assert "authenticate" not in guest.minion(master.version).attempt("test.ping").err
        wait_for(lambda: f"Authentication accepted from {vm}" in master.daemon.log.read_text())

        master.run("salt-key", "--yes", "--delete", vm).ok()
        wait_for_its_looks(server, lambda: server.state(vm) == "lapsed")
        assert guest.join(host.ticket("m1")) == vm and keys(master) == {"minions": {vm}}
        host.run("destroy", vm).ok()
        assert keys(master) == {}


@pytest.mark.parametrize("version", OLDEST_AND_NEWEST)
def test_salt_api_may_forget_tokens_fail_inside_a_200_and_go_away(scratch, version):
    master = Master(version, settings={"token_expire": 4})
    with away(master, scratch) as server:
        api, host = server.api, Host(scratch / "host").login(server)

        def token_has_expired(token):
            return api.post("/", {"client": "runner", "fun": "devvm.master"}, token)[0] == 401

        first = Guest(scratch / "first").join(host.ticket("m1"))
        later = log_in(api)
        wait_for(lambda: token_has_expired(later), step=1)  # Ours is older still.
        second = Guest(scratch / "second").join(host.ticket("m2"))

        runner = master.config_dir / "runners/devvm.py"
        whole = runner.read_text()
        runner.write_text(
            whole.replace("def work() -> dict[str, str]:", "1 / 0\n\n    def work():")
        )
        guest = Guest(scratch / "third")
        refused(guest.run("join", stdin=host.ticket("m3")), "devvm.accept", "ZeroDivisionError")
        assert master.keys() == {first, second}
        runner.write_text(whole)
        third = guest.join(host.ticket("m3"))

        # The line goes dead once the master has the key, and before the server knows it.
        before, guest, cut = master.keys(), Guest(scratch / "fourth"), [True]
        with relay.serving(
            lambda c: relay.splice(c, api.port, lambda: cut[0] and master.keys() != before)
        ) as port:
            server.change(api.url, f"https://127.0.0.1:{port}")
            refused(guest.run("join", stdin=host.ticket("m4")), "salt-api")
            assert server.call("GET", "/healthz").status == 503
            assert "is queued" in host.run("destroy", "--machine", "m1").ok().err
            cut[0] = False
            wait_for(lambda: server.call("GET", "/healthz").status == 200, step=0.5)
            fourth = guest.join(host.ticket("m4"))
            wait_for(lambda: master.keys() == {second, third, fourth} == set(server.vms()))

        api.password_file.write_text("wrong")
        refused(
            Server(master, scratch / "other").run("init", *away_flags(server)), "refused the user"
        )
        assert not (scratch / "other").exists()


@pytest.mark.needs(VERSIONS[0])
def test_a_call_that_salt_api_fails_once_is_repeated(scratch):
    with away(Master(), scratch) as server:
        api, heard, failures = server.api, [], []
        answer = b"HTTP/1.1 500 Error\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
        fail = relay.impostor(api.certificate, api.certificate.with_suffix(".key"), heard, answer)

        def handle(connection):
            if failures:
                failures.pop()(connection)
            else:
                # The server keeps its connection, and meets a failure only on a new one.
                relay.splice(connection, api.port, cut=lambda: bool(failures))

        with relay.serving(handle) as port:
            server.change(api.url, f"https://127.0.0.1:{port}")
            failures.append(fail)
            assert server.call("POST", "/v1/vms", server.key, enrolment()).status == 200
        assert len(heard) == 1


@pytest.mark.needs(VERSIONS[0])
def test_salt_api_is_named_when_it_hangs_or_its_certificate_is_unknown(scratch):
    with away(Master(), scratch) as server:
        flags = away_flags(server)
        del flags[4:6]
        done = Server(server.master, scratch / "other").run("init", *flags)
        refused(done, "it is self-signed", "--salt-api-ca-file")

        # The second join waits behind the first, since ids of the same characters share a lock.
        assert server.call("POST", "/v1/vms", server.key, enrolment()).status == 200
        first, second = enrolment(), enrolment()
        second["id"] = first["id"][:-4] + first["id"][-2:] + first["id"][-4:-2]
        os.killpg(server.api.daemon.process.pid, signal.SIGSTOP)
        with ThreadPoolExecutor() as threads:
            answers = threads.map(
                lambda it: server.call("POST", "/v1/vms", server.key, it), [first, second]
            )
            for answer in answers:
                problem(answer, 503, "key_store_failed", "salt-api")
        # One call times out after 12 s. A client would not wait for two, and blame the network.
        waits = re.findall(r"POST /v1/vms status=503.* ms=(\d+)", server.log.read_text())
        assert len(waits) == 2 and max(map(int, waits)) < 23_000


def away_flags(server):
    api = server.api
    flags = ["--url", server.url, "--salt-api", api.url, "--salt-api-ca-file", api.certificate]
    return [*flags, "--salt-api-password-file", api.password_file]


def log_in(api):
    user = {"username": "devvm", "password": api.password_file.read_text().strip(), "eauth": "file"}
    return {"X-Auth-Token": json.loads(api.post("/login", user)[1])["return"][0]["token"]}


@pytest.mark.parametrize("version", VERSIONS)
def test_the_eauth_user_can_call_only_the_runner_and_the_runner_only_touches_our_ids(
    scratch, version
):
    with SaltApi(Master(version), "runner") as api:
        master, token = api.master, log_in(api)
        Minion.by_hand(master, scratch / "production", "prod-db")
        key = (master.pki_dir / "minions/prod-db").read_text()
        master.put_key(taken := new_id(), public_key(1))
        before = master.key_files()

        def call(fun, **kwarg):
            status, body = api.post("/", {"client": "runner", "fun": fun, "kwarg": kwarg}, token)
            assert status == 200, body
            return json.loads(body)["return"][0]

        survey = {"accepted": [taken], "pending": [], "rejected": [], "is_new": False}
        assert call("devvm.survey")["ok"] == survey
        for name in ("prod-db", "*", f"{taken},prod-db", f"../{taken}", new_id("prod-"), [taken]):
            assert "prefixes" in call("devvm.withdraw", minion=name, key=key)["error"]
        assert "prefixes" in call("devvm.accept", minion="prod-web", key=key)["error"]
        assert call("devvm.accept", minion=taken, key=key)["ok"] == {"accepted": public_key(1)}
        assert call("devvm.withdraw", minion=taken, key=key) == {"ok": None}

        for function in "jobs.list_jobs", "test.arg":
            status, page = api.post("/", {"client": "runner", "fun": function}, token)
            assert status == 401, page
            assert b'Authentication failure of type "token" occurred for user devvm.' in page
        delete = {"client": "wheel", "fun": "key.delete", "match": "prod-db"}
        status, page = api.post("/", delete, token)
        assert status == 400 and b"Client disabled: 'wheel'." in page, page
        assert master.key_files() == before
