"""The staff page of a large class."""

import os
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from fixtures import Bench, student_source, write
from measure import Row, paired, run

RUBRIC = '[[grade.rubric]]\nname = "Style"\npoints = 10\nitems = { "Unclear names" = -2 }\n'


def opening(file: Path) -> float:
    """From starting Chromium until it has laid the page out and taken a picture."""
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--window-size=1280,900"]
    flags += [f"--user-data-dir={file.parent}/profile", f"--screenshot={file}.png"]
    # Chromium does not start as root otherwise.
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    return run(["chromium", *flags, file.as_uri()])


def page(bench: Bench) -> Iterator[Row]:
    workspace = bench.additions("page", 30)
    write(workspace / "judge.toml", RUBRIC)
    with zipfile.ZipFile(workspace / "in.zip", "w") as archive:
        for number in range(2000):
            archive.writestr(f"sample{number}_{1000 + number}_{5000 + number}_add.c", student_source(number))
    run(bench.command(workspace, "grade", "in.zip", "--out", "out", "-j2"))
    report, empty = workspace / "out/report.html", write(workspace / "out/empty.html", "<!doctype html>")
    title = "Opening `report.html`, 2,000 students, 30 cases"
    row = paired(title, "Chromium on an empty page", partial(opening, empty), partial(opening, report), 3)
    yield row.noting(f"{report.stat().st_size / 1e6:.1f} MB; {row.seconds - row.baseline_seconds:.1f} s for the page")
