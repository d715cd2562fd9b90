"""The server as its operator meets it."""

import json
import signal
import socket
import tomllib

from helpers import CREDENTIAL, api_login, enrolment, files_beneath, inside_ticket, problem, refused
from lab.devvm import Server
from lab.process import run, wait_for, write


def test_init_takes_its_paths_and_ports_from_salt(master, scratch):
    root, config = scratch / 'a "root"', scratch / "salt"
    write(config / "master", f"root_dir: '{root}'\n")
    write(config / "master.d/more.conf", "ret_port: 14506\nid: hq\nrotate_aes_key: False\n")
    server = Server(master, scratch / "server")
    done = server.run("init", "--url", "salt.test:9443", "--salt-config", config)
    assert CREDENTIAL.fullmatch(done.word)

    settings = tomllib.loads(server.settings.read_text())
    assert (settings["url"], settings["listen"]) == ("https://salt.test:9443", "0.0.0.0:9443")
    wanted = {
        "masters": ["salt.test"],
        "ret_port": 14506,
        "master_id": "hq",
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


def test_the_shortest_settings_serve(master, server, guest):
    server.settings.write_text(
        f'url = "{server.url}"\nlisten = "127.0.0.1:{server.port}"\ndatabase = "sqlite://devvm.db"\n'
        f'[salt]\nmasters = ["127.0.0.1"]\npki_dir = "{master.pki_dir}"\n'
        '[groups.linux-dev-vm]\nprefix = "linux-dev-vm-"\nhook = false\n'
    )
    server.restart()
    assert {guest.run("join", "--server", server.url, stdin=server.key).word} == master.keys()
    assert "nor rotate" in server.log.read_text()


def test_the_operator_lists_and_removes_vms_with_the_server_down(master, server, host, guest):
    vm = guest.join(host.ticket("m1"))
    server.kill()
    assert (
        vm in run([server.program, "vm", "list"], env={"DEVVM_SERVER_DIR": str(server.folder)}).word
    )
    for command in ["vm", "list"], ["audit"]:
        refused(server.run(*command, "--group", "linux-dev-wm"), "did you mean linux-dev-vm")
    server.run("vm", "remove", vm).ok()
    assert master.keys() == set() and server.vms("--group", "linux-dev-vm") == {}
    assert server.vms("--all")[vm]["cause"] == "the operator removed it"

    server.start()  # The rotation stayed owed.
    request = master.cache_dir / ".dfn"
    wait_for(request.exists)
    assert request.stat().st_mode & 0o777 == 0o400
    assert guest.join(host.ticket("m1")) != vm


def test_sigterm_lets_a_request_finish_and_exits_0(master, server):
    body = json.dumps(enrolment()).encode()
    connection = server.connect()
    connection.putrequest("POST", "/v1/vms")
    connection.putheader("Authorization", f"Bearer {server.key}")
    connection.putheader("Content-Length", str(len(body)))
    connection.putheader("Expect", "100-continue")
    connection.endheaders()
    assert b"100 Continue" in connection.sock.recv(100)
    server.daemon.process.send_signal(signal.SIGTERM)
    wait_for(lambda: "stopping" in server.log.read_text())
    connection.send(body)
    assert connection.getresponse().status == 200
    assert server.daemon.process.wait(30) == 0 and len(master.keys()) == 1


def test_a_refusals_request_id_is_in_the_log(server):
    answer = server.call("GET", "/v1/vms")
    problem(answer, 401, "bad_credential")
    (line,) = [x for x in server.log.read_text().splitlines() if answer.body["request_id"] in x]
    assert "GET /v1/vms" in line and "no credential" in line
    problem(server.call("GET", "/v1/nonesuch"), 404, "no_such_route")
    problem(server.call("PUT", "/v1/vms"), 405, "wrong_method")


def test_a_body_has_a_limit_and_is_json(server):
    problem(server.call("POST", "/v1/logins", server.key, b"{"), 422, "invalid_request", "not JSON")
    padded = b'{"owner": "dev", "from_a_newer_client": 1}'.ljust(16 * 1024)
    assert server.call("POST", "/v1/logins", server.key, padded).status == 200
    connection = server.connect()
    connection.request("POST", "/v1/logins", headers={"Content-Length": str(16 * 1024 + 1)})
    assert connection.getresponse().status == 413  # None of it was sent.


def test_a_client_that_sends_nothing_is_closed(server):
    before_tls = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    after_tls = server.connect()
    after_tls.connect()
    after_tls.sock.sendall(b"GET /healthz HTTP/1.1\r\n")
    assert before_tls.recv(1) == b"" and after_tls.sock.recv(1) == b""


def test_no_credential_is_stored_or_logged_by_the_server(server, host, guest):
    ticket = host.ticket("m1")
    guest.join(ticket)
    on_clients = b"".join([*files_beneath(host.home).values(), guest.identity.read_bytes()])
    credentials = {
        *CREDENTIAL.findall(on_clients.decode()),
        server.key,
        inside_ticket(ticket)["pass"],
    }
    assert {text.split("_")[1] for text in credentials} == {"key", "login", "machine", "pass", "vm"}
    server.call("DELETE", f"/v1/vms/{server.key}", server.key)
    server.call("POST", "/v1/vms", server.key, enrolment(id=server.key))
    host.run("destroy", "--machine", "m1").ok()

    on_server = b"".join([*files_beneath(server.folder).values(), server.log.read_bytes()])
    private = (guest.pki_dir / "minion.pem").read_text().splitlines()[10]
    assert [text for text in [*credentials, private] if text[-40:].encode() in on_server] == []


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


def test_a_busy_port_is_named(server):
    refused(server.run("serve"), f"cannot listen on 127.0.0.1:{server.port}")
