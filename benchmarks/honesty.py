"""Count whether intervals and duels are right as often as they claim, over the seeds 0 to 399."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

import arena
from arena.api.workbench.session import open_session
from arena.entrants.choices import pick
from arena.tournament.spec import RunSpec
from benchmarks.bots.plain import Plain
from benchmarks.measure import Bench, Rows

SEEDS = range(400)

EXACT_WIN_RATE = (0.685767 + 1 - 0.351557) / 2
"""Stopping at 350 wins this often against stopping at 1,000, as the mean of the two seatings."""


def honesty(bench: Bench) -> Rows:
    """Show what taking out the luck saves, and how often intervals and duels are right."""
    row = bench.match("Threshold", games=20_000, analysis=True).results["standings"][0]
    yield (
        "games saved by taking out the luck, `Threshold` at 350 v 500, 20,000 games",
        f"{saving_factor(row):.0f} ×",
    )
    # A bot that lapses in 1% of its games differs from the other in 2% of the deals.
    for label, lapse, games in (("350 v 1,000", 1.0, 200), ("2% of deals differ", 0.01, 400)):
        raw, adjusted = count_covering(partial(_intervals_cover, lapse, games))
        yield (
            f"of 400 intervals with and without luck, covering: {label}, {games} games",
            f"{raw}, {adjusted}",
        )
    false_winners = sum(_for_each_seed(_names_a_winner))
    yield (
        "of 400 duels between equal bots with their own `rng`, naming a winner in 2,000 games",
        str(false_winners),
    )


def saving_factor(row: dict[str, Any]) -> float:
    """Return how many independent games with luck say as much as one of this standing without."""
    low, high = row["adjusted_win_rate_ci"]
    rate = row["win_rate"]
    games_with_luck = rate * (1 - rate) * (2 * 1.96 / (high - low)) ** 2
    return float(games_with_luck / row["games"])


def count_covering(intervals_cover: Callable[[int], tuple[bool, bool]]) -> tuple[int, int]:
    """Count the seeds whose raw interval covers the truth, and those whose adjusted one does."""
    outcomes = _for_each_seed(intervals_cover)
    return sum(raw for raw, _ in outcomes), sum(adjusted for _, adjusted in outcomes)


def _for_each_seed(trial: Callable[[int], Any]) -> list[Any]:
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        return list(pool.map(trial, SEEDS, chunksize=10))


def _intervals_cover(lapse: float, games: int, seed: int) -> tuple[bool, bool]:
    """Play a match, and say whether its raw and its adjusted interval cover the exact win rate."""
    with open_session(None, games=games, seed=seed, isolation="none") as session:
        bots = pick(session.finder, Plain(), Plain(lapse=lapse))
        spec = RunSpec.at_tables("check", session.settings, [bots])
        row = session.play(spec).view.results.standing("Plain")
    exact = 0.5 + lapse * (EXACT_WIN_RATE - 0.5)
    raw = row.win_rate_ci
    adjusted = row.adjusted_win_rate_ci
    assert adjusted
    return raw[0] <= exact <= raw[1], adjusted[0] <= exact <= adjusted[1]


def _names_a_winner(seed: int) -> bool:
    outcome = arena.duel(Plain(lapse=0.5), Plain(lapse=0.5), seed=seed, max_games=2000)
    return outcome.winner is not None
