"""A master with states of a test's own, and a machine that `devvm apply` reaches."""

import contextlib
import subprocess

from lab.process import environment, write


def put(folder, files):
    for name, text in files.items():
        write(folder / name, text)
    return folder


@contextlib.contextmanager
def started(argv, env, cwd):
    """Its two streams come as one, line by line. Signals reach it as they do from a terminal."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    options = {"env": environment(env), "cwd": cwd, "text": True, "process_group": 0}
    with subprocess.Popen(argv, **streams, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(process, text):
    """Returns all up to the end of the first line that holds `text`."""
    said = ""
    for line in process.stdout:
        said += line
        if text in line:
            return said
    raise AssertionError(f"it ended without {text!r}:\n{said}")


def waits_for(path, label="slow"):
    """A state that runs until `path` exists, or for two minutes."""
    command = f"for n in $(seq 1200); do test -e {path} && exit; sleep 0.1; done; exit 1"
    return f"{label}: {{cmd.run: [name: '{command}']}}\n"
