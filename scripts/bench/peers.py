"""Other judges on the same work. Each is installed from PyPI into target/peers/."""

import shutil
import subprocess
import uuid
from collections.abc import Callable
from pathlib import Path

from fixtures import HERE, write
from measure import run
from runtimes import PYTHON

PACKAGES = {
    "oj": ["online-judge-tools==11.5.1", "setuptools"],
    "problemtools": ["problemtools==1.20260907"],
    "bapctools": ["bapctools==2026.10.0"],
    "check50": ["check50==3.5.0"],
    "gradescope": ["gradescope-utils==0.5.0"],
}
Peers = dict[str, Callable[[], float]]


def program(peer: str, name: str) -> Path:
    home = HERE.parents[1] / "target/peers" / peer
    if not (home / "bin" / name).exists():
        subprocess.run([PYTHON, "-m", "venv", home], check=True)
        subprocess.run([home / "bin/pip", "install", "--quiet", *PACKAGES[peer]], check=True)
    return home / "bin" / name


def package(folder: Path, version: str, cases: Path, sources: list[Path]) -> Path:
    """The same cases and sources as a problem package. Making it is not timed."""
    shutil.rmtree(folder, ignore_errors=True)
    limits = "limits: {time_limit: 10, output: 256}"
    write(folder / "problem.yaml", f"problem_format_version: {version}\nname: Add\nuuid: {uuid.uuid4()}\n{limits}\n")
    write(folder / "statement/problem.en.tex", "\\problemname{Add}\n")
    shutil.copytree(cases, folder / "data/secret")
    (folder / "submissions/accepted").mkdir(parents=True)
    for source in sources:
        shutil.copy(source, folder / "submissions/accepted")
    return folder


def package_judges(folder: Path, cases: Path, sources: list[Path], jobs: int) -> Peers:
    draft = package(folder / "problemtools/add", "2023-07-draft", cases, sources)
    final = package(folder / "bapctools/add", "2025-09", cases, sources)

    def bapctools() -> float:
        run([program("bapctools", "bt"), "tmp", "--clean"], cwd=final)
        options = ["--no-generate", "--no-bar", "--no-test-case-sanity-checks", "-j", str(jobs)]
        return run([program("bapctools", "bt"), "run", *options], cwd=final)

    verify = program("problemtools", "verifyproblem")
    return {
        "problemtools": lambda: run([verify, draft, "-p", "submissions", "-t", "10", "-j", str(jobs)]),
        "BAPCtools": bapctools,
    }


def oj(executable: Path, cases: Path, jobs: int) -> Peers:
    """With no sandbox and no memory figure, which is its fastest."""
    renamed = cases.parents[1] / f"oj-{cases.name}"
    if not renamed.exists():
        renamed.mkdir()
        for file in cases.iterdir():
            (renamed / file.name.replace(".ans", ".out")).hardlink_to(file)
    command: list[str | Path] = [program("oj", "oj"), "test", "-c", executable, "-d", renamed, "-s"]
    return {"oj": lambda: run([*command, "--gnu-time", "none", *(["-j", str(jobs)] if jobs > 1 else [])])}


def bubblewrap(executable: Path, cases: Path, jobs: int) -> Peers:
    """A fresh sandbox for each case, and no comparing."""
    jail = f"bwrap --unshare-all --ro-bind / / --dev /dev --proc /proc --die-with-parent {executable}"
    loops = (
        f'for f in $(ls {cases}/*.in | sed -n "{job + 1}~{jobs}p"); do {jail} < $f || exit; done' for job in range(jobs)
    )
    script = "".join(f'{loop} & jobs="$jobs $!"; ' for loop in loops) + "for job in $jobs; do wait $job || exit; done"
    return {"bubblewrap": lambda: run(["sh", "-c", script])}
