"""A race in Salt's TCP client, which a real outage meets only now and then."""

import pytest

from lab.process import REPO, run
from lab.salt import VERSIONS, programs

CLOSE_WHILE_RECONNECTING = """
import asyncio, contextlib, signal, types
import devvm_watcher, salt.config, tornado.ioloop
from salt.transport.tcp import PublishClient

async def main():
    accepted = asyncio.Queue()
    master = await asyncio.start_server(lambda *ends: accepted.put_nowait(ends), "127.0.0.1", 0)
    port = master.sockets[0].getsockname()[1]
    opts = dict(salt.config.DEFAULT_MINION_OPTS, transport="tcp", publish_port=port)
    devvm_watcher.start(types.SimpleNamespace(opts=opts, minions=[]))
    client = PublishClient(opts, tornado.ioloop.IOLoop.current(), host="127.0.0.1", port=port)
    await client.connect()
    client.on_recv(print)
    task, connect = client.on_recv_task, client.getstream

    async def connect_and_lose_the_cancellation(**options):
        stream = await connect(**options)
        client.close()
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.sleep(0)
        return stream

    client.getstream = connect_and_lose_the_cancellation
    _, first = await accepted.get()
    first.close()
    second, _ = await accepted.get()
    await second.read()
    await asyncio.wait([task])
    print("the task has ended, and its connection is closed")

signal.alarm(60)
asyncio.run(main())
"""


@pytest.mark.parametrize("version", [version for version in VERSIONS if version >= "3007"])
def test_a_client_that_is_closed_while_it_reconnects_does_not_block_the_daemon(version):
    env = {"PYTHONPATH": str(REPO / "crates/devvm-agent/python")}
    done = run([programs(version) / "python", "-B", "-c", CLOSE_WHILE_RECONNECTING], env=env)
    assert done.word == "the task has ended, and its connection is closed"
