"""Tests written for pytest."""

from __future__ import annotations

import io
import os
import sys

import pytest
from judge_outcome import NOT_FOUND, WORK, Result, described, with_score

SETTINGS = ("pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")


def id_of(item: pytest.Item) -> str:
    return item.nodeid.partition("::")[2]


class Recorder:
    """A plugin that selects one test, and keeps the first thing that went wrong."""

    def __init__(self, chosen: str) -> None:
        self.chosen = chosen
        self.stdout = sys.stdout
        self.items: list[pytest.Item] | None = None
        self.passed = False
        self.call: pytest.CallInfo[None] | None = None
        self.fault: Result | None = None

    def pytest_sessionstart(self) -> None:
        sys.stdout = self.stdout

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        self.items = [item for item in items if self.chosen in ("", id_of(item))]
        items[:] = self.items[:1] if self.chosen else []

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self.note(report, "error")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> None:
        self.call = call

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.passed |= report.when == "call" and report.passed
        raised = self.call.excinfo if self.call else None
        is_failure = raised is None or isinstance(raised.value, (AssertionError, pytest.fail.Exception))
        self.note(report, "failed" if is_failure else "error")

    def note(self, report: pytest.CollectReport | pytest.TestReport, status: str) -> None:
        if self.fault or report.passed:
            return
        if report.skipped:
            reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "it is an expected failure"
            self.fault = {"status": "skipped", "message": reason}
            return
        trace = report.longreprtext.replace(WORK + "/", "")
        crash = getattr(report.longrepr, "reprcrash", None)
        message = crash.message if crash else trace.strip().rpartition("\n")[2].removeprefix("E ").strip()
        self.fault = {"status": status, "message": message, "trace": trace}


def run(file: str, chosen: str) -> Result:
    suite = os.path.join(WORK, file.partition("/")[0])
    settings = next((path for name in SETTINGS if os.path.exists(path := os.path.join(suite, name))), os.devnull)
    options = ["-c", settings, "--rootdir", suite, "--confcutdir", suite, "-p", "no:cacheprovider", "-s", "--tb=short"]
    recorder = Recorder(chosen)
    # pytest keeps this stream for its own report.
    sys.stdout = io.StringIO()
    code = pytest.main([*options, os.path.join(WORK, file)], plugins=[recorder])
    if recorder.items is None:
        return recorder.fault or {"status": "error", "message": f"pytest could not load the tests (exit code {code:d})"}
    if not chosen:
        listed = [
            described(id_of(item), item.name, item.parent.name if item.parent else "", getattr(item, "obj", None))
            for item in recorder.items
        ]
        return recorder.fault or {"status": "passed", "tests": listed}
    if not recorder.items:
        return recorder.fault or NOT_FOUND
    ended = {"status": "passed"} if recorder.passed else {"status": "error", "message": "the test was cut short"}
    return with_score(recorder.fault or ended, getattr(recorder.items[0], "obj", None))
