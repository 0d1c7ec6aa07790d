"""Lists the tests of one file, or runs one of them: FRAMEWORK MODULES FILE [ID]."""

from __future__ import annotations

import contextlib
import importlib
import json
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

import judge_gradescope
from judge_outcome import WORK, Result, of_exception

NO_PYTEST = (
    f"pytest is not installed for {sys.executable}; apt install python3-pytest, "
    "or install it in a virtual environment and name that with `venv`"
)


class SolutionFinder:
    """The reference's modules are always the solution's. No other file of it hides a module."""

    def __init__(self, modules: list[str]) -> None:
        self.modules = modules

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if path is not None:
            return None
        if name not in self.modules:
            others = [folder for folder in sys.path if os.path.abspath(folder) != WORK]
            return PathFinder.find_spec(name, others) or PathFinder.find_spec(name, [WORK])
        found = PathFinder.find_spec(name, [WORK])
        if found is None:
            raise ModuleNotFoundError(f"No module named {name!r}; hand in {name}.py", name=name)
        return found


def outcome(framework: str, modules: list[str], file: str, test: str) -> Result:
    try:
        runner = importlib.import_module(f"judge_{framework}")
    except ImportError:
        if framework != "pytest":
            raise
        return {"status": "missing", "message": NO_PYTEST}
    judge_gradescope.install()
    for name in [name for name in sys.modules if name.partition(".")[0] in modules]:
        del sys.modules[name]
    sys.meta_path.insert(sys.meta_path.index(PathFinder), SolutionFinder(modules))
    sys.path[:0] = [os.path.join(WORK, os.path.dirname(file)), os.path.join(WORK, file.partition("/")[0])]
    try:
        result: Result = runner.run(file, test)
    except BaseException as error:
        return of_exception(error)
    return result


def main() -> None:
    framework, modules, file, test = sys.argv[1:]
    del sys.argv[1:]
    # A test may replace any of these, and not put it back.
    encode, leave, process, streams = json.dumps, os._exit, os.getpid(), (sys.stdout, sys.stderr)
    with open(".suite-result.json", "wb") as out:
        result = outcome(framework, modules.split("/"), file, test)
        if os.getpid() == process:
            out.write(encode(result, ensure_ascii=False).encode(errors="replace"))
    for stream in streams:
        with contextlib.suppress(OSError, ValueError):
            stream.flush()
    # A thread that is still running must not hold up a test that is over.
    leave(0)
