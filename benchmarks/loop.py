"""An author's loop of saving and running, in pairs with another commit."""

import json
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from benchmarks.cpu import both, check_equal
from benchmarks.measure import ARENA, Bench, Measured, Rows, spread

_WEEKLY = "run", "weekly/tournaments/weekly.yaml", "--output", "json"
_Case = Callable[[Bench, int], Measured]


def reruns(bench: Bench) -> Rows:
    with both(bench) as (theirs, ours):
        for each in (theirs, ours):
            each.run(ARENA, *_WEEKLY)
        yield from _pairs("the weekly file, nothing changed", "seconds", theirs, ours, _unchanged)
        with _watching(ours) as watched:

            def saved(own: Bench, at: int) -> Measured:
                return watched(own, at) if own is ours else _edited(own, at)

            yield from _pairs("from a save to the table", "seconds", theirs, ours, saved)


def edits(bench: Bench) -> Rows:
    with both(bench) as (theirs, ours):
        for each in (theirs, ours):
            _one_of_forty(each, -1)
        yield from _pairs("40 plain bots, one edited", "cpu", theirs, ours, _one_of_forty)
        unchanged = _one_of_forty(ours, bench.rounds - 1)
        yield "the same with none edited (cpu)", f"{unchanged.cpu:.2f}"


def starts(bench: Bench) -> Rows:
    with both(bench) as (theirs, ours):
        yield from _pairs("the very first run", "seconds", theirs, ours, _first)


def _pairs(name: str, measure: str, theirs: Bench, ours: Bench, case: _Case) -> Rows:
    pairs = [(case(theirs, at), case(ours, at)) for at in range(ours.rounds)]
    check_equal(name, pairs)
    figures = [[getattr(each, measure) for each in pair] for pair in pairs]
    yield f"{name} ({measure})", spread([now for _, now in figures], ".2f")
    yield f"{name}: {ours.baseline} ÷ this", spread([a / b for a, b in figures], ".2f")


def _unchanged(bench: Bench, _: int) -> Measured:
    return bench.run(ARENA, *_WEEKLY)


def _save(bench: Bench, at: int) -> None:
    file = bench.folder / "weekly/bots/steady.py"
    file.write_text(f"{file.read_text()}# Edit {at}\n")


def _edited(bench: Bench, at: int) -> Measured:
    _save(bench, at)
    return bench.run(ARENA, *_WEEKLY)


@contextmanager
def _watching(bench: Bench) -> Iterator[_Case]:
    pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([ARENA, *_WEEKLY, "--watch"], cwd=bench.folder, **pipes) as process:

        def table(began: float) -> Measured:
            assert process.stdout and process.stderr
            measured = Measured(process.stdout.readline(), time.perf_counter() - began)
            next(line for line in process.stderr if line.startswith("Waiting"))
            return measured

        def saved(own: Bench, at: int) -> Measured:
            _save(own, at)
            return table(time.perf_counter())

        try:
            table(0)
            yield saved
        finally:
            process.terminate()


def _one_of_forty(bench: Bench, at: int) -> Measured:
    """Each has a file of its own."""
    plain, home = (bench.folder / "bots/plain.py").read_text(), bench.folder / "forty"
    (home / "bots").mkdir(parents=True, exist_ok=True)
    for number in range(40):
        points = 300 + 25 * number + (100 * (at + 1) if number == 0 else 0)
        code = plain.replace("Plain(", f"Plain{number}(").replace("= 350", f"= {points}")
        (home / f"bots/plain{number}.py").write_text(code)
    (home / "forty.yaml").write_text(json.dumps({"bots": "folder", "games": 1000, "seed": 1}))
    return bench.run(ARENA, "run", "forty/forty.yaml", "--output", "json")


def _first(bench: Bench, _: int) -> Measured:
    shutil.rmtree(empty := bench.folder / "empty", ignore_errors=True)
    return bench.weekly(cores=0, NUMBA_CACHE_DIR=f"{empty}/code", ARENA_CACHE_DIR=f"{empty}/values")
