#!/usr/bin/env python3
"""Tries each driver on other versions of its runtime, which micromamba installs from conda-forge into target/tools/.

A right and a wrong solution must get their verdicts. A version that cannot work must be JE that names it.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / "target/tools"
PACKAGES = {
    "node-10": "nodejs=10",
    "node-12": "nodejs=12",
    "python-3.6": "python=3.6",
    "python-3.7": "python=3.7",
    "python-3.8": "python=3.8 pytest",
    "python-3.10": "python=3.10 pytest",
    "python-3.14": "python=3.14 pytest",
    "jdk-11": "openjdk=11",
    "jdk-25": "openjdk=25",
    "junit-5.10": "--no-deps junit5=5.10",
    "junit-6.0": "--no-deps junit5=6.0",
}
# Each solution adds two numbers with `OP`. `*` passes only the first case, and fewer cases would all run cold.
SUMS = [(2, 2, 4), (1, 2, 3), (5, 7, 12), (3, 4, 7), (4, 1, 5)]
SOLUTIONS = {"right": ("+", "AC AC AC AC AC"), "wrong": ("*", "AC WA WA WA WA")}
# Four sources make the judge share class-data archives among them.
MORE_SOLUTIONS = {"spaced": (" +", "AC AC AC AC AC"), "minus": ("-", "WA WA WA WA WA")}


@dataclass
class Trial:
    name: str
    file: str
    source: str
    files: dict[str, str]
    config: str = ""
    flags: list[str] = field(default_factory=list)
    is_warm: bool = False


def for_each_sum(template: str) -> str:
    return "".join(template.format(a=a, b=b, total=total) for a, b, total in SUMS)


def program(name: str, file: str, source: str) -> Trial:
    files = {f"testdata/p/{at}.in": f"{a} {b}\n" for at, (a, b, _) in enumerate(SUMS)}
    files |= {f"testdata/p/{at}.ans": f"{total}\n" for at, (_, _, total) in enumerate(SUMS)}
    return Trial(name, file, source, files)


def calls(name: str, file: str, source: str) -> Trial:
    cases = for_each_sum("[[case]]\ncall = 'add({a}, {b})'\nreturns = '{total}'\n")
    return Trial(name, file, source, {"testdata/p/cases.toml": cases}, "signature = 'add(a: int, b: int) -> int'")


def suite(name: str, file: str, source: str, tests: dict[str, str]) -> Trial:
    files = {f"suite/{path}": text for path, text in tests.items()} | {f"model/{file}": source.replace("OP", "+")}
    config = f"reference = 'model/{file}'\nsuite = {{ kind = '{name.split()[0]}', path = 'suite' }}"
    return Trial(name, file, source, files, config)


def cold_and_warm(*trials: Trial) -> list[Trial]:
    return [
        Trial(f"{trial.name}, {how}", trial.file, trial.source, trial.files, trial.config, flags, not flags)
        for trial in trials
        for how, flags in [("cold", ["--cold"]), ("warm", [])]
    ]


NODE_PROGRAM = "const [a, b] = require('fs').readFileSync(0, 'utf8').split(' ').map(Number);\nconsole.log(a OP b);\n"
NODE_ADD = "function add(a, b) { return a OP b; }\n"
NODE = [
    program("program", "add.js", NODE_PROGRAM),
    calls("calls", "add.js", NODE_ADD),
    calls("calls of exports", "add.js", "exports.add = (a, b) => a OP b;\n"),
    calls("calls of a module", "add.mjs", f"export {NODE_ADD}"),
]

PYTHON_ADD = "def add(a, b):\n    return a OP b\n"
UNITTEST = "import unittest\nfrom add import add\nclass Add(unittest.TestCase):\n" + for_each_sum(
    "    def test_{a}(self):\n        self.assertEqual(add({a}, {b}), {total})\n"
)
PYTEST = f"""import pytest
from add import add
@pytest.mark.parametrize("a, b, total", {SUMS})
def test_add(a, b, total):
    assert add(a, b) == total
"""
DOCTEST = "from add import add\n" + for_each_sum(
    'def sum_{a}():\n    """\n    >>> add({a}, {b})\n    {total}\n    """\n'
)
PYTHON = cold_and_warm(
    program("program", "add.py", "a, b = map(int, input().split())\nprint(a OP b)\n"),
    calls("calls", "add.py", PYTHON_ADD),
)
PYTHON_SUITES = [
    suite("unittest", "add.py", PYTHON_ADD, {"test_add.py": UNITTEST}),
    suite("pytest", "add.py", PYTHON_ADD, {"test_add.py": PYTEST}),
    suite("doctest", "add.py", PYTHON_ADD, {"examples.py": DOCTEST}),
]

JAVA_ADD = "public class Add { static long add(long a, long b) { return a OP b; } }\n"
JAVA_BODY = "java.util.Scanner in = new java.util.Scanner(System.in); System.out.println(in.nextInt() OP in.nextInt());"
JAVA_MAIN = f"public class Add {{ public static void main(String[] words) {{ {JAVA_BODY} }} }}\n"
JUNIT_4 = (
    "import org.junit.*;\npublic class AddTest {\n"
    + for_each_sum("@Test public void sum{a}() {{ Assert.assertEquals({total}, Add.add({a}, {b})); }}\n")
    + "}\n"
)
JUNIT_5 = """import org.junit.jupiter.api.*;
class AddTest {
    @Test void plain() { Assertions.assertEquals(4, Add.add(2, 2)); }
    @org.junit.jupiter.params.ParameterizedTest
    @org.junit.jupiter.params.provider.ValueSource(ints = {1, 3, 4, 5})
    void each(int a) { Assertions.assertEquals(a + 7, Add.add(a, 7)); }
}
"""
JUNIT = [
    suite("junit 4", "Add.java", JAVA_ADD, {"AddTest.java": JUNIT_4}),
    suite("junit 5", "Add.java", JAVA_ADD, {"AddTest.java": JUNIT_5}),
]
JAVA = [program("program", "Add.java", JAVA_MAIN), *cold_and_warm(calls("calls", "Add.java", JAVA_ADD)), *JUNIT]
COMPACT = [
    program("compact program", "Add.java", f"void main() {{ {JAVA_BODY} }}\n"),
    program("compact program with an import", "Add.java", f"import module java.sql;\nvoid main() {{ {JAVA_BODY} }}\n"),
    calls("compact calls", "Add.java", "static long add(long a, long b) { return a OP b; }\nvoid main() {}\n"),
]


@dataclass
class Version:
    runtime: str
    trials: list[Trial]
    # A name in PACKAGES, or a folder.
    jars: str | Path = ""
    # What the JE must say, where this cannot work.
    refusal: str = ""

    @property
    def name(self) -> str:
        return f"{self.runtime} {self.jars}".strip()


VERSIONS = [
    Version("node-10", NODE[:1]),
    Version("node-10", NODE[1:2], refusal="is v10."),
    Version("node-12", NODE),
    Version("python-3.6", [trial for trial in PYTHON if not trial.is_warm]),
    Version("python-3.7", PYTHON_SUITES, refusal="is Python 3.7."),
    *(Version(f"python-{number}", PYTHON + PYTHON_SUITES) for number in ["3.8", "3.10", "3.14"]),
    Version("jdk-11", JAVA),
    Version("jdk-11", JUNIT[1:], jars="junit-5.10"),
    Version("jdk-11", JUNIT[1:], jars="junit-6.0", refusal="javac 11."),
    Version("jdk-25", JAVA + COMPACT),
    Version("jdk-25", JUNIT[1:], jars="junit-6.0"),
]


def install(name: str) -> Path:
    prefix = TOOLS / name
    if not (prefix / "installed").exists():
        command = ["micromamba", "create", "-q", "-y", "-p", str(prefix), "--override-channels", "-c", "conda-forge"]
        subprocess.run([*command, *PACKAGES[name].split()], check=True)
        (prefix / "installed").touch()
    return prefix


def jar_folders(jars: str | Path) -> list[str]:
    if isinstance(jars, Path):
        return [str(jars)]
    return sorted({str(jar.parent) for jar in install(jars).rglob("*.jar")}) if jars else []


def fault(judge: Path, version: Version, trial: Trial) -> str:
    """Returns what is wrong, or nothing."""
    prefix = install(version.runtime)
    solutions = SOLUTIONS | (MORE_SOLUTIONS if trial.file.endswith(".java") and trial.name == "program" else {})
    files = trial.files | {
        f"solutions/p/{name}/{trial.file}": trial.source.replace("OP", sign) for name, (sign, _) in solutions.items()
    }
    files["judge.toml"] = f"[problems.p]\ntime_limit = '10s'\n{trial.config}\n"
    if version.jars:
        files["judge.toml"] += f"[languages.java]\nreads = {json.dumps(jar_folders(version.jars))}\n"
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(text)
        done = subprocess.run(
            [str(judge), "-C", folder, "run", "-j1", "--format", "json", *trial.flags],
            env=os.environ | {"PATH": f"{prefix / 'bin'}:{os.environ['PATH']}"},
            capture_output=True,
            text=True,
            check=False,
        )
    said = f"exit code {done.returncode}\n{done.stderr}{done.stdout}"
    if version.refusal:
        return "" if done.returncode == 3 and version.refusal in said else f"no JE with `{version.refusal}`: {said}"
    if done.returncode > 1:
        return said
    results = json.loads(done.stdout)["results"]
    verdicts = {result["solution"]: " ".join(sorted(case["verdict"] for case in result["cases"])) for result in results}
    if verdicts != {name: wanted for name, (_, wanted) in solutions.items()}:
        return f"{verdicts}\n{json.dumps(results)}"
    if trial.is_warm and not any(case.get("warm") for result in results for case in result["cases"]):
        return "no case ran warm, which also needs the sandbox level `namespaces`"
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="parts of the names to try, such as python or jdk-25 (default: all)")
    parser.add_argument("--judge", type=Path, default=ROOT / "target/debug/judge")
    parser.add_argument("--jars", type=Path, help="also try the JUnit in this folder, on each JDK")
    arguments = parser.parse_args()
    own = [Version(jdk, JUNIT, arguments.jars.resolve()) for jdk in ["jdk-11", "jdk-25"] if arguments.jars]
    chosen = [version for version in VERSIONS + own if any(part in version.name for part in arguments.only or [""])]
    if not chosen:
        parser.error(f"there are only {', '.join(PACKAGES)}")
    failures = 0
    for version in chosen:
        for trial in version.trials:
            why = fault(arguments.judge.resolve(), version, trial)
            outcome = f"FAILED: {why[:3000]}" if why else "JE, as it should be" if version.refusal else "ok"
            print(f"{version.name}: {trial.name}: {outcome}", flush=True)
            failures += bool(why)
    print(f"{failures} failed")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
