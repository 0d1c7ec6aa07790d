"""Importing a solution that is unfinished, or that tries itself out at its top level."""

from __future__ import annotations

import builtins
import os
import re
import sys
import unittest
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType

from judge_outcome import WORK, LackingError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import FrameType
    from typing import Any

    from judge_outcome import Test

INPUT, IMPORT = input, __import__
MOST_INPUTS = 100
# Keeps these frames out of pytest's tracebacks.
__tracebackhide__ = True


class Lacking:
    """Stands for a name of the reference's while the tests are collected, and fails any test that uses it."""

    def __init__(self, module: str, name: str) -> None:
        self._why = f"{module}.py does not define `{name}`"

    def _use(self, *_: object, **__: object) -> Lacking:
        if Solution.is_collected:
            raise LackingError(self._why)
        return self

    def __getattr__(self, name: str) -> Lacking:
        if name.startswith("_") or (name.startswith("pytest") and not Solution.is_collected):
            raise AttributeError(name)
        return self._use()

    def __eq__(self, other: object) -> bool:
        return self._use() is other

    def __iter__(self) -> Any:
        raise LackingError(self._why)

    def __bool__(self) -> bool:
        return self._use() is self

    __hash__ = object.__hash__
    __call__ = __getitem__ = __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _use
    __instancecheck__ = __subclasscheck__ = _use


def refuse_input() -> str:
    import judge_call_errors

    Solution.inputs += 1
    if Solution.inputs > MOST_INPUTS:
        os.write(2, b"input() was called again and again, and there is no input\n")
        os._exit(1)
    if Solution.inputs > judge_call_errors.MOST_INPUTS:
        # A bare `except` has caught it before, so it is raised again inside that handler.
        def again(*_: object) -> None:
            raise judge_call_errors.NoInput

        frame: FrameType | None = sys._getframe()
        while frame:
            if frame.f_code.co_filename in Solution.sources:
                frame.f_trace = lambda _, event, __: again() if event == "line" else None
            frame = frame.f_back
        sys.settrace(lambda *_: None)
    raise judge_call_errors.NoInput


def import_own(name: str, *given: Any, **keywords: Any) -> ModuleType:
    """The solution's own file hides another module of its name, if it has all that the solution takes from that."""
    asker, _, wanted, level = (*given, None, None, None, None)[:4]
    path, importer = os.path.join(WORK, name + ".py"), (asker or {}).get("__file__")
    if level or importer == path or importer not in Solution.sources or not os.path.isfile(path):
        return IMPORT(name, *given, **keywords)
    module = IMPORT(name, *given, **keywords)
    if getattr(module, "__file__", None) == path:
        return module
    with open(importer, errors="replace") as importing, open(path, errors="replace") as own:
        wanted, text = wanted or re.findall(rf"\b{name}\.(\w+)", importing.read()), own.read()
    if not wanted or not all(it == "*" or re.search(rf"(?m)^((def|class) +{it}\b|{it} *[:=])", text) for it in wanted):
        return module
    if path not in sys.modules:
        sys.modules[path] = ModuleType(name)
        Loader(name, path).exec_module(sys.modules[path])
    return sys.modules[path]


class Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        source, names, name = self.get_data(self.path), vars(module), module.__name__
        code = compile(source, self.path, "exec", dont_inherit=True)
        is_loading = True
        usual = builtins.input, unittest.main, builtins.__import__
        builtins.__import__ = import_own
        # A test may have input ready for it.
        if builtins.input is INPUT and sys.stdin is sys.__stdin__:
            # The solution may keep it for later, as in `def ask(read=input)`.
            builtins.input = lambda *prompt: refuse_input() if is_loading else INPUT(*prompt)
        unittest.main = lambda *_, **__: None  # type: ignore[assignment]
        try:
            exec(code, names)
        except unittest.SkipTest:
            raise
        except BaseException as error:
            # Without a module that it imports, what follows would only fail in a way that says less.
            if isinstance(error, (ImportError, SyntaxError)):
                raise
            import judge_call_errors

            judge_call_errors.recover(error, source, self.path, names)
        finally:
            is_loading = False
            builtins.input, unittest.main, builtins.__import__ = usual

        def lacking(wanted: str) -> Lacking:
            asker = sys._getframe(1).f_code.co_filename
            if Solution.is_collected or wanted not in Solution.names.get(name, ()) or asker in Solution.sources:
                raise AttributeError(f"module {name!r} has no attribute {wanted!r}")
            Solution.lacks_names = True
            return Lacking(name, wanted)

        if any(wanted not in names for wanted in Solution.names.get(name, ())):
            names.setdefault("__getattr__", lacking)


class Solution:
    """Finds its modules. Those that the reference has are always the solution's, and no other hides a module."""

    names: dict[str, list[str]] = {}
    sources: set[str] = set()
    is_collected = False
    lacks_names = False
    inputs = 0

    def __init__(self, modules: str, suite: str) -> None:
        """Each of `modules` is written as `package.module:name:name`."""
        Solution.names = {module: names for module, *names in (word.split(":") for word in modules.split("/"))}
        self.tops = {module.partition(".")[0] for module in Solution.names}
        self.suite = suite
        for name in [name for name in sys.modules if name.partition(".")[0] in self.tops]:
            del sys.modules[name]

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        found = PathFinder.find_spec(name, [WORK] if name in self.tops else path)
        if found is None and name in self.tops:
            raise ModuleNotFoundError(f"No module named {name!r}; hand in {name}.py", name=name)
        origin = os.path.realpath(found.origin) if found and found.origin and self.may_be_own(found.origin) else ""
        is_own = origin.startswith(WORK + "/") and not origin.startswith(self.suite + "/") and origin.endswith(".py")
        if found and is_own and not Solution.is_collected:
            Solution.sources.add(origin)
            found.loader = Loader(name, origin)
        return found

    def may_be_own(self, path: str) -> bool:
        return path.startswith((WORK, "/autograder", "/proc/self/cwd")) or not path.startswith("/")


def lacked_by(test: Test) -> str | None:
    """A test that only looks at such a name, as `assertIsNotNone` does, must fail too."""
    function = getattr(test.function, "__func__", test.function)
    while Solution.lacks_names and hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    if not Solution.lacks_names or not hasattr(function, "__globals__"):
        return None
    pending = [function.__code__]  # type: ignore[attr-defined]
    for code in pending:
        pending.extend(inner for inner in code.co_consts if isinstance(inner, CodeType))
        for value in map(function.__globals__.get, code.co_names):
            if isinstance(value, Lacking):
                return str(value._why)
    return None
