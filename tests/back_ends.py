"""A running master with a server, by each way in which a server reaches its master."""

import contextlib

from lab.devvm import Server
from lab.process import wait_for
from lab.salt_api import SaltApi

SELDOM, OFTEN = 'poll_every = "1h"', 'poll_every = "1s"'


@contextlib.contextmanager
def beside(master, scratch):
    with master, Server(master, scratch / "server") as server:
        server.init().edit('# pillar_dir = "', f'pillar_dir = "{master.root}')
        yield server.start()


@contextlib.contextmanager
def away(master, scratch):
    with SaltApi(master, "runner") as api, Server(master, scratch / "server") as server:
        server.init_away(api).edit("pillar = false", "pillar = true")
        server.edit('poll_every = "1m"', SELDOM)
        server.api = api
        yield server.start()


def wait_for_its_looks(server, check):
    """For what follows when the server looks at the master's keys by itself.

    Through salt-api each look is a job on the master, so that server looks only meanwhile.
    """
    is_away = SELDOM in server.settings.read_text()
    if is_away:
        server.edit(SELDOM, OFTEN)
        server.stop()
        server.start()
    wait_for(check)
    if is_away:
        server.change(OFTEN, SELDOM)
