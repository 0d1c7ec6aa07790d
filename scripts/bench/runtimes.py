"""Python and Java, beside starting their runtime for each case."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from fixtures import Bench, write
from measure import Command, Row, paired, run

# The system's own starts fastest, and a version manager's shim would flatter the judge.
PYTHON = "/usr/bin/python3"
COUNT = 200


def judging(bench: Bench, workspace: Path) -> Command:
    command = ["env", f"PATH=/usr/bin:{os.environ['PATH']}", *bench.command(workspace, "run", "-j2")]
    run(command)  # Builds are not part of a case's cost.
    return command


def python(bench: Bench) -> Iterator[Row]:
    adding = "a, b = map(int, input().split())\nprint(a + b)\n"
    for name, title, source in (
        ("python", f"{COUNT} tiny Python cases, `-j2`", adding),
        ("numpy", "the same, importing NumPy", "import numpy\n" + adding.replace("a + b", "numpy.add(a, b)")),
    ):
        workspace = bench.additions(name, COUNT)
        script = write(workspace / "solutions/add/add.py", f"#!{PYTHON}\n{source}")
        script.chmod(0o755)
        loop = partial(bench.spawn_loop, script, workspace / "testdata/add", COUNT, 2)
        yield paired(title, "`python3` for each", loop, partial(run, judging(bench, workspace)), 5)


def java_calls(bench: Bench) -> Iterator[Row]:
    workspace = bench.folder / "java-calls"
    write(workspace / "judge.toml", "[problems.add]\nsignature = 'add(a: int, b: int) -> int'\n")
    listing = "".join(f"[[case]]\ncall = 'add({n}, 7)'\nreturns = {n + 7}\n" for n in range(COUNT))
    write(workspace / "testdata/add/cases.toml", listing)
    main = "public static void main(String[] words) { System.out.println(add(Long.parseLong(words[0]), 7)); }"
    source = f"public class Add {{ static long add(long a, long b) {{ return a + b; }} {main} }}"
    run(["javac", "-d", "classes", write(workspace / "solutions/add/Add.java", source)], workspace)
    plain = partial(run, ["sh", "-c", f"seq {COUNT} | xargs -n1 -P2 java -cp classes Add"], workspace)
    subject = partial(run, judging(bench, workspace))
    yield paired(f"{COUNT} Java calls, `-j2`", "a JVM for each", plain, subject, 3)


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


WORKLOADS = (python, dialog, java_calls)
