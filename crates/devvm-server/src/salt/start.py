"""Starts a script in Salt's Python. Standard input has it and its modules, as JSON."""

import importlib.abc
import importlib.util
import json
import os
import sys
from typing import Any

sources: dict[str, str] = json.load(sys.stdin)


class Given(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name: str, *_: Any, **__: Any) -> Any:
        return importlib.util.spec_from_loader(name, self) if name in sources else None

    def exec_module(self, module: Any) -> None:
        exec(sources[module.__name__], module.__dict__)


# Salt would answer with its defaults.
for path in (sys.argv[1], f"{sys.argv[1]}.d"):
    try:
        os.close(os.open(path, os.O_RDONLY))
    except FileNotFoundError:
        pass
    except OSError as error:
        sys.exit(f"user {os.geteuid()} cannot read {path}: {error.strerror}")

sys.meta_path.insert(0, Given())

# Standard output is kept for the answer. What Salt or its modules print goes to standard error.
with os.fdopen(os.dup(1), "w") as output:
    os.dup2(2, 1)
    script: dict[str, Any] = {"__name__": "__main__"}
    exec(sources.pop("__main__"), script)
    json.dump(script["answer"], output)
