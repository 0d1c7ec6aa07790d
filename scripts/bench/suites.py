"""A suite, beside one run of its framework's own runner."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from fixtures import Bench, write
from measure import Command, Row, cold, paired, run
from runtimes import PYTHON

COUNT = 50
JARS = ("junit-*[a-z].jar", "junit4.jar", "opentest4j*[a-z].jar", "picocli.jar", "apiguardian-api.jar")


def judging(bench: Bench, workspace: Path, kind: str, source: str, isolate: str = "test") -> Command:
    suite = f"{{ kind = '{kind}', path = 'suite', isolate = '{isolate}' }}"
    write(workspace / "judge.toml", f"[problems.add]\nreference = '{source}'\nsuite = {suite}\n")
    write(workspace / "solutions/add" / source, (workspace / source).read_text())
    command = ["env", f"PATH=/usr/bin:{os.environ['PATH']}", *bench.command(workspace, "run", "-j1")]
    run(command)  # The builds and the reference's pass are kept.
    return command


def rows(bench: Bench, workspace: Path, kind: str, source: str, name: str, own: Command) -> Iterator[Row]:
    for isolate, title in (("test", f"{COUNT} {kind} tests, `-j1`"), ("file", 'the same, `isolate = "file"`')):
        subject = partial(run, judging(bench, workspace, kind, source, isolate))
        yield paired(title, name, partial(run, own, workspace), subject, 9)
    command = judging(bench, workspace, kind, source)
    confined = partial(run, [*command, "--sandbox", "landlock"])
    confined()
    yield paired(f"{COUNT} {kind} tests, `landlock`", "the same at `namespaces`", partial(run, command), confined, 9)


def python_tests(workspace: Path, count: int) -> Path:
    write(workspace / "add.py", "def add(a, b):\n    return a + b\n")
    tests = (f"    def test_{n}(self):\n        self.assertEqual(add({n}, 7), {n + 7})\n" for n in range(count))
    heading = "import unittest\nfrom add import add\nclass T(unittest.TestCase):\n"
    write(workspace / "suite/test_add.py", heading + "".join(tests))
    return workspace


def unittest(bench: Bench) -> Iterator[Row]:
    own, name = [PYTHON, "-m", "unittest", "suite/test_add.py"], "`python3 -m unittest`"
    yield from rows(bench, python_tests(bench.folder / "unittest", COUNT), "unittest", "add.py", name, own)
    for count in (500, 5000):
        workspace = python_tests(bench.folder / f"unittest-{count}", count)
        subject = partial(run, judging(bench, workspace, "unittest", "add.py"))
        first = partial(cold, workspace, judging(bench, workspace, "unittest", "add.py"))
        yield paired(f"{count:,} unittest tests, with the reference's first pass", "without it", subject, first, 1)


def pytest(bench: Bench) -> Iterator[Row]:
    workspace = python_tests(bench.folder / "pytest", 0)
    tests = "".join(f"def test_{n}():\n    assert add({n}, 7) == {n + 7}\n" for n in range(COUNT))
    write(workspace / "suite/test_add.py", "from add import add\n" + tests)
    yield from rows(bench, workspace, "pytest", "add.py", "`pytest`", [PYTHON, "-m", "pytest", "suite"])


def junit(bench: Bench) -> Iterator[Row]:
    workspace = bench.folder / "junit"
    write(workspace / "Add.java", "class Add { static int add(int a, int b) { return a + b; } }")
    tests = "".join(
        f"@Test void t{n}() {{ Assertions.assertEquals({n + 7}, Add.add({n}, 7)); }}\n" for n in range(COUNT)
    )
    write(workspace / "suite/AddTest.java", f"import org.junit.jupiter.api.*;\nclass AddTest {{\n{tests}}}")
    path = ":".join(["classes", *(str(jar) for pattern in JARS for jar in Path("/usr/share/java").glob(pattern))])
    run(["javac", "-cp", path, "-d", "classes", "Add.java", "suite/AddTest.java"], workspace)
    own = ["java", "-cp", path, "org.junit.platform.console.ConsoleLauncher", "-c", "AddTest"]
    yield from rows(bench, workspace, "junit", "Add.java", "JUnit's console launcher", own)


WORKLOADS = (unittest, pytest, junit)
