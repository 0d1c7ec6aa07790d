#!/usr/bin/env python3
"""Holds the judge against problemtools, which it installs from PyPI into target/peers/.

It compares verdicts and scores on the packages in tests/packages/ and on those that `judge export` makes of
tests/exported/, and the two default validators on generated pairs of outputs.
problemtools runs Python submissions with pypy3, so that is needed.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
Outcome = tuple[str, float | None]

FLAGS = [
    "",
    "case_sensitive",
    "space_change_sensitive",
    "case_sensitive space_change_sensitive",
    "float_tolerance 1e-3",
    "float_absolute_tolerance 0.5",
    "float_relative_tolerance 0.01 case_sensitive",
    "float_tolerance 0 space_change_sensitive",
]
# Each row holds near misses of one another. Hexadecimal floats are left out: the format's grammar
# forbids them, and problemtools takes them only because C does.
TOKENS = [
    [b"1", b"1.0", b"+1", b"1.", b"01", b"1e0", b"1.0005", b"1.002", b"1.4", b"1.6", b"10E-1", b"1x", b"1,0"],
    [b"0", b"-0", b".0", b"0.0009", b"-.4", b"1e-400", b".", b"-", b"e5"],
    [b"1000", b"1009", b"1011", b"1000.9", b"1e3", b"1_000", b"-1000"],
    [b"yes", b"YES", b"Yes", b"ye", b"yess"],
    [b"nan", b"NaN", b"inf", b"INF", b"-inf", b"infinity", b"1e999"],
    ["é".encode(), "É".encode(), b"\xff", b"\xe9", b"a\xa0b"],
    [b"123456789012345678901234567890", b"123456789012345678901234567891", b"1.2345678901234568e29"],
]
SPACES = [b" ", b" ", b"\n", b"\n", b"  ", b"\t", b"\n\n", b"\x0b", b"\x0c", b" \n"]


def install_peer() -> Path:
    peer = ROOT / "target/peers/problemtools"
    if not (peer / "bin/verifyproblem").exists():
        venv.create(peer, with_pip=True)
        subprocess.run([peer / "bin/pip", "install", "--quiet", "problemtools==1.20260907"], check=True)
    return peer


def run_judge(judge: Path, package: Path) -> list[dict[str, Any]]:
    done = subprocess.run([judge, "run", "--package", package, "--format", "json"], capture_output=True, check=False)
    if done.returncode > 1:
        sys.exit(done.stderr.decode())
    results: list[dict[str, Any]] = json.loads(done.stdout)["results"]
    return results


def our_outcome(result: dict[str, Any]) -> Outcome:
    verdict = result.get("package_verdict", result["verdict"])
    scored = "package_verdict" in result and verdict == "AC"
    return {"RE": "RTE", "MLE": "RTE"}.get(verdict, verdict), result["score"] if scored else None


def compare_package(judge: Path, peer: Path, package: Path) -> int:
    """Returns the number of submissions on which the two differ."""
    command: list[str | Path] = [peer / "bin/verifyproblem", package, "-p", "submissions"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    report = done.stdout
    if done.returncode and ROOT not in package.parents:
        sys.exit(report)
    lines = re.findall(r"(\w+/\S+) \(.*\) (?:OK:|got) ([A-Z]+)(?: \(([-\d.]+)\))?", report)
    theirs = {name: (verdict, float(score) if score and verdict == "AC" else None) for name, verdict, score in lines}
    differences = 0
    for result in run_judge(judge, package):
        ours, other = our_outcome(result), theirs.get(result["solution"])
        differences += ours != other
        print(f"{'same' if ours == other else 'DIFFERENT'}: {package.name}/{result['solution']}: {ours} and {other}")
    return differences


def compare_export(judge: Path, peer: Path, workspace: Path, problem: str) -> int:
    """Returns the number of errors that problemtools finds in the exported problem, and of differing verdicts."""
    with tempfile.TemporaryDirectory() as scratch:
        package = Path(scratch) / problem
        state = {**os.environ, "JUDGE_STATE_DIR": f"{scratch}/state"}
        subprocess.run([judge, "-C", workspace, "export", problem, "--out", package], env=state, check=True)
        command: list[str | Path] = [peer / "bin/verifyproblem", package, "-p", "data", "validators", "config"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        print(done.stdout if done.returncode else f"verified: {problem}")
        return done.returncode + compare_package(judge, peer, package)


def generate_pair(numbers: random.Random) -> tuple[bytes, bytes]:
    answer = output = b""
    for _ in range(numbers.randrange(4)):
        row = numbers.choice(TOKENS)
        token, space = numbers.choice(row), numbers.choice(SPACES)
        answer += token + space
        output += token if numbers.random() < 0.6 else numbers.choice(row)
        output += space if numbers.random() < 0.8 else numbers.choice([*SPACES, b""])
    return answer, numbers.choice([b""] * 12 + SPACES[:3] + [b"1 "]) + output


def compare_validators(judge: Path, peer: Path, pairs: int) -> int:
    """Each input is a pair's output, and the only submission copies its input."""
    validator = next(peer.glob("lib/*/site-packages/problemtools/support/default_validator"))
    numbers, expected = random.Random(1), {}
    with tempfile.TemporaryDirectory() as scratch:
        package = Path(scratch)
        (package / "submissions/accepted").mkdir(parents=True)
        (package / "submissions/accepted/copy").write_text("#!/bin/sh\nexec cat\n")
        (package / "problem.yaml").write_text("limits: {time_limit: 5}\n")
        for number in range(pairs):
            flags = FLAGS[number % len(FLAGS)]
            name = f"secret/{number % len(FLAGS)}/{number}"
            case = package / "data" / name
            case.parent.mkdir(parents=True, exist_ok=True)
            (case.parent / "testdata.yaml").write_text(f"output_validator_flags: '{flags}'\n")
            answer, output = generate_pair(numbers)
            case.with_suffix(".ans").write_bytes(answer)
            case.with_suffix(".in").write_bytes(output)
            command: list[str | Path] = [
                validator,
                case.with_suffix(".in"),
                case.with_suffix(".ans"),
                f"{package}/",
                *flags.split(),
            ]
            code = subprocess.run(command, input=output, check=False).returncode
            expected[name] = ({42: "AC", 43: "WA"}[code], flags, answer, output)
        actual = {case["case"]: case["verdict"] for case in run_judge(judge, package)[0]["cases"]}
    different = [pair for name, pair in expected.items() if actual[name] != pair[0]]
    for pair in different[:20]:
        print("DIFFERENT: problemtools gives", *pair)
    accepted = sum(pair[0] == "AC" for pair in expected.values())
    print(f"default validators: {pairs} pairs, {accepted} accepted, {len(different)} different")
    return len(different)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--judge", type=Path, default=ROOT / "target/debug/judge")
    parser.add_argument("--pairs", type=int, default=4000)
    options = parser.parse_args()
    peer = install_peer()
    packages = sorted((ROOT / "tests/packages").iterdir())
    supported = [package for package in packages if "2025-09" not in (package / "problem.yaml").read_text()]
    differences = sum(compare_package(options.judge, peer, package) for package in supported)
    for problem in ("batch", "subtasks", "factor", "guess"):
        differences += compare_export(options.judge, peer, ROOT / "tests/exported", problem)
    sys.exit(differences + compare_validators(options.judge, peer, options.pairs) > 0)


if __name__ == "__main__":
    main()
