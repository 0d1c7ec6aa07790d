"""Tests written for unittest."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
import unittest
import warnings

from judge_outcome import EXPECTED_FAILURE, WORK, Test, of_exception

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import ModuleType
    from typing import Any

    from judge_outcome import Report, Result
    from judge_suite import Session


FIXTURES = {"setUpClass", "tearDownClass", "doClassCleanups", "setUpModule", "tearDownModule", "__getattr__"}


class Rehearsed(unittest.TestCase):
    def test(self) -> None:
        for value in 1, "a", [1]:
            self.assertEqual(value, value)


WITHOUT_FIXTURES: set[type] = {Rehearsed}


class Recorder(unittest.TestResult):
    """Reports the first thing that went wrong in each test."""

    def __init__(self, tests: list[Test], report: Report) -> None:
        super().__init__()
        self.waiting, self.report = tests[::-1], report
        self.fault: Result | None = None
        self.passed: Test | None = None

    def note(self, test: object, fault: Result) -> None:
        if isinstance(test, unittest.TestCase):
            self.fault = self.fault or fault
        elif str(test).startswith("tearDown"):
            if self.passed:
                self.report(self.passed, fault)
        else:
            # A class or module that could not be set up runs none of its tests.
            def scope(item: object) -> object:
                return type(item) if str(test).startswith("setUpClass") else type(item).__module__

            failed = scope(self.waiting[-1].item)
            while self.waiting and scope(self.waiting[-1].item) == failed:
                self.report(self.waiting.pop(), fault)

    def stopTest(self, test: unittest.TestCase) -> None:
        if self.waiting and self.waiting[-1].item is test:
            ended, fault, self.fault = self.waiting.pop(), self.fault, None
            self.passed = None if fault else ended
            self.report(ended, fault or {"status": "passed"})

    def addError(self, test: unittest.TestCase, err: tuple[Any, ...]) -> None:
        self.note(test, of_exception(err[1]))

    def addFailure(self, test: unittest.TestCase, err: tuple[Any, ...]) -> None:
        self.note(test, {**of_exception(err[1]), "status": "failed"})

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: tuple[Any, ...] | None) -> None:
        if err is not None and not self.fault:
            fault = of_exception(err[1])
            self.note(test, {**fault, "trace": f"with {subtest.id()[len(test.id()) :].strip()}:\n{fault['trace']}"})

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        is_subtest = hasattr(test, "test_case") and hasattr(test, "params")
        if not is_subtest:
            self.note(test, {"status": "skipped", "message": str(reason)})

    def addExpectedFailure(self, test: unittest.TestCase, err: tuple[Any, ...]) -> None:
        self.note(test, EXPECTED_FAILURE)

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self.note(test, EXPECTED_FAILURE)


def load(file: str) -> ModuleType:
    """As part of its package, so that it may import its neighbours either way."""
    parts = file[: -len(".py")].split("/")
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


def has_fixtures(kind: type) -> bool:
    module = sys.modules.get(kind.__module__)
    owners = [base for base in kind.__mro__ if base is not unittest.TestCase] + [module] * (module is not None)
    return any(not FIXTURES.isdisjoint(vars(owner)) for owner in owners)


def run(tests: list[Test], report: Report) -> None:
    recorder, kind = Recorder(tests, report), type(tests[0].item) if len(tests) == 1 else None
    if kind not in WITHOUT_FIXTURES:
        unittest.TestSuite(test.item for test in tests).run(recorder)
        return
    # A suite around it would have nothing to do, and cost a forked test a sixth of its time.
    tests[0].item(recorder)
    if getattr(kind, "_class_cleanups", True) or getattr(unittest.case, "_module_cleanups", True):
        vars(recorder)["_previousTestClass"] = kind
        unittest.TestSuite().run(recorder)


def rehearse() -> None:
    """Runs a test of the judge's own, in a server that has yet to see a suite."""
    for item in flattened(unittest.TestLoader().loadTestsFromTestCase(Rehearsed)):
        run([Test(item, item, item.id(), "", "", "")], lambda *_: None)


def collect(file: str, session: Session) -> Result:
    # A file may end with a bare `unittest.main()`.
    main, vars(unittest)["main"] = unittest.main, lambda *_, **__: None
    try:
        module = load(file)
    except unittest.SkipTest as skip:
        return {"status": "skipped", "message": str(skip)}
    vars(unittest)["main"] = main
    loader, tests = unittest.TestLoader(), []
    found = loader.loadTestsFromModule(module, pattern="test*.py")
    if loader.errors:
        return {"status": "error", "message": "the tests could not be loaded", "trace": str(loader.errors[0])}
    for item in flattened(found):
        key, owner = item.id(), type(item).__name__
        key = key[len(module.__name__) + 1 :] if key.startswith(module.__name__ + ".") else key
        # One from an imported class leaves the plain name to the file's own.
        is_imported = type(item).__module__ != module.__name__ and vars(module).get(owner) is type(item)
        name = f"{owner}." * is_imported + key.rpartition(".")[2]
        tests.append(Test(item, getattr(item, item._testMethodName, None), key, name, owner, type(item).__qualname__))
    WITHOUT_FIXTURES.update(kind for kind in {type(test.item) for test in tests} if not has_fixtures(kind))
    if not sys.warnoptions:
        # As `python3 -m unittest` does.
        warnings.simplefilter("default")
    session.serve(tests, run)
    return {}
