"""A Salt module that answers the agent's questions. It must run on Python 3.6."""

import copy
import json
import os
from typing import Any

import _devvm_states
import salt.config
import salt.exceptions
import salt.version

# Salt replaces these when it loads the module.
__opts__: Any = {}
__pillar__: Any = {}
__salt__: Any = {}


def resolve(*names: str) -> bool:
    """The named settings as the daemon would resolve them, and each file that Salt reads."""
    files: list[dict[str, Any]] = []
    read = salt.config._read_conf_file

    def read_and_record(path: str) -> Any:
        try:
            found = read(path)
        except salt.exceptions.SaltConfigurationError as error:
            files.append({"path": path, "settings": {}, "error": str(error)})
            return {}
        settings = {name: copy.deepcopy(found[name]) for name in names if name in found}
        files.append({"path": path, "settings": settings})
        return found

    salt.config._read_conf_file = read_and_record
    try:
        options = salt.config.minion_config("/etc/salt/minion")
    finally:
        salt.config._read_conf_file = read
    settings = {name: options.get(name) for name in names}
    return _answer(salt_version=salt.version.__version__, settings=settings, files=files)


def prove(function: str) -> bool:
    """Whether the function passes, and whether the daemon's start sets off scheduled states."""
    starts_states = _devvm_states.are_scheduled_at_the_start(__opts__, __pillar__)
    return _answer(passed=__salt__[function]() is True, starts_states=starts_states)


def _answer(**fields: Any) -> bool:
    """On a marked line of its own, since any grain or module may print too."""
    os.write(1, f"\ndevvm-answer {json.dumps(fields, default=str)}\n".encode())
    return True
