"""Go builds, with whichever `go` is first on the PATH."""

import itertools
import subprocess
from collections.abc import Iterator
from functools import partial

from fixtures import Bench, write
from measure import Row, cold, paired, run, two_at_a_time

# The string makes each compiled package differ, so that `go build` cannot skip linking.
SOURCE = """package main

import (
	"bufio"
	"fmt"
	"os"
	"sort"
)

func main() {
	numbers := make([]int, 2)
	fmt.Fscan(bufio.NewReader(os.Stdin), &numbers[0], &numbers[1])
	sort.Ints(numbers)
	fmt.Println(numbers[0]+NUMBER+numbers[1]-NUMBER, "NUMBER"[:0])
}
"""


def go(bench: Bench) -> Iterator[Row]:
    """Each side gets new sources every time, so that no cache holds more than the standard library."""
    workspace, numbers = bench.additions("go", 1), itertools.count()
    folder, command = workspace / "solutions/add", bench.command(workspace, "run", "-j2")
    build = f"CGO_ENABLED=0 GOCACHE={bench.folder}/go-cache go build -o {bench.folder}/plain@ {folder}/s@.go"

    def on_new_sources(measure: partial[float]) -> float:
        for slot in range(20):
            write(folder / f"s{slot}.go", SOURCE.replace("NUMBER", str(next(numbers))))
        return measure()

    plain = partial(on_new_sources, partial(two_at_a_time, build))
    plain()
    version = subprocess.check_output(["go", "env", "GOVERSION"], text=True).strip()
    for title, judge in (
        ("20 Go submissions, 1 case, cold", partial(cold, workspace, command)),
        ("20 more, with the library cached", partial(run, command)),
    ):
        yield paired(title, "`go build`, warm", plain, partial(on_new_sources, judge), 3).noting(version)
