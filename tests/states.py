"""Three state trees, and what a guest's report must say after each."""

from typing import NamedTuple

from lab.process import wait_for, write

SECRET = "hunter2-from-the-pillar"
FIRST = f"motd: {{test.succeed_with_changes: [{{name: {SECRET}}}]}}\n"


class Tree(NamedTuple):
    sls: str
    health: str
    report: dict
    verdict: str


TREES = {
    "passing": Tree(
        FIRST + "install-tools: test.succeed_without_changes\n",
        "ok",
        {"outcome": "passed", "passed": 2, "changed": 1, "failed": 0, "saltenv": "base"},
        "passed: 2 states, 1 changed",
    ),
    "failing": Tree(
        FIRST
        + f"""
install-tools:
  test.configurable_test_state: [name: {SECRET}, result: false, comment: {SECRET}]
""",
        "highstate_failed",
        {"outcome": "failed", "passed": 1, "failed": 1, "failed_ids": ["install-tools"]},
        "failed in 1 of 2 states: install-tools",
    ),
    "not compiling": Tree(
        f"{{{{ raise('{SECRET}') }}}}\n",
        "highstate_failed",
        {"outcome": "not_compiled", "passed": 0, "failed_ids": []},
        "failed: its states did not compile",
    ),
}


def serve(master, tree):
    write(master.root / "srv/salt/top.sls", "base: {'*': [common]}\n")
    write(master.root / "srv/salt/common.sls", TREES[tree].sls)


def highstate_of(server, vm_id):
    return server.vms()[vm_id]["report"]["highstate"] or {}


def hears_of(server, vm_id, tree, health=None):
    """Waits until the server has this tree's result. Its own health is that of a connected VM."""
    wanted = TREES[tree].report
    wait_for(lambda: wanted.items() <= highstate_of(server, vm_id).items())
    wait_for(lambda: server.vms()[vm_id]["health"] == (health or TREES[tree].health))
