"""Lays a developer's files over the master's, in this process alone. It must run on Python 3.6."""

import contextlib
import filecmp
import functools
import inspect
import os
import shutil
from collections.abc import Callable
from typing import Any

import _devvm_states
import salt.utils.hashutils
import salt.utils.url
from salt.fileclient import RemoteClient


class Overlay:
    """`folder` has the developer's files in files/, and a cache of Salt's own in cache/."""

    def __init__(self, folder: str, saltenv: str) -> None:
        self.root, self.cache = os.path.join(folder, "files"), os.path.join(folder, "cache")
        self.saltenv = saltenv
        self.files: set[str] = set()
        self.folders: set[str] = set()
        for parent, _, names in os.walk(self.root):
            here = os.path.relpath(parent, self.root)
            self.folders.add(here)
            self.files.update(os.path.normpath(os.path.join(here, name)) for name in names)
        self.used: set[str] = set()

    def use_own_cache(self, opts: Any) -> None:
        """No other job may see these files. Salt's locks on state runs stay the real ones."""
        os.makedirs(self.cache, 0o700, exist_ok=True)
        for name in ("proc", "queues"):
            real = os.path.join(opts["cachedir"], name)
            os.makedirs(real, exist_ok=True)
            with contextlib.suppress(FileExistsError):
                os.symlink(real, os.path.join(self.cache, name))
        modules = os.path.join(self.cache, "extmods")
        synced_utils = os.path.join(opts["extension_modules"], "utils")
        others = [path for path in opts["utils_dirs"] if path != synced_utils]
        opts["utils_dirs"] = [os.path.join(modules, "utils"), *others]
        opts["cachedir"], opts["extension_modules"] = self.cache, modules

    def install(self) -> None:
        self.serve("get_file", self.fetch)
        self.serve("hash_file", self.hash)
        self.serve("hash_and_stat_file", self.hash_and_stat)
        self.amend("file_list", lambda found, prefix: unite(found, self.files, prefix))
        self.amend("dir_list", lambda found, prefix: unite(found, self.folders, prefix))
        self.amend("symlink_list", lambda links, _: self.without_own_paths(links))
        replace("get_state", self.find_state)

    def find_state(self, call: "dict[str, Any]", ask_master: "Callable[[], Any]") -> Any:
        """Salt tries x.sls first, so the master's would win over our x/init.sls."""
        stem = call["sls"].replace(".", "/")
        path = f"{stem}/init.sls"
        if call["saltenv"] != self.saltenv or path not in self.files or f"{stem}.sls" in self.files:
            return ask_master()
        _devvm_states.files[call["sls"]], source = path, f"salt://{path}"
        return {"source": source, "dest": call["self"].cache_file(source, self.saltenv)}

    def serve(self, method: str, answer: "Callable[..., Any]") -> None:
        """Has `answer` take the place of a method that is about one file, if that file is ours."""

        def choose(call: "dict[str, Any]", ask_master: "Callable[[], Any]") -> Any:
            if not call["path"].startswith("salt://"):
                return ask_master()
            path, saltenv = salt.utils.url.parse(call["path"])
            path = os.path.normpath(path.lstrip("|/"))
            if (saltenv or call["saltenv"]) != self.saltenv:
                return ask_master()
            if path not in self.files:
                return ask_master()
            self.used.add(path)
            return answer(path, call)

        replace(method, choose)

    def amend(self, method: str, change: "Callable[[Any, str], Any]") -> None:
        """Has `change` correct one of the master's listings."""

        def choose(call: "dict[str, Any]", ask_master: "Callable[[], Any]") -> Any:
            is_ours = call["saltenv"] == self.saltenv
            return change(ask_master(), call["prefix"].strip("/")) if is_ours else ask_master()

        replace(method, choose)

    def without_own_paths(self, links: "dict[str, str]") -> "dict[str, str]":
        return {path: links[path] for path in links.keys() - self.files - self.folders}

    def fetch(self, path: str, call: "dict[str, Any]") -> "str | bool":
        source, target = os.path.join(self.root, path), call["dest"]
        if not target:
            with call["self"]._cache_loc(path, self.saltenv, call["cachedir"]) as cached:
                target = cached
            # The master may have had a folder of this name.
            shutil.rmtree(target, ignore_errors=True)
        elif os.path.isdir(target) or target.endswith("/"):
            target = os.path.join(target, os.path.basename(path))
        if call["makedirs"]:
            os.makedirs(os.path.dirname(target), exist_ok=True)
        if not os.path.isdir(os.path.dirname(target)):
            return False
        if not (os.path.isfile(target) and filecmp.cmp(source, target, shallow=False)):
            shutil.copyfile(source, target)
        return str(target)

    def hash(self, path: str, call: "dict[str, Any]") -> "dict[str, str]":
        kind = call["self"].opts["hash_type"]
        digest = salt.utils.hashutils.get_hash(os.path.join(self.root, path), kind)
        return {"hsum": digest, "hash_type": kind}

    def hash_and_stat(self, path: str, call: "dict[str, Any]") -> "tuple[Any, Any]":
        return self.hash(path, call), list(os.stat(os.path.join(self.root, path)))


def unite(masters: "list[str]", own: "set[str]", prefix: str) -> "list[str]":
    return sorted({*masters, *(path for path in own if path.startswith(prefix))})


def replace(method: str, new: "Callable[..., Any]") -> None:
    """`new` gets the call's arguments by name, and a function that makes the original call."""
    original = getattr(RemoteClient, method)
    signature = inspect.signature(original)

    @functools.wraps(original)
    def call_new(*args: Any, **options: Any) -> Any:
        call = signature.bind(*args, **options)
        call.apply_defaults()
        return new(call.arguments, lambda: original(*args, **options))

    setattr(RemoteClient, method, call_new)
