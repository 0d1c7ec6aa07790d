"""Notes once each call that the solution makes: its file and line, then the callee's file, line and name."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

LOG = os.open(".trace", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
LIBRARIES = ("<", sys.prefix + "/lib", sys.base_prefix + "/lib")
noted: set[tuple[object, ...]] = set()


def is_own(frame: FrameType) -> bool:
    return not frame.f_code.co_filename.startswith(LIBRARIES)


def note(frame: FrameType, event: str, callee: object) -> None:
    caller: FrameType | None = frame
    if event == "c_call":
        called: tuple[object, ...] = ("", 0, getattr(callee, "__qualname__", ""))
    elif event == "call":
        code, caller = frame.f_code, frame.f_back
        called = (code.co_filename, code.co_firstlineno, code.co_name)
        # A library may stand between two of its functions.
        while caller and is_own(frame) and not is_own(caller):
            caller = caller.f_back
    else:
        return
    if caller and is_own(caller) and len(noted) < 100_000:
        call = (caller.f_code.co_filename, caller.f_lineno, *called)
        if call not in noted:
            noted.add(call)
            os.write(LOG, ("\t".join(map(str, call)) + "\n").encode(errors="replace"))


__import__("threading").setprofile(note)
sys.setprofile(note)
