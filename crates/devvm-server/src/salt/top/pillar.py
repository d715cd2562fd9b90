"""Renders the top files of pillar for one id, with Salt's own code, as the master does each day.

It renders no pillar file, and writes only to a scratch cache.
"""

import sys
from pathlib import Path
from typing import Any

import salt.config
import salt.pillar

from targets import Json, describe, entries_of

SHARED = """file_roots pillar_roots nodegroups renderer state_top top_file_merging_strategy
    pillar_source_merging_strategy env_order default_top pillarenv"""


class PillarTops:
    def __init__(self, master: Json, scratch: str, minion_id: str) -> None:
        self.master = master
        opts = salt.config.apply_minion_config({"id": minion_id, "root_dir": scratch})
        opts.update({name: master[name] for name in SHARED.split() if name in master})
        opts.update(file_client="local", cachedir=scratch, grains={"id": minion_id}, pillar={})
        self.pillar = salt.pillar.Pillar(opts, opts["grains"], minion_id, None)
        self.texts: dict[str, str] = {}
        self.unread: list[str] = []
        self.watch_renders()

    def watch_renders(self) -> None:
        """Collects the files that Salt renders: the top files, and those they include."""
        render = salt.pillar.compile_template

        def noting(template: Any, *args: Any, **options: Any) -> Any:
            if (path := Path(str(template))).is_file():
                self.texts[str(path)] = path.read_text(errors="replace")
            return render(template, *args, **options)

        salt.pillar.compile_template = noting

    def survey(self) -> Json:
        """The entries that apply by default, then those that a choice of pillarenv adds."""
        try:
            by_default = self.current()
        except ValueError as error:
            sys.exit(str(error))
        added = []
        for env in sorted(self.master["pillar_roots"].keys() - {"__env__"}):
            self.pillar.opts["pillarenv"] = env
            choice = f"pillarenv {env}"
            try:
                added += [it | {"choice": choice} for it in self.current() if it not in by_default]
            except Exception:
                self.unread.append(f"the {choice}, whose top file does not render,")
        return describe(by_default + added, self.texts)

    def current(self) -> list[Json]:
        top, errors = self.pillar.get_top()
        if errors:
            raise ValueError(f"the pillar's top file does not render: {' '.join(errors)}")
        # Where an environment is set, Salt skips a top file's parts for the others.
        chosen = self.pillar.opts["pillarenv"]
        top = {env: body for env, body in top.items() if chosen in (None, env)}
        return entries_of(top, self.master["nodegroups"])
