"""The files that the workloads run on."""

import random
from dataclasses import dataclass
from pathlib import Path

from measure import Command, run

HERE = Path(__file__).resolve().parent
ADD = r"""#include <stdio.h>
int main(void) { long a, b; if (scanf("%ld %ld", &a, &b) == 2) printf("%ld\n", a + b); }
"""
COPY = """#include <unistd.h>
static char block[1 << 17];
int main(void) { for (long n; (n = read(0, block, sizeof block)) > 0;) if (write(1, block, n) != n) return 1; }
"""
ORDER = """def order(items):
    if len(items) < 2:
        return items
    less_NUMBER = [item for item in items[1:] if item < items[0]]
    return order(less_NUMBER) + items[:1] + order([item for item in items[1:] if item >= items[0]])
"""
CPP = r"""#include <bits/stdc++.h>
using namespace std;
int main() {
    vector<long long> numbers(2);
    for (auto &number : numbers) cin >> number;
    sort(numbers.begin(), numbers.end());
    cout << accumulate(numbers.begin(), numbers.end(), NUMBERLL) - NUMBER << '\n';
}
"""
JAVA = """import java.util.*;
public class Main {
    public static void main(String[] arguments) {
        Scanner in = new Scanner(System.in);
        System.out.println(in.nextLong() + NUMBER + in.nextLong() - NUMBER);
    }
}
"""


def student_source(number: int) -> str:
    """Forty lines of its own, for the similarity search. One in three is wrong, and one in fifty a copy."""
    choices = random.Random(number - (number % 50 == 1))

    def term(depth: int) -> str:
        if depth == 0 or choices.random() < 0.2:
            return choices.choice(["x", "y", str(choices.randrange(99)), "t[x & 7]"])
        return f"({term(depth - 1)} {choices.choice(['+', '-', '*', '^', '&', '|', '<', '=='])} {term(depth - 1)})"

    forms = ["x = {};", "if ({}) y++;", "t[y & 7] += {};"]
    body = "".join(f"    {choices.choice(forms).format(term(3))}\n" for _ in range(40))
    main = ADD.replace("a + b", "a + b + a % 2") if number % 3 == 0 else ADD
    return f"{main}long t[8];\nlong own{number}(long x, long y) {{\n{body}    return x + y;\n}}\n"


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
    before: Path | None = None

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
