"""Installed commands: on a corpus, and in sessions of several steps."""

import json
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from fixtures import Bench, write
from measure import Row, paired, peak_mib, run

FILES = 10_000
CONFIG = "[problems.copy]\nreference = 'command:old'\ncommands = { old = 'cat', new = 'tac' }\n"
CASES = "[[case]]\neach = 'corpus/*.in'\nargs = ['{file}']\nlike_reference = true\n"
SESSION = {
    "echo pear > list": "",
    "echo apple >> list": "",
    '"$SOLUTION" -o sorted list': "",
    "head -n 1 sorted": "apple",
    '"$SOLUTION" -r list | head -n 1': "pear",
}


def corpus(bench: Bench) -> Iterator[Row]:
    """Each file is one line, on which `cat` and `tac` agree."""
    workspace = bench.folder / "corpus"
    folder = write(workspace / "testdata/copy/cases.toml", CASES).parent / "corpus"
    write(workspace / "judge.toml", CONFIG)
    for number in range(FILES):
        write(folder / f"{number}.in", f'{{"number": {number}}}\n')
    programs = [Path(shutil.which(name) or name) for name in ("cat", "tac")]

    def loop(jobs: int) -> float:
        return sum(bench.spawn_loop(program, folder, FILES, jobs) for program in programs)

    for jobs in (1, 2):
        command = bench.command(workspace, "run", f"-j{jobs}")
        memory, title = peak_mib(command), f"10,000 files, `like_reference`, `-j{jobs}`"
        row = paired(title, "spawn loop of both", partial(loop, jobs), partial(run, command), 3)
        yield row.noting(f"{memory:.0f} MiB")
    write(workspace / "judge.toml", CONFIG + "masks = [['\\d{3}', 'N'], ['number', 'key']]\n")
    command = bench.command(workspace, "run", "-j2")
    yield paired("The same with two masks, `-j2`", "spawn loop of both", partial(loop, 2), partial(run, command), 3)


def steps(bench: Bench) -> Iterator[Row]:
    """Sessions of five commands each, in the judge and in cram."""
    workspace, session = bench.folder / "steps", SESSION.items()
    write(workspace / "judge.toml", "[problems.sort]\ncommands.sort = 'sort'\n")
    lines = ", ".join(f"{{ shell = {json.dumps(line)}, stdout = {json.dumps(said)} }}" for line, said in session)
    transcript = "".join(f"  $ {line}\n" + (f"  {said}\n" if said else "") for line, said in session)
    venv = bench.folder / "cram"
    run([sys.executable, "-m", "venv", venv])
    run([venv / "bin/pip", "install", "--quiet", "cram"])
    for count in (1, 100):
        write(workspace / "testdata/sort/cases.toml", f"[[case]]\nsteps = [{lines}]\n" * count)
        tests = [write(workspace / f"{n}.t", transcript.replace('"$SOLUTION"', "sort")) for n in range(count)]
        cram, command = partial(run, [venv / "bin/cram", *tests]), bench.command(workspace, "run")
        yield paired(
            "One case of five steps" if count == 1 else f"Five steps in each of {count} cases",
            "cram",
            cram,
            partial(run, command),
            7,
        )
