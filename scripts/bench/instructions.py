"""What `--instructions` can tell apart, and how steady each language's counts are."""

import json
import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from typing import Any

from fixtures import Bench, write
from measure import Row, run

TRIES = 20
# Each reads n, and tallies n * PERCENT / 100 pseudo-random keys in its language's usual table.
SOURCES = {
    "C": (
        "c",
        200_000,
        """#include <stdio.h>
int seen[1000];
int main(void) {
    long n, x = 1;
    if (scanf("%ld", &n) != 1) return 1;
    for (long i = 0; i < n * PERCENT / 100; i++) seen[(x = x * 48271 % 2147483647) % 1000]++;
    int keys = 0;
    for (int key = 0; key < 1000; key++) keys += seen[key] > 0;
    printf("%d\\n", keys);
}
""",
    ),
    "C++": (
        "cpp",
        200_000,
        """#include <iostream>
#include <unordered_map>
int main() {
    long n, x = 1;
    std::cin >> n;
    std::unordered_map<long, int> seen;
    for (long i = 0; i < n * PERCENT / 100; i++) seen[(x = x * 48271 % 2147483647) % 1000]++;
    std::cout << seen.size() << '\\n';
}
""",
    ),
    "Rust": (
        "rs",
        50_000,
        """fn main() {
    let n: u64 = std::io::stdin().lines().next().unwrap().unwrap().parse().unwrap();
    let (mut seen, mut x) = (std::collections::HashMap::new(), 1u64);
    for _ in 0..n * PERCENT / 100 {
        x = x * 48271 % 2147483647;
        *seen.entry(x % 1000).or_insert(0) += 1;
    }
    println!("{}", seen.len());
}
""",
    ),
    "Python": (
        "py",
        30_000,
        """def main():
    seen, x = {}, 1
    for _ in range(int(input()) * PERCENT // 100):
        x = x * 48271 % 2147483647
        seen[str(x % 1000)] = seen.get(str(x % 1000), 0) + 1
    print(len(seen))
main()
""",
    ),
}
JAVA = """import java.util.*;
public class Main {
    public static void main(String[] arguments) {
        Map<Long, Integer> seen = new HashMap<>();
        for (long i = 0, x = 1, n = Long.parseLong(arguments[0]); i < n; i++) {
            x = x * 48271 % 2147483647;
            seen.merge(x % 1000, 1, Integer::sum);
        }
        System.out.println(seen.size());
    }
}
"""


def alarms_in(bench: Bench, language: str) -> Row:
    """Each try has an input of its own. The same work is the same source with a comment more."""
    extension, size, source = SOURCES[language]
    workspace = bench.folder / f"instructions-{extension}"
    write(workspace / "testdata/tally/1.ans", "1000\n")
    comment = "# A comment.\n" if extension == "py" else "// A comment.\n"

    def judged(percent: int, *arguments: str, ending: str = "") -> tuple[float, dict[str, Any]]:
        write(workspace / f"solutions/tally/tally.{extension}", source.replace("PERCENT", str(percent)) + ending)
        started = time.perf_counter()
        command = bench.command(workspace, "run", "--format", "json", *arguments)
        printed = subprocess.run(command, capture_output=True, check=False).stdout
        return time.perf_counter() - started, json.loads(printed)

    def count(document: dict[str, Any]) -> int:
        return int(document["results"][0]["cases"][0]["instructions"])

    caught, false_alarms, drift, times = 0, 0, 0.0, []
    for attempt in range(TRIES):
        write(workspace / "testdata/tally/1.in", f"{size + attempt * size // 50}\n")
        plain, _ = judged(100)
        counting, old = judged(100, "--instructions", "--report", "json=old.json")
        _, same = judged(100, "--instructions", "--baseline", "old.json", ending=comment)
        _, more = judged(103, "--instructions", "--baseline", "old.json")
        caught += any(change["kind"] == "more_instructions" for change in more["changes"])
        false_alarms += bool(same["changes"])
        drift = max(drift, abs(count(same) / count(old) - 1))
        times.append((plain, counting))
    plain, counting = (statistics.median(side) for side in zip(*times, strict=True))
    note = f"3% more work caught in {caught} of {TRIES}; alarms against itself: {false_alarms}; drift {drift:.4%}"
    return Row(
        f"`--instructions` ({old['count_method']}), {language}", "without", plain, counting, counting / plain, note
    )


def instructions(bench: Bench) -> Iterator[Row]:
    for language in SOURCES:
        yield alarms_in(bench, language)


def java_instructions(bench: Bench) -> Iterator[Row]:
    """The judge refuses to count Java, so this starts cachegrind itself."""
    folder = write(bench.folder / "instructions-java/Main.java", JAVA).parent
    run(["javac", "Main.java"], folder)
    java = ["java", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx256m", "Main", "3000000"]
    cachegrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=counts"]
    counts: list[int] = []
    times = []
    for _ in range(8):
        times.append(run([*cachegrind, *java], folder))
        counts += map(int, re.findall(r"^summary: (\d+)", (folder / "counts").read_text(), re.MULTILINE))
    plain, counting = statistics.median(run(java, folder) for _ in times), statistics.median(times)
    note = f"{len(counts)} counts of one run differ by up to {max(counts) / min(counts) - 1:.2%}"
    yield Row("cachegrind, Java", "without", plain, counting, counting / plain, note)


WORKLOADS = (instructions, java_instructions)
