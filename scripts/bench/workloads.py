"""Each workload beside its baseline. The sandbox and the checks are always on."""

import itertools
import json
import os
import random
import subprocess
import time
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import corpus
import course
import instructions
import notebooks
import page
import peers
import python_class
import runtimes
import suites
from fixtures import ADD, COPY, CPP, HERE, ORDER, Bench, student_source, write
from go import go
from measure import Command, Row, cold, paired, peak_mib, run, two_at_a_time

Rows = Iterator[Row]
LOOP = "spawn loop"


def beside(name: str, baseline: Callable[[], float], others: peers.Peers) -> Rows:
    for peer, subject in others.items():
        yield paired(f"the same in {peer}", name, baseline, subject, 3)


def most_reported(command: Command) -> str:
    results = json.loads(subprocess.check_output([*command, "--format", "json"], stderr=subprocess.DEVNULL))
    return f"a case reports at most {max(case['memory_kib'] for case in results['results'][0]['cases']) / 1024:.1f} MiB"


def tiny(bench: Bench) -> Rows:
    program, workspace = bench.compiled("add", ADD), bench.additions("tiny", 1000)
    cases = workspace / "testdata/add"
    for jobs in (1, 2):
        command = bench.command(workspace, "run", "--solution", program, f"-j{jobs}")
        loop, memory = partial(bench.spawn_loop, program, cases, 1000, jobs), peak_mib(command)
        row = paired(f"1,000 tiny cases, `-j{jobs}`", LOOP, loop, partial(run, command), 21)
        yield row.noting(f"{memory:.0f} MiB; {most_reported(command)}")
        if bench.with_peers and jobs == 2:
            others = peers.oj(program, cases, jobs) | peers.bubblewrap(program, cases, jobs)
            yield from beside(
                LOOP, loop, others | peers.package_judges(bench.folder, cases, [program.with_suffix(".c")], jobs)
            )
    workspace.chmod(0o700)
    for level in ("landlock", "user") if os.geteuid() == 0 else ("landlock",):
        command = bench.command(workspace, "run", "--solution", program, "-j2", "--sandbox", level)
        row = paired(f"1,000 tiny cases, `-j2`, `{level}`", LOOP, loop, partial(run, command), 15)
        yield row.noting(most_reported(command))


def many(bench: Bench) -> Rows:
    program = bench.compiled("add", ADD)
    few, lots = (
        bench.command(bench.additions(name, count), "run", "--solution", program, "-j2")
        for name, count in (("tiny", 1000), ("many", 100_000))
    )
    memory = peak_mib(lots)
    row = paired(
        "100,000 tiny cases, `-j2`",
        "100 x 1,000 cases",
        lambda: 10 * sum(run(few) for _ in range(10)),
        partial(run, lots),
        3,
    )
    yield row.noting(f"{memory:.0f} MiB")


def large(bench: Bench) -> Rows:
    program, workspace, numbers = bench.compiled("copy", COPY), bench.folder / "large", random.Random(1)
    block = "".join(f"{numbers.randrange(10**8, 10**9)}\n" for _ in range(100_000))
    write(workspace / "judge.toml", "[defaults]\ntime_limit = 10\noutput_limit = '256MiB'\n")
    given, answer = (write(workspace / f"testdata/same/1.{end}", block * 100) for end in ("in", "ans"))
    write(workspace / "testdata/spaced/1.in", block * 100)
    write(workspace / "testdata/spaced/1.ans", block.replace("\n", " \n") * 100)
    name, cmp = "`cat input \\| cmp - answer`", partial(run, ["sh", "-c", f"cat {given} | cmp - {answer}"])
    for problem, title in (("same", "100 MB in and out"), ("spaced", "100 MB, spaced differently")):
        command = bench.command(workspace, "run", problem, "--solution", program)
        memory = peak_mib(command)
        row = paired(title, name, cmp, partial(run, command), 11)
        yield row.noting(f"{memory:.0f} MiB, {100 / row.seconds:.0f} MB/s")
        if bench.with_peers and problem == "same":
            others = peers.package_judges(bench.folder, given.parent, [program.with_suffix(".c")], 1)
            yield from beside(name, cmp, peers.oj(program, given.parent, 1) | others)


def cpp(bench: Bench) -> Rows:
    workspace = bench.additions("cpp", 1)
    folder = workspace / "solutions/add"
    numbers = itertools.count()

    def new_sources() -> list[Path]:
        return [write(folder / f"s{slot}.cpp", CPP.replace("NUMBER", str(next(numbers)))) for slot in range(20)]

    def with_header() -> float:
        new_sources()
        return run(command)

    sources, command = new_sources(), bench.command(workspace, "run", "-j2")
    plain = partial(two_at_a_time, f"g++ -O2 -o {bench.folder}/plain@ {folder}/s@.cpp")
    yield paired("20 C++ submissions, 1 case, cold", "`g++ -O2`", plain, partial(cold, workspace, command), 5)
    if bench.with_peers:
        yield from beside(
            "`g++ -O2`", plain, peers.package_judges(bench.folder, workspace / "testdata/add", sources, 2)
        )
    yield paired("20 more, with the header cached", "`g++ -O2`", plain, with_header, 3)


def until_first_verdict(command: Command) -> float:
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as judge:
        line = judge.stderr.readline() if judge.stderr else b""
        seconds = time.perf_counter() - started
    if not line.startswith(b"AC"):
        raise RuntimeError(line)
    return seconds


def start(bench: Bench) -> Rows:
    program, workspace = bench.compiled("add", ADD), bench.additions("one", 1)
    write(workspace / "solutions/add/add.c", ADD)
    cases, command = bench.additions("tiny", 1000) / "testdata/add", bench.command(workspace, "run")
    run(command)
    ten = lambda: bench.spawn_loop(program, cases, 100, 1) / 10  # noqa: E731
    yield paired("Start to first verdict, cached", "10 spawns", ten, partial(until_first_verdict, command), 101)


def stress(bench: Bench) -> Rows:
    source = HERE.parents[1] / "docs/class/submissions/sampledelta_1004_5004_ddr.c"
    program, workspace = bench.compiled("ddr", source.read_text()), bench.folder / "stress"
    for case in range(4000):
        write(workspace / f"inputs/{case}.in", "1 2 2 4 3 1 0\n")
    write(workspace / "judge.toml", "problems.ddr.reference = 'builtin:ddr'")
    command = bench.command(workspace, "stress", "ddr", "--solution", program, "--runs", "4000", "-j2")
    loop = partial(bench.spawn_loop, program, workspace / "inputs", 4000, 2)
    yield paired("`stress`, 4,000 inputs, `-j2`", LOOP, loop, partial(run, command), 7)


def class_stress(bench: Bench) -> Rows:
    """The whole command, with builds and grades already stored, against as many spawns as it makes runs."""
    source = (HERE.parents[1] / "docs/class/submissions/sampledelta_1004_5004_ddr.c").read_text()
    program, workspace = bench.compiled("ddr", source), bench.folder / "class-stress"
    write(workspace / "judge.toml", "problems.ddr.reference = 'builtin:ddr'")
    write(workspace / "testdata/ddr/1.in", "1 2 2 4 0\n")
    for number in range(300):
        write(workspace / f"class/sample{number}.c", f"{source}int own{number};\n")
    search = ("--class", "class", "--runs", "64", "--max-size", "100", "-j2")
    command = bench.command(workspace, "stress", "ddr", *search)
    first = json.loads(subprocess.check_output([*command, "--format", "json"], stderr=subprocess.DEVNULL))
    if first["full_marks"] != 300:
        raise RuntimeError(f"only {first['full_marks']} submissions were tried")
    for case in range(first["runs"]):
        write(workspace / f"inputs/{case}.in", "1 2 2 4 3 1 0\n")
    loop = partial(bench.spawn_loop, program, workspace / "inputs", first["runs"], 2)
    row = paired("`stress --class`, 300 C submissions, `-j2`", LOOP, loop, partial(run, command), 3)
    yield row.noting(f"{first['inputs']} inputs each")


def grade(bench: Bench) -> Rows:
    def of_size(students: int) -> tuple[Path, Command]:
        workspace = bench.additions(f"class{students}", 50)
        with zipfile.ZipFile(workspace / "in.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for number in range(students):
                archive.writestr(f"sample{number}_{1000 + number}_{5000 + number}_add.c", student_source(number))
        return workspace, bench.command(workspace, "grade", "in.zip", "--out", "out", "-j2")

    usual, huge = of_size(300), of_size(3000)
    memory = peak_mib(usual[1])
    row = paired(
        "`grade`, 300 students, 50 cases, unchanged", "its first run", partial(cold, *usual), partial(run, usual[1]), 3
    )
    yield row.noting(f"first run {memory:.0f} MiB")
    small, started = cold(*usual), time.perf_counter()
    memory = peak_mib(huge[1])
    first = time.perf_counter() - started
    row = Row("`grade`, 3,000 students", "300 students", small, first, first / small)
    groups = len(json.loads((huge[0] / "out/results.json").read_text())["class"]["similar_groups"])
    yield row.noting(f"{memory:.0f} MiB; {groups} similar groups")
    row = paired("the same, unchanged", "its first run", lambda: first, partial(run, huge[1]), 3)
    yield row.noting(f"{peak_mib(huge[1]):.0f} MiB")


def alarms_about(bench: Bench, name: str, cases: int, source: str, usual: float) -> Row:
    """How often `--baseline` reports a solution with a comment more, and one with twice its work."""
    workspace = bench.additions(name, cases)
    judge, counts, seconds = bench.command(workspace, "run"), {1: 0, 2: 0}, {1: 0.0, 2: 0.0}
    for _ in range(20):
        write(workspace / "solutions/add/add.py", source.format(usual))
        run([*judge, "--repeat", "5", "--report", "json=old.json"])
        for factor in counts:
            write(workspace / "solutions/add/add.py", source.format(usual * factor) + "# A comment.\n")
            done = subprocess.run(
                [*judge, "--baseline", "old.json", "--format", "json"], capture_output=True, check=False
            )
            counts[factor] += done.returncode == 1
            seconds[factor] += sum(case["cpu_ms"] for case in json.loads(done.stdout)["results"][0]["cases"]) / 20_000
    row = Row("`--baseline`, twice the work", "the same work", seconds[1], seconds[2], seconds[2] / seconds[1])
    return row.noting(f"alarms in 20 tries: {counts[2]}; against itself: {counts[1]}")


def alarms(bench: Bench) -> Rows:
    source = "a, b = map(int, input().split())\nfor _ in range({}):\n    a, b = b, a\nprint(a + b)\n"
    yield alarms_about(bench, "alarms", 5, source, 3_000_000)


def busy_alarms(bench: Bench) -> Rows:
    """The solution stands in for a machine that is 1.7 times as slow in half of all spells of two seconds."""
    source = (
        "import random, time\nis_busy = random.Random(time.time() // 2).random() < 0.5\n"
        "while time.process_time() < {} * (1.7 if is_busy else 1): pass\nprint(sum(map(int, input().split())))\n"
    )
    row = alarms_about(bench, "busy-alarms", 2, source, 0.1)
    yield replace(row, workload="the same, on a simulated machine with two speeds")


def cpp_calls(bench: Bench) -> Rows:
    called = runtimes.calls_of_add(bench.folder / "cpp-calls", 1000)
    write(called / "solutions/add/add.cpp", "long long add(long long a, long long b) { return a + b; }\n")
    program = bench.folder / "add-cpp"
    run(["g++", "-O2", "-o", program, write(bench.folder / "add.cpp", CPP.replace("NUMBER", "0"))])
    loop = partial(bench.spawn_loop, program, bench.additions("tiny", 1000) / "testdata/add", 1000, 2)
    yield paired("1,000 C++ calls, `-j2`", LOOP, loop, partial(run, runtimes.judging(bench, called)), 7)


def rules(bench: Bench) -> Rows:
    """Grading a Python class with rules, beside the same without."""

    def with_settings(name: str, settings: str) -> Callable[[], float]:
        workspace = bench.folder / name
        write(workspace / "judge.toml", f"[problems.order]\n{settings}")
        listing = "".join(f"[[case]]\ncall = 'order([{n}, 1, 0])'\nreturns = '[0, 1, {n}]'\n" for n in range(1, 31))
        write(workspace / "testdata/order/cases.toml", listing)
        for number in range(300):
            write(workspace / f"class/sample{number}/order.py", ORDER.replace("NUMBER", str(number)))
        command = bench.command(workspace, "grade", "class", "--layout", "folders", "--out", "out", "-j2")
        return partial(cold, workspace, ["env", f"PATH=/usr/bin:{os.environ['PATH']}", *command])

    table = "[[problems.order.rules]]\n"
    ruled = with_settings("ruled", f"{table}forbid = ['sorted', 'sort', 'while']\n{table}require = ['recursion']\n")
    yield paired(
        "`grade`, 300 Python students, 30 calls, two rules", "without rules", with_settings("plain", ""), ruled, 1
    )


def samples(bench: Bench) -> Rows:
    """One file and three samples, with no workspace."""
    if not bench.with_peers:
        return
    folder = bench.folder / "samples"
    for number in range(3):
        write(folder / f"test/{number}.in", f"{number} 2\n")
        write(folder / f"test/{number}.out", f"{number + 2}\n")
    run(["g++", "-O2", write(folder / "a.cpp", ADD)], folder)
    command: Command = ["env", f"XDG_CACHE_HOME={bench.folder / 'cache'}", bench.judge, "run", "a.cpp"]
    run(command, folder)
    oj = partial(run, [peers.program("oj", "oj"), "test"], folder)
    yield paired("`judge run a.cpp`, three samples, cached", "`oj test`", oj, partial(run, command, folder), 9)


def reuse(bench: Bench) -> Rows:
    workspace = bench.additions("reuse", 200)
    for number in range(10):
        write(workspace / f"solutions/add/s{number}.c", f"{ADD}int own{number};\n")
    command = bench.command(workspace, "run", "--reuse", "-j2")
    title = "`--reuse`, 10 C solutions, 200 cases, unchanged"
    yield paired(title, "its first run", partial(cold, workspace, command), partial(run, command), 7)


def versions(bench: Bench) -> Rows:
    """This judge beside the one given with `--before`."""
    if not bench.before:
        return
    arguments: Command = ["run", "--solution", bench.compiled("add", ADD), "-j2"]
    command = bench.command(bench.additions("tiny", 1000), *arguments)
    old = [bench.before, *command[1:]]
    yield paired("1,000 tiny cases, `-j2`", "`--before`", partial(run, old), partial(run, command), 31)
    workspace = bench.additions("versions", 1)
    for number in range(20):
        write(workspace / f"solutions/add/s{number}.cpp", CPP.replace("NUMBER", str(number)))
    command = bench.command(workspace, "run", "-j2")
    before, now = partial(cold, workspace, [bench.before, *command[1:]]), partial(cold, workspace, command)
    yield paired("20 C++ submissions, 1 case, cold", "`--before`", before, now, 3)


WORKLOADS = (
    tiny,
    many,
    large,
    cpp,
    go,
    start,
    stress,
    class_stress,
    grade,
    alarms,
    busy_alarms,
    cpp_calls,
    rules,
    samples,
    reuse,
    versions,
)
ALL = {
    workload.__name__.replace("_", "-"): workload
    for workload in (
        *WORKLOADS,
        page.page,
        notebooks.notebooks,
        *runtimes.WORKLOADS,
        *suites.WORKLOADS,
        python_class.python_class,
        *course.WORKLOADS,
        *instructions.WORKLOADS,
        corpus.corpus,
        corpus.steps,
    )
}
