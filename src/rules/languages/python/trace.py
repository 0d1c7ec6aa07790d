"""Notes once each call that the solution makes: its file and line, then the callee's file, line and name."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

# A suite may start the solution in another folder.
PATH = os.environ.setdefault("JUDGE_TRACE", os.path.abspath(".trace"))
LOG = os.open(PATH, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
LIBRARIES = ("<", sys.prefix + "/lib", sys.base_prefix + "/lib")
noted: set[tuple[object, ...]] = set()


def is_own(frame: FrameType) -> bool:
    return not frame.f_code.co_filename.startswith(LIBRARIES)


def write(*call: object) -> None:
    if call not in noted and len(noted) < 100_000:
        noted.add(call)
        os.write(LOG, ("\t".join(map(str, call)) + "\n").encode(errors="replace"))


def note_start(frame: FrameType) -> None:
    code = frame.f_code
    if code.co_name == "main" and is_own(frame):
        write(code.co_filename, code.co_firstlineno, "", 0, "<started>")
    elif code.co_name == "<module>" and is_own(frame) and frame.f_globals.get("__name__") == "__main__":
        write(code.co_filename, 0, "", 0, "<started>")
    elif code.co_filename == "<string>" and frame.f_back and is_own(frame.f_back):
        is_main = frame.f_globals.get("__name__") == "__main__" or "__name__" not in code.co_names
        if code.co_name == "<module>" and is_main and {"__name__", "input", "print"} & set(code.co_names):
            write("<script>", 0, "", 0, "<started>")


def note(frame: FrameType, event: str, callee: object) -> None:
    caller: FrameType | None = frame
    if event == "c_call":
        called: tuple[object, ...] = ("", 0, getattr(callee, "__qualname__", ""))
    elif event == "call":
        note_start(frame)
        code, caller = frame.f_code, frame.f_back
        called = (code.co_filename, code.co_firstlineno, code.co_name)
        # A library may stand between two of its functions.
        while caller and is_own(frame) and not is_own(caller):
            caller = caller.f_back
    else:
        return
    if caller and is_own(caller):
        write(caller.f_code.co_filename, caller.f_lineno, *called)


__import__("threading").setprofile(note)
sys.setprofile(note)
