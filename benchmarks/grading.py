"""Grading a class, under the settings that `arena init --course` writes."""

import csv
import shutil
import zipfile
from pathlib import Path

from benchmarks.cpu import both
from benchmarks.measure import ARENA, ROOT, Bench, Rows, spread

_PEOPLE = 100
_RELEASE = "99fefd3"
"""This is release 0.2.0. The usual commit to compare with cannot grade."""


def grading(bench: Bench) -> Rows:
    for isolation in ("sandbox", "wasm"):
        home = _course(bench, bench.folder / "course", isolation)
        _import(bench, home)
        done = bench.run(ARENA, "grades", str(home / "course.yaml"), "--output", "json")
        errors = [
            max(r["grade"] - r["grade_low"], r["grade_high"] - r["grade"]) for r in done.results
        ]
        yield f"grading {_PEOPLE} plain bots under `{isolation}`", f"{done.seconds:.0f} s"
        yield "their grades' intervals, in points", f"±{min(errors):.2f} to ±{max(errors):.2f}"


def gradebook(bench: Bench) -> Rows:
    """Time the whole way from the download to the gradebook, beside an earlier `grades` alone."""
    whole, ratios, imports = [], [], []
    with both(Bench(bench.folder / "pairs", bench.rounds, _RELEASE)) as (theirs, ours):
        for _ in range(bench.rounds):
            home = _course(ours, theirs.folder / "course", "sandbox")
            _import(theirs, home)
            theirs.run(ARENA, "run", str(home / "course.yaml"), "--games", "2")
            grades_alone = theirs.run(ARENA, "grades", str(home / "course.yaml")).seconds
            home = _course(ours, ours.folder / "course", "sandbox")
            whole.append(_import(ours, home) + _fill_gradebook(ours, home))
            ratios.append(whole[-1] / grades_alone)
        for _ in range(5 * bench.rounds):
            then = _import(theirs, _course(ours, theirs.folder / "course", "sandbox"))
            now = _import(ours, _course(ours, ours.folder / "course", "sandbox"))
            imports.append(now / then)
    yield f"{_PEOPLE} people, from the download to the gradebook (s)", spread(whole, ".0f")
    yield f"that ÷ `grades` alone at {_RELEASE}", spread(ratios, ".2f")
    yield f"their import ÷ that at {_RELEASE}", spread(imports, ".2f")


def _course(bench: Bench, home: Path, isolation: str) -> Path:
    """The class has threshold bots from 250 points up, and two examples, which are better."""
    plain = (bench.folder / "bots/plain.py").read_text()
    codes = [(ROOT / f"bots/{name}.py").read_text() for name in ("dice_counter", "moody")]
    codes += [plain.replace("= 350", f"= {250 + 10 * at}") for at in range(_PEOPLE - len(codes))]
    shutil.rmtree(home, ignore_errors=True)
    bench.run(ARENA, "init", "--course", str(home))
    file = home / "course.yaml"
    lines = [line for line in file.read_text().splitlines() if not line.startswith("isolation")]
    file.write_text("\n".join([*lines, f"isolation: {isolation}", "format: swiss", "rounds: 1"]))
    people = "".join(f"s{at},P{at},\n" for at in range(_PEOPLE))
    (home / "people.csv").write_text(f"id,name,Dice\n{people}")
    with zipfile.ZipFile(home / "download.zip", "w") as download:
        for at, code in enumerate(codes):
            download.writestr(f"s{at}.py", code)
    return home


def _import(bench: Bench, home: Path) -> float:
    words = "import", str(home / "download.zip"), "--tournament", str(home / "course.yaml")
    return bench.run(ARENA, *words).seconds


def _fill_gradebook(bench: Bench, home: Path) -> float:
    flags = "--into", str(home / "people.csv"), "--column", "Dice"
    done = bench.run(ARENA, "grades", str(home / "course.yaml"), *flags)
    if not all(row["Dice"] for row in csv.DictReader(done.output.splitlines())):
        raise RuntimeError("Not every cell was filled.")
    return done.seconds
