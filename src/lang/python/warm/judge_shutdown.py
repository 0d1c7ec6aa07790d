"""Ends a warm run. The interpreter's shutdown is most of its time, and is skipped where nobody could tell."""

import _thread
import _weakref
import atexit
import gc
import io
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Freeing more than this many takes time that a cold run would be charged for.
FEW_OBJECTS = 10_000
PROBE = "judge_probe.py"
FILES = (io.TextIOWrapper, io.BufferedReader, io.BufferedWriter, io.FileIO)
PROXIES = (_weakref.ProxyType, _weakref.CallableProxyType)
GENERATOR = type(_ for _ in ())


def may_act_when_freed(kind: type) -> bool:
    is_text = kind in (io.StringIO, io.BytesIO)
    return not is_text and (kind in PROXIES or issubclass(kind, (type, _weakref.ref)) or hasattr(kind, "__del__"))


def acts_when_freed(made: "Any") -> bool:
    kind = type(made)
    if kind in FILES:
        return not made.closed and bool(made.writable())
    if kind is GENERATOR:
        return made.gi_frame is not None and made.gi_code.co_name != "<genexpr>"
    if issubclass(kind, _weakref.ref):
        # Abstract classes keep their caches with a built-in callback.
        return made.__callback__ is not None and getattr(made.__callback__, "__name__", "") != "_destroy"
    return not issubclass(kind, type) or hasattr(made, "__del__")


class Shutdown:
    def __init__(self) -> None:
        self.run, self.streams = 0, (sys.stdout, sys.stderr)
        self.main = vars(sys.modules["__main__"])
        # `leave` must be the last handler to run, and must be able to tell how a script has ended.
        self.may_skip = not atexit._ncallbacks() and (3, 8) <= sys.version_info < (3, 14) and os.path.exists(PROBE)
        command = [sys.executable, "-I", "-S", os.path.abspath(PROBE)]
        self.probe = os.posix_spawn(sys.executable, command, os.environ) if self.may_skip else 0
        atexit.register(self.leave)

    def keep_what_exists(self) -> None:
        self.may_skip = self.may_skip and os.waitpid(self.probe, 0)[1] == 0
        self.preloaded = set(sys.modules)
        self.flush_c = sys.modules["ctypes"].CDLL(None).fflush if "ctypes" in sys.modules else None
        # The collector then neither lists these objects nor copies their pages.
        gc.freeze()

    def begin_run(self) -> None:
        # The program may fork, and its child come here too.
        self.run = os.getpid()
        self.first_made: list[None] = []

    def leaves_work(self, made: "list[object]") -> bool:
        """What finalisers and open files do depends on the collector's timing, which a fork changes."""
        kinds = set(filter(may_act_when_freed, set(map(type, made))))
        has_frozen_its_own = not any(one is self.first_made for one in made)
        return has_frozen_its_own or any(acts_when_freed(one) for one in made if type(one) in kinds)

    def is_plain_end(self) -> bool:
        # The interpreter takes `__file__` away after a script, unless that raised `SystemExit`.
        ran_to_its_end = "__loader__" in self.main and "__file__" not in self.main and not hasattr(sys, "last_value")
        # Counting first saves touching every module, which would copy its page.
        loaded = sys.modules.keys() - self.preloaded if len(sys.modules) != len(self.preloaded) else ()
        return (
            ran_to_its_end
            and _thread._count() == 0
            and (sys.stdout, sys.stderr) == self.streams
            and not any(str(getattr(sys.modules[name], "__file__", "")).endswith(".so") for name in loaded)
        )

    def leave(self) -> None:
        """Runs after threads are joined. Where it returns, the usual shutdown follows. A signal asks for a cold run."""
        try:
            made = gc.get_objects()
            if self.leaves_work(made):
                os.kill(self.run, 9)
            if self.may_skip and len(made) <= FEW_OBJECTS and self.is_plain_end():
                for stream in self.streams:
                    stream.flush()
                if self.flush_c:
                    self.flush_c(None)
                os._exit(0)
        except BaseException:
            os.kill(self.run, 9)
