"""Larger tables and estimated rules: how right the values are, and what they are worth."""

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
from benchmarks.honesty import for_each_seed, saving_of
from benchmarks.measure import ARENA, Bench, Rows, spread

SMALL = arena.Rules(target=3000, entry=500)
FOLK = ["MaxScore", "Chaser", "Grandma", "Threshold"]


def estimates(bench: Bench) -> Rows:
    from benchmarks.exact import Exact  # Numba would slow the start of every process of a pool.

    exact, solution, rng = Exact(SMALL), arena.solve(SMALL), random.Random(0)
    chances, scores = exact.three_players(), [0, *range(exact.entry, exact.target)]
    yield "the exact chances of three players at the start", str(chances[0, 0, 0].round(3))
    errors = []
    for _ in range(5000):
        state = rng.choices(scores, k=3)
        found = solution.win_probabilities([50 * each for each in state])
        errors += (100 * np.abs(found - chances[tuple(state)])).tolist()
    yield "points of error, three players: mean, worst", f"{fmean(errors):.2f}, {max(errors):.2f}"
    for chasers in (2, 3):
        errors = []
        for _ in range(100):
            state, best = rng.choices(scores, k=chasers), exact.target + rng.randrange(20)
            found = solution.win_probabilities([50 * each for each in (*state, best)])
            errors.append(100 * np.abs(found - exact.final_round(state, best, 1)).max())
        yield f"points of error, final rounds of {chasers + 1}: worst", f"{max(errors):.4f}"


def tables(bench: Bench) -> Rows:
    good = ["MaxScore", "Optimal", "MaxScore", LeaderOnly]
    for rules, bots in (("danish", good), ("zilch", good[:2]), ("danish", FOLK)):
        rows = _play(rules, bots, 10_000, 1).standings
        savings = ", ".join(f"{row.bot} {saving_of(vars(row)):.0f} ×" for row in rows)
        yield f"games saved by taking out the luck, {rules}, {len(bots)} players", savings
    for rules, players in (("danish", 4), ("zilch", 2)):
        truth = (
            _play(rules, FOLK[:players], 200_000, "truth").standing("MaxScore").adjusted_win_rate
        )
        raw, adjusted = map(sum, zip(*for_each_seed(partial(_covers, rules, players, truth))))
        yield (
            f"of 400 intervals with and without luck, covering: {rules}, {players}",
            f"{raw}, {adjusted}",
        )
    for players in (3, 4):
        for field in (LeaderOnly, "MaxScore"):
            row = _play("danish", ["Optimal", *[field] * (players - 1)], 12_000, 1).standing(
                "Optimal"
            )
            low, high = row.adjusted_win_rate_ci or (0, 1)
            name = getattr(field, "name", field)
            yield f"`Optimal` against {players - 1} × `{name}`", f"{low:.2%} to {high:.2%}"


def table_costs(bench: Bench) -> Rows:
    four = dict[str, Any](players=4, seed=1, games=200)
    cases = {
        "four-players.yaml": four
        | {"bots": ["folder", "Chaser", "Grandma", "MaxScore", "Optimal"]},
        "four plain bots, 20,000 games": four
        | {"games": 20_000, "bots": [{"bot": "Steady", "sweep": {"points": [300, 350, 400, 500]}}]},
        "four built-in bots, 20,000 games": four | {"games": 20_000, "bots": FOLK},
    }
    for label, keys in cases.items():
        _cpu(bench, keys | {"games": 4})
        ratios = [
            _cpu(bench, keys) / _cpu(bench, keys | {"analysis": False}) for _ in range(bench.rounds)
        ]
        yield f"CPU time with analysis ÷ without, {label}", spread(ratios, ".2f")
    for players in (4, 8):
        table = [word for _ in range(players - 2) for word in ("--opponent", "9000")]
        words = ("advise", "111523", "--score", "9000", *table, "--opponent", "10200")
        seconds = [bench.run(ARENA, *words).seconds for _ in range(bench.rounds)]
        yield f"`arena advise`, first of a final round of {players}", spread(seconds, ".1f") + " s"


def _cpu(bench: Bench, keys: dict[str, Any]) -> float:
    (bench.folder / "weekly/table.yaml").write_text(json.dumps(keys))
    return bench.run(ARENA, "run", "weekly/table.yaml", "--fresh").cpu


def _play(rules: str, bots: list[Any], games: int, seed: object) -> PlainResults:
    with open_session(rules, games=games, seed=seed, isolation="none") as session:
        spec = RunSpec.at_tables("check", session.settings, [pick(session.finder, *bots)])
        return session.play(spec).view.results


def _covers(rules: str, players: int, truth: Any, seed: int) -> list[bool]:
    row = _play(rules, FOLK[:players], 400, seed).standing("MaxScore")
    return [
        bool(ci and ci[0] <= truth <= ci[1]) for ci in (row.win_rate_ci, row.adjusted_win_rate_ci)
    ]
