"""Prints the entries of a master's top files as JSON. Without an id, it leaves pillar out."""

import os
import pwd
import sys
import tempfile

import salt.config

from states import StateTops
from targets import Json, describe


def become(user: str) -> None:
    """Pillar's authors may run code as the master's user, and so must not get to run it as root."""
    if os.geteuid() == 0 and (account := pwd.getpwnam(user)).pw_uid != 0:
        os.initgroups(user, account.pw_gid)
        os.setgid(account.pw_gid)
        os.setuid(account.pw_uid)
        os.environ["HOME"] = account.pw_dir
        os.environ.pop("TMPDIR", None)
        tempfile.tempdir = None


def survey(master: Json, scratch: str, minion_id: str | None) -> Json:
    unread = [f"the ext_pillar {name}" for source in master["ext_pillar"] or [] for name in source]
    unread += [f"the master_tops module {name}" for name in master["master_tops"] or []]
    for roots in ("file_roots", "pillar_roots"):
        if "__env__" in master[roots]:
            unread.append(f"an environment that a guest names, by __env__ in {roots},")

    states = StateTops(master, scratch)
    found = {"states": states.survey(), "pillar": describe([], {})}
    unread += states.unread
    if minion_id:
        from pillar import PillarTops  # This takes Salt a while.

        pillar = PillarTops(master, scratch, minion_id)
        found["pillar"] = pillar.survey()
        unread += pillar.unread
    return found | {"unread": unread}


settings = salt.config.master_config(sys.argv[1])
become(settings["user"])
with tempfile.TemporaryDirectory() as folder:
    answer = survey(settings, folder, next(iter(sys.argv[2:]), None))
