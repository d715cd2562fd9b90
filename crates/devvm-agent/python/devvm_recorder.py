"""Notes how each highstate of the master's states ends.

Its summary, from which reports are made, has no comment or change. Those of failed states go to a
file that only the minion's user can read.

It changes one result: a highstate is refused if the pillarenv that the VM's owner chose is unknown.
"""

import functools
import json
import os
import threading
import time
import uuid
from pathlib import Path
from typing import IO, Any

import _devvm_results as results
import _devvm_states
from _devvm_results import safely
from _devvm_states import NO_STATES

MOST_NAMES = 5
LONGEST_TEXT = 200  # In bytes.
# With any of these, a run says nothing of how the master configures this VM.
NOT_THE_REAL_THING = ("mods", "test", "Test", "mock", "exclude", "whitelist", "localconfig")

# Its `run` is the highstate that this thread was asked for, until Salt begins that.
asked = threading.local()


def setup_handlers() -> bool:
    safely(watch_highstates)
    safely(_devvm_states.note_files)
    safely(note_version)
    return False


def watch_highstates() -> None:
    """Wraps the function that a job calls, which may give up early, and the run itself."""
    from salt.loader.lazy import LoadedFunc
    from salt.state import HighState

    if hasattr(HighState, "devvm_is_watching"):
        return
    call_function, call_highstate = LoadedFunc.__call__, HighState.call_highstate

    def call_and_record(*call: Any, **options: Any) -> Any:
        function = call[0]
        is_named = function.name in ("state.apply", "state.highstate")
        if not (is_named and safely(counts, function.loader.opts, call[1:], options)):
            return call_function(*call, **options)
        run = asked.run = Run(function.loader.opts)
        try:
            result = call_function(*call, **options)
        except Exception:
            safely(run.end, "crashed")
            raise
        else:
            if run.highstate is None:
                safely(run.end_before_the_states, result)
            safely(run.keep_failures, result)
            return result
        finally:
            asked.run = None
            safely(run.let_go)

    @functools.wraps(call_highstate)
    def begin_and_record(self: Any, *args: Any, **options: Any) -> Any:
        run, asked.run = getattr(asked, "run", None), None
        if run is None:
            return call_highstate(self, *args, **options)
        safely(run.begin, self)
        if safely(lacks_chosen_pillarenv, self.opts):
            safely(run.end, "unknown_pillarenv")
            name = self.opts["pillarenv"]
            return [f"devvm: the master has no pillarenv {name}, or no pillar for this VM in it"]
        result = call_highstate(self, *args, **options)
        safely(run.end_with, result)
        return result

    HighState.devvm_is_watching = True
    LoadedFunc.__call__, HighState.call_highstate = call_and_record, begin_and_record


def counts(opts: Any, args: "tuple[Any, ...]", options: "dict[str, Any]") -> bool:
    """The first argument is `mods` or `test`."""
    is_whole = not any(args[:1]) and not any(options.get(name) for name in NOT_THE_REAL_THING)
    is_the_masters = opts["file_client"] == "remote" and not opts.get("devvm_own_states")
    return is_whole and is_the_masters and opts["id"] == results.setting("id")


class Run:
    def __init__(self, opts: Any) -> None:
        self.id, self.opts = uuid.uuid4().hex, opts
        self.highstate: Any = None
        self.lock: IO[str] | None = None
        self.has_ended = False

    def begin(self, highstate: Any) -> None:
        """Leaves the result that will stand if the run is killed, or fills the disk."""
        self.highstate, self.opts = highstate, highstate.opts
        if results.highstate_was_cut_short():
            results.UNFINISHED.replace(results.LAST_HIGHSTATE)
        self.lock = self.write(results.UNFINISHED, "unfinished", {})

    def end_before_the_states(self, result: Any) -> None:
        """A run that Salt refuses or queues because another is under way leaves no result."""
        if isinstance(result, dict) and result.get("comment") == "Disabled":
            self.end("disabled")
        elif isinstance(result, list) and "Pillar failed to render" in str(result[:1]):
            self.end("pillar_failed")

    def end_with(self, result: Any) -> None:
        if not isinstance(result, dict) or not result or NO_STATES in result:
            self.end(self.why_no_states(result))
        elif self.opts.get("test"):
            self.end("test_mode")
        else:
            has_failed = any(state.get("result") is False for state in result.values())
            self.end("failed" if has_failed else "passed", result)
            results.remove(results.OWN_STATES)

    def why_no_states(self, result: Any) -> str:
        if "_errors" in (self.opts.get("pillar") or {}):
            return "pillar_failed"
        saltenv = self.opts.get("saltenv")
        if saltenv and not {saltenv, "__env__"} & set(self.highstate.client.envs()):
            return "unknown_saltenv"
        if isinstance(result, dict) and "Unable to render" not in str(result):
            return "no_states"
        return "not_compiled"

    def end(self, outcome: str, states: "dict[str, Any] | None" = None) -> None:
        self.write(results.LAST_HIGHSTATE, outcome, states or {}).close()
        results.remove(results.UNFINISHED)
        self.has_ended = True

    def keep_failures(self, result: Any) -> None:
        if self.has_ended:
            run = _devvm_states.describe(result)
            run["states"] = [state for state in run.get("states", []) if state["result"] is False]
            results.write(results.FAILURES, json.dumps({"run": self.id, **run}), 0o600).close()
            if results.OWN_STATES.exists():
                # No state has run, so the mark stays. But its failures are no longer the last.
                results.write(results.OWN_STATES, "{}").close()

    def let_go(self) -> None:
        if self.lock:
            self.lock.close()
        results.ask_for_a_report()

    def write(self, path: Path, outcome: str, states: "dict[str, Any]") -> "IO[str]":
        text = json.dumps(self.summary(outcome, states))
        try:
            return results.write(path, text)
        except OSError:
            # The earlier result must not stand in for this one. On a full disk, this makes room.
            results.remove(results.LAST_HIGHSTATE)
            return results.write(path, text)

    def summary(self, outcome: str, states: "dict[str, Any]") -> "dict[str, Any]":
        in_order = _devvm_states.in_order(states)
        failed = [(tag, state) for tag, state in in_order if state.get("result") is False]
        causes = [(tag, state) for tag, state in failed if not _devvm_states.only_followed(state)]
        passed = [(tag, state) for tag, state in in_order if state.get("result") is not False]
        changed = [(tag, state) for tag, state in passed if state.get("changes")]
        grains = [state["name"] for tag, state in changed if tag.startswith("grains_|-")]
        chosen = results.setting("grains")
        return {
            "at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            "run": self.id,
            "fun": "state.highstate",
            "pid": os.getpid(),
            "outcome": outcome,
            "saltenv": label(self.opts.get("saltenv") or self.environments()),
            "pillarenv": label(self.opts.get("pillarenv")),
            "passed": len(passed),
            "changed": len(changed),
            "failed": len(failed),
            "failed_ids": first([_devvm_states.state_id(tag, it) for tag, it in causes]),
            "overridden_grains": first([it for it in grains if str(it).split(":")[0] in chosen]),
        }

    def environments(self) -> str:
        states = self.highstate.building_highstate.values() if self.highstate else []
        names = {str(it["__env__"]) for it in states if isinstance(it, dict) and "__env__" in it}
        return ",".join(sorted(names))


def lacks_chosen_pillarenv(opts: Any) -> bool:
    """Salt answers an unknown pillarenv with no error, so this compares with a made-up one.

    Where every pillarenv gives the same pillar, the name does no harm.
    """
    chosen = results.setting("pillarenv")
    if not chosen or opts.get("pillarenv") != chosen:
        return False
    # The chosen one comes first and last, since the master caches the first pillar or the latest.
    own = pillar_in(opts, chosen)
    unknown = pillar_in(opts, "devvm-no-such-environment")
    again = pillar_in(opts, chosen)
    # An ext_pillar may give a new value each time, such as a token.
    changing = {key for key in own if own[key] != again.get(key)}

    def is_like_own(other: Any) -> bool:
        return all(own.get(key) == other.get(key) for key in {*own, *other} - changing)

    if not is_like_own(unknown):
        return False
    is_missing = own.keys() <= {"devvm"} or not is_like_own(pillar_in(opts, None))
    pillar_in(opts, chosen)
    return bool(is_missing)


def pillar_in(opts: Any, pillarenv: "str | None") -> Any:
    return _devvm_states.compile_pillar(dict(opts, pillarenv=pillarenv))


def first(names: "list[Any]") -> "list[str]":
    return [name for name in dict.fromkeys(map(label, names)) if name][:MOST_NAMES]


def label(value: Any) -> "str | None":
    """Short and printable, as a report's texts must be."""
    text = "".join(c if c.isprintable() else " " for c in str(value or ""))
    return text.encode()[:LONGEST_TEXT].decode(errors="ignore").strip() or None


def note_version() -> None:
    import salt.version

    path = results.RESULTS / "salt-version"
    if not path.is_file() or path.read_text() != salt.version.__version__:
        results.write(path, salt.version.__version__).close()
        results.ask_for_a_report()
