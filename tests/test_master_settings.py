"""Masters whose settings are not Salt's defaults, on both back ends."""

import shutil

import pytest

from back_ends import away, beside
from helpers import broken_link, refused
from lab.devvm import Guest, Host, Server
from lab.process import free_port, wait_for, write
from lab.salt import VERSIONS, Master

V3006, V3007, V3008 = VERSIONS
SIGNING = {
    "master_sign_pubkey": True,
    "require_minion_sign_messages": True,
    "drop_messages_signature_fail": True,
    "signing_algorithm": "PKCS1v15-SHA224",
}
FIPS = {"fips_mode": True, "publish_signing_algorithm": "PKCS1v15-SHA224"}


def join(server, scratch):
    host, guest = Host(scratch / "host").login(server), Guest(scratch / "guest")
    return host, guest, guest.join(host.ticket("m1"))


def answers(master, guest, vm):
    """Only the master's own job shows that the daemon hears it, and that its return is taken."""
    with guest.minion(master.version):
        return wait_for(lambda: master.pings(vm), 90)


@pytest.mark.parametrize(
    ("place", "version", "settings"),
    [
        (beside, V3006, SIGNING | {"transport": "tcp"}),
        (away, V3006, SIGNING | {"zmq_filtering": True, "master_sign_key_name": "corp"}),
        (beside, V3007, SIGNING | {"transport": "ws"}),
        (away, V3007, FIPS | {"transport": "tcp"}),
        (beside, V3008, FIPS | {"sign_pub_messages": False}),
        (away, V3008, SIGNING),
    ],
)
def test_a_minion_gets_what_it_must_share_with_its_master(scratch, place, version, settings):
    master = Master(version, settings=settings)
    with place(master, scratch) as server:
        _, guest, vm = join(server, scratch)
        assert answers(master, guest, vm)
        assert (guest.pki_dir / "master_sign.pub").exists() == ("master_sign_pubkey" in settings)
        algorithm = guest.minion(version).call("--local", "config.get", "encryption_algorithm")
        assert algorithm == ("OAEP-SHA224" if "fips_mode" in settings else "OAEP-SHA1")
        server.run("doctor").ok()


@pytest.mark.needs(V3007)
def test_the_server_follows_a_change_or_its_doctor_names_it(scratch):
    with Master(V3007) as master, Server(master, scratch / "server") as server:
        server.init().start(env=server.env)
        _, guest, vm = join(server, scratch)

        changed = master.config_dir / "master.d/changed.conf"
        for text, link, words in [
            ("transport: tcp", "settings", '`transport` is "tcp", and was "zeromq"'),
            ("publish_port: 1", "master_ports", f"`publish_port` is {master.publish_port} in"),
        ]:
            write(changed, text)
            broken_link(server.run("doctor", "--json"), link, words)
        write(changed, "{cache: redis, rotate_aes_key: false}")
        report = server.run("doctor").word
        assert "grains and mine will stay" in report
        assert "`rotate_aes_key` is true in server.toml, and false on the master" in report
        changed.unlink()

        master.restart({"transport": "tcp", "master_sign_pubkey": True})
        wait_for(lambda: guest.run("status").status == 1, step=0.5)
        guest.run("renew").ok()
        guest.run("status").ok()
        assert answers(master, guest, vm)


@pytest.mark.needs(V3007)
def test_init_refuses_or_names_what_devvm_cannot_do(scratch):
    def init(settings):
        master = Master(V3007, settings=settings, root=scratch / "master").prepare()
        options = ["--url", "https://127.0.0.1:9999", "--salt-config", master.config_dir]
        done = Server(master, scratch / "server").run("init", *options)
        shutil.rmtree(master.root)
        return done

    refused(init({"transport": "tcp", "ssl": {"keyfile": "k", "certfile": "c"}}), "`ssl`")
    refused(init({"transport": "rabbitmq"}), "`transport: rabbitmq`")
    assert not (scratch / "server").exists()
    done = init({"cache": "redis", "require_minion_sign_messages": True})
    assert "`cache: redis`" in done.err and "without `signing_algorithm`" in done.err


@pytest.mark.needs("salt-3008.7")
def test_3008_7s_other_cipher_is_passed_on_and_its_other_key_type_refused(scratch):
    master = Master("3008.7", settings={"symmetric_algorithm": "aes-256-gcm-sha384"})
    with beside(master, scratch) as server:
        _, guest, vm = join(server, scratch)
        assert answers(master, guest, vm)

    ed25519 = {"key_type": "ed25519", "encryption_algorithm": "X25519-HKDF-SHA256"}
    ed25519 |= dict.fromkeys(["signing_algorithm", "publish_signing_algorithm"], "Ed25519-NONE")
    master = Master("3008.7", settings=ed25519, root=scratch / "master").prepare()
    options = ["--url", "https://127.0.0.1:9999", "--salt-config", master.config_dir]
    refused(Server(master, scratch / "other").run("init", *options), "`key_type: ed25519`")


@pytest.mark.needs(V3007)
def test_through_salt_api_3007_rotates_tells_reactors_and_shows_a_stuck_request(scratch):
    reactor = write(scratch / "key.sls", REACTOR.replace("FOLDER", str(scratch)))
    master = Master(V3007, settings={"reactor": [{"*key": [str(reactor)]}]})
    with away(master, scratch) as server:
        # Salt 3007 ignores a request that lacks the master's id.
        request = write(master.cache_dir / ".dfn", "")
        request.chmod(0o400)
        broken_link(server.run("doctor", "--json"), "minion", "ignores a request", str(request))

        host, _, vm = join(server, scratch)
        host.run("destroy", vm).ok()
        events = (f"accept-{vm}", f"delete-{vm}", "rotate-aes")
        wait_for(lambda: all((scratch / event).exists() for event in events))
        assert "can be cut off" in server.run("doctor").word

        runner = master.config_dir / "runners/devvm.py"
        runner.write_text(runner.read_text().replace('"version": VERSION,', ""))
        done = server.run("doctor")
        assert done.status == 1 and "can be cut off" not in done.out, done
        assert "devvm's runner is too old" in done.out and "replace it with" in done.out, done


REACTOR = """
{% set event = 'rotate-aes' if 'rotate_aes_key' in data else data['act'] ~ '-' ~ data['id'] %}
note:
  runner.salt.cmd:
    - args: [{fun: file.touch}, {name: "FOLDER/{{ event }}"}]
"""


@pytest.mark.needs(V3007)
@pytest.mark.parametrize("place", [beside, away])
def test_a_cluster_has_its_keys_in_the_shared_folder(scratch, place):
    shared = scratch / "cluster"
    cluster = {"id": "127.0.0.1", "cluster_id": "lab", "cluster_peers": []}
    its_own = {"cluster_pki_dir": str(shared), "cluster_pool_port": free_port()}
    master = Master(V3007, settings=cluster | its_own)
    shared.mkdir()
    with place(master, scratch) as server:
        host, guest, vm = join(server, scratch)
        assert (shared / "minions" / vm).exists()
        pinned = (guest.pki_dir / "minion_master.pub").read_text()
        assert pinned.split() == (shared / "cluster.pub").read_text().split()
        assert guest.minion(V3007).call("test.ping") is True
        host.run("destroy", vm).ok()
        assert not (shared / "minions" / vm).exists()
