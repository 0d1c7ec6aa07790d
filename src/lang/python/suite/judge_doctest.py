"""Examples for doctest: a text file is one test, and so is each docstring of a module."""

from __future__ import annotations

import doctest
import importlib
import os

from judge_outcome import WORK, Test
from judge_solution import Solution
from judge_unittest import flattened, load, run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from judge_outcome import Report, Result
    from judge_suite import Session


def run_examples(tests: list[Test], report: Report) -> None:
    def in_doctests_words(test: Test, result: Result) -> None:
        _, found, failures = result.get("trace", "").partition("-" * 70 + "\n")
        example = failures.partition("Failed example:\n")[2].strip().partition("\n")[0]
        report(test, {**result, "message": f"this example fails: {example}", "trace": failures} if found else result)

    run(tests, in_doctests_words)


def collect(file: str, session: Session) -> Result:
    for module in Solution.names:
        # While its top-level code is still passed over. An example that imports it says what is wrong.
        try:
            importlib.import_module(module)
        except Exception:
            continue
    if file.endswith(".py"):
        found = doctest.DocTestSuite(load(file))
    else:
        found = doctest.DocFileSuite(os.path.join(WORK, file), module_relative=False, encoding="utf-8-sig")
    prefix, tests = file[: -len(".py")].replace("/", ".") + ".", []
    for item in flattened(found):
        if item._dt_test.examples:  # type: ignore[attr-defined]
            name = item.id()[len(prefix) :] if item.id().startswith(prefix) else "examples"
            tests.append(Test(item, None, name, name, "", name))
    session.serve(tests, run_examples)
    return {}
