"""Clients that join, renew and destroy without pause, and keep what they were promised."""

import base64
import hashlib
import http.client
import os
import random
import secrets
import threading
import time
from collections.abc import Sequence
from typing import Any, Self

from lab.devvm import Answer, Server
from lab.salt import key_pair


def token(kind: str, payload: bytes | None = None) -> str:
    """A credential's text, by docs/reference.md and without our code."""
    payload = payload or os.urandom(32)
    body = base64.b32encode(payload + hashlib.sha256(payload).digest()[:4])
    return f"devvm_{kind}_{body.decode().rstrip('=').lower()}"


def new_id(prefix: str = "linux-dev-vm-") -> str:
    return prefix + "".join(map(secrets.choice, ["0123456789", "abcdef"] * 8))


class Load:
    """Runs inside `with`. A request is repeated, at any server, until one has answered it."""

    def __init__(self, servers: Sequence[Server], clients: int = 4, most: int = 30) -> None:
        self.servers, self.most = servers, most
        self.alive: dict[str, str] = {}
        self.answered, self.interrupted = 0, 0
        self._faults: list[BaseException] = []
        self._key, self._stop = key_pair()[1], threading.Event()
        self._threads = [threading.Thread(target=self._client, args=[n]) for n in range(clients)]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()
        if self._faults:
            raise self._faults[0]

    def go_on(self, requests: int) -> None:
        """Returns once that many more have been answered."""
        target, deadline = self.answered + requests, time.monotonic() + 120
        while self.answered < target and not self._faults:
            if time.monotonic() > deadline:
                raise TimeoutError("the clients are getting no answers")
            time.sleep(0.002)

    def _client(self, seed: int) -> None:
        chance, own = random.Random(seed), list[str]()
        try:
            while not self._stop.is_set():
                if chance.random() > len(own) / self.most:
                    vm, vm_token = new_id(), token("vm")
                    body = {"id": vm, "public_key": self._key, "vm_token": vm_token}
                    self._insist(chance, "POST", "/v1/vms", self.servers[0].key, body)
                    self.alive[vm] = vm_token
                    own.append(vm)
                else:
                    self._insist(chance, "POST", "/v1/vm/renew", self.alive[chance.choice(own)])
                    vm = own.pop(chance.randrange(len(own)))
                    self._insist(chance, "DELETE", "/v1/vm", self.alive.pop(vm))
        except BaseException as fault:
            self._faults.append(fault)

    def _insist(self, chance: random.Random, *request: Any) -> Answer:
        deadline = time.monotonic() + 90
        while time.monotonic() < deadline:
            try:
                answer = chance.choice(self.servers).call(*request)
            except ConnectionRefusedError:
                answer = None
            except (OSError, http.client.HTTPException):
                answer = None
                self.interrupted += 1
            if answer and answer.status == 200:
                self.answered += 1
                return answer
            if answer and answer.status != 503:
                raise AssertionError(f"{request[:2]} got {answer.status}: {answer.body}")
            time.sleep(0.02)
        raise TimeoutError(f"no server answered {request[:2]}")
