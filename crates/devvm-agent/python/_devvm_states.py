"""What all of devvm's Python in Salt needs to know of states. It must run on Python 3.6."""

import functools
import re
from typing import Any

# Salt's result for a top file that does not render, or that matches nothing.
NO_STATES = "no_|-states_|-states_|-None"
# A scheduled job with none of these first runs when the daemon starts.
NOT_AT_THE_START = {"run_on_start", "when", "cron", "once", "splay"}
LONGEST_TEXT = 64 * 1024

# The file of each SLS that this process has fetched. Salt's results name only the SLS.
files: "dict[str, str]" = {}
# For each SLS that has not rendered, what `missing_line` says.
lines: "dict[str, str]" = {}


def note_files() -> None:
    import salt.state
    from salt.exceptions import SaltRenderError
    from salt.fileclient import Client

    if hasattr(Client, "devvm_is_watching"):
        return
    get_state, render = Client.get_state, salt.state.compile_template

    @functools.wraps(get_state)
    def get_and_note(client: Any, sls: str, *args: Any, **options: Any) -> Any:
        found = get_state(client, sls, *args, **options)
        if found:
            files[sls] = found["source"][len("salt://") :]
        return found

    @functools.wraps(render)
    def render_and_note(*args: Any, **options: Any) -> Any:
        try:
            return render(*args, **options)
        except SaltRenderError as error:
            # The seventh argument is the SLS.
            lines.update(dict.fromkeys(args[6:7], missing_line(error)))
            raise

    Client.devvm_is_watching = True
    Client.get_state, salt.state.compile_template = get_and_note, render_and_note


def missing_line(error: Any) -> str:
    """With the quick YAML parser, Salt knows an error's line and leaves it out of the message."""
    return f"; line {error.line_num}" if error.line_num and not error.buffer else ""


def describe(result: Any) -> "dict[str, Any]":
    """What `state.apply` has returned, as a `StateRun`: its states, or why none has run."""
    if isinstance(result, dict) and NO_STATES in result:
        result = [result[NO_STATES]["comment"]]
    elif isinstance(result, dict) and result.get("comment") == "Disabled":
        result = [result["name"]]
    if isinstance(result, dict) and all("_|-" in tag for tag in result):
        return {"states": [describe_state(tag, state) for tag, state in in_order(result)]}
    errors = result if isinstance(result, list) else [result]
    return {"errors": [describe_error(text(error)) for error in errors]}


def in_order(states: "dict[str, Any]") -> "list[tuple[str, Any]]":
    """Each state with its tag, as they ran."""
    return sorted(states.items(), key=lambda item: item[1].get("__run_num__", 0))


def state_id(tag: str, state: "dict[str, Any]") -> Any:
    """A tag also holds the state's `name`, which may be a command with a password in it."""
    return state.get("__id__") or tag.split("_|-")[1]


def describe_state(tag: str, state: "dict[str, Any]") -> "dict[str, Any]":
    module, *_, function = tag.split("_|-")
    comment, result = state.get("comment") or "", state.get("result")
    return {
        "id": text(state_id(tag, state)),
        "function": text(f"{module}.{function}"),
        "file": files.get(state.get("__sls__", "")),
        "result": None if result is None else bool(result),
        "only_followed": only_followed(state),
        "comment": text("\n".join(map(str, comment)) if isinstance(comment, list) else comment),
        "changes": plain(state.get("changes") or {}),
        "seconds": float(str(state.get("duration", 0)).split()[0]) / 1000,
    }


def only_followed(state: "dict[str, Any]") -> bool:
    """Whether Salt has left the state out because one that it needs has failed."""
    comment = str(state.get("comment"))
    return state.get("result") is False and comment.startswith("One or more requisite failed")


def describe_error(error: str) -> "dict[str, Any]":
    named = re.search(r"SLS '(?:[^:']+:)?([^']+)'", error)
    sls = named.group(1) if named else ""
    return {"file": files.get(sls), "text": error + lines.get(sls, "")}


def text(value: Any) -> str:
    """Valid Unicode, which a file's name need not be."""
    whole = str(value).encode(errors="replace").decode()
    if len(whole) <= LONGEST_TEXT:
        return whole
    return f"{whole[: LONGEST_TEXT // 2]}\n...\n{whole[-LONGEST_TEXT // 2 :]}"


def plain(value: Any, depth: int = 0) -> Any:
    """Only what every reader of JSON takes."""
    if isinstance(value, dict) and depth < 20:
        return {text(key): plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, (list, tuple)) and depth < 20:
        return [plain(item, depth + 1) for item in value]
    return value if value is None or isinstance(value, int) else text(value)


def compile_pillar(opts: Any) -> Any:
    """Asks the master anew, with the grains and environments of `opts`."""
    import salt.pillar

    pillar = salt.pillar.get_pillar(opts, opts["grains"], opts["id"], opts["saltenv"])
    try:
        return pillar.compile_pillar()
    finally:
        pillar.destroy()


def are_scheduled_at_the_start(opts: Any, pillar: Any) -> bool:
    """Whether the daemon's start sets off states, by a schedule in its settings or its pillar."""
    schedules = [source.get("schedule") for source in (opts, pillar)]
    jobs = [job for it in schedules if isinstance(it, dict) for job in it.values()]
    return any(
        "state." in str(job.get("function"))
        and (job.get("run_on_start") or not NOT_AT_THE_START & job.keys())
        for job in jobs
        if isinstance(job, dict)
    )
