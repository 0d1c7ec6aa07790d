"""Python and Java, beside starting their runtime for each case."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from fixtures import JAVA, Bench, write
from measure import Command, Row, cold, paired, run, two_at_a_time

# The system's own starts fastest, and a version manager's shim would flatter the judge.
PYTHON = "/usr/bin/python3"
COUNT = 200


def judging(bench: Bench, workspace: Path, *more: str) -> Command:
    command = ["env", f"PATH=/usr/bin:{os.environ['PATH']}", *bench.command(workspace, "run", "-j2", *more)]
    run(command)  # Builds are not part of a case's cost.
    return command


def at_both_levels(bench: Bench, workspace: Path, title: str, name: str, plain: Callable[[], float]) -> Iterator[Row]:
    for level, shown in (("namespaces", title), ("landlock", "the same, `landlock`")):
        yield paired(shown, name, plain, partial(run, judging(bench, workspace, "--sandbox", level)), 7)


def calls_of_add(workspace: Path, count: int) -> Path:
    write(workspace / "judge.toml", "[problems.add]\nsignature = 'add(a: int, b: int) -> int'\n")
    listing = "".join(f"[[case]]\ncall = 'add({n}, 7)'\nreturns = {n + 7}\n" for n in range(count))
    write(workspace / "testdata/add/cases.toml", listing)
    return workspace


def python(bench: Bench) -> Iterator[Row]:
    def each(name: str, source: str) -> Callable[[], float]:
        workspace = bench.additions(name, COUNT)
        script = write(workspace / "solutions/add/add.py", f"#!{PYTHON}\n{source}")
        script.chmod(0o755)
        return partial(bench.spawn_loop, script, workspace / "testdata/add", COUNT, 2)

    adding, name = "a, b = map(int, input().split())\nprint(a + b)\n", "`python3` for each"
    plain = each("python", adding)
    yield from at_both_levels(bench, bench.folder / "python", f"{COUNT} tiny Python cases, `-j2`", name, plain)
    called = calls_of_add(bench.folder / "python-calls", COUNT)
    write(called / "solutions/add/add.py", "def add(a, b):\n    return a + b\n")
    yield from at_both_levels(bench, called, f"{COUNT} Python calls, `-j2`", name, plain)
    plain = each("numpy", "import numpy\n" + adding.replace("a + b", "numpy.add(a, b)"))
    subject = partial(run, judging(bench, bench.folder / "numpy"))
    yield paired(f"{COUNT} Python cases that import NumPy, `-j2`", name, plain, subject, 5)


def java(bench: Bench) -> Iterator[Row]:
    workspace = bench.additions("java-program", 50)
    run(["javac", "-d", workspace, write(workspace / "solutions/add/Main.java", JAVA.replace("NUMBER", "1"))])
    plain = partial(two_at_a_time, f"java -cp {workspace} Main < {workspace}/testdata/add/@.in", 50)
    yield from at_both_levels(bench, workspace, "A Java program, 50 cases, `-j2`", "a JVM for each", plain)

    workspace = bench.additions("java-class", 1)
    folder, out = workspace / "solutions/add", bench.folder / "classes"
    for number in range(100):
        write(folder / f"s{number}/Main.java", JAVA.replace("NUMBER", str(number)))
    script = f"javac -d {out}/@ {folder}/s@/Main.java && java -cp {out}/@ Main < {workspace}/testdata/add/0.in"
    subject = partial(cold, workspace, bench.command(workspace, "run", "-j2"))
    title = "100 Java submissions, 1 case, cold"
    yield paired(title, "`javac` and `java` for each", partial(two_at_a_time, script, 100), subject, 3)


def java_calls(bench: Bench) -> Iterator[Row]:
    workspace = calls_of_add(bench.folder / "java-calls", COUNT)
    main = "public static void main(String[] words) { System.out.println(add(Long.parseLong(words[0]), 7)); }"
    source = f"public class Add {{ static long add(long a, long b) {{ return a + b; }} {main} }}"
    run(["javac", "-d", "classes", write(workspace / "solutions/add/Add.java", source)], workspace)
    plain = partial(run, ["sh", "-c", f"seq {COUNT} | xargs -n1 -P2 java -cp classes Add"], workspace)
    subject = partial(run, judging(bench, workspace))
    yield paired(f"{COUNT} Java calls, `-j2`", "a JVM for each", plain, subject, 3)


def java_failures(bench: Bench) -> Iterator[Row]:
    """Both classes have the same builds and warm runs, so the difference is the cold runs that confirm failures."""
    workspace = bench.additions("java-failures", 10)

    def grading(name: str, is_wrong: Callable[[int], bool]) -> Callable[[], float]:
        for number in range(30):
            source = JAVA.replace("NUMBER", str(number))
            wrong = source.replace("println(", "println(1 + ")
            write(bench.folder / name / f"s{number}/Main.java", wrong if is_wrong(number) else source)
        arguments: Command = ["grade", bench.folder / name, "--layout=folders", "--out", workspace / name, "-j2"]
        return partial(cold, workspace, bench.command(workspace, *arguments))

    right, mixed = grading("java-right", lambda _: False), grading("java-mixed", lambda number: number % 3 == 0)
    yield paired("30 Java students, 10 cases, one in three wrong", "all of them right", right, mixed, 3)


def dialog(bench: Bench) -> Iterator[Row]:
    asking = (
        '#include <stdio.h>\nint main(void) { int n = 0; while (n < 1) { printf("Height: "); scanf("%d", &n); }\n'
        'printf("%d\\n", 2 * n); }'
    )
    steps = "dialog = [{ expect = 'Height' }, { type = -1 }, { waits = true }, { type = 3 }, { expect = '6' }]"
    sources = {"C": ("a.c", asking), "Python": ("a.py", "while (n := int(input('Height: '))) < 1: pass\nprint(2 * n)")}
    for language, (name, source) in sources.items():
        commands = []
        for kind, case in (("piped", 'stdin = "-1\\n3\\n"\nmatches = "6"'), ("talking", steps)):
            workspace = bench.folder / f"{kind}-{language}"
            write(workspace / "testdata/ask/cases.toml", f"[[case]]\n{case}\n" * COUNT)
            write(workspace / "solutions/ask" / name, source)
            commands.append(partial(run, [*judging(bench, workspace), "--cold"]))
        yield paired(
            f"{COUNT} {language} dialogs of five steps, `-j2`", "standard input, cold", commands[0], commands[1], 3
        )


WORKLOADS = (python, java, java_calls, java_failures, dialog)
