"""Measure whom `judge grade` names as alike. Nothing is compiled or run but `cat`.

usage: measure_similarity.py JUDGE IR-PLAG-DATASET [REFACTORY-DATA]
"""

import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

CONFIG = """[problems.p]
[languages.java]
compile = []
run = "cat"
[languages.python]
compile = []
run = "cat"
"""


def grade(judge: Path, sources: list[Path]) -> dict[str, Any]:
    """The class in which student `sN` handed in the Nth source."""
    with tempfile.TemporaryDirectory() as folder:
        files = {"judge.toml": CONFIG.encode(), "testdata/p/1.in": b"1\n", "testdata/p/1.ans": b"1\n"}
        files |= {f"in/s{n}/Main{source.suffix}": source.read_bytes() for n, source in enumerate(sources)}
        for name, content in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)
        command = [str(judge), "grade", "in", "--layout", "folders", "--out", "out"]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return dict(json.loads(Path(folder, "out/results.json").read_text())["class"])


def groups(graded: dict[str, Any]) -> list[set[str]]:
    return [set(group["students"]) for group in graded["similar_groups"]]


def ir_plag(judge: Path, data: Path) -> None:
    """Each class is an original, one copy of it, and 15 independent solutions."""
    copies, found = Counter[str](), Counter[str]()
    named = authors = 0
    for task in ["case-01", "case-02", "case-03"]:
        original = sorted(data.glob(f"{task}/original/*.java"))
        independent = sorted(data.glob(f"{task}/non-plagiarized/*/*.java"))
        for copy in sorted(data.glob(f"{task}/plagiarized/*/*/*.java")):
            listed, level = groups(grade(judge, [*original, copy, *independent])), copy.parts[-3]
            copies[level] += 1
            found[level] += any({"s0", "s1"} <= group for group in listed)
            named += sum(len(group - {"s0", "s1"}) for group in listed)
            authors += len(independent)
    print(f"independent authors named: {named} of {authors} ({named / authors:.1%})")
    for level in sorted(copies):
        print(f"{level}: {found[level]} of {copies[level]} copies in a group with their original")


def refactory(judge: Path, data: Path) -> None:
    for question in ["question_1", "question_2"]:
        sources = sorted(path for kind in ["correct", "wrong"] for path in data.glob(f"{question}/code/{kind}/*.py"))
        for seed in range(3):
            graded = grade(judge, random.Random(seed).sample(sources, 150))
            listed, pairs = groups(graded), graded["similar"]
            paired = {side["student_key"] for pair in pairs for side in pair["sides"]}
            print(f"{question}: {sum(map(len, listed))} students in {len(listed)} groups;", end=" ")
            print(f"{len(paired)} in {len(pairs)} pairs")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    binary, *folders = (Path(argument).resolve() for argument in sys.argv[1:])
    for measure, where in zip([ir_plag, refactory], folders, strict=False):
        measure(binary, where)
