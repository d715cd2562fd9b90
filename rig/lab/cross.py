"""The programs that rig/cross builds for other platforms, and the ways to run them here."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Self

from lab.needs import require
from lab.process import Argv, environment, run, write


def cross_folder() -> Path:
    return Path(os.environ["DEVVM_RIG"], "cross")


def built_for(platform: str) -> Path:
    """The folder of that platform's programs."""
    require(f"cross-{platform}")
    folder = cross_folder() / "programs" / platform
    if not folder.is_dir():
        raise RuntimeError(f"nothing is built for {platform}: use scripts/test-platforms")
    return folder


def launched_by(launcher: Argv, programs: Path, folder: Path) -> Path:
    """Fills `folder` with a script for each of the programs, which runs it through `launcher`."""
    for program in programs.iterdir():
        command = shlex.join(map(str, [*launcher, program]))
        write(
            folder / program.name.removesuffix(".exe"), f'#!/bin/sh\nexec {command} "$@"\n'
        ).chmod(0o755)
    return folder


class Wine:
    """A new Windows in `folder`. Leaving `with` ends its processes, and no other Wine's."""

    def __init__(self, folder: Path) -> None:
        self.drive_c = folder / "drive_c"
        self.env = {
            "WINEPREFIX": str(folder),
            "WINEDEBUG": "-all",
            # No downloads of .NET or a browser, and no entries in this machine's menus.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
            "LC_ALL": "C.UTF-8",
        }
        self.launcher = ["env", *(f"{name}={value}" for name, value in self.env.items()), "wine"]
        folder.mkdir(exist_ok=True)

    def __enter__(self) -> Self:
        # Wine's services stay up from here on. They must not inherit a pipe, or its reader would
        # wait for ever.
        for argv in (["wineserver", "--persistent"], ["wine", "wineboot", "--init"]):
            quiet = subprocess.DEVNULL
            subprocess.run(argv, env=environment(self.env), stdout=quiet, stderr=quiet, check=True)
        shutil.copy(cross_folder() / "bcryptprimitives.dll", self.drive_c / "windows/system32")
        return self

    def __exit__(self, *_: object) -> None:
        run(["wineserver", "--kill"], env=self.env)
        run(["wineserver", "--wait"], env=self.env).ok()

    def spell(self, path: Path) -> str:
        """A path on drive C, as Windows writes it."""
        return "\\".join(["C:", *path.relative_to(self.drive_c).parts])
