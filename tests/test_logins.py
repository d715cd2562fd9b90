"""Where logins are kept, and how they begin and end."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor

import pexpect
import pytest

from helpers import CREDENTIAL, files_beneath, key_id, refused
from lab.devvm import Guest, Host, program
from lab.process import REPO, Daemon, environment, run, write

BUS = """<busconfig><type>session</type><listen>unix:path={}</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""


@pytest.fixture
def plain(scratch):
    """A host that uses the platform's folders, beneath a home of its own."""
    host = Host(scratch / "user")
    del host.env["DEVVM_HOME"]
    host.home = host.folder / ".local/share/devvm"
    return host


@pytest.fixture
def keyring(plain, scratch):
    """A real Secret Service on a private bus."""
    plain.env |= {
        "DBUS_SESSION_BUS_ADDRESS": f"unix:path={scratch}/bus",
        "XDG_RUNTIME_DIR": str(scratch),
    }
    config = write(scratch / "bus.conf", BUS.format(scratch / "bus"))
    bus = Daemon(["dbus-daemon", "--nofork", f"--config-file={config}"], scratch / "bus.log")
    bus.wait_until((scratch / "bus").exists)
    start = (
        "echo -n password | exec gnome-keyring-daemon --foreground --unlock --components=secrets"
    )
    service = Daemon(
        ["bash", "-c", f"shopt -s lastpipe; {start}"], scratch / "keyring.log", env=plain.env
    )
    probe = ["secret-tool", "store", "--label=probe", "is", "ready"]
    service.wait_until(lambda: run(probe, stdin="x", env=plain.env).status == 0)
    yield service
    service.kill()
    bus.kill()


def in_keyring(host):
    found = run(["secret-tool", "search", "--all", "service", "devvm"], env=host.env)
    return CREDENTIAL.findall(found.ok().out)


def test_a_login_lives_in_the_keyring_and_in_no_file(server, plain, keyring, guest):
    plain.login(server).login(server)
    (token,) = in_keyring(plain)
    assert server.call("GET", "/v1/vms", token).status == 200
    vm = guest.join(plain.ticket("m1"))
    assert list(plain.vms()) == [vm]
    assert plain.run("whoami", "--json").json()[0]["stored_in"] == "keyring"
    assert not any(token.encode() in text for text in files_beneath(plain.folder).values())

    plain.run("logout").ok()
    assert in_keyring(plain) == [] and server.call("GET", "/v1/vms", token).status == 401
    refused(plain.run("whoami"), "not logged in")


def test_devvm_home_keeps_credentials_out_of_the_keyring(server, plain, keyring, scratch):
    plain.env["DEVVM_HOME"] = str(scratch / "elsewhere")
    plain.login(server)
    assert in_keyring(plain) == [] and not plain.home.exists()


def test_without_a_keyring_a_private_file_is_announced_once(server, plain):
    login = ["login", "--server", server.url]
    assert (
        f"Keeping logins in {plain.home}/logins.json"
        in plain.run(*login, stdin=server.key).ok().err
    )
    assert (
        "Keeping" not in plain.run(*login, stdin=server.key).ok().err + plain.run("list").ok().err
    )
    plain.ticket("m1")
    assert {path.stat().st_mode & 0o777 for path in plain.home.rglob("*.json")} == {0o600}
    assert plain.home.stat().st_mode & 0o777 == 0o700
    assert not any(server.key.encode() in text for text in files_beneath(plain.folder).values())


def test_a_keyring_that_never_answers_holds_nothing_up(master, server, plain, keyring, scratch):
    plain.login(server)
    first, second = Guest(scratch / "first"), Guest(scratch / "second")
    kept, _ = first.join(plain.ticket("m1")), second.join(plain.ticket("m2"))
    keyring.process.send_signal(signal.SIGSTOP)

    plain.run("destroy", "--machine", "m2", timeout=20).ok()
    assert master.keys() == {kept}
    assert first.join(plain.ticket("m1")) == kept
    refused(plain.run("up", "--machine", "m3", timeout=20), "the keyring did not answer")
    done = plain.run("login", stdin=server.key, timeout=40).ok()
    assert "Keeping logins in" in done.err and list(plain.vms()) == [kept]


def test_my_vms_are_still_mine_after_a_logout_or_a_new_key(server, host, guest):
    vm = guest.join(host.ticket("m1"))
    host.run("logout").ok()
    assert host.login(server, name="renamed").vms()[vm]["owner"] == "renamed"

    server.run("key", "revoke", key_id(server.key)).ok()
    assert host.run("whoami").status == 1
    host.login(server, server.run("key", "add", "linux-dev-vm").word)
    assert list(host.vms()) == [vm] and guest.join(host.ticket("m1")) == vm


def test_machines_in_parallel_share_one_login(master, server, scratch):
    host = Host(scratch / "host")
    write(host.folder / "devvm.toml", f'server = "{server.url}"\nservice_key = "{server.key}"\n')

    def up(number):
        return Guest(scratch / f"guest{number}").join(host.ticket(f"m{number}"))

    with ThreadPoolExecutor(8) as pool:
        ids = set(pool.map(up, range(8)))
    assert len(ids) == 8 and ids == master.keys() == set(host.vms())
    assert server.log.read_text().count("POST /v1/logins") == 1


def test_two_groups_have_two_logins(server, host, scratch):
    host.login(server, server.add_group("linux-qa-vm"))
    refused(host.run("up", "--machine", "m1"), "which login is meant")
    for group in ("linux-dev-vm", "linux-qa-vm"):
        assert Guest(scratch / group).join(host.ticket(group, "--group", group)).startswith(group)
    assert len(host.run("list", "--json", cwd="/").json()) == 2
    host.run("logout", "--group", "linux-qa-vm").ok()
    assert [login["group"] for login in host.run("whoami", "--json").json()] == ["linux-dev-vm"]


def test_a_machine_moved_to_another_group_gets_a_new_id_and_loses_the_old(
    master, server, host, guest
):
    guest.join(host.ticket("m1"))
    host.login(server, server.add_group("linux-qa-vm"))
    server.kill()
    refused(host.run("up", "--machine", "m1", "--group", "linux-qa-vm"), "cannot reach")
    server.start()
    assert len(host.vms()) == 1
    vm = guest.join(host.ticket("m1", "--group", "linux-qa-vm"))
    assert vm.startswith("linux-qa-vm-") and master.keys() == {vm}


def test_a_terminal_is_asked_for_the_key_and_does_not_show_it(server, scratch):
    host = Host(scratch / "host")
    refused(host.run("login", "--server", server.url), "no service key")
    terminal = pexpect.spawn(
        str(program("devvm")),
        ["login", "--server", server.url],
        env=environment(host.env),
        encoding="utf-8",
    )
    terminal.expect("Service key for")
    terminal.waitnoecho()
    terminal.sendline(server.key)
    shown = terminal.read()
    assert terminal.wait() == 0 and "Logged in" in shown and server.key not in shown


def test_init_writes_what_a_project_needs_and_overwrites_nothing(server, scratch):
    host = Host(scratch / "host")
    refused(host.run("init"), "--server")
    assert "config.vm.provision :devvm" in host.run("init", "--server", server.url).word
    assert (host.folder / "vagrant/devvm.rb").read_text() == (REPO / "vagrant/devvm.rb").read_text()
    before = files_beneath(host.folder)
    host.run("init").ok()
    refused(host.run("init", "--server", "elsewhere.test"), "never overwrites")
    assert files_beneath(host.folder) == before

    host.run("login", stdin=server.key).ok()
    assert json.loads(host.run("list", "--json").word) == []
    script = host.run("completions", "bash").word + "\nCOMP_WORDS=(devvm wh) COMP_CWORD=1\n"
    assert run(["bash"], stdin=script + '_devvm devvm wh devvm; echo "$COMPREPLY"').word == "whoami"
