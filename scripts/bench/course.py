"""Whole classes from an empty cache, beside the scripts that teachers write, and a contest problem beside BAPCtools."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import peers
from fixtures import ADD, ORDER, Bench, student_source, write
from measure import Row, cold, paired, run, two_at_a_time
from runtimes import PYTHON

STUDENTS, CALLS, TESTS = 150, 6, 20
EACH_CALL = """import signal, sys
def late(*_): raise TimeoutError
signal.signal(signal.SIGALRM, late)
sys.path.insert(0, sys.argv[1])
from order import order
for n in range(1, {calls} + 1):
    signal.alarm(1)
    print(order([n, 1, 0]) == [0, 1, n])
"""


def grading(bench: Bench, workspace: Path, *arguments: str) -> Callable[[], float]:
    command = bench.command(workspace, "grade", *arguments, "--out", "out", "-j2")
    return partial(cold, workspace, ["env", f"PATH=/usr/bin:{os.environ['PATH']}", *command])


def python_students(workspace: Path) -> None:
    for number in range(STUDENTS):
        write(workspace / f"class/sample{number}/order.py", ORDER.replace("NUMBER", str(number)))


def class_calls(bench: Bench) -> Iterator[Row]:
    workspace = bench.folder / "class-calls"
    python_students(workspace)
    case = "[[case]]\ncall = 'order([{0}, 1, 0])'\nreturns = '[0, 1, {0}]'\n"
    write(workspace / "testdata/order/cases.toml", "".join(map(case.format, range(1, CALLS + 1))))
    script = write(workspace / "each.py", EACH_CALL.format(calls=CALLS))
    plain = partial(two_at_a_time, f"exec {PYTHON} -B {script} {workspace}/class/sample@", STUDENTS)
    title = f"`grade`, {STUDENTS} Python students, {CALLS} calls, cold"
    yield paired(title, "`python3` for each", plain, grading(bench, workspace, "class"), 5)


def class_tests(bench: Bench) -> Iterator[Row]:
    workspace = bench.folder / "class-tests"
    python_students(workspace)
    test = "    def test_{0}(self): self.assertEqual(order([{0}, 1, 0]), [0, 1, {0}])\n"
    heading = "import unittest\nfrom order import order\nclass T(unittest.TestCase):\n"
    suite = write(workspace / "suite/test_order.py", heading + "".join(map(test.format, range(1, TESTS + 1)))).parent
    write(workspace / "order.py", "order = sorted\n")
    settings = "[problems.order]\nreference = 'order.py'\nsuite = { kind = 'unittest', path = 'suite' }"
    write(workspace / "judge.toml", settings)
    each = f"cd {workspace}/class/sample@ && exec {PYTHON} -B -m unittest discover -s {suite}"
    title = f"`grade`, {STUDENTS} Python students, {TESTS} unit tests, cold"
    plain = partial(two_at_a_time, each, STUDENTS)
    yield paired(title, "`python3 -m unittest` for each", plain, grading(bench, workspace, "class"), 3)


def git(bench: Bench) -> Iterator[Row]:
    """Half of each student's commits come after the deadline."""
    workspace = bench.additions("git", 50)
    for number in range(300):
        clone, source = workspace / f"clones/sample{number}", student_source(number)
        write(workspace / f"class/sample{number}/add.c", f"{source}// 99\n")
        commit = (
            "commit refs/heads/main\ncommitter S <s@example.org> {} +0000\ndata 0\nM 644 inline add.c\ndata {}\n{}\n"
        )
        texts = [f"{source}// {step}\n" for step in range(200)]
        history = "".join(commit.format(1_790_000_000 + 60 * at, len(text), text) for at, text in enumerate(texts))
        run(["git", "init", "-q", "-b", "main", clone])
        subprocess.run(["git", "-C", clone, "fast-import", "--quiet"], input=history.encode(), check=True)
    from_git = grading(bench, workspace, "clones", "--git", "due", "--due", "2026-09-21 15:52 UTC")
    title = "`grade --git`, 300 clones of 200 commits, cold"
    yield paired(title, "the same work in folders", grading(bench, workspace, "class"), from_git, 1)


def recipes(bench: Bench) -> Iterator[Row]:
    workspace, package = bench.folder / "recipes", bench.folder / "bapctools/made"
    generator = "import random, sys\nrandom.seed(sys.argv[1])\nprint(*random.sample(range(10**6), 2))\n"
    validator = "import re, sys\nsys.exit(42 if re.fullmatch(r'\\d+ \\d+\\n', sys.stdin.read()) else 43)\n"
    write(workspace / "gen.py", generator)
    write(workspace / "valid.py", validator)
    source = write(workspace / "solutions/add/add.c", ADD)
    settings = "reference = 'solutions/add/add.c'\nvalidator = 'valid.py'\ngroups.secret.generate = ['gen.py {1..100}']"
    write(workspace / "judge.toml", f"[problems.add]\n{settings}")
    check = ["env", f"PATH=/usr/bin:{os.environ['PATH']}", *bench.command(workspace, "check", "-j2")]
    first = partial(cold, workspace, check)
    yield paired("`check`, 100 generated cases, unchanged", "its first run", first, partial(run, check), 3)
    if not bench.with_peers:
        return
    (workspace / "none").mkdir()
    peers.package(package, "2025-09", workspace / "none", [source])
    write(package / "generators/gen.py", generator)
    write(package / "input_validators/valid.py", validator)
    rules = "".join(f"      - case: gen.py {number}\n" for number in range(1, 101))
    listing = f"solution: /submissions/accepted/add.c\ndata:\n  secret:\n    data:\n{rules}"
    write(package / "generators/generators.yaml", listing)

    def bapctools() -> float:
        tool = peers.program("bapctools", "bt")
        run([tool, "tmp", "--clean"], cwd=package)
        shutil.rmtree(package / "data")
        # Its warning that there is no answer validator makes it exit with 1.
        made = run(["sh", "-c", f"{tool} generate --no-bar -j2; test -s data/secret/100-case.ans"], cwd=package)
        return made + run([tool, "run", "--no-generate", "--no-bar", "-j2"], cwd=package)

    yield paired("`check`, 100 generated cases, cold", "`bt generate` and `bt run`", bapctools, first, 3)


WORKLOADS = (class_calls, class_tests, git, recipes)
