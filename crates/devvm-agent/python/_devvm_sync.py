"""Syncs a minion's custom modules, as `saltutil.sync_all` does. It must run on Python 3.6."""

import copy
from typing import Any

import salt.exceptions
import salt.fileclient
import salt.state


def sync_modules(minion: Any, needs_base: bool) -> bool:
    """Returns whether any module has changed. `needs_base`: also if the top file leaves that out.

    Salt would make a client, and list all of the master's files, for each of some 20 kinds of
    module. Here they share one client, and one listing of the folders that start with `_`.
    """
    get_client = salt.fileclient.get_file_client
    with get_client(minion.opts) as client:
        saltenvs = [minion.opts["saltenv"] or "base"]
        if not minion.opts["saltenv"] and client.envs() != saltenvs:
            matched = saltenvs_of_the_top_file(minion.opts)
            saltenvs = matched if matched and not needs_base else [*saltenvs, *matched]
        listings = {saltenv: client.file_list(saltenv, "_") for saltenv in saltenvs}
        client.file_list = lambda saltenv="base", prefix="": listings[saltenv]
        salt.fileclient.get_file_client = lambda *_, **__: Shared(client)
        try:
            return any(minion.functions["saltutil.sync_all"](saltenvs, refresh=False).values())
        finally:
            salt.fileclient.get_file_client = get_client


class Shared:
    """A file client that stays open after a `with`."""

    def __init__(self, client: Any) -> None:
        self.client = client

    def __getattr__(self, name: str) -> Any:
        return getattr(self.client, name)

    def __enter__(self) -> Any:
        return self.client

    def __exit__(self, *_: Any) -> None:
        pass


def saltenvs_of_the_top_file(opts: Any) -> "list[str]":
    with salt.state.HighState(copy.deepcopy(opts), initial_pillar=opts["pillar"]) as highstate:
        try:
            return list(highstate.top_matches(highstate.get_top()))
        except salt.exceptions.SaltRenderError:
            # It may need one of the modules. If not, the run itself says what is wrong.
            return []
