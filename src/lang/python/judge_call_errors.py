"""What the call driver needs only once something has gone wrong."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

FOLDER = os.path.dirname(__file__)
MOST_INPUTS = 3
inputs = 0


class NoInput(BaseException):
    """Passes through `except ValueError` and `except Exception`, so that a loop which asks again ends."""


def refuse_input(source: bytes, path: str, names: "dict[str, Any]", call: "Callable[[bool], None]") -> None:
    """No error gets out of a loop with a bare `except`, so the driver goes on from inside it and never returns."""
    global inputs
    inputs += 1
    frame: FrameType | None = sys._getframe()
    while frame and (frame.f_code.co_name, frame.f_code.co_filename) != ("<module>", path):
        frame = frame.f_back
    if inputs > MOST_INPUTS and frame:
        inputs = 0
        load_the_rest(frame.f_lineno, source, path, names)
        try:
            call(False)
        finally:
            os._exit(1)
    raise NoInput


def show(error: BaseException) -> None:
    trace = error.__traceback__
    while trace and trace.tb_frame.f_code.co_filename.startswith(FOLDER):
        trace = trace.tb_next
    sys.__excepthook__(type(error), error.with_traceback(trace), trace)


def recover(error: BaseException, source: bytes, path: str, names: "dict[str, Any]") -> None:
    trace = error.__traceback__
    line = trace.tb_next.tb_lineno if trace and trace.tb_next else 0
    if not isinstance(error, (NoInput, SystemExit)):
        vars(sys).setdefault("judge_first_error", f"{type(error).__name__}: {error}")
        show(error)
    if isinstance(error, MemoryError):
        raise SystemExit(1)
    load_the_rest(line, source, path, names)


def load_the_rest(line: int, source: bytes, path: str, names: "dict[str, Any]") -> None:
    """Runs each statement after the one that failed, since code for trying a function out may come before it."""
    import _ast

    notebook = getattr(sys.modules.get("judge_notebook"), "running", {}).get(path)
    if notebook:
        notebook.run_rest()
        return
    tree: Any = compile(source, path, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
    future = names.get("annotations")
    flags = getattr(future, "compiler_flag", 0)
    for statement in [statement for statement in tree.body if statement.lineno > line]:
        # A loop may wait for what the failed statement was to set.
        if isinstance(statement, _ast.While):
            continue
        tree.body = [statement]
        try:
            exec(compile(tree, path, "exec", flags, dont_inherit=True), names)
        except BaseException:
            continue


def describe(
    error: Exception, function: "Any", arguments: "Any", keywords: "dict[str, Any]"
) -> "tuple[str, list[str], int]":
    """The reply, its texts and the exit code."""
    if isinstance(error, TypeError) and error.__traceback__ and not error.__traceback__.tb_next:
        code = getattr(function, "__code__", None)
        if code:
            own = ", ".join(code.co_varnames[: code.co_argcount])
            given = f"{len(arguments)} argument{'' if len(arguments) == 1 else 's'}"
            given += "".join(f" and `{keyword}=`" for keyword in keywords)
            return "mismatch", [f"it is called with {given}, and is defined as `{code.co_name}({own})`"], 0
    show(error)
    return "raised", [kind.__name__ for kind in type(error).__mro__[:-1]], 1
