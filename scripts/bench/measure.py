"""Timing whole processes in pairs, so that both sides of a ratio meet the same machine."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

Command = Sequence[str | Path]
# No pair begins after this many seconds.
LONGEST_ROW = 20


@dataclass
class Row:
    workload: str
    baseline: str
    baseline_seconds: float
    seconds: float
    ratio: float
    note: str = ""

    def noting(self, note: str) -> "Row":
        return replace(self, note=note)

    def __str__(self) -> str:
        times = f"{self.baseline_seconds:.3g} s | {self.seconds:.3g} s | {self.ratio:.3g}"
        return f"| {self.workload} | {self.baseline} | {times} | {self.note} |"


HEADING = "| Workload | Baseline | Its time | Time | Ratio | Note |\n|---|---|--:|--:|--:|---|"


def run(command: Command, cwd: Path | None = None) -> float:
    """The wall time of a command that must succeed."""
    with tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        code = subprocess.call(command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        seconds = time.perf_counter() - started
        if code != 0:
            log.seek(0)
            raise RuntimeError(f"{command} exited with {code}:\n{log.read()[-2000:].decode(errors='replace')}")
    return seconds


def cold(workspace: Path, command: Command) -> float:
    shutil.rmtree(workspace / ".judge", ignore_errors=True)
    return run(command)


def two_at_a_time(script: str, count: int = 20) -> float:
    return run(["sh", "-c", f"seq 0 {count - 1} | xargs -P2 -I@ sh -c '{script}'"])


def peak_mib(command: Command) -> float:
    """The peak resident memory of the command's own process, without its children."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                if line.startswith("VmHWM:"):
                    peak = int(line.split()[1])
            time.sleep(0.002)
    return peak / 1024


def paired(workload: str, name: str, baseline: Callable[[], float], subject: Callable[[], float], pairs: int) -> Row:
    """Medians of alternating runs. The ratio is the median of each pair's own ratio."""
    os.sync()
    times: list[tuple[float, float]] = []
    while len(times) < pairs and sum(map(sum, times)) < LONGEST_ROW:
        times.append((baseline(), subject()))
    return Row(
        workload,
        name,
        statistics.median(first for first, _ in times),
        statistics.median(second for _, second in times),
        statistics.median(second / first for first, second in times),
    )
