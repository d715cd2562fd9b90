"""What `init` learns from a real Salt, and which of its files the server opens."""

import tomllib

import pytest

from helpers import CREDENTIAL, api_login, enrolment, files_beneath, refused
from lab.devvm import Server
from lab.process import run, wait_for, write


def test_init_takes_its_paths_and_ports_from_salt(master, scratch):
    root, config = scratch / 'a "root"', scratch / "salt"
    write(config / "master", f"root_dir: '{root}'\n")
    write(config / "master.d/more.conf", "ret_port: 14506\nrotate_aes_key: False\n")
    server = Server(master, scratch / "server")
    done = server.run("init", "--url", "salt.test:9443", "--salt-config", config)
    assert CREDENTIAL.fullmatch(done.word)

    settings = tomllib.loads(server.settings.read_text())
    assert (settings["url"], settings["listen"]) == ("https://salt.test:9443", "0.0.0.0:9443")
    wanted = {
        "masters": ["salt.test"],
        "ret_port": 14506,
        "rotate_aes_key": False,
    }
    wanted |= {
        "pki_dir": f"{root}/etc/salt/pki/master",
        "cachedir": f"{root}/var/cache/salt/master",
    }
    assert wanted.items() <= settings["salt"].items()
    assert not root.exists()
    modes = [(server.folder / name).stat().st_mode & 0o777 for name in (".", "ca.key", "devvm.db")]
    assert modes == [0o700, 0o600, 0o600]


def test_init_never_overwrites(master, scratch):
    (scratch / "server").mkdir()  # An empty folder holds nothing to lose.
    server = Server(master, scratch / "server").init()
    before = files_beneath(server.folder)
    refused(server.run("init", "--url", server.url, "--salt-config", master.config_dir), "exists")
    assert files_beneath(server.folder) == before


def test_init_says_why_it_cannot_work_with_this_salt(master, scratch):
    server = Server(master, scratch / "server")
    write(scratch / "salt/master", f"root_dir: {scratch}\nkeys.cache_driver: mmap_key\n")
    init = ["init", "--url", server.url, "--salt-config"]
    refused(server.run(*init, scratch / "salt"), "mmap_key", "--salt-api")
    refused(server.run(*init, scratch / "nowhere"), "not a folder")
    no_salt = [server.program, *init, scratch / "salt", "--dir", server.folder]
    refused(run(no_salt, env={"PATH": "/nonexistent"}), "salt-master is not on the PATH")
    assert not server.folder.exists()


@pytest.mark.needs("strace")
def test_no_request_lists_the_accepted_keys_or_opens_the_masters_private_key(server, scratch):
    trace = scratch / "trace"
    server.kill()
    server.launcher = ["strace", "-f", "--seccomp-bpf", "-tt", "-o", str(trace), "-e", "openat"]
    login = api_login(server.start())
    for _ in range(50):
        vm = server.call("POST", "/v1/vms", server.key, request := enrolment()).body["vm"]["id"]
        assert server.call("GET", "/v1/vms", login).status == 200
        assert server.call("POST", "/v1/vm/renew", request["vm_token"]).status == 200
        assert server.call("DELETE", "/v1/vm", request["vm_token"]).status == 200

    def listings():
        calls = trace.read_text().splitlines()
        return [call for call in calls if '/minions"' in call and "O_DIRECTORY" in call]

    # Only the check for drift lists them, and never twice in one second.
    seconds = [call.split()[1][:8] for call in wait_for(listings)]
    assert len(seconds) == len(set(seconds))
    assert f"minions/{vm}" in trace.read_text() and "master.pem" not in trace.read_text()
