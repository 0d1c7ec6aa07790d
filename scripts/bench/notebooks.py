"""Notebooks, beside the same code in a file and beside Jupyter's own runner."""

import json
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from fixtures import Bench, write
from measure import Command, Row, cold, paired, run, two_at_a_time
from runtimes import PYTHON

CELLS = ["import math", *(f"def f{n}(x):\n    return math.floor(x) + {n}" for n in range(20)), "total = f3(4)"]
MAGICS = ["%matplotlib inline", "!pip install numpy", "!echo hello"]
NBCLIENT = "import nbclient, nbformat, sys; nbclient.execute(nbformat.read(sys.argv[1], 4), allow_errors=True)"
STUDENTS = 100


def as_notebook(cells: list[str]) -> str:
    code: dict[str, object] = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    listed = [{**code, "source": cell} for cell in cells]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": listed})


def grading(bench: Bench, name: str, file: str, cells: list[str]) -> tuple[Path, Command]:
    workspace = bench.folder / name
    cases = "".join(f"[[case]]\ncall = 'f{n}(1.5)'\nreturns = '{n + 1}'\n" for n in range(5))
    write(workspace / "judge.toml", "[problems.hw]\n")
    write(workspace / "testdata/hw/cases.toml", cases)
    for student in range(STUDENTS):
        own = [*cells, f"student = {student}"]
        write(workspace / f"class/{student}/{file}", "\n".join(own) if file.endswith(".py") else as_notebook(own))
    words = ("grade", str(workspace / "class"), "--layout", "folders", "--out", str(workspace / "out"), "-j2")
    return workspace, ["env", f"PATH=/usr/bin:{os.environ['PATH']}", *bench.command(workspace, *words)]


def notebooks(bench: Bench) -> Iterator[Row]:
    plain = partial(cold, *grading(bench, "as-files", "hw.py", CELLS))
    subject = partial(cold, *grading(bench, "as-notebooks", "hw.ipynb", CELLS))
    yield paired(f"`grade`, {STUDENTS} notebooks, 5 calls, cold", "the same code in `.py` files", plain, subject, 5)
    workspace, command = grading(bench, "with-magics", "hw.ipynb", [*MAGICS, *CELLS])
    # Jupyter would really install, so its copy has no such line.
    write(workspace / "own.ipynb", as_notebook([cell for cell in MAGICS if "pip" not in cell] + CELLS))
    write(workspace / "own.py", NBCLIENT)
    script = f"PATH=/usr/bin:/bin {PYTHON} {workspace}/own.py {workspace}/own.ipynb"
    run(["sh", "-c", script])

    def jupyter() -> float:
        return two_at_a_time(script, 10) * STUDENTS / 10

    row = paired("the same with magics", "`nbclient` for each", jupyter, partial(cold, workspace, command), 1)
    yield row.noting("the baseline is 10 times that of 10 notebooks")
