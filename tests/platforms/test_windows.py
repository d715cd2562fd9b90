"""devvm.exe under Wine, with a real server and master."""

import json
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from lab.cross import Wine, built_for, launched_by
from lab.devvm import Guest, Host, program
from lab.process import environment, run, write

pytestmark = pytest.mark.needs("cross-windows")


@pytest.fixture(scope="module")
def wine():
    with tempfile.TemporaryDirectory(prefix="wine-") as folder, Wine(Path(folder)) as wine:
        yield wine


@pytest.fixture
def laptop(wine, scratch):
    """Not logged in yet. Its folders' names have a space and a letter that is not ASCII."""
    programs = launched_by(wine.launcher, built_for("windows"), scratch / "windows")
    laptop = Host(wine.drive_c / f"Zoë's {scratch.name}", programs)
    laptop.env["DEVVM_HOME"] = wine.spell(laptop.home)
    return laptop


@pytest.fixture
def host(laptop, server):
    return laptop.login(server)


def up(host, scratch, machine, *args):
    """Returns the id of the guest that joins with the host's ticket."""
    return Guest(scratch / machine).join(host.ticket(machine, *args))


def test_login_up_list_and_destroy(wine, laptop, server, master, scratch):
    # So the login goes to the Credential Manager, and all else to the user's profile.
    del laptop.env["DEVVM_HOME"]
    laptop.login(server)
    (logins,) = wine.drive_c.glob("users/*/AppData/Local/devvm/data/logins.json")
    assert "devvm_login_" not in logins.read_text()
    laptop.run("init").ok()
    vm = up(laptop, scratch, "m1", "--project", ".", "--name", "web")
    assert Guest(scratch / "m1").minion(master.version).call("test.ping") is True

    folder = wine.spell(laptop.folder)
    assert laptop.vms()[vm]["project"] == server.vms()[vm]["project"] == folder
    assert f" {folder} " in laptop.run("list").word
    laptop.run("doctor").ok()

    laptop.run("destroy", "--machine", "m1").ok()
    assert master.keys() == set()
    laptop.run("logout").ok()
    assert json.loads(logins.read_text())["logins"] == []


def test_a_destroy_off_the_vpn_is_queued(host, server, master, scratch):
    vm = up(host, scratch, "m1")
    with server.away():
        assert "is queued" in host.run("destroy", "--machine", "m1").ok().err
    assert master.keys() == {vm}
    assert host.vms() == {}
    assert master.keys() == set()


@pytest.mark.parametrize("stored_prefix", ["", "\\\\?\\"], ids=["plain", "verbatim"])
def test_a_project_is_the_same_in_any_spelling(wine, host, master, scratch, stored_prefix):
    folder = wine.spell(host.folder)
    first = up(host, scratch, "m1", "--project", folder, "--name", "web")
    (record,) = (host.home / "machines").glob("*.json")
    record.write_text(
        json.dumps(json.loads(record.read_text()) | {"project": stored_prefix + folder})
    )
    assert host.vms()[first]["project"] == folder

    # Ruby, and so Vagrant, writes a path with slashes.
    second = up(host, scratch, "m2", "--project", folder.replace("\\", "/"), "--name", "web")
    assert master.keys() == {second}


def test_machines_come_up_side_by_side(host, master, scratch):
    def cycle(machine):
        vm = up(host, scratch, machine)
        host.run("plugin", "joined", "--machine", machine, "--id", vm).ok()
        assert vm in host.vms()
        host.run("destroy", "--machine", machine).ok()

    with ThreadPoolExecutor() as pool:
        list(pool.map(cycle, [f"m{number}" for number in range(6)]))
    assert host.vms() == {} and master.keys() == set()


@pytest.mark.parametrize("command", ["joined", "destroy"])
def test_a_record_that_another_program_has_open_is_waited_for(wine, host, scratch, command):
    """As a virus scanner or an indexer opens each new file for a moment."""
    vm = up(host, scratch, "m1")
    words = {"joined": ["plugin", "joined", "--id", vm], "destroy": ["destroy"]}[command]
    (record,) = (host.home / "machines").glob("*.json")
    before = record.read_text()
    # cmd keeps a redirected file open for as long as the block runs.
    holder = write(host.folder / "hold.cmd", "@echo open\n@ping -n 3 127.0.0.1 >nul\n")
    argv = [*wine.launcher, "cmd", "/c", f"{holder.name} <devvm-home\\machines\\{record.name}"]
    with subprocess.Popen(
        argv, cwd=host.folder, env=environment({}), stdout=subprocess.PIPE, text=True
    ) as holding:
        assert holding.stdout.readline() == "open\n"
        host.run(*words, "--machine", "m1").ok()
    assert not record.exists() or record.read_text() != before


def test_a_tool_that_is_a_batch_file_is_found(wine, host):
    """pip, npm and many installers put NAME.cmd on the PATH, and no NAME.exe."""
    write(host.folder / "tools/docker.cmd", "@echo the batch file ran\n@exit /b 1\n")
    done = host.run("attach", "docker:web", env={"WINEPATH": wine.spell(host.folder / "tools")})
    assert done.status == 1 and "the batch file ran" in done.err, done


def test_a_guests_agent_comes_from_the_server(host):
    host.run("init").ok()
    agent = host.run("plugin", "agent", "--project", ".", "--arch", "x86_64").json()
    assert agent["path"].startswith(host.env["DEVVM_HOME"])
    (fetched,) = (host.home / "agents").iterdir()
    run(["cmp", fetched, program("devvm-agent")]).ok()
