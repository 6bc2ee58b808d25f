import math

import numpy as np
import pytest

from arena.stats.sequential import confidence_sequence
from arena.stats.standings import standings_of
from arena.stats.tally import Moments, Tally


def tally(bots, first_wins):
    """`first_wins[rotation, deal]`."""
    found = Tally(tuple(bots))
    leads = np.stack([first_wins, ~first_wins], axis=2)
    found.add(leads, np.zeros_like(leads))
    return found


def test_elo_is_logistic_and_joint():
    rng, strengths = np.random.default_rng(1), {"a": 200, "b": 0, "c": -200}
    chance = 1 / (1 + 10 ** (-200 / 400))
    tallies = [tally(pair, rng.random((2, 20_000)) < chance) for pair in ("ab", "bc")]
    for row in standings_of(list(strengths), tallies, by_elo=True):
        assert row.elo_ci[0] <= 1500 + strengths[row.bot] <= row.elo_ci[1] < row.elo_ci[0] + 15


@pytest.mark.parametrize(
    ("differing", "deals"), [(1, 10), (1, 200), (0.02, 50), (0.02, 200), (0.02, 1000)]
)
@pytest.mark.slow
def test_intervals_cover_even_when_few_deals_differ(differing, deals):
    """The first bot sweeps four in five of the deals that differ. The others are split."""
    rng, covered = np.random.default_rng(2), np.zeros(2)
    rate = 0.5 + 0.3 * differing
    for _ in range(400):
        differs, sweeps = rng.random(deals) < differing, rng.random(deals) < 0.8
        wins = np.where(differs, sweeps, [[True], [False]])
        row = next(row for row in standings_of("ab", [tally("ab", wins)]) if row.bot == "a")
        elo = 1500 + 200 * math.log10(rate / (1 - rate))
        covered += (
            row.win_rate_ci[0] <= rate <= row.win_rate_ci[1],
            row.elo_ci[0] <= round(elo) <= row.elo_ci[1],
        )
    assert covered.min() >= 366


def test_only_close_neighbours_are_marked():
    rng = np.random.default_rng(3)
    chances = {"ab": 0.5, "ac": 0.8, "bc": 0.8}
    rows = standings_of(
        "abc", [tally(pair, rng.random((2, 300)) < p) for pair, p in chances.items()]
    )
    assert [row.close_to_next for row in rows] == [True, False, False]


def test_three_lucky_pairs_decide_nothing():
    moments = Moments(2)
    moments.add(np.array([[1.0, 0.0]] * 3))
    assert confidence_sequence([moments])[1][0] < 0.5


def test_looking_after_every_few_deals_seldom_names_a_false_winner():
    rng, false = np.random.default_rng(4), 0
    for _ in range(100):
        moments = Moments(2)
        for shares in rng.choice([0, 0.5, 1], (100, 10)):
            moments.add(np.stack([shares, 1 - shares], axis=1))
            _, (low, high) = confidence_sequence([moments])
            if not low <= 0.5 <= high:
                false += 1
                break
    assert false <= 5
