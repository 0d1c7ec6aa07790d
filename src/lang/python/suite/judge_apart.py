"""Gives each test a process of its own, forked once the tests are collected, and the folder as it then was.

After a fork, each process pays for every page that it touches. So both do as little as they can.
"""

from __future__ import annotations

import gc
import os
import sys

from judge_outcome import WORK

KEPT_OF_ERRORS = 8 << 10


def paths_below(folder: bytes) -> list[bytes]:
    found = []
    for entry in os.scandir(folder):
        found += [entry.path, *(paths_below(entry.path) if entry.is_dir(follow_symlinks=False) else ())]
    return found


def state_of(path: bytes) -> tuple[int, object]:
    """Differs once a file has changed in any way, or a folder in its mode or its names."""
    status = os.lstat(path)
    is_folder = status.st_mode >> 12 == 4
    return status.st_mode, set(os.listdir(path)) if is_folder else (status.st_ctime_ns, status.st_size)


def held() -> tuple[int, int, int]:
    """Threads are lost in a fork. Open files would be shared, and so would memory such as a semaphore's."""
    with open("/proc/self/maps", "rb") as file:
        maps = file.read()
    shared = maps.count(b" rw-s ") + maps.count(b" rwxs ")
    return len(os.listdir("/proc/self/task")), len(os.listdir("/proc/self/fd")), shared


class Forks:
    def __init__(self) -> None:
        work = os.fsencode(WORK)
        self.paths = [work, *paths_below(work)]
        self.states = list(map(state_of, self.paths))
        # A fork seeds it again, which would undo a test file's own seed.
        self.random = sys.modules["random"].getstate() if hasattr(sys.modules.get("random"), "getstate") else None
        getattr(gc, "freeze", int)()

    def is_child(self) -> bool:
        """Returns in both processes, so that a test has the same depth of stack as when it runs alone."""
        self.reader, self.writer = os.pipe()
        self.child = os.fork()
        if not self.child:
            os.setpgid(0, 0)
            os.dup2(self.writer, 2)
            self.own = os.getpid()
            if self.random:
                sys.modules["random"].setstate(self.random)
        return not self.child

    def end_child(self, result: bytes) -> None:
        result = b"\0" + result
        while result and os.getpid() == self.own:
            result = result[os.write(self.writer, result) :]
        os._exit(0)

    def outcome(self) -> tuple[bytes, bytes, float, int] | None:
        """The child's result, standard error, CPU seconds and peak bytes. `None` if it ended in another way."""
        reader, writer, child = self.reader, self.writer, self.child
        os.close(writer)
        said = b""
        while part := os.read(reader, 1 << 16):
            said += part
            if len(said) > 1 << 20:
                return None
        os.close(reader)
        _, status, usage = os.wait4(child, 0)
        errors, mark, result = said.rpartition(b"\0")
        if status or not mark or not result.endswith(b"}"):
            return None
        try:
            os.killpg(child, 9)
        except OSError:
            return result, errors[-KEPT_OF_ERRORS:], usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024
        # It left a process behind.
        return None

    def tidy(self) -> bool:
        """Removes what a test has added. Returns whether the folder is then as it was."""
        try:
            if list(map(state_of, self.paths)) == self.states:
                return True
            for path in sorted(set(paths_below(self.paths[0])).difference(self.paths), reverse=True):
                (os.rmdir if os.lstat(path).st_mode >> 12 == 4 else os.remove)(path)
            return list(map(state_of, self.paths)) == self.states
        except OSError:
            return False
