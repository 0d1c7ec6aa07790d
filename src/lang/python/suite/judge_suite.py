"""Lists or runs the tests of one file: FRAMEWORK MODULES. `judging/suite/protocol.rs` has what is said."""

from __future__ import annotations

import importlib
import json
import os
import sys
import time
from importlib.machinery import PathFinder

import judge_apart
import judge_gradescope
from judge_outcome import WORK, of_exception
from judge_solution import Solution, lacked_by

TYPE_CHECKING = False
if TYPE_CHECKING:
    from judge_outcome import Report, Result, Run, Test

INSTALL = "apt install python3-pytest" if sys.executable.startswith("/usr/bin/") else "add it with that Python's pip"
NO_PYTEST = (
    f"pytest is not installed for {sys.executable}; {INSTALL}, "
    "or install it in a virtual environment and name that with `venv`"
)
NOT_FOUND = {"status": "absent", "message": "the test was not found with this solution"}
PASSED = {"status": "passed"}
CUT_SHORT = {"status": "error", "message": "the test was cut short"}


def with_first_error(result: Result) -> Result:
    error = vars(sys).get("judge_first_error")
    if not error or result["status"] not in ("failed", "error"):
        return result
    first, _, rest = result.get("message", "").partition("\n")
    return {**result, "message": f"{first}; before that, the top-level code raised {error[:200]}\n{rest}".strip()}


class Session:
    def __init__(self) -> None:
        request: list[str] = sys.stdin.buffer.read().decode().split("\n")[:-1]
        self.mark, (self.mode, self.file), self.wanted = request[0].encode(), request[1:3], request[3:]
        # A test may replace any of these, and not put it back.
        self.encode, self.write, self.leave, self.clock = json.dumps, os.write, os._exit, time.process_time
        self.channel, self.process, self.streams = os.dup(1), os.getpid(), (sys.stdout, sys.stderr)
        self.started = self.lap = 0.0
        self.held = (0, 0, 0)

    def encoded(self, result: Result) -> bytes:
        for stream in self.streams:
            try:
                stream.flush()
            except (OSError, ValueError):
                continue
        if result == PASSED:
            return b'{"status":"passed"}'
        return self.encode(result, ensure_ascii=False).encode(errors="replace")

    def say(self, result: Result) -> None:
        self.say_encoded(self.encoded(result))

    def say_encoded(self, result: bytes) -> None:
        line = b"%s %s\n" % (self.mark, result)
        while line and os.getpid() == self.process:
            line = line[self.write(self.channel, line) :]

    def chosen(self, tests: list[Test]) -> list[Test | None]:
        families: dict[str, list[Test]] = {}
        by_id: dict[str, Test] = {}
        for test in tests:
            families.setdefault(test.family, []).append(test)
            by_id.setdefault(test.id, test)

        def find(key: str, family: str, position: str, size: str) -> Test | None:
            same = families.get(family, [])
            placed = same[int(position)] if len(same) == int(size) > 0 else None
            return placed if placed and placed.id == key else by_id.get(key, placed)

        return [find(*line.split("\t")) for line in self.wanted]

    def serve(self, tests: list[Test], run: Run) -> None:
        """Is given the tests once they are collected, and the way to run some. It ends the process."""
        Solution.is_collected = True
        if self.mode == "list":
            visibility = judge_gradescope.default_visibility(self.file.partition("/")[0])
            self.say({"status": "passed", "tests": [test.described(visibility) for test in tests]})
            self.leave(0)
        if self.mode == "apart" and judge_apart.held() != self.held:
            self.leave(0)
        chosen = self.chosen(tests)
        self.started = self.lap = self.clock()
        self.say({"status": "ready"})
        for index in [index for index, test in enumerate(chosen) if test is None]:
            self.say({**NOT_FOUND, "index": index})
        indexes = {test: index for index, test in enumerate(chosen) if test}

        def checked(tests: list[Test], report: Report) -> None:
            def finish(test: Test, result: Result) -> None:
                why = lacked_by(test) if result["status"] == "passed" else None
                report(test, with_first_error({"status": "error", "message": why} if why else test.scored(result)))

            run(tests, finish)

        if self.mode != "apart":
            checked(tests if self.mode == "file" else list(indexes), lambda *ended: self.report(indexes, *ended))
            # A thread that is still running must not hold up a test that is over.
            self.leave(0)
        forks = judge_apart.Forks()
        results: list[Result] = [CUT_SHORT]
        for test, index in indexes.items():
            if forks.is_child():
                try:
                    checked([test], lambda _, told: results.append(told))
                    forks.end_child(self.encoded(results[-1]))
                finally:
                    self.leave(1)
            if not self.pass_on(forks, index):
                break
        self.leave(0)

    def report(self, indexes: dict[Test, int], test: Test, result: Result) -> None:
        last, self.lap = self.lap, self.clock()
        told = {**result, "index": indexes[test], "cpu": self.started + self.lap - last} if test in indexes else None
        self.say(told or {"status": "ready"})

    def pass_on(self, forks: judge_apart.Forks, index: int) -> bool:
        """Reports a child's test. Returns whether another may follow."""
        ended = forks.outcome()
        if ended is None:
            return False
        result, errors, cpu, memory = ended
        said = self.encode(errors.decode(errors="replace")).encode() if errors else b'""'
        usage = index, (self.started + cpu) * 1e6, memory, said
        self.say_encoded(result[:-1] + b',"index":%d,"cpu":%de-6,"memory":%d,"stderr":%s}' % usage)
        return forks.tidy()

    def collect(self, framework: str, modules: str) -> Result:
        """Returns only where the tests cannot be had."""
        try:
            runner = importlib.import_module(f"judge_{framework}")
        except ImportError:
            if framework != "pytest":
                raise
            return {"status": "missing", "message": NO_PYTEST}
        judge_gradescope.install()
        suite = os.path.join(WORK, self.file.partition("/")[0])
        sys.meta_path.insert(sys.meta_path.index(PathFinder), Solution(modules, suite))
        sys.path[:0] = [os.path.join(WORK, os.path.dirname(self.file)), suite]
        sys.path.append(WORK)
        self.held = judge_apart.held()
        try:
            result: Result = runner.collect(self.file, self)
        except BaseException as error:
            # Only the tests that have no result yet are lost, and the judge knows which those are.
            return of_exception(error) if self.mode != "apart" or not Solution.is_collected else {"status": "ready"}
        return result


def main() -> None:
    framework, modules = sys.argv[1:]
    del sys.argv[1:]
    session = Session()
    session.say(session.collect(framework, modules))
    session.leave(0)
