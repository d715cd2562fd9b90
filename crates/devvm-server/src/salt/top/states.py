"""Reads the top files of states, in every environment.

Whoever can push a branch writes one, and its Jinja is meant to run on minions. So none is rendered
here: its tags are dropped, which leaves the entries of all its branches.
"""

import re
from pathlib import Path
from typing import Any

import salt.fileserver
import yaml

from targets import Json, describe, entries_of


class StateTops:
    def __init__(self, master: Json, scratch: str) -> None:
        self.master = master
        self.files = salt.fileserver.Fileserver({**master, "extension_modules": scratch})
        self.texts: dict[str, str] = {}
        self.unread: list[str] = []

    def survey(self) -> Json:
        """The entries that apply by default, then those that a choice of saltenv adds."""
        names = sorted(set(self.files.envs()) - {"__env__"})
        tops = {env: self.entries_in(env) for env in names}
        by_default = self.merge(tops)
        added = [
            entry | {"choice": f"saltenv {env}"}
            for env, found in tops.items()
            for entry in found
            if entry["env"] == env and entry not in by_default
        ]
        return describe(by_default + added, self.texts)

    def merge(self, tops: dict[str, list[Json]]) -> list[Json]:
        """As Salt does for a minion that has chosen no saltenv."""
        strategy = self.master["top_file_merging_strategy"]
        if only := self.master.get("state_top_saltenv"):
            tops = {str(only): tops.get(str(only), [])}
        in_base = {entry["env"] for entry in tops.get("base", [])}

        def counts(file: str, part: str) -> bool:
            if strategy == "same":
                stands_in = file == self.master["default_top"] and tops.get(part) == []
                return part == file or stands_in
            is_own = part == file and part not in in_base
            return strategy == "merge_all" or file == "base" or is_own

        return [it for file, found in tops.items() for it in found if counts(file, it["env"])]

    def entries_in(self, env: str) -> list[Json]:
        found, seen = [], set()
        to_read = [self.master["state_top"].removeprefix("salt://")]
        while to_read:
            seen.add(name := to_read.pop())
            try:
                top = self.load(name, env)
                included = [f"{sls.replace('.', '/')}.sls" for sls in top.pop("include", [])]
                found += entries_of(top, self.master["nodegroups"])
            except Exception:
                # The error would quote the file, which may be a link to any other.
                self.unread.append(f"{name} of saltenv {env}, which cannot be read as plain YAML,")
                continue
            for other in set(included) - seen:
                if self.path(other, env):
                    to_read.append(other)
                else:
                    self.unread.append(f"what {name} of saltenv {env} includes")
        return [entry | {"file_env": env} for entry in found]

    def path(self, name: str, env: str) -> Any:
        return self.files.find_file(name, env).get("path")

    def load(self, name: str, env: str) -> Json:
        if not (path := self.path(name, env)):
            return {}
        text = self.texts[f"{name} of saltenv {env}"] = Path(path).read_text("utf-8-sig")
        text = re.sub(r"\{\{-?\s*saltenv\s*-?\}\}", lambda _: env, text)
        text = re.sub(r"\{%.*?%\}|\{#.*?#\}", "", text, flags=re.DOTALL)
        text = re.sub(r"\{\{.*?\}\}", "UNKNOWN", text, flags=re.DOTALL)
        return {str(part): body for part, body in (yaml.safe_load(text) or {}).items()}
