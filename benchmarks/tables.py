"""Measure how right the values for larger tables and estimated rules are, and what they save."""

import json
import random
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

import arena
from arena.api.workbench.session import open_session
from arena.entrants.choices import pick
from arena.stats.results import PlainResults
from arena.tournament.spec import RunSpec
from benchmarks.bots.leader_only import LeaderOnly
from benchmarks.honesty import count_covering, saving_factor
from benchmarks.measure import ARENA, Bench, Rows, spread

SMALL_RULES = arena.Rules(target=3000, entry=500)
FOLK_BOTS = ["MaxScore", "Chaser", "Grandma", "Threshold"]


def estimates(bench: Bench) -> Rows:
    """Compare the solver's estimates for three players and for final rounds with exact chances."""
    from benchmarks.exact import Exact  # Numba would slow the start of every process of a pool.

    exact = Exact(SMALL_RULES)
    solution = arena.solve(SMALL_RULES)
    rng = random.Random(0)
    chances = exact.three_players()
    scores = [0, *range(exact.entry, exact.target)]  # They are in steps of 50.
    yield "the exact chances of three players at the start", str(chances[0, 0, 0].round(3))
    errors = []
    for _ in range(5000):
        state = rng.choices(scores, k=3)
        estimated = solution.win_probabilities([50 * steps for steps in state])
        errors += (100 * np.abs(estimated - chances[tuple(state)])).tolist()
    yield "points of error, three players: mean, worst", f"{fmean(errors):.2f}, {max(errors):.2f}"
    for chasers in (2, 3):
        errors = []
        for _ in range(100):
            state = rng.choices(scores, k=chasers)
            best = exact.target + rng.randrange(20)
            estimated = solution.win_probabilities([50 * steps for steps in (*state, best)])
            errors.append(100 * np.abs(estimated - exact.final_round(state, best, 1)).max())
        yield f"points of error, final rounds of {chasers + 1}: worst", f"{max(errors):.4f}"


def tables(bench: Bench) -> Rows:
    """Show how well the estimates take out the luck, and how well `Optimal` plays by them."""
    yield from _savings()
    yield from _coverage()
    yield from _optimal_against_fields()


def _savings() -> Rows:
    good_bots = ["MaxScore", "Optimal", "MaxScore", LeaderOnly]
    for rules, bots in (("danish", good_bots), ("zilch", good_bots[:2]), ("danish", FOLK_BOTS)):
        rows = play(rules, bots, games=10_000, seed=1).standings
        savings = ", ".join(f"{row.bot} {saving_factor(vars(row)):.0f} ×" for row in rows)
        yield f"games saved by taking out the luck, {rules}, {len(bots)} players", savings


def _coverage() -> Rows:
    """Count the short matches whose intervals cover the win rate of a very long one."""
    for rules, players in (("danish", 4), ("zilch", 2)):
        long_match = play(rules, FOLK_BOTS[:players], games=200_000, seed="truth")
        truth = long_match.standing("MaxScore").adjusted_win_rate
        raw, adjusted = count_covering(partial(_intervals_cover, rules, players, truth))
        yield (
            f"of 400 intervals with and without luck, covering: {rules}, {players}",
            f"{raw}, {adjusted}",
        )


def _optimal_against_fields() -> Rows:
    for players in (3, 4):
        for opponent in (LeaderOnly, "MaxScore"):
            opponents = [opponent] * (players - 1)
            results = play("danish", ["Optimal", *opponents], games=12_000, seed=1)
            low, high = results.standing("Optimal").adjusted_win_rate_ci or (0, 1)
            name = getattr(opponent, "name", opponent)
            yield f"`Optimal` against {players - 1} × `{name}`", f"{low:.2%} to {high:.2%}"


def table_costs(bench: Bench) -> Rows:
    """Measure what analysis costs at tables of four, and how long advice in a final round takes."""
    example_bots = ["folder", "Chaser", "Grandma", "MaxScore", "Optimal"]
    plain_bots = [{"bot": "Steady", "sweep": {"points": [300, 350, 400, 500]}}]
    cases = (
        ("four-players.yaml", 200, example_bots),
        ("four plain bots, 20,000 games", 20_000, plain_bots),
        ("four built-in bots, 20,000 games", 20_000, FOLK_BOTS),
    )
    for label, games, bots in cases:
        settings = {"players": 4, "seed": 1, "games": games, "bots": bots}
        _cpu_seconds(bench, settings | {"games": 4})  # Warm up.
        ratios = []
        for _ in range(bench.rounds):
            analysed = _cpu_seconds(bench, settings)
            unanalysed = _cpu_seconds(bench, settings | {"analysis": False})
            ratios.append(analysed / unanalysed)
        yield f"CPU time with analysis ÷ without, {label}", spread(ratios, ".2f")
    for players in (4, 8):
        other_chasers = ["--opponent", "9000"] * (players - 2)
        words = ("advise", "111523", "--score", "9000", *other_chasers, "--opponent", "10200")
        seconds = [bench.run(ARENA, *words).seconds for _ in range(bench.rounds)]
        yield f"`arena advise`, first of a final round of {players}", spread(seconds, ".1f") + " s"


def _cpu_seconds(bench: Bench, settings: dict[str, Any]) -> float:
    """Run a tournament with these settings afresh, and return its CPU time."""
    (bench.folder / "weekly/table.yaml").write_text(json.dumps(settings))
    return bench.run(ARENA, "run", "weekly/table.yaml", "--fresh").cpu


def play(
    rules: str | arena.Rules, bots: list[Any], games: int, seed: object, **keys: Any
) -> PlainResults:
    """Play one match with all the bots at one table, without isolation."""
    with open_session(rules, games=games, seed=seed, isolation="none", **keys) as session:
        spec = RunSpec.at_tables("check", session.settings, [pick(session.finder, *bots)])
        return session.play(spec).view.results


def _intervals_cover(rules: str, players: int, truth: Any, seed: int) -> tuple[bool, bool]:
    """Play a match, and say whether `MaxScore`'s raw and adjusted intervals cover the truth."""
    row = play(rules, FOLK_BOTS[:players], games=400, seed=seed).standing("MaxScore")
    return covers(row.win_rate_ci, truth), covers(row.adjusted_win_rate_ci, truth)


def covers(interval: tuple[float, float] | None, truth: float) -> bool:
    if interval is None:
        return False
    low, high = interval
    return bool(low <= truth <= high)
