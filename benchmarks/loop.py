"""Time an author's loop of saving and running, in pairs with another commit."""

import json
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from benchmarks.cpu import both_commits, check_same_results
from benchmarks.measure import ARENA, Bench, Measured, Rows, spread

_WEEKLY = "run", "weekly/tournaments/weekly.yaml", "--output", "json"
_Case = Callable[[Bench, int], Measured]
"""A case makes one run in a project. It is given the number of the round."""


def reruns(bench: Bench) -> Rows:
    """Time the weekly file again, unchanged and after a save."""
    with both_commits(bench) as (theirs, ours):
        for project in (theirs, ours):
            project.run(ARENA, *_WEEKLY)
        yield from _compare("the weekly file, nothing changed", "seconds", theirs, ours, _rerun)
        with _watching(theirs) as their_case, _watching(ours) as our_case:

            def save_and_get_table(project: Bench, edit: int) -> Measured:
                save_and_wait = our_case if project is ours else their_case
                return save_and_wait(project, edit)

            name = "from a save to the table"
            yield from _compare(name, "seconds", theirs, ours, save_and_get_table)


def edits(bench: Bench) -> Rows:
    """Measure the CPU time of running 40 bots again when one has been edited, and when none has."""
    with both_commits(bench) as (theirs, ours):
        for project in (theirs, ours):
            _run_forty(project, edit=-1)  # This fills the store before the first edit.
        yield from _compare("40 plain bots, one edited", "cpu", theirs, ours, _run_forty)
        unchanged = _run_forty(ours, edit=bench.rounds - 1)
        yield "the same with none edited (cpu)", f"{unchanged.cpu:.2f}"


def starts(bench: Bench) -> Rows:
    """Time the very first run, which has to compile and to solve."""
    with both_commits(bench) as (theirs, ours):
        yield from _compare("the very first run", "seconds", theirs, ours, _run_with_empty_caches)


def _compare(name: str, field: str, theirs: Bench, ours: Bench, case: _Case) -> Rows:
    """Run a case with both commits in each round, and compare one field of `Measured`."""
    pairs = [(case(theirs, number), case(ours, number)) for number in range(ours.rounds)]
    check_same_results(name, pairs)
    figures = [(getattr(before, field), getattr(now, field)) for before, now in pairs]
    yield f"{name} ({field})", spread([now for _, now in figures], ".2f")
    ratios = [before / now for before, now in figures]
    yield f"{name}: {ours.baseline} ÷ this", spread(ratios, ".2f")


def _rerun(bench: Bench, _: int) -> Measured:
    return bench.run(ARENA, *_WEEKLY)


def _save(bench: Bench, edit: int) -> None:
    """Add a comment to one of the weekly file's bots."""
    file = bench.folder / "weekly/bots/steady.py"
    file.write_text(f"{file.read_text()}# Edit {edit}\n")


@contextmanager
def _watching(bench: Bench) -> Iterator[_Case]:
    """Start `arena run --watch`, and yield a case that saves a bot and waits for the table."""
    pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [ARENA, *_WEEKLY, "--watch"]
    with subprocess.Popen(command, cwd=bench.folder, env=bench.environment, **pipes) as process:

        def wait_for_table() -> Measured:
            """Time the next table, and then wait until Arena is ready for another save."""
            assert process.stdout and process.stderr
            began = time.perf_counter()
            table = process.stdout.readline()
            measured = Measured(table, time.perf_counter() - began)
            next(line for line in process.stderr if line.startswith("Waiting"))
            return measured

        def save_and_wait(project: Bench, edit: int) -> Measured:
            _save(project, edit)
            return wait_for_table()

        try:
            wait_for_table()
            yield save_and_wait
        finally:
            process.terminate()


def _run_forty(bench: Bench, edit: int) -> Measured:
    """Run 40 bots that each have a file. Each edit raises the first one's threshold by 100."""
    plain = (bench.folder / "bots/plain.py").read_text()
    home = bench.folder / "forty"
    (home / "bots").mkdir(parents=True, exist_ok=True)
    for number in range(40):
        points = 300 + 25 * number
        if number == 0:
            points += 100 * (edit + 1)
        code = plain.replace("Plain(", f"Plain{number}(").replace("= 350", f"= {points}")
        (home / f"bots/plain{number}.py").write_text(code)
    (home / "forty.yaml").write_text(json.dumps({"bots": "folder", "games": 1000, "seed": 1}))
    return bench.run(ARENA, "run", "forty/forty.yaml", "--output", "json")


def _run_with_empty_caches(bench: Bench, _: int) -> Measured:
    empty = bench.folder / "empty"
    shutil.rmtree(empty, ignore_errors=True)
    return bench.weekly(cores=0, NUMBA_CACHE_DIR=f"{empty}/code", ARENA_CACHE_DIR=f"{empty}/values")
