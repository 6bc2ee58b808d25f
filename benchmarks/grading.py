"""Time the grading of a class, under the settings that `arena init --course` writes."""

import csv
import shutil
import zipfile
from pathlib import Path

from benchmarks.cpu import both_commits
from benchmarks.measure import ARENA, ROOT, Bench, Rows, spread

_PEOPLE = 100
_RELEASE = "99fefd3"
"""This is release 0.2.0."""


def grading(bench: Bench) -> Rows:
    """Time `arena grades` under each isolation, and show how wide the grades' intervals are."""
    for isolation in ("sandbox", "wasm"):
        home = _write_course(bench, bench.folder / "course", isolation)
        _time_import(bench, home)
        run = bench.run(ARENA, "grades", str(home / "course.yaml"), "--output", "json")
        errors = [
            max(row["grade"] - row["grade_low"], row["grade_high"] - row["grade"])
            for row in run.results
        ]
        yield f"grading {_PEOPLE} plain bots under `{isolation}`", f"{run.seconds:.0f} s"
        yield "their grades' intervals, in points", f"±{min(errors):.2f} to ±{max(errors):.2f}"


def gradebook(bench: Bench) -> Rows:
    """Time the whole way from the download to the gradebook, beside an earlier `grades` alone."""
    whole_times = []
    whole_ratios = []
    import_ratios = []
    with both_commits(Bench(bench.folder / "pairs", bench.rounds, _RELEASE)) as (theirs, ours):

        def new_course_in(project: Bench) -> Path:
            """Write the course with this checkout's `init`, so that both grade the same one."""
            return _write_course(ours, project.folder / "course", "sandbox")

        for _ in range(bench.rounds):
            home = new_course_in(theirs)
            _time_import(theirs, home)
            theirs.run(ARENA, "run", str(home / "course.yaml"), "--games", "2")
            grades_alone = theirs.run(ARENA, "grades", str(home / "course.yaml")).seconds
            home = new_course_in(ours)
            whole = _time_import(ours, home) + _time_filling_gradebook(ours, home)
            whole_times.append(whole)
            whole_ratios.append(whole / grades_alone)
        for _ in range(5 * bench.rounds):
            before = _time_import(theirs, new_course_in(theirs))
            now = _time_import(ours, new_course_in(ours))
            import_ratios.append(now / before)
    yield f"{_PEOPLE} people, from the download to the gradebook (s)", spread(whole_times, ".0f")
    yield f"that ÷ `grades` alone at {_RELEASE}", spread(whole_ratios, ".2f")
    yield f"their import ÷ that at {_RELEASE}", spread(import_ratios, ".2f")


def _write_course(bench: Bench, home: Path, isolation: str) -> Path:
    """Write a new course with its roster and a download of submissions, and return its folder."""
    shutil.rmtree(home, ignore_errors=True)
    bench.run(ARENA, "init", "--course", str(home))
    file = home / "course.yaml"
    lines = [line for line in file.read_text().splitlines() if not line.startswith("isolation")]
    file.write_text("\n".join([*lines, f"isolation: {isolation}", "format: swiss", "rounds: 1"]))
    people = "".join(f"s{number},P{number},\n" for number in range(_PEOPLE))
    (home / "people.csv").write_text(f"id,name,Dice\n{people}")
    with zipfile.ZipFile(home / "download.zip", "w") as download:
        for number, code in enumerate(_submissions(bench)):
            download.writestr(f"s{number}.py", code)
    return home


def _submissions(bench: Bench) -> list[str]:
    """Return the class's code: two examples, and weaker threshold bots from 250 points up."""
    examples = [(ROOT / f"bots/{name}.py").read_text() for name in ("dice_counter", "moody")]
    plain = (bench.folder / "bots/plain.py").read_text()
    thresholds = [250 + 10 * number for number in range(_PEOPLE - len(examples))]
    return examples + [plain.replace("= 350", f"= {points}") for points in thresholds]


def _time_import(bench: Bench, home: Path) -> float:
    words = "import", str(home / "download.zip"), "--tournament", str(home / "course.yaml")
    return bench.run(ARENA, *words).seconds


def _time_filling_gradebook(bench: Bench, home: Path) -> float:
    flags = "--into", str(home / "people.csv"), "--column", "Dice"
    run = bench.run(ARENA, "grades", str(home / "course.yaml"), *flags)
    if not all(row["Dice"] for row in csv.DictReader(run.output.splitlines())):
        raise RuntimeError("Not every cell was filled.")
    return run.seconds
