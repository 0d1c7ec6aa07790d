"""Stands in for gradescope-utils, so that tests which import it run as they are."""

from __future__ import annotations

import functools
import os
import sys
import unittest
from types import ModuleType

from judge_outcome import WORK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Test = Callable[..., object]
    Decorator = Callable[[Test], Test]


def marking(attribute: str, value: object) -> Decorator:
    def mark(test: Test) -> Test:
        setattr(test, f"__{attribute}__", value)
        return test

    return mark


def with_setter(keyword: str, attribute: str) -> Decorator:
    """Gives the test a function, with which it marks itself while it runs."""

    def wrap(test: Test) -> Test:
        @functools.wraps(test)
        def wrapped(*arguments: object, **keywords: object) -> object:
            keywords[keyword] = lambda value: marking(attribute, value)(wrapped)
            return test(*arguments, **keywords)

        return wrapped

    return wrap


def partial_credit(weight: float) -> Decorator:
    return lambda test: marking("weight", weight)(with_setter("set_score", "score")(test))


def check_submitted_files(paths: list[str], base: str = WORK) -> list[str]:
    return [path for path in paths if not os.path.isfile(os.path.join(base, path))]


MODULES: dict[str, dict[str, object]] = {
    "gradescope_utils": {},
    "gradescope_utils.autograder_utils": {},
    "gradescope_utils.autograder_utils.decorators": {
        "weight": lambda val: marking("weight", val),
        "number": lambda val: marking("number", str(val)),
        "visibility": lambda val: marking("visibility", val),
        "hide_errors": lambda val="Test failed": marking("hide_errors", val),
        "tags": lambda *tags: marking("tags", tags),
        "leaderboard": lambda *_, **__: with_setter("set_leaderboard_value", "leaderboard_value"),
        "partial_credit": partial_credit,
    },
    "gradescope_utils.autograder_utils.files": {
        "SUBMISSION_BASE": WORK,
        "check_submitted_files": check_submitted_files,
    },
    "gradescope_utils.autograder_utils.json_test_runner": {"JSONTestRunner": unittest.TextTestRunner},
}


def default_visibility(folder: str) -> object:
    """What the suite's own script tells `JSONTestRunner`. That script is never run, since it would run every test."""
    suite = os.path.join(WORK, folder)
    for name in sorted(name for name in os.listdir(suite) if name.endswith(".py")):
        with open(os.path.join(suite, name), "rb") as file:
            source = file.read()
        if b"JSONTestRunner" in source:
            import ast

            for node in ast.walk(ast.parse(source)):
                for keyword in node.keywords if isinstance(node, ast.Call) else ():
                    if keyword.arg == "visibility" and "JSONTestRunner" in ast.dump(node):
                        return getattr(keyword.value, "value", None)
    return None


def install() -> None:
    for name, members in MODULES.items():
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(members, __path__=[])
        parent, _, own = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], own, module)
