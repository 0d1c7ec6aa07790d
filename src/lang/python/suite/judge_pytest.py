"""Tests written for pytest."""

from __future__ import annotations

import io
import os
import sys

import pytest
from judge_apart import held
from judge_outcome import EXPECTED_FAILURE, WORK, LackingError, Test, of_exception

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from judge_outcome import Report, Result
    from judge_suite import Session


class Plugin:
    """Takes over the loop over the tests, and keeps the first thing that went wrong in each."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.stdout = sys.stdout
        self.passed = False
        self.raised: BaseException | None = None
        self.fault: Result | None = None

    def pytest_sessionstart(self) -> None:
        sys.stdout = self.stdout

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.Session):
            # What pytest itself holds open is no test's.
            self.session.held = held()

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self.note(report, "error")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        def test(item: pytest.Item) -> Test:
            key, owner = item.nodeid.partition("::")[2], item.parent.name if item.parent else ""
            return Test(item, getattr(item, "obj", None), key, item.name, owner, key.partition("[")[0])

        if not self.fault:
            self.session.serve([test(item) for item in session.items], self.run)
        return True

    def run(self, tests: list[Test], report: Report) -> None:
        for test, following in zip(tests, [*(test.item for test in tests[1:]), None]):  # noqa: B905
            self.passed, self.fault = False, None
            test.item.config.hook.pytest_runtest_protocol(item=test.item, nextitem=following)
            ended = {"status": "passed"} if self.passed else {"status": "error", "message": "the test was cut short"}
            report(test, self.fault or ended)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Iterator[None]:
        yield
        self.raised = call.excinfo.value if call.excinfo else None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.skipped and hasattr(report, "context"):
            return  # Only a subtest was skipped.
        self.passed |= report.when == "call" and report.passed
        if (
            hasattr(report, "wasxfail")
            or str(report.longrepr if report.failed and not self.raised else "")[:7] == "[XPASS("
        ):
            self.fault = self.fault or EXPECTED_FAILURE
        elif report.failed and isinstance(self.raised, (SystemExit, LackingError)):
            self.fault = self.fault or of_exception(self.raised)
        is_failure = self.raised is None or isinstance(self.raised, (AssertionError, pytest.fail.Exception))
        self.note(report, "failed" if is_failure else "error")

    def note(self, report: pytest.CollectReport | pytest.TestReport, status: str) -> None:
        if self.fault or report.passed:
            return
        if report.skipped:
            self.fault = {
                "status": "skipped",
                "message": report.longrepr[2] if isinstance(report.longrepr, tuple) else "",
            }
            return
        trace = report.longreprtext.replace(WORK + "/", "")
        crash = getattr(report.longrepr, "reprcrash", None)
        last = trace.strip().rpartition("\n")[2]
        message = crash.message if crash else last[2:].strip() if last.startswith("E ") else last
        self.fault = {"status": status, "message": message, "trace": trace}


def collect(file: str, session: Session) -> Result:
    suite = os.path.join(WORK, file.partition("/")[0])
    options = ["--rootdir", suite, "--confcutdir", suite, "-s", "--tb=short"]
    plugin = Plugin(session)
    # pytest keeps this stream for its own report.
    sys.stdout = io.StringIO()
    code = pytest.main([*options, os.path.join(WORK, file)], plugins=[plugin])
    return plugin.fault or {"status": "error", "message": f"pytest could not load the tests (exit code {code:d})"}
