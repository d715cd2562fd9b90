"""Has the built programs write one of each stored format, into a new folder of tests/formats.

Run it when a format gets a new version. Its keys and tokens open nothing but these files.

    bash -c '. rig/env; need_salt 3006.30; need_oidc; need_programs dev
        rig/isolated $PYTHON rig/fixtures.py 7'
"""

import argparse
import os
import re
import shutil
import urllib.request
from pathlib import Path

from lab.aws import Mock
from lab.devvm import Guest, Host, Server
from lab.oidc import Provider
from lab.postgres import Postgres
from lab.process import REPO, Daemon, wait_for, write
from lab.salt import Master

# A test puts its own port and folders in their places.
PORT, MASTER, FOLDER = 19999, "/tmp/master-fixture", Path("/tmp/devvm-fixture")
# Nothing listens there in the tests, so the provider is as one that is down.
PROVIDER_PORT = 19998


def log_in_people(server: Server, folder: Path) -> None:
    """One host for each: an admin's key, a key that she made, single sign-on, and a job's token."""
    place = ["--server", server.url, "--pin", server.pin()]
    key = server.run("key", "add", "linux-dev-vm", "--person", "carol").word
    server.add_group("qa")
    server.change("# admins = ", "admins = ")
    carol = Host(folder / "personal-key").login(server, key)
    key = carol.run("admin", "key", "add", "linux-dev-vm", "qa", "--person", "dave").word
    Host(folder / "by-admin").login(server, key)
    with Provider(PROVIDER_PORT) as provider:
        # The sign-in must still count whenever a test opens it.
        for_ever = 'sign_in_lasts = "36500d"\ngrace = "36500d"'
        jobs = f'[oidc.ci]\nissuer = "{provider.issuer}"\naudience = "jobs"'
        provider.serve(server, f"{for_ever}\n{jobs}")
        server.change("admit = [", 'admit = [{ oidc = "ci", claims = { sub = "job" } }, ')
        token = provider.tell("jobToken", claims={"aud": "jobs", "sub": "job"})
        Host(folder / "id-token").run("login", *place, env={"DEVVM_ID_TOKEN": token}).ok()

        host, log = Host(folder / "sso"), folder / "sign-in.log"
        env = host.env | {"BROWSER": "true"}
        login = Daemon([host.program, "login", "--sso", *place], log, env=env)
        link = wait_for(lambda: re.findall(r"link: (\S+)\n", log.read_text()))[0]
        urllib.request.urlopen(provider.tell("browse", url=link, account="alice")).close()
        assert login.process.wait(60) == 0
    log.unlink()
    for locks in folder.glob("*/devvm-home/locks"):
        shutil.rmtree(locks)


def attach_and_log_out(server: Server, folder: Path) -> None:
    """A machine with choices of its own and a highstate behind it."""
    host, guest = Host(folder / "host").login(server), Guest(folder / "guest")
    choices = ["--grain=role=web", "--grain=disks[]=1", "--saltenv=base", "--pillarenv=base"]
    vm = host.run("attach", "--name=attached", "--root", guest.root, *choices, "--", "env").word
    guest.minion(server.master.version).call("state.apply")
    wait_for(lambda: server.vms()[vm]["report"]["highstate"])
    host.run("logout").ok()
    shutil.rmtree(host.home / "locks")
    kept = guest.identity, guest.root / "var/lib/devvm-salt/results"
    for path in guest.root.rglob("*"):
        if not path.is_dir() and path not in kept and path.parent not in kept:
            path.unlink()


def main(folder: Path) -> None:
    master = Master(root=Path(MASTER))
    with master, Server(master, folder / "server", PORT) as server, Mock() as aws:
        write(folder / "service-key", server.init().start().take_the_hook().key)
        # So that every client stores two pins, and the registry has who has learned them.
        server.run("ca", "prepare").ok()
        host = Host(folder / "host").login(server)
        host.run("init").ok()
        for name in "kept", "destroyed":
            ticket = host.ticket(name, "--project", "/srv/project", "--name", name)
            Guest(folder / name).join(write(folder / f"ticket-{name}", ticket).read_text())
        hook = f'server = "{server.url}"\ngroup = "linux-dev-vm"\npin = "{server.pin()}"\n'
        settings = write(folder / "webhook/devvm.toml", f'{hook}protocol = "webhook"\n')
        host.run("login", cwd=settings.parent, stdin=server.key).ok()

        server.use_sts(aws.url)
        server.admit("role/instance-role")
        place = ["--server", server.url, "--pin", server.pin()]
        Guest(folder / "by-aws").run("join", "--aws", *place, env=aws.role.env | aws.env).ok()
        log_in_people(server, folder / "people")
        attach_and_log_out(server, folder / "attached")
        server.stop()
        host.run("destroy", "--machine", "destroyed").ok()

        with Postgres() as postgres:
            url, text = postgres.new_database(), server.settings.read_text()
            database = server.folder / "devvm.db"
            not_moved = database.read_bytes()
            server.run("database", "move", "--to", url).ok()
            database.write_bytes(not_moved)
            write(folder / "postgres.sql", postgres.dump(url))
            server.settings.write_text(text)
    server.log.unlink()
    for name in "server/agents", "server/locks", "host/vagrant", "host/devvm-home/locks":
        shutil.rmtree(folder / name)
    shutil.rmtree(folder / "destroyed")
    for guest in "kept", "by-aws":
        shutil.rmtree(folder / guest / "etc")
        shutil.rmtree(folder / guest / "var/lib/devvm-salt")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="such as 2")
    new = REPO / "tests/formats" / parser.parse_args().name
    os.environ["PATH"] = "/usr/local/bin:/usr/bin:/bin"  # A guest's identity stores it.
    FOLDER.mkdir()
    try:
        main(FOLDER)
        shutil.copytree(FOLDER, new)
    finally:
        shutil.rmtree(FOLDER)
