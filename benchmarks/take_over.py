"""Measure what the rule `take_over` costs, and how right its intervals and estimates are."""

import random
import shutil
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import fmean
from typing import Any

import yaml

import arena
from benchmarks.honesty import count_covering, saving_factor
from benchmarks.measure import Bench, Measured, Rows, spread
from benchmarks.tables import FOLK_BOTS, covers, play

RULES = arena.Rules(take_over=True)
THRESHOLDS = ["Threshold(points=350)", "Threshold(points=500)"]
_WITH_THE_RULE = {"rules": {"take_over": True}}
_TURN_SECONDS = 0.2


def take_over_costs(bench: Bench) -> Rows:
    """Compare solving and playing with the rule and without it."""
    yield from _solving(bench)
    yield from _playing(bench)


def _solving(bench: Bench) -> Rows:
    _solve(bench, "target=500, take_over=True")  # Warm up.
    pairs = [(_solve(bench, ""), _solve(bench, "take_over=True")) for _ in range(bench.rounds)]
    times = [taking.cpu / usual.cpu for usual, taking in pairs]
    peaks = [taking.megabytes / usual.megabytes for usual, taking in pairs]
    yield "solving `danish` with the rule ÷ without: CPU time", spread(times, ".2f")
    yield "the same: peak memory", spread(peaks, ".2f")


def _solve(bench: Bench, options: str) -> Measured:
    """Solve the rules with these options, starting from an empty cache."""
    cache = bench.folder / "solver-cache"
    shutil.rmtree(cache, ignore_errors=True)
    code = f"import arena; arena.solve(arena.Rules({options}))"
    return bench.run(sys.executable, "-c", code, sample=True, env={"ARENA_CACHE_DIR": str(cache)})


def _playing(bench: Bench) -> Rows:
    """Play matches with and without the rule in pairs, which take turns at the machine."""
    usual, taking = (
        Bench(bench.folder / name, bench.rounds, bench.baseline) for name in ("usual", "taking")
    )
    for name in ("weekly", "four-players"):
        file = taking.folder / f"weekly/tournaments/{name}.yaml"
        file.write_text(yaml.safe_dump(yaml.safe_load(file.read_text()) | _WITH_THE_RULE))
    for project in (usual, taking):  # Warm up.
        project.weekly("--games", "2")
        project.four_players("--games", "4")
    usual.turn_seconds = taking.turn_seconds = _TURN_SECONDS
    cases: dict[str, Callable[[Bench, dict[str, Any]], Measured]] = {
        "the long match of plain bots": lambda project, keys: project.match("Plain", **keys),
        "that of `BatchBot`s": lambda project, keys: project.match("Bulk", **keys),
        "that of built-in bots": lambda project, keys: project.match("Threshold", **keys),
        "that of plain bots with analysis": lambda project, keys: project.match(
            "Plain", analysis=True, **keys
        ),
        "the weekly file": lambda project, _: project.weekly(),
        "the four-player file": lambda project, _: project.four_players(),
    }
    for label, case in cases.items():
        ratios = []
        for _ in range(bench.rounds):
            with ThreadPoolExecutor(2) as threads:
                without = threads.submit(case, usual, {})
                with_rule = case(taking, _WITH_THE_RULE)
            ratios.append(with_rule.rate / without.result().rate)
        yield f"decisions a CPU second with the rule ÷ without: {label}", spread(ratios, ".2f")


def take_over_honesty(bench: Bench) -> Rows:
    """Show what taking out the luck saves under the rule, and how right the figures are."""
    yield from _savings()
    yield from _estimates()
    yield from _coverage()


def _savings() -> Rows:
    cases = (
        (THRESHOLDS, 20_000),
        (["Threshold(points=300)", "Threshold(points=1000)"], 20_000),
        (["Optimal", "MaxScore"], 20_000),
        (["Optimal", "MaxScore", "MaxScore", "MaxScore"], 12_000),
        (FOLK_BOTS, 12_000),
    )
    for bots, games in cases:
        rows = play(RULES, bots, games, seed=1).standings
        label = f"{', '.join(bots)}, {games:,} games"
        savings = ", ".join(f"{saving_factor(vars(row)):.0f} ×" for row in rows)
        yield f"games saved by taking out the luck: {label}", savings
        low, high = rows[0].adjusted_win_rate_ci or (0, 1)
        yield f"{rows[0].bot}'s interval without luck there", f"{low:.2%} to {high:.2%}"


def _estimates() -> Rows:
    """Estimate the chances at offers as for a larger table, where the exact ones are known."""
    exact = arena.solve(RULES)
    estimated = arena.Solution(RULES, exact._arrays)
    estimated.exact = False
    rng = random.Random(0)
    errors = []
    for _ in range(1000):
        points = rng.randrange(300, 2050, 50)
        score = rng.randrange(1000, 10_000, 50)
        banker = rng.randrange(2000, 10_000, 50)
        offer = arena.Offer.of(points, rng.randint(1, 6), score, [banker], RULES)
        error = estimated.chances_at_offer(offer)[0] - exact.chances_at_offer(offer)[0]
        errors.append(100 * abs(error))
    yield (
        "points of error at offers, two players: mean, worst",
        f"{fmean(errors):.2f}, {max(errors):.2f}",
    )


def _coverage() -> Rows:
    """Count the short matches whose intervals cover the plain win rate of a very long one."""
    for bots in (THRESHOLDS, FOLK_BOTS):
        long_match = play(RULES, bots, games=1_000_000, seed="truth", analysis=False)
        truth = long_match.standing(bots[0]).win_rate
        raw, adjusted = count_covering(partial(_intervals_cover, bots, truth))
        label = f"of 400 intervals with and without luck, covering: {len(bots)} players"
        yield label, f"{raw}, {adjusted}"


def _intervals_cover(bots: list[Any], truth: float, seed: int) -> tuple[bool, bool]:
    """Play a match, and say whether the first bot's raw and adjusted intervals cover the truth."""
    row = play(RULES, bots, games=400, seed=seed).standing(bots[0])
    return covers(row.win_rate_ci, truth), covers(row.adjusted_win_rate_ci, truth)
