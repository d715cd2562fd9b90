"""Failing or killing an unmodified program at its Nth write, by seccomp.

A write is a system call that changes a file beneath the watched folders or, for a
kill, sends on a socket. The count runs over all of the program's threads.
"""

import contextlib
import ctypes
import errno
import fcntl
import os
import select
import signal
import struct
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Literal

import pyseccomp

Fault = Literal["kill", "full"]

ON_DESCRIPTOR = [
    "write",
    "writev",
    "pwrite64",
    "sendto",
    "fsync",
    "fdatasync",
    "ftruncate",
    "fchmod",
    "fchown",
]
# The argument that holds the path.
ON_PATH = {"rename": 0, "renameat": 1, "renameat2": 1, "unlink": 0, "unlinkat": 1}
ON_PATH |= {"mkdir": 0, "mkdirat": 1, "openat": 1}

# From linux/seccomp.h.
RECEIVE, SEND, CONTINUE = 0xC0502100, 0xC0182101, 1
NOTICE, REPLY = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI")


class Saboteur:
    """Give its `popen` to whatever starts the program, and `arm` it."""

    def __init__(self, *watched: Path) -> None:
        self.watched = tuple(f"{folder}/" for folder in watched)
        self.struck: str | None = None
        # Each write since `arm`, as its system call and its file.
        self.writes: list[str] = []
        self._fault: Fault = "kill"
        self._left = 0

    def arm(self, fault: Fault, nth: int) -> None:
        self.struck, self.writes, self._fault, self._left = None, [], fault, nth

    def disarm(self) -> None:
        self._left = 0

    def popen(self, *args: Any, **options: Any) -> "subprocess.Popen[Any]":
        # A filter binds the thread that loads it and its children, so use a thread that ends.
        def start() -> "subprocess.Popen[Any]":
            rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
            for name in [*ON_DESCRIPTOR, *ON_PATH]:
                creating = pyseccomp.Arg(2, pyseccomp.MASKED_EQ, os.O_CREAT, os.O_CREAT)
                rules.add_rule(pyseccomp.NOTIFY, name, *([creating] if name == "openat" else []))
            listener = self._load(rules)
            threading.Thread(target=self._supervise, args=[listener], daemon=True).start()
            return subprocess.Popen(*args, **options)

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(start).result()

    @staticmethod
    def _load(rules: Any) -> int:
        """libseccomp's own loader keeps one listener for the whole process."""
        with open(os.memfd_create("filter"), "w+b") as scratch:
            rules.export_bpf(scratch)
            scratch.seek(0)
            code = scratch.read()
        buffer = ctypes.create_string_buffer(code)
        program = struct.pack("HP", len(code) // 8, ctypes.addressof(buffer))
        libc = ctypes.CDLL(None, use_errno=True)
        number = pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, "seccomp")
        set_mode_filter, new_listener = 1, 8
        listener = int(libc.syscall(number, set_mode_filter, new_listener, program))
        if listener < 0:
            raise OSError(ctypes.get_errno(), "cannot load a seccomp filter")
        return listener

    def _supervise(self, listener: int) -> None:
        events = select.poll()
        events.register(listener, select.POLLIN)
        while events.poll()[0][1] & select.POLLIN:
            # The caller may die at any point of this.
            with contextlib.suppress(OSError):
                notice = bytearray(NOTICE.size)
                fcntl.ioctl(listener, RECEIVE, notice)
                ticket, thread, _, number, _, _, *args = NOTICE.unpack(notice)
                name = pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, number).decode()
                reply = REPLY.pack(ticket, 0, 0, CONTINUE)
                if self._strikes(name, thread, args):
                    if self._fault == "kill":
                        os.kill(thread, signal.SIGKILL)
                    reply = REPLY.pack(ticket, 0, -errno.ENOSPC, 0)
                fcntl.ioctl(listener, SEND, reply)
        os.close(listener)

    def _strikes(self, name: str, thread: int, args: list[int]) -> bool:
        if self._left <= 0:
            return False
        try:
            if name in ON_PATH:
                with open(f"/proc/{thread}/mem", "rb", buffering=0) as memory:
                    raw = os.pread(memory.fileno(), 1024, args[ON_PATH[name]])
                target = raw.split(b"\0")[0].decode(errors="replace")
            else:
                target = os.readlink(f"/proc/{thread}/fd/{args[0]}")
        except OSError:
            return False
        sends = self._fault == "kill" and target.startswith("socket:")
        if not sends and not f"{target}/".startswith(self.watched):
            return False
        self.writes.append(f"{name} {target}")
        self._left -= 1
        if self._left != 0:
            return False
        self.struck = self.writes[-1]
        return True
