"""A running master with a server, by each way in which a server reaches its master."""

import contextlib

from lab.devvm import Server
from lab.salt_api import SaltApi


@contextlib.contextmanager
def beside(master, scratch):
    with master, Server(master, scratch / "server") as server:
        server.init().edit('# pillar_dir = "', f'pillar_dir = "{master.root}')
        yield server.start()


@contextlib.contextmanager
def away(master, scratch):
    with SaltApi(master, "runner") as api, Server(master, scratch / "server") as server:
        server.init_away(api).edit("pillar = false", "pillar = true")
        server.edit('poll_every = "1m"', 'poll_every = "3s"')
        server.api = api
        yield server.start()
