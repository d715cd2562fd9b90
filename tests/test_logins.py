"""Logins with a real keyring and a real terminal."""

import signal

import pexpect
import pytest
from pexpect.popen_spawn import PopenSpawn

from helpers import CREDENTIAL, files_beneath, refused
from lab.devvm import Guest, Host, program
from lab.process import Daemon, environment, run, write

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


def test_on_a_desktop_the_keyrings_dialog_is_waited_for(server, plain, keyring):
    plain.login(server).ticket("m1")
    keyring.process.send_signal(signal.SIGSTOP)
    env = environment(plain.env | {"DISPLAY": ":99"})
    up = PopenSpawn([str(plain.program), "up", "--machine", "m1"], env=env, cwd=plain.folder)
    up.expect("may have opened a dialog")
    # Longer than any wait for a keyring that asks nobody.
    assert up.expect([pexpect.TIMEOUT, pexpect.EOF], timeout=5) == 0
    keyring.process.send_signal(signal.SIGCONT)
    assert b"warning" not in up.read() and up.wait() == 0


def test_a_terminal_is_asked_for_the_key_until_it_is_right_and_does_not_show_it(server, scratch):
    host = Host(scratch / "host")
    refused(host.run("login", "--server", server.url), "no service key")
    terminal = pexpect.spawn(
        str(program("devvm")),
        ["login", "--server", server.url],
        env=environment(host.env),
        encoding="utf-8",
    )
    for typed in (server.key[:-1], server.key):
        terminal.expect("Service key for[^\n]*: ")
        terminal.waitnoecho()
        terminal.sendline(typed)
        if typed != server.key:
            terminal.expect("copy the whole key again")
    shown = terminal.read()
    assert terminal.wait() == 0 and "Logged in" in shown and server.key not in shown
