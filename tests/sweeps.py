"""Trying a server's command again and again, with a fault at another of its writes each time."""

import os
import re
import shutil

from lab.faults import Saboteur

MOST_WRITES = 100_000


def worth_trying(writes):
    """Their numbers. Most writes only add a page to a copy, or a row to a transaction.

    So it takes the first and the last of each kind, the last few of all, and a sample of the rest.
    DEVVM_EVERY_WRITE=1 takes all.
    """
    numbers = range(1, len(writes) + 1)
    if os.environ.get("DEVVM_EVERY_WRITE"):
        return numbers
    kinds = [(re.sub(r"\d+", "", write), nth) for nth, write in enumerate(writes, 1)]
    chosen = {*dict(kinds).values(), *dict(reversed(kinds)).values()}
    return sorted({*chosen, *numbers[-10:], *numbers[:: len(writes) // 10]})


def struck_at_each_write(server, fault, *command, also=None):
    """Yields how each try ended. After the last, the command has run to its end.

    Before each try it puts the server's folder back as it was, and the folder `also`.
    """
    folders = [server.folder, *([also] if also else [])]
    copies = {folder: server.folder.with_name(f"{folder.name}-before") for folder in folders}
    for folder, copy in copies.items():
        shutil.copytree(folder, copy, ignore=shutil.ignore_patterns("agents"))
    saboteur = Saboteur(*folders)

    def attempt(nth):
        for folder, copy in copies.items():
            shutil.rmtree(folder)
            shutil.copytree(copy, folder)
        saboteur.arm(fault, nth)
        return server.run(*command, popen=saboteur.popen)

    attempt(MOST_WRITES).ok()
    strikes = 0
    for nth in worth_trying(saboteur.writes):
        done = attempt(nth)
        # The number of writes varies a little from run to run.
        if saboteur.struck:
            strikes += 1
            yield done
    assert strikes > 10
    attempt(MOST_WRITES).ok()
    for copy in copies.values():
        shutil.rmtree(copy)
