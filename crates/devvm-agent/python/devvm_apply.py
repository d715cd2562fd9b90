"""An executor with which one salt-call proves the enrolment, syncs modules and applies states.

The agent starts `salt-call state.apply` with it. Once Salt has signed in, it says so, and reads the
request from standard input, so that no pillar is in any arguments. It must run on Python 3.6.
"""

import contextlib
import copy
import glob
import json
import os
import select
import signal
import threading
from collections.abc import Callable
from typing import Any

import _devvm_states as states
import salt.config
import salt.exceptions
import salt.loader
import salt.minion
import salt.payload
import salt.state
import salt.utils.dictupdate
import salt.version
from _devvm_overlay import Overlay
from _devvm_progress import Progress
from _devvm_sync import sync_modules
from salt.fileclient import RemoteClient

# Salt replaces this when it loads the module.
__context__: Any = {}

# What these modules use of Salt's insides.
NEEDED = {
    salt.state.State: "call call_chunk",
    salt.minion.MinionBase: "gen_modules",
    RemoteClient: "_cache_loc dir_list file_list get_file get_state hash_and_stat_file hash_file "
    "symlink_list",
}
# New grains may match other environments in the top file, which may bring grains again.
MOST_SYNCS = 3


class Refusal(Exception):
    """Why no state is run."""


def execute(opts: Any, _data: Any, _function: Any, _args: Any, kwargs: "dict[str, Any]") -> Any:
    restore_job_file = remove_job_file(opts)
    tell("signed_in", starts_states=states.are_scheduled_at_the_start(opts, opts["pillar"]))
    with open(0, "rb", closefd=False) as requests:
        run = Run(opts, json.loads(requests.read().decode()))
    threading.Thread(target=end_with_the_agent, daemon=True).start()
    try:
        run.prepare()
        restore_job_file()
        # By its id, Salt tells whether this job is ahead of a queued one.
        job = {name: value for name, value in kwargs.items() if name.startswith("__pub_")}
        result = run.call_states(job)
    except (Refusal, salt.exceptions.SaltException) as error:
        result = [str(error)]
        __context__["retcode"] = 1
    with contextlib.suppress(salt.exceptions.SaltException):
        run.tidy_up()
    own_files = sorted(run.overlay.used) if run.overlay else []
    tell("result", test=run.progress.is_test, own_files=own_files, **states.describe(result))
    return result


def end_with_the_agent() -> None:
    """An agent that is killed cannot stop this run, and what its states have started."""
    output = select.poll()
    output.register(1, select.POLLERR)
    output.poll()
    os.killpg(0, signal.SIGTERM)


def tell(event: str, **fields: Any) -> None:
    """On a marked line of its own, since any module may print too."""
    with open(1, "wb", closefd=False) as events:
        events.write(f"\ndevvm-event {json.dumps({event: fields})}\n".encode())


def remove_job_file(opts: Any) -> "Callable[[], None]":
    """Until its states begin, this job must not make Salt refuse others, as at the daemon's start.

    Returns the function that puts the file back.
    """
    own = {}
    for path in glob.glob(os.path.join(glob.escape(opts["cachedir"]), "proc", "*")):
        with contextlib.suppress(Exception), open(path, "rb") as file:
            content = file.read()
            if salt.payload.loads(content)["pid"] == os.getpid():
                own[path] = content
                os.remove(path)

    def restore() -> None:
        for path, content in own.items():
            with open(path, "wb") as restored:
                restored.write(content)

    return restore


class Run:
    def __init__(self, opts: Any, request: "dict[str, Any]") -> None:
        self.real_opts, self.opts, self.request = opts, copy.deepcopy(opts), request
        self.progress = Progress(tell)
        self.overlay: Overlay | None = None
        self.minion = salt.minion.MinionBase(self.opts)
        self.has_synced = False

    def prepare(self) -> None:
        check_salt()
        states.note_files()
        self.progress.watch()
        # The recorder leaves such a run out.
        self.opts["devvm_own_states"] = self.request["is_own"]
        self.opts["autoload_dynamic_modules"] = False
        if self.request["overlay"]:
            self.overlay = Overlay(self.request["overlay"], self.opts["saltenv"] or "base")
            self.overlay.use_own_cache(self.opts)
            self.overlay.install()
        self.sync()

    def sync(self) -> None:
        """Salt itself syncs only after it has read the top file, too late for custom grains."""
        needs_base = bool(self.request["states"] or self.overlay)
        # Salt has gathered the grains with the modules of its real cache.
        is_stale = self.overlay and any(map(has_custom_grains, (self.opts, self.real_opts)))
        self.load_modules()
        for _ in range(MOST_SYNCS):
            if not (sync_modules(self.minion, needs_base) or is_stale):
                return
            self.has_synced, is_stale = True, False
            self.opts["grains"] = salt.loader.grains(self.opts, force_refresh=True)
            self.opts["pillar"] = states.compile_pillar(self.opts)
            self.load_modules()

    def tidy_up(self) -> None:
        if self.has_synced and not self.overlay:
            # The daemon's own highstate would find nothing left to sync, and keep its old grains.
            self.minion.functions["saltutil.refresh_pillar"]()
        if self.request["pillar_files"] or (self.has_synced and self.overlay):
            # The master keeps the grains and the pillar of the last request, and targets by them.
            states.compile_pillar(self.real_opts if self.overlay else self.opts)

    def load_modules(self) -> None:
        context = __context__.value()
        context.clear()
        self.minion.gen_modules(context=context)

    def call_states(self, job: "dict[str, Any]") -> Any:
        # With a number, Salt waits for another run. With `True`, it would apply nothing.
        options = {**job, "queue": 99, "pillar": self.own_pillar() or None}
        if self.request["is_own"]:
            # Salt keeps the rendered states under this name, for a later job with `cache=True`.
            options["cache_name"] = "devvm"
        if self.request["test"]:
            options["test"] = True
        args = [self.request["states"]] if self.request["states"] else []
        data = {"fun": "state.apply", "arg": args, **options}
        function = self.minion.functions["state.apply"]
        for name in self.executors_of_the_box():
            result = self.minion.executors[f"{name}.execute"](
                self.opts, data, function, args, options
            )
            if result is not None:
                return result
        raise Refusal("none of the minion's `module_executors` has run the states")

    def executors_of_the_box(self) -> "list[str]":
        """Ours has taken their place."""
        own = salt.config.minion_config(self.opts["conf_file"]).get("module_executors")
        names = [own] if isinstance(own, str) else own or ["direct_call"]
        for name in names:
            # That one starts another salt-call, with the pillar in its arguments and no overlay.
            if name == "sudo" or f"{name}.execute" not in self.minion.executors:
                raise Refusal(f"devvm cannot use `{name}` of the minion's `module_executors`")
        return list(names)

    def own_pillar(self) -> Any:
        pillar = self.request["pillar"]
        for file in self.request["pillar_files"]:
            try:
                found = self.minion.functions["slsutil.renderer"](string=file["text"] + "\n")
            except salt.exceptions.SaltRenderError as error:
                why = f"{error}{states.missing_line(error)}"
                raise Refusal(f"{file['name']} does not render: {why}") from None
            if not isinstance(found or {}, dict):
                raise Refusal(f"{file['name']} must hold keys with their values, as a pillar does")
            pillar = salt.utils.dictupdate.merge(pillar, found or {}, "recurse")
        return pillar


def has_custom_grains(opts: Any) -> bool:
    return bool(glob.glob(os.path.join(glob.escape(opts["extension_modules"]), "grains", "*")))


def check_salt() -> None:
    for owner, names in NEEDED.items():
        for name in names.split():
            if not hasattr(owner, name):
                version = salt.version.__version__
                raise Refusal(f"Salt {version} lacks {owner.__name__}.{name}, which devvm needs")
