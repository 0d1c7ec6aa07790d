"""Tests written for unittest."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
import unittest
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from judge_outcome import NOT_FOUND, WORK, Result, described, of_exception, with_score


class Recorder(unittest.TestResult):
    """Keeps the first thing that went wrong."""

    passed = False
    fault: Result | None = None

    def note(self, fault: Result) -> None:
        self.fault = self.fault or fault

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.passed = True

    def addError(self, test: unittest.TestCase, err: tuple[Any, ...]) -> None:
        self.note(of_exception(err[1]))

    def addFailure(self, test: unittest.TestCase, err: tuple[Any, ...]) -> None:
        self.note({**of_exception(err[1]), "status": "failed"})

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: tuple[Any, ...] | None) -> None:
        if err is not None:
            fault = of_exception(err[1])
            self.note({**fault, "trace": f"with {subtest.id()[len(test.id()) :].strip()}:\n{fault['trace']}"})

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        self.note({"status": "skipped", "message": str(reason)})

    def addExpectedFailure(self, test: unittest.TestCase, err: tuple[Any, ...]) -> None:
        self.note({"status": "skipped", "message": "it is marked as an expected failure"})

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self.note({"status": "failed", "message": "it passed, and is marked as an expected failure"})


def load(file: str) -> ModuleType:
    """As part of its package, so that it may import its neighbours either way."""
    parts = file.removesuffix(".py").split("/")
    spec = importlib.util.spec_from_loader(parts[0], None, is_package=True)
    if spec is not None and not os.path.exists(f"{parts[0]}/__init__.py"):
        spec.submodule_search_locations = [os.path.join(WORK, parts[0])]
    else:
        spec = importlib.util.spec_from_file_location(parts[0], os.path.join(WORK, parts[0], "__init__.py"))
    if spec is None:
        raise ImportError(f"cannot load {file}")
    package = sys.modules[parts[0]] = importlib.util.module_from_spec(spec)
    if spec.origin and spec.loader:
        spec.loader.exec_module(package)
    return importlib.import_module(".".join(parts))


def flattened(tests: unittest.TestSuite | unittest.TestCase) -> Iterator[unittest.TestCase]:
    if isinstance(tests, unittest.TestCase):
        yield tests
    else:
        for part in tests:
            yield from flattened(part)


def function_of(test: unittest.TestCase) -> object:
    return getattr(test, test._testMethodName, None)


def run(file: str, chosen: str) -> Result:
    try:
        module = load(file)
    except unittest.SkipTest as skip:
        return {"status": "skipped", "message": str(skip)}
    loader = unittest.TestLoader()
    imported = [value for value in vars(module).values() if isinstance(value, type)]
    imported = [value for value in imported if value.__module__ != module.__name__]
    found = flattened(loader.loadTestsFromModule(module))
    tests = {test.id().removeprefix(module.__name__ + "."): test for test in found if type(test) not in imported}
    if loader.errors:
        return {"status": "error", "message": "the tests could not be loaded", "trace": str(loader.errors[0])}
    if not chosen:
        listed = [
            described(key, key.rpartition(".")[2], type(test).__name__, function_of(test))
            for key, test in tests.items()
        ]
        return {"status": "passed", "tests": listed}
    if chosen not in tests:
        return NOT_FOUND
    recorder, function = Recorder(), function_of(tests[chosen])
    unittest.TestSuite([tests[chosen]]).run(recorder)
    return with_score(recorder.fault or ({"status": "passed"} if recorder.passed else NOT_FOUND), function)
