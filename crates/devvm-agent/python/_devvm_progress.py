"""Tells when each state starts and ends. It must run on Python 3.6.

Salt's own events are no help. Their numbers skip and pass the total, some states end twice, and
they put each whole result on the master's bus.
"""

import functools
import os
from collections.abc import Callable
from typing import Any

import _devvm_states
from salt.state import State


def tag_of(low: Any) -> str:
    """The key of a state's result."""
    return "{state}_|-{__id__}_|-{name}_|-{fun}".format(**low)


class Progress:
    def __init__(self, tell: "Callable[..., None]") -> None:
        self.tell, self.pid = tell, os.getpid()
        self.ended: set[str] = set()
        self.total = 0
        # Whether Salt only pretends, which the minion's settings, grains or pillar may ask for.
        self.is_test = False
        self.run: Any = None
        self.is_in_a_state = False

    def watch(self) -> None:
        call, call_chunk = State.call, State.call_chunk

        @functools.wraps(call)
        def start_and_call(run: Any, low: Any, *args: Any, **options: Any) -> Any:
            if self.is_nested():
                return call(run, low, *args, **options)
            self.tell("running", **self.place(low))
            self.is_in_a_state = True
            try:
                return call(run, low, *args, **options)
            finally:
                self.is_in_a_state = False

        # Unlike `call`, this also sees a state that is skipped because of its requisites.
        @functools.wraps(call_chunk)
        def call_and_end(run: Any, low: Any, results: Any, *args: Any, **options: Any) -> Any:
            if self.is_nested():
                return call_chunk(run, low, results, *args, **options)
            if run is not self.run:
                self.run, self.ended = run, set()
                # Salt 3008 lists a state twice if another has a `prereq` on it.
                self.total = len(set(map(tag_of, args[0])))
                self.is_test = bool(run.opts.get("test"))
            returned = call_chunk(run, low, results, *args, **options)
            self.end(low, results)
            return returned

        State.call, State.call_chunk = start_and_call, call_and_end

    def is_nested(self) -> bool:
        """A state may apply states of its own, and a parallel one does so in another process."""
        return self.is_in_a_state or os.getpid() != self.pid

    def end(self, low: Any, results: Any) -> None:
        tag = tag_of(low)
        if tag in self.ended or tag not in results:
            return
        state = _devvm_states.describe_state(tag, results[tag])
        is_unfinished = bool(low.get("parallel")) and "separate process" in state["comment"]
        self.tell("ended", state=None if is_unfinished else state, **self.place(low))
        self.ended.add(tag)

    def place(self, low: Any) -> "dict[str, Any]":
        number = len(self.ended) + 1
        label = _devvm_states.text("{state}.{fun} {__id__}".format(**{"__id__": "", **low}))
        # `listen` adds states at the end.
        return {"at": {"number": number, "total": max(self.total, number), "label": label}}
