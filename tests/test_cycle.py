"""A VM's life on real masters and minions of each supported Salt."""

import json
import pwd
import shutil

import pytest

from helpers import ID
from lab.devvm import Guest, Host, Server, program
from lab.process import run, wait_for
from lab.salt import VERSIONS, Master, Minion


def answering(master):
    done = master.run("salt", "--timeout=5", "--static", "--out=json", "*", "test.ping")
    return {name for name, answer in json.loads(done.out or "{}").items() if answer is True}


@pytest.mark.parametrize(
    ("version", "user"), [(VERSIONS[0], None), (VERSIONS[-1], None), (VERSIONS[-1], "nobody")]
)
def test_a_vm_is_trusted_from_its_first_attempt_until_its_destroy(scratch, version, user):
    master = Master(version, user=user, settings={"log_level": "info"})
    with master, Server(master, scratch / "server") as server:
        host = Host(scratch / "host").login(server.init().start())
        guest = Guest(scratch / "guest")
        vm = guest.join(host.ticket("m1", "--project", ".", "--name", "web"))
        assert ID.fullmatch(vm)
        assert (master.pki_dir / "minions" / vm).owner() == (user or "root")

        minion = guest.minion(version)  # It makes one attempt to sign in, and no more.
        assert minion.call("test.ping") is True
        assert list(minion.call("pillar.items")) == ["dev_setting"]
        assert all(state["result"] for state in minion.call("state.apply").values())
        assert vm in (guest.root / "etc/motd").read_text()
        wait_for(lambda: "Authentication accepted" in master.daemon.log.read_text())
        assert "placed in pending" not in master.daemon.log.read_text()
        listed = host.vms()[vm]
        assert [listed[field] for field in ("group", "state", "owner", "project", "name")] == [
            *("linux-dev-vm", "active", "dev", str(host.folder), "web")
        ]

        production = Minion.by_hand(master, scratch / "production", "prod-db")
        with minion, production:
            wait_for(lambda: answering(master) == {vm, "prod-db"}, 120)
            assert [path for path in master.cache_dir.glob(f"*/{vm}*")]

            host.run("destroy", "--machine", "m1").ok()
            assert master.keys() == {"prod-db"} and host.vms() == {}
            assert [path for path in master.cache_dir.glob(f"*/{vm}*")] == []
            pillar = minion.attempt("pillar.items")
            assert pillar.status != 0 and "dev_setting" not in pillar.out

            # The job's effect is the evidence: the master would not list the VM's answer anyway.
            wait_for(lambda: "asked the master for a new AES key" in server.log.read_text())
            wait_for(lambda: not (master.cache_dir / ".dfn").exists())
            wait_for(lambda: answering(master) == {"prod-db"}, 120)
            touch = "touch {{ opts.root_dir }}/job"
            master.run("salt", "--timeout=20", "*", "cmd.run", touch, "template=jinja")
            assert (production.root / "job").exists() and not (guest.root / "job").exists()

            wait_for(lambda: "placed in pending" in master.daemon.log.read_text())
        wait_for(lambda: not master.keys("minions_pre"))


@pytest.mark.needs(VERSIONS[0], "root")
def test_the_server_needs_no_root_beside_a_master_that_has_none(scratch):
    with Master(user="nobody") as master, Server(master, scratch / "own/server") as server:
        own = scratch / "own"
        own.mkdir()
        server.program = shutil.copy(program("devvm-server"), own)
        shutil.chown(own, "nobody")
        nobody = {"user": "nobody", "group": pwd.getpwnam("nobody").pw_gid, "cwd": own}
        server.init(**nobody).start(**nobody)
        guest = Guest(scratch / "guest")
        vm = guest.run("join", "--server", server.url, stdin=server.key).word
        assert guest.minion(master.version).call("test.ping") is True

        server.run("vm", "remove", vm).ok()  # As root, which must not lock the server out.
        assert master.keys() == set()
        guest.run("join", "--server", server.url, stdin=server.key).ok()
        assert len(master.keys()) == 1


@pytest.mark.parametrize("version", VERSIONS)
def test_the_minion_refuses_any_other_master_by_either_pin(scratch, version):
    with Master(version) as master, Server(master, scratch / "server") as server:
        server.init()
        other = run(["openssl", "pkey", "-pubout"], stdin=run(["openssl", "genrsa"]).out).ok().out
        (scratch / "other.pub").write_text(other)
        server.edit(f"{master.pki_dir}/master.pub", f"{scratch}/other.pub")
        guest = Guest(scratch / "guest")
        guest.run("join", "--server", server.start().url, stdin=server.key).ok()
        minion = guest.minion(version)
        minion.start(until="The master key has changed")
        minion.kill()
        (guest.pki_dir / "minion_master.pub").unlink()
        assert "fingerprint" in guest.minion(version).attempt("test.ping").err

        server.edit(f"{scratch}/other.pub", f"{master.pki_dir}/master.pub")
        server.restart()
        guest.run("join", "--server", server.url, stdin=server.key).ok()
        (guest.pki_dir / "minion_master.pub").unlink()
        assert guest.minion(version).call("test.ping") is True


def test_a_guest_joins_with_a_service_key_and_leaves(master, server, guest):
    env = {"DEVVM_SERVICE_KEY": server.key}
    vm = guest.run("join", "--server", server.url, "--name", "ci", "--json", env=env).json()["id"]
    assert guest.run("join", "--server", server.url, stdin=server.key).word == vm
    assert guest.minion(master.version).call("test.ping") is True
    assert server.vms()[vm]["owner"] == "ci"
    status = guest.run("status", "--json").json()
    assert (status["id"], status["state"]) == (vm, "active")

    guest.run("leave").ok()
    assert master.keys() == set() and list(guest.pki_dir.iterdir()) == []
    assert guest.run("status").status == 1
    assert "not enrolled" in guest.run("leave").ok().err


def test_a_minion_takes_the_first_of_several_masters_that_answers(master, server, guest):
    server.edit('masters = ["127.0.0.1"]', 'masters = ["127.0.0.1", "localhost"]')
    server.restart()
    guest.run("join", "--server", server.url, stdin=server.key).ok()
    assert guest.minion(master.version).call("test.ping") is True


def test_what_a_box_shipped_is_set_aside_and_comes_back(master, server, host, guest):
    shipped = Minion.by_hand(master, guest.root, "box-builder")
    (guest.root / "etc/salt/minion_id").write_text("box-builder")
    (guest.pki_dir / "minion_master.pub").write_text("another master's key")
    (guest.root / "etc/salt/minion.d").mkdir()
    settings = "id: box\nfile_client: local\nhash_type: sha512\n"
    (guest.root / "etc/salt/minion.d/box.conf").write_text(settings)
    names = ["minion_id", *(f"pki/minion/{path.name}" for path in guest.pki_dir.iterdir())]
    before = {name: (shipped.config_dir / name).read_text() for name in names}

    guest.join(host.ticket("m1"))
    vm = guest.join(host.ticket("m2"))  # Our own earlier files are not worth keeping.
    assert shipped.call("config.get", "id") == vm
    assert shipped.call("pillar.get", "dev_setting") == "for-dev"
    aside = shipped.config_dir.rglob("*.before-devvm*")
    assert {
        str(p.relative_to(shipped.config_dir).with_suffix("")): p.read_text() for p in aside
    } == before

    guest.run("leave").ok()
    assert {name: (shipped.config_dir / name).read_text() for name in names} == before


def test_the_agent_is_one_static_file_that_needs_nothing_from_the_guest(master, server, scratch):
    empty = scratch / "empty"
    (empty / "etc").mkdir(parents=True)
    shutil.copy(program("devvm-agent"), empty)
    (empty / "dev").mkdir()
    run(["cp", "--archive", "/dev/random", "/dev/urandom", empty / "dev"]).ok()
    (empty / "etc/hosts").write_text("127.0.0.1 salt.test\n")
    (empty / "etc/nsswitch.conf").write_text("hosts: myhostname resolve [!UNAVAIL=return] files\n")
    join = ["join", "--root", "/", "--server", f"https://salt.test:{server.port}"]
    vm = run(["chroot", empty, "/devvm-agent", *join], stdin=server.key).word
    assert master.keys() == {vm}
