#!/usr/bin/env python3
"""Measures the judge beside baselines and peers, and prints the table of docs/internals/performance.md."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from fixtures import HERE, Bench
from measure import HEADING
from workloads import ALL


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"any of: {', '.join(ALL)} (default: all)")
    parser.add_argument("--no-peers", action="store_true", help="skip the other judges")
    parser.add_argument("--judge", type=Path, help="measure this binary instead of building one")
    parser.add_argument("--before", type=Path, help="another build of the judge, for the workload `versions`")
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(ALL):
        parser.error(f"there is no workload {unknown.pop()}")
    root = HERE.parents[1]
    if not options.judge:
        subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=root, check=True)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), (options.judge or root / "target/release/judge").resolve(), not options.no_peers)
        bench.before = options.before and options.before.resolve()
        print(HEADING)
        for name in options.workloads or ALL:
            for row in ALL[name](bench):
                print(row, flush=True)


if __name__ == "__main__":
    main()
