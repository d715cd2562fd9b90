"""SIGKILL, again and again, under load."""

import contextlib
import http.client
import random
import threading
from concurrent.futures import ThreadPoolExecutor

from helpers import api_login, enrolment, public_key, token
from lab.process import wait_for


def test_a_hundred_kills_lose_no_key_and_bring_none_back(master, server):
    server.change("vms_per_owner = 20", "vms_per_owner = 100000")
    login = api_login(server)
    kept, removed, stop = set(), set(), threading.Event()

    def insist(*request):
        """The answer, once there is one."""

        def attempt():
            with contextlib.suppress(OSError, http.client.HTTPException):
                return server.call(*request)

        answer = wait_for(attempt)
        assert answer.status == 200, answer.body
        return answer.body

    def client(seed):
        chance, mine = random.Random(seed), []
        for _ in range(20_000):
            if stop.is_set():
                return
            if mine and chance.random() < 0.4:
                machine, vm = mine.pop(chance.randrange(len(mine)))
                kept.remove(vm)
                insist("DELETE", "/v1/machine", machine)
                removed.add(vm)
            else:
                machine, request = token("machine"), enrolment()
                ticket = insist("POST", "/v1/tickets", login, {"machine_token": machine})
                insist("POST", "/v1/vms", ticket["pass"], request)
                kept.add(request["id"])
                mine.append((machine, request["id"]))

    public_key()
    chance = random.Random(0)
    with ThreadPoolExecutor(4) as pool:
        clients = [pool.submit(client, seed) for seed in range(4)]
        try:
            for _ in range(100):
                goal = len(kept) + 2 * len(removed) + chance.randint(1, 8)
                wait_for(lambda goal=goal: len(kept) + 2 * len(removed) >= goal, step=0.001)
                server.restart()
                were_kept, were_removed = set(kept), set(removed)
                accepted = master.keys()
                assert were_kept & kept <= accepted and not were_removed & accepted
        finally:
            stop.set()
        for done in clients:
            done.result()
    assert master.keys() == kept == set(server.vms()) and len(kept) > 20 and len(removed) > 20
    assert set(master.key_files().values()) == {public_key()}
