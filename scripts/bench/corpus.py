"""Two installed commands that must agree on a corpus."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from fixtures import Bench, write
from measure import Row, paired, peak_mib, run

FILES = 10_000
CONFIG = "[problems.copy]\nreference = 'command:old'\ncommands = { old = 'cat', new = 'tac' }\n"
CASES = "[[case]]\neach = 'corpus/*.in'\nargs = ['{file}']\nlike_reference = true\n"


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
