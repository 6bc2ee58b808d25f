"""A bot author's tools: tuning, evaluating, and getting at the moves."""

import sys
import time

import arena
from benchmarks.measure import ARENA, Bench, Rows, spread

RANGES = {
    **{f"bank_{left}": "100..1000" for left in (1, 2, 3)},
    **{"bank_4": "100..4000", "bank_5": "100..4000", "bank_6": "100..10000"},
    **{f"worth_{left}": "0..800" for left in range(1, 7)},
    **{"calm": "500..6000", "lead_few": "0..5000", "lead_many": "0..5000"},
}
_TO_PANDAS = """
import arena, pandas, time
began = time.perf_counter()
print([len(pandas.DataFrame(arena.load().moves())), time.perf_counter() - began])
"""


def tuning(bench: Bench) -> Rows:
    flags = [word for name, ends in RANGES.items() for word in ("--param", f"{name}={ends}")]
    run = bench.run(ARENA, "tune", "Climber", *flags, "--seed", "1", "--output", "json")
    start, best = (run.results[key]["adjusted_win_rate"] for key in ("start", "best"))
    yield "`arena tune`, seed 1", f"{start:.1%} to {best:.1%} in {run.seconds:.0f} s"


def workbench(bench: Bench) -> Rows:
    for bot in ("Threshold", bench.folder / "bots/plain.py", bench.folder / "bots/climber.py"):
        seconds = []
        for seed in range(1 + 3 * bench.rounds):
            began = time.perf_counter()
            name = arena.evaluate(bot, seed=seed).bot
            seconds.append(time.perf_counter() - began)
        yield f"a warm `evaluate` of `{name}`, seconds", spread(seconds[1:], ".2f")
    memory = []
    for games in (125_000, 12_500):
        bench.match("Threshold", games=games, analysis=True)
        memory.append(bench.run(ARENA, "export", "--moves", sample=True).megabytes)
    yield "`export --moves`: memory with ten times the games", f"{memory[0] / memory[1]:.2f} ×"
    runs = [bench.run(sys.executable, "-c", _TO_PANDAS) for _ in range(bench.rounds)]
    seconds = [run.results[1] for run in runs]
    yield f"loading {runs[0].results[0]:,} moves into pandas, seconds", spread(seconds, ".1f")
