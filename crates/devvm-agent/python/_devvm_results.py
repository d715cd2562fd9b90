"""The files through which devvm's two hooks in Salt talk with devvm-agent.

Salt loads the hooks as log handlers, in the minion and in salt-call. That is the one kind of module
that every job has: a schedule uses neither the default returners nor the executors, a command line
replaces both, and a missing executor fails the job. They add no handler.

They must run on Python 3.6, and a fault in them must never reach a job.
"""

import contextlib
import fcntl
import json
import logging
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

HERE = Path(__file__).parent
RESULTS = HERE.parent / "results"
LAST_HIGHSTATE = RESULTS / "highstate.json"
# A highstate holds a lock on this file while it runs, and removes it once its result is written.
UNFINISHED = RESULTS / "unfinished.json"
# The last highstate's failed states or errors, with Salt's comments.
FAILURES = RESULTS / "failures.json"
# This file is there from a run of a developer's own states until the master's next highstate.
OWN_STATES = RESULTS / "own-states.json"
# This file is there while the daemon refuses highstates because of `minion_blackout`.
BLACKOUT = RESULTS / "blackout"

log = logging.getLogger(__name__)


def safely(work: "Callable[..., Any]", *args: Any) -> Any:
    """None if the work fails."""
    try:
        return work(*args)
    except Exception as error:
        log.debug("devvm: %s failed with %s", work.__name__, type(error).__name__)
        return None


def setting(name: str) -> Any:
    """One of the values that the agent has written for the hooks."""
    return json.loads((HERE / "settings.json").read_text(encoding="utf-8"))[name]


def write(path: Path, text: str, mode: int = 0o644) -> "IO[str]":
    """Returns the file, which is locked until it is closed."""
    handle, draft = tempfile.mkstemp(dir=str(RESULTS))
    file = os.fdopen(handle, "w")
    try:
        fcntl.flock(file, fcntl.LOCK_EX)
        os.write(handle, text.encode())
        os.chmod(draft, mode)
        os.replace(draft, str(path))
    except OSError:
        file.close()
        os.unlink(draft)
        raise
    return file


def remove(path: Path) -> None:
    with contextlib.suppress(FileNotFoundError):
        path.unlink()


def highstate_was_cut_short() -> bool:
    try:
        with UNFINISHED.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


def ask_for_a_report() -> None:
    """systemd watches for the flag. Without it, this starts the agent and does not wait."""
    command = setting("report_with")
    if not command:
        write(RESULTS / "pending", "").close()
        return
    nowhere = subprocess.DEVNULL
    subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)
