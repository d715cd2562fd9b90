"""Things on loopback that stand between a client and the server, or in the server's place."""

import contextlib
import select
import socket
import socketserver
import ssl
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

Handler = Callable[[socket.socket], None]


@contextlib.contextmanager
def serving(handle: Handler, port: int = 0, address: str = "127.0.0.1") -> Iterator[int]:
    """Calls `handle` for each connection, in a thread. Yields the port."""

    class Each(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with contextlib.suppress(OSError):
                self.request.settimeout(60)
                handle(self.request)

    class Listener(socketserver.ThreadingTCPServer):
        allow_reuse_address = daemon_threads = True

    with Listener((address, port), Each) as listener:
        threading.Thread(target=listener.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield listener.server_address[1]
        finally:
            listener.shutdown()


def silence(client: socket.socket) -> None:
    """Like a server behind a VPN that is down: no answer and no refusal."""
    while client.recv(4096):
        pass


def splice(client: socket.socket, port: int, cut: Callable[[], bool] = lambda: False) -> None:
    """Passes bytes both ways. Where `cut()` holds, it hangs up in place of the server's next."""
    with socket.create_connection(("127.0.0.1", port)) as server:
        while readable := select.select([client, server], [], [], 60)[0]:
            source = readable[0]
            data = source.recv(65536)
            if not data or (source is server and cut()):
                return
            (server if source is client else client).sendall(data)


def proxy(seen: list[str], port: int) -> Handler:
    """An HTTP proxy that notes what it is asked for, and connects everything to `port`."""

    def handle(client: socket.socket) -> None:
        seen.append(client.recv(4096).decode().split()[1])
        client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        splice(client, port)

    return handle


def scripted(
    chain: str | Path, key: str | Path, answer: Handler, heard: list[bytes] | None = None
) -> Handler:
    """Speaks TLS with the given certificate, and notes any request that it is trusted with."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(chain, key)

    def handle(client: socket.socket) -> None:
        with tls.wrap_socket(client, server_side=True) as secured:
            request = secured.recv(65536)
            if heard is not None:
                heard.append(request)
            answer(secured)

    return handle


def impostor(chain: str, key: str, heard: list[bytes], answer: bytes = b"") -> Handler:
    return scripted(chain, key, lambda client: client.sendall(answer), heard)
