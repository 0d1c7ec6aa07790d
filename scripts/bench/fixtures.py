"""The files that the workloads run on."""

import random
from dataclasses import dataclass
from pathlib import Path

from measure import Command, run

HERE = Path(__file__).resolve().parent
ADD = '#include <stdio.h>\nint main(void) { long a, b; if (scanf("%ld %ld", &a, &b) == 2) printf("%ld\\n", a + b); }\n'


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@dataclass
class Bench:
    """A scratch folder, and the judge to measure."""

    folder: Path
    judge: Path
    with_peers: bool

    def compiled(self, name: str, source: str) -> Path:
        program = self.folder / "bin" / name
        if not program.exists():
            run(["gcc", "-O2", "-pthread", "-o", program, write(program.with_suffix(".c"), source)])
        return program

    def spawn_loop(self, program: Path, cases: Path, count: int, jobs: int) -> float:
        loop = self.compiled("spawn_loop", (HERE / "spawn_loop.c").read_text())
        return run([loop, program, cases, str(count), str(jobs)])

    def command(self, workspace: Path, *arguments: str | Path) -> Command:
        return [self.judge, "-C", workspace, *arguments]

    def additions(self, name: str, count: int) -> Path:
        """A workspace whose problem `add` has this many cases."""
        workspace, numbers = self.folder / name, random.Random(1)
        if not workspace.exists():
            for case in range(count):
                a, b = numbers.randrange(10**9), numbers.randrange(10**9)
                write(workspace / f"testdata/add/{case}.in", f"{a} {b}\n")
                write(workspace / f"testdata/add/{case}.ans", f"{a + b}\n")
        return workspace
