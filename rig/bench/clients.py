"""Calls to a server: many at once from devvm-burst, or joins one after another from a thread."""

import http.client
import json
import os
import threading
import time
from collections.abc import Sequence
from typing import Self

from lab.devvm import Server
from lab.load import new_id, token
from lab.process import run
from lab.salt import key_pair

CLIENTS = 16


def send(url: str, trust: object, calls: Sequence[object]) -> int:
    """Each call is on a new connection. Returns how many failed."""
    plan = {"endpoint": {"address": url, "trust": trust}, "clients": CLIENTS, "calls": calls}
    return int(run([os.environ["DEVVM_BURST"]], stdin=json.dumps(plan)).word)


def new_vm(public_key: str) -> dict[str, str]:
    """The body of an enrolment."""
    return {"id": new_id(), "public_key": public_key, "vm_token": token("vm")}


class Joins:
    """Inside `with`, a new VM joins every 50 ms, or as soon as the one before has its answer."""

    def __init__(self, server: Server) -> None:
        self.slowest, self.failed = 0.0, 0
        self._server, self._key = server, key_pair()[1]
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._keep_joining)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()

    def _keep_joining(self) -> None:
        while not self._stop.wait(0.05):
            started = time.monotonic()
            try:
                answer = self._server.call("POST", "/v1/vms", self._server.key, new_vm(self._key))
                self.failed += answer.status != 200
            except (OSError, http.client.HTTPException):
                self.failed += 1
            self.slowest = max(self.slowest, time.monotonic() - started)
