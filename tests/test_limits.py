"""Slow and hostile peers, for a server and for clients whose memory and time are capped."""

import contextlib
import socket
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from helpers import enrolment, token
from lab import relay
from lab.devvm import Guest, Host, program
from lab.process import run

# Threads' stacks count as data too. Few files are allowed until the program asks for more.
CAPPED = ["prlimit", f"--data={384 << 20}", "--cpu=120", "--nofile=256:4096"]
MIB = 1 << 20
pytestmark = pytest.mark.timeout(300)


@pytest.fixture
def server(server):
    server.launcher = CAPPED
    server.restart()
    yield server
    assert server.call("GET", "/healthz").status == 200


def capped(name, *args, **options):
    return run([*CAPPED, program(name), *args], timeout=60, **options)


def test_the_time_for_a_whole_request(server):
    def trickle(head_seconds, body_seconds):
        body = b'{"owner": "dev"}'
        head = f"POST /v1/logins HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {server.key}\r\n"
        head = f"{head}Content-Length: {len(body)}\r\n\r\n".encode()
        with contextlib.closing(server.connect()) as connection:
            connection.connect()
            for part, seconds in (head, head_seconds), (body, body_seconds):
                connection.sock.sendall(part[:-1])
                connection.sock.settimeout(seconds or 0.01)
                with contextlib.suppress(TimeoutError):
                    return connection.sock.recv(4096)[:12]
                connection.sock.sendall(part[-1:])
            connection.sock.settimeout(60)
            return connection.sock.recv(4096)[:12]

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(trickle, [3, 100, 0, 7], [3, 0, 100, 7]))
    assert answers == [b"HTTP/1.1 200", b"", b"HTTP/1.1 408", b"HTTP/1.1 408"]


def test_guests_join_among_idle_and_slow_connections_and_wrong_keys(master, server, host, scratch):
    stop = threading.Event()

    def flood():
        statuses = Counter()
        while not stop.is_set() and statuses.total() < 20_000:
            statuses[server.call("POST", "/v1/vms", token("pass"), enrolment()).status] += 1
        return statuses

    with contextlib.ExitStack() as stack, ThreadPoolExecutor(3) as pool:
        floods = [pool.submit(flood) for _ in range(3)]
        held, joined = [], set()
        try:
            for wave in range(3):
                for _ in range(250):
                    held.append(
                        stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
                    )
                for _ in range(50):
                    slow = stack.enter_context(contextlib.closing(server.connect()))
                    slow.send(b"POST /v1/vms HTTP/1.1\r\nHost: x\r\n")
                joined.add(Guest(scratch / f"guest{wave}").join(host.ticket(f"m{wave}")))
        finally:
            stop.set()
        assert master.keys() == joined
        assert sum((it.result() for it in floods), Counter()).keys() == {401, 429}
        # All the idle ones are closed by the server.
        for idle in held:
            idle.settimeout(60)
            assert idle.recv(1) == b""
    assert "cannot accept" not in server.log.read_text()


def answering(server, answer):
    """Has the server's own CA, so that the pin holds, and answers every request with `answer`."""
    return relay.scripted(server.folder / "ca.pem", server.folder / "ca.key", answer)


def endless(client):
    client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
    for _ in range(1000):
        client.sendall(b"[" * MIB)


def dripping(client):
    client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
    for _ in range(120):
        client.sendall(b" ")
        time.sleep(0.5)


def fixed(head, body=b""):
    return lambda client: client.sendall(
        b"%s\r\nContent-Length: %d\r\n\r\n%s" % (head, len(body), body)
    )


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        pytest.param(
            lambda client: client.sendall(b"\x00\xffrubbish\r\n\r\n"), "broke", id="bytes"
        ),
        pytest.param(fixed(b"HTTP/1.1 200 OK", b"<html>\x1b[2J"), "not devvm's", id="html"),
        pytest.param(fixed(b"HTTP/1.1 200 OK", b"[" * 100_000), "not devvm's", id="nesting"),
        pytest.param(fixed(b"HTTP/1.1 307 Go\r\nLocation: /there"), "HTTP 307", id="redirect"),
        pytest.param(
            fixed(b"HTTP/1.1 503 Wait\r\nRetry-After: 18446744073709551615"), "HTTP 503", id="wait"
        ),
        pytest.param(endless, "is over", id="endless"),
        pytest.param(dripping, "did not answer within", id="dripping"),
        pytest.param(relay.silence, "did not answer within", id="nothing"),
    ],
)
def test_each_client_fails_in_time_and_says_why(server, host, guest, scratch, answer, cause):
    guest.join(host.ticket("m1"))
    ticket, identity = host.ticket("m2"), guest.identity.read_text()
    newcomer = Host(scratch / "newcomer")
    calls = [
        ("devvm", ["login", "--server", server.url], {"stdin": server.key, "env": newcomer.env}, 1),
        ("devvm", ["up", "--machine", "m3"], {"env": host.env}, 1),
        ("devvm", ["list"], {"env": host.env}, 0),
        ("devvm", ["destroy", "--machine", "m2"], {"env": host.env}, 0),
        ("devvm-agent", ["join", "--root", scratch / "new"], {"stdin": ticket}, 1),
        ("devvm-agent", ["renew", "--root", guest.root], {}, 1),
    ]
    server.kill()
    with relay.serving(answering(server, answer), server.port), ThreadPoolExecutor(6) as pool:
        ended = list(
            pool.map(lambda call: capped(call[0], *call[1], cwd=scratch, **call[2]), calls)
        )
    for (*_, status), done in zip(calls, ended, strict=True):
        # Those that can do without the server give it 2.4 s, whatever it is sending.
        causes = [cause, "did not answer within"] if status == 0 else [cause]
        assert done.status == status and any(it in done.err for it in causes), done
        assert "\x1b" not in done.err
    assert guest.identity.read_text() == identity
    server.start()
