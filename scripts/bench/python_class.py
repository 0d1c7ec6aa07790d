"""A Python class, beside the autograders that such a course would otherwise use."""

import json
import os
import shutil
from collections.abc import Iterator
from functools import partial

import peers
from fixtures import Bench, write
from measure import Row, cold, paired, two_at_a_time

STUDENTS, TESTS = 100, 20
HEADING = "import unittest\nfrom gradescope_utils.autograder_utils.decorators import weight\nfrom add import add\n"
RUN_TESTS = """import sys, unittest
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
sys.path.append(".")
with open("results.json", "w") as file:
    JSONTestRunner(stream=file).run(unittest.defaultTestLoader.discover(sys.argv[1]))
"""


def python_class(bench: Bench) -> Iterator[Row]:
    if not bench.with_peers:
        return
    workspace = bench.folder / "python-class"
    source = write(workspace / "add.py", "def add(a, b):\n    return a + b\n").read_text()
    for number in range(STUDENTS):
        write(workspace / f"class/sample{number}/add.py", f"{source}own = {number}\n")
    tests = (f"    @weight(1)\n    def test_{n}(self): self.assertEqual(add({n}, 7), {n + 7})\n" for n in range(TESTS))
    suite = write(workspace / "suite/test_add.py", f"{HEADING}class T(unittest.TestCase):\n{''.join(tests)}").parent
    check = "@check50.check()\ndef test_{0}():\n    assert check50.py.import_('add.py').add({0}, 7) == {0} + 7\n"
    checks = write(workspace / "checks/.cs50.yml", "check50: true\n").parent
    write(checks / "__init__.py", "import check50, check50.py\n" + "".join(map(check.format, range(TESTS))))
    write(
        workspace / "judge.toml", "[problems.add]\nreference = 'add.py'\nsuite = { kind = 'unittest', path = 'suite' }"
    )

    def for_each(command: str) -> float:
        return two_at_a_time(f"cd {workspace}/copies/sample@ && {command}", STUDENTS)

    # The peers leave files beside a student's work.
    shutil.copytree(workspace / "class", workspace / "copies")
    script = write(workspace / "run_tests.py", RUN_TESTS)
    plain = partial(for_each, f"{peers.program('gradescope', 'python')} {script} {suite}")
    command = bench.command(workspace, "grade", "class", "--layout", "folders", "--out", "out", "-j2")
    subject = partial(cold, workspace, ["env", f"PATH=/usr/bin:{os.environ['PATH']}", *command])
    name = "gradescope-utils for each"
    yield paired(f"`grade`, {STUDENTS} Python students, {TESTS} unit tests, cold", name, plain, subject, 3)
    if json.loads((workspace / "copies/sample0/results.json").read_text())["score"] != TESTS:
        raise RuntimeError("gradescope-utils did not pass a right solution")
    check50 = partial(for_each, f"{peers.program('check50', 'check50')} --dev {checks} -o json")
    yield paired("the same in check50", name, plain, check50, 3)
