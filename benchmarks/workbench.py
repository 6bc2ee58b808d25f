"""Time a bot author's tools: tuning, evaluating, and getting at the moves."""

import sys
import time

import arena
from benchmarks.measure import ARENA, Bench, Rows, spread

RANGES = {
    "bank_1": "100..1000",
    "bank_2": "100..1000",
    "bank_3": "100..1000",
    "bank_4": "100..4000",
    "bank_5": "100..4000",
    "bank_6": "100..10000",
    "worth_1": "0..800",
    "worth_2": "0..800",
    "worth_3": "0..800",
    "worth_4": "0..800",
    "worth_5": "0..800",
    "worth_6": "0..800",
    "calm": "500..6000",
    "lead_few": "0..5000",
    "lead_many": "0..5000",
}
"""`arena tune` searches these ranges of `Climber`'s parameters."""
_TO_PANDAS = """
import arena, pandas, time
began = time.perf_counter()
print([len(pandas.DataFrame(arena.load().moves())), time.perf_counter() - began])
"""


def tuning(bench: Bench) -> Rows:
    flags = []
    for name, ends in RANGES.items():
        flags += ["--param", f"{name}={ends}"]
    run = bench.run(ARENA, "tune", "Climber", *flags, "--seed", "1", "--output", "json")
    start = run.results["start"]["adjusted_win_rate"]
    best = run.results["best"]["adjusted_win_rate"]
    yield "`arena tune`, seed 1", f"{start:.1%} to {best:.1%} in {run.seconds:.0f} s"


def workbench(bench: Bench) -> Rows:
    yield from _evaluating(bench)
    yield from _reading_moves(bench)


def _evaluating(bench: Bench) -> Rows:
    """Time `arena.evaluate` for three bots. The first call for each only warms up."""
    for bot in ("Threshold", bench.folder / "bots/plain.py", bench.folder / "bots/climber.py"):
        seconds = []
        for seed in range(1 + 3 * bench.rounds):
            began = time.perf_counter()
            name = arena.evaluate(bot, seed=seed).bot
            seconds.append(time.perf_counter() - began)
        yield f"a warm `evaluate` of `{name}`, seconds", spread(seconds[1:], ".2f")


def _reading_moves(bench: Bench) -> Rows:
    """Measure the memory of exporting moves, and the time to load the smaller match's moves."""
    large = _export_megabytes(bench, games=125_000)
    small = _export_megabytes(bench, games=12_500)
    yield "`export --moves`: memory with ten times the games", f"{large / small:.2f} ×"
    runs = [bench.run(sys.executable, "-c", _TO_PANDAS) for _ in range(bench.rounds)]
    moves = runs[0].results[0]
    seconds = [run.results[1] for run in runs]
    yield f"loading {moves:,} moves into pandas, seconds", spread(seconds, ".1f")


def _export_megabytes(bench: Bench, games: int) -> float:
    """Play a match in a fresh store, and return the peak memory of exporting its moves."""
    bench.match("Threshold", games=games, analysis=True)
    return bench.run(ARENA, "export", "--moves", sample=True).megabytes
