"""Notes how each highstate ends, for devvm-agent to report. It writes no comment or change.

Salt loads this as a log handler, in the minion and in salt-call. That is the one kind of module
that every job has: a schedule uses neither the default returners nor the executors, a command line
replaces both, and a missing executor fails the job. It adds no handler, and changes no result.

It must run on any Python that Salt does, and a fault in it must never reach the job.
"""

import functools
import json
import logging
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
RESULTS = HERE.parent / "results"
MOST_IDS = 5
LONGEST_TEXT = 200  # In bytes.
# Salt's result for a top file that does not render, or that matches nothing.
NO_STATES = "no_|-states_|-states_|-None"

log = logging.getLogger(__name__)


def setup_handlers() -> bool:
    safely(watch_highstates)
    safely(note_version)
    return False


def safely(work: "Callable[..., None]", *args: Any) -> None:
    try:
        work(*args)
    except Exception as error:
        log.debug("devvm: %s failed with %s", work.__name__, type(error).__name__)


def watch_highstates() -> None:
    import salt.state

    highstate = salt.state.HighState
    if hasattr(highstate, "devvm_has_run"):
        return
    call, close = highstate.call_highstate, highstate.__exit__

    @functools.wraps(call)
    def call_and_record(self: Any, *args: Any, **options: Any) -> Any:
        self.devvm_has_run = True
        is_partial = options.get("whitelist") or options.get("exclude")
        if is_partial or not is_for_a_highstate():
            return call(self, *args, **options)
        try:
            result = call(self, *args, **options)
        except Exception as error:
            safely(record, self, error)
            raise
        safely(record, self, result)
        return result

    @functools.wraps(close)
    def record_and_close(self: Any, *args: Any) -> Any:
        # With a broken pillar, `state.highstate` gives up before `call_highstate`.
        if not self.devvm_has_run and is_for_a_highstate():
            safely(record, self, None)
        return close(self, *args)

    highstate.devvm_has_run = False
    highstate.call_highstate, highstate.__exit__ = call_and_record, record_and_close


def is_for_a_highstate() -> bool:
    """Whether our wrapper was called by `state.highstate`, and not by `state.top` or the like."""
    return sys._getframe(2).f_code.co_name == "highstate"


def record(run: Any, result: Any) -> None:
    if run.opts.get("test") or getattr(run.state, "mocked", False):
        return
    has_states = isinstance(result, dict) and NO_STATES not in result
    states = sorted(result.items(), key=run_order) if has_states else []
    failed = [(tag, state) for tag, state in states if state.get("result") is False]
    passed = [state for _, state in states if state.get("result") is not False]
    # A tag also holds the state's `name`, which may be a command with a password in it.
    ids = [label(state.get("__id__") or tag.split("_|-")[1]) for tag, state in failed]
    outcome = "failed" if failed else "passed"
    summary = {
        "at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "outcome": outcome if has_states else why_no_results(run, result),
        "saltenv": label(run.opts.get("saltenv") or environments(run)),
        "pillarenv": label(run.opts.get("pillarenv")),
        "passed": len(passed),
        "changed": sum(1 for state in passed if state.get("changes")),
        "failed": len(failed),
        "failed_ids": [name for name in dict.fromkeys(ids) if name][:MOST_IDS],
    }
    write("highstate.json", json.dumps(summary))
    ask_for_a_report()


def run_order(item: "tuple[str, Any]") -> Any:
    return item[1].get("__run_num__", 0)


def why_no_results(run: Any, result: Any) -> str:
    if isinstance(result, Exception):
        return "crashed"
    if "_errors" in (run.opts.get("pillar") or {}):
        return "pillar_failed"
    if isinstance(result, dict) and "Unable to render" not in result[NO_STATES]["comment"]:
        return "no_states"
    return "not_compiled"


def environments(run: Any) -> str:
    states = [state for state in run.building_highstate.values() if isinstance(state, dict)]
    return ",".join(sorted({str(state["__env__"]) for state in states if "__env__" in state}))


def label(value: Any) -> "str | None":
    """Short and printable, as a report's texts must be."""
    text = "".join(c if c.isprintable() else " " for c in str(value or ""))
    return text.encode()[:LONGEST_TEXT].decode(errors="ignore").strip() or None


def note_version() -> None:
    import salt.version

    path = RESULTS / "salt-version"
    if not path.is_file() or path.read_text() != salt.version.__version__:
        write(path.name, salt.version.__version__)
        ask_for_a_report()


def write(name: str, text: str) -> None:
    with tempfile.NamedTemporaryFile("w", dir=RESULTS, delete=False) as draft:
        draft.write(text)
    os.chmod(draft.name, 0o644)
    os.replace(draft.name, RESULTS / name)


def ask_for_a_report() -> None:
    """systemd watches for the flag. Without it, this starts the agent and does not wait."""
    command = json.loads((HERE / "report-with.json").read_text())
    if not command:
        write("pending", "")
        return
    nowhere = subprocess.DEVNULL
    subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)
