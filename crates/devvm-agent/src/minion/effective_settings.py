"""A Salt module that tells how the minion's daemon would resolve its settings."""

import copy
from typing import Any

import salt.config
import salt.exceptions
import salt.version


def resolve(*names: str) -> dict[str, Any]:
    """The named settings, and each file that Salt reads, in order, with those that it sets."""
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
    return {"salt_version": salt.version.__version__, "settings": settings, "files": files}
