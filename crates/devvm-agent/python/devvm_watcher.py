"""Keeps the daemon from going deaf, and asks for a report when its condition changes.

A laptop's NAT ends a guest's TCP connection itself, and answers its keepalives. So when the master
drops its side during a night's sleep, the guest's side stays open for good. Only data gets through
to the master and brings back a reset, and a minion never writes on the connection for jobs. This
module does write there. Salt then finds the connection closed, and connects again by itself.
"""

import asyncio
import contextlib
import fcntl
import functools
import os
import socket
import threading
import time
from collections.abc import Iterator
from typing import Any

import _devvm_results as results
from _devvm_results import safely

# All in seconds.
HEARTBEAT_EVERY = 10
HEARTBEAT_TIMEOUT = 30
FIRST_COMPLAINT_AFTER = 15
COMPLAIN_EVERY = 60

# For each transport but ZeroMQ, which has heartbeats of its own, a message that a master ignores.
HEARTBEATS = {
    # In msgpack: {"head": {}, "body": {"enc": "clear"}}
    "tcp": b"\x82\xa4head\x80\xa4body\x81\xa3enc\xa5clear",
    # A WebSocket's ping, with a mask of zeros.
    "ws": b"\x89\x80\x00\x00\x00\x00",
}
TCP_ESTABLISHED = b"\x01"


def setup_handlers() -> bool:
    safely(watch_the_daemon)
    return False


def watch_the_daemon() -> None:
    """Only the daemon calls `tune_in`, after it has forked and changed its user."""
    from salt.minion import MinionManager

    if hasattr(MinionManager, "devvm_is_watching"):
        return
    tune_in = MinionManager.tune_in

    @functools.wraps(tune_in)
    def watch_and_tune_in(self: Any, *args: Any, **options: Any) -> Any:
        safely(start, self)
        return tune_in(self, *args, **options)

    MinionManager.devvm_is_watching = True
    MinionManager.tune_in = watch_and_tune_in


def start(daemon: Any) -> None:
    transport = daemon.opts["transport"]
    if transport == "zeromq":
        turn_on_zeromq_heartbeats()
    elif transport == "ws":
        teach_websockets_to_reconnect()
    elif transport == "tcp":
        # Salt 3006 has another client, which needs no help.
        safely(end_closed_tcp_clients)
    watcher = Watcher(daemon)
    threading.Thread(target=watcher.run, name="devvm", daemon=True).start()
    # By this lock the agent knows that an open connection is a live one. It is never released.
    fcntl.flock(os.open(__file__, os.O_RDONLY), fcntl.LOCK_SH)


def turn_on_zeromq_heartbeats() -> None:
    """Also for the connection that carries returns, which dies in the same way."""
    import zmq

    make = zmq.Context.socket

    @functools.wraps(make)
    def make_with_heartbeat(*args: Any, **options: Any) -> Any:
        made = make(*args, **options)
        made.setsockopt(every, HEARTBEAT_EVERY * 1000)
        made.setsockopt(timeout, HEARTBEAT_TIMEOUT * 1000)
        return made

    every, timeout = zmq.HEARTBEAT_IVL, zmq.HEARTBEAT_TIMEOUT
    zmq.Context.socket = make_with_heartbeat


def teach_websockets_to_reconnect() -> None:
    """Salt would go on reading a closed WebSocket, in a loop that takes a whole core."""
    from salt.transport.ws import PublishClient

    open_socket = PublishClient.getstream

    @functools.wraps(open_socket)
    async def open_socket_that_reconnects(client: Any, **options: Any) -> Any:
        websocket, session = await open_socket(client, **options)

        async def receive_and_reconnect() -> Any:
            message = await type(websocket).receive(websocket)
            if websocket.closed and not client._closing:
                await session.close()
                client._ws, client._session = await client.getstream()
            return message

        if websocket is not None and client.port:
            websocket.receive = receive_and_reconnect
        return websocket, session

    PublishClient.getstream = open_socket_that_reconnects


def end_closed_tcp_clients() -> None:
    """If Salt closes a client just as that reconnects, the cancellation of its task can be lost.

    The task then asks for messages in a loop that never yields, and the daemon is deaf for good.
    """
    from salt.transport.tcp import PublishClient

    receive = PublishClient.recv

    @functools.wraps(receive)
    async def receive_unless_closed(client: Any, timeout: Any = None) -> Any:
        message = await receive(client, timeout)
        if message is None and timeout is None and client.port and client._closing:
            if client._stream:
                client._stream.close()
            raise asyncio.CancelledError
        return message

    PublishClient.recv = receive_unless_closed


class Watcher:
    def __init__(self, daemon: Any) -> None:
        self.daemon, self.port = daemon, int(daemon.opts["publish_port"])
        self.heartbeat = HEARTBEATS.get(daemon.opts["transport"])
        # The local ends of the connections, which differ after each reconnection.
        self.connections: set[Any] = set()
        self.was_cut_short = False
        self.complain_at = time.monotonic() + FIRST_COMPLAINT_AFTER

    def run(self) -> None:
        while True:
            time.sleep(HEARTBEAT_EVERY if self.connections else 1)
            if any([safely(note_blackout, self.daemon), safely(self.look)]):
                safely(results.ask_for_a_report)

    def look(self) -> bool:
        """Returns whether a report is due. Without a connection, one is due again and again."""
        before, self.connections = self.connections, set()
        for connection in connections_to(self.port):
            with contextlib.suppress(OSError):
                # A new connection may still be in its handshake.
                if self.heartbeat and connection.getsockname() in before:
                    send_heartbeat(connection, self.heartbeat)
                self.connections.add(connection.getsockname())
        was_cut_short, self.was_cut_short = self.was_cut_short, results.highstate_was_cut_short()
        now = time.monotonic()
        if self.connections:
            self.complain_at = now + FIRST_COMPLAINT_AFTER
        elif now >= self.complain_at:
            self.complain_at = now + COMPLAIN_EVERY
            return True
        return bool(self.connections - before) or (self.was_cut_short and not was_cut_short)


def note_blackout(daemon: Any) -> bool:
    """Returns whether a blackout has begun or ended."""
    sources = [it.opts.get(name) or {} for it in daemon.minions for name in ("pillar", "grains")]
    is_on = any(
        source.get("minion_blackout")
        and not {"state.apply", "state.highstate"}
        & set(source.get("minion_blackout_whitelist", []))
        for source in sources
    )
    if is_on == results.BLACKOUT.exists():
        return False
    if is_on:
        results.write(results.BLACKOUT, "").close()
    else:
        results.remove(results.BLACKOUT)
    return True


def connections_to(port: int) -> "Iterator[socket.socket]":
    """A duplicate of each socket of this process that is connected to that port."""
    for number in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):
            # Closing the duplicate of a file would release this process's locks on it.
            if not os.readlink(f"/proc/self/fd/{number}").startswith("socket:"):
                continue
            # An IPv6 address has room for an IPv4 one.
            with socket.fromfd(int(number), socket.AF_INET6, socket.SOCK_STREAM) as found:
                state = found.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 1)
                if state == TCP_ESTABLISHED and found.getpeername()[1] == port:
                    yield found


def send_heartbeat(connection: socket.socket, message: bytes) -> None:
    """The master does not answer these, so only a new connection shows that it is out of reach.

    The NAT would otherwise hold the message, and after a long outage send it minutes late.
    """
    try:
        connection.send(message, socket.MSG_DONTWAIT)
        master, source = connection.getpeername()[:2], (connection.getsockname()[0], 0)
        socket.create_connection(master, HEARTBEAT_TIMEOUT, source).close()
    except OSError:
        connection.shutdown(socket.SHUT_RDWR)
        raise
