import json
import math

import numpy as np
import pytest

import arena
from arena import Bot, InputError, Move, Rules
from arena.stats.sequential import confidence_sequence
from arena.stats.standings import standings_of
from arena.stats.tally import Moments, Tally
from arena.strategies import Threshold
from tests.club import SHORT, SHORT_FLAG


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


@pytest.mark.parametrize("games", [2, 200])
@pytest.mark.parametrize("rival", ["Twin", "Hopeless"])
def test_odd_matches_give_finite_sensible_figures(club, rival, games):
    club.bot("Twin"), club.bot("Plain"), club.bot("Hopeless", "return Move(view.keeps[0])")
    results = club.run(bots=["Plain", rival], games=games, analysis=True, isolation="none")
    for row in json.loads(results.to_json())["standings"]:
        for key in ("win_rate", "adjusted_win_rate", "elo", "adjusted_elo"):
            low, high = row[f"{key}_ci"]
            assert low <= row[key] <= high and low < high
            assert (low >= 0 and high <= 1) if "rate" in key else (low > -1500 and high < 4500)
    assert results.standing("Plain").win_rate == (0.5 if rival == "Twin" else 1)


@pytest.mark.slow
def test_adjusting_is_unbiased_with_forfeits_void_stops_and_a_round_cap(club):
    """The luck that is taken out must average nothing, however oddly the games end."""
    club.bot(
        "Erratic",
        "assert self.rng.random() > 0.02; return Move(view.keeps[-1], self.rng.random() < 0.4)",
    )
    rules = SHORT | {"entry": 300, "max_rounds": 3}
    results = club.run(bots=["Erratic", "Daredevil"], rules=rules, games=40_000, analysis=True)
    row = results.standing("Erratic")
    assert row.faults > 1000 and row.draws > 1000
    assert abs(row.adjusted_win_rate - row.win_rate) < 0.008
    # Taking out no luck at all would be unbiased too.
    assert np.diff(row.adjusted_win_rate_ci) < 0.9 * np.diff(row.win_rate_ci)


def test_adjusting_saves_thirty_times_the_games(club):
    bots = [{"bot": "Threshold", "sweep": {"points": [350, 500]}}]
    row = club.run(
        bots=bots, rules={}, games=4000, analysis=True, rank_by="adjusted_win_rate"
    ).standings[0]
    low, high = row.adjusted_win_rate_ci
    independent_games = row.win_rate * (1 - row.win_rate) * (2 * 1.96 / (high - low)) ** 2
    assert independent_games > 30 * 4000


def test_a_duel_takes_names_instances_classes_and_params(club):
    class Mine(Bot):
        def __init__(self, bank=True):
            self.bank = bank

        def decide(self, view):
            return Move(view.keeps[0], self.bank)

    rules = Rules(**SHORT)
    outcome = arena.duel(Threshold(3000), "threshold(points=300)", rules, seed=1)
    assert (outcome.winner, outcome.decided) == ("Threshold(points=300)", True)
    assert outcome.win_rate_ci[1] < 0.5 and str(outcome).startswith(
        "Threshold(points=300) is better"
    )
    assert arena.duel((Mine, {"bank": False}), Mine(), rules).winner == "Mine"
    assert not (club.root / "results").exists()
    with pytest.raises(InputError, match="Did you mean 'points'"):
        arena.duel(("Threshold", {"pints": 3}), "Timid")


@pytest.mark.slow
def test_two_versions_of_one_class_meet(club):
    club.bot("Mine", "return Move(view.keeps[0])", file="../old/mine.py")
    club.bot("Mine")
    flags = ("--rules", SHORT_FLAG)
    assert club.cli("duel", "old/mine.py", "bots/mine.py", *flags).stdout.startswith(
        "bots/mine.py is better"
    )
    assert "below the margin" in " ".join(club.cli("duel", "Mine", "Mine", *flags).stdout.split())
    assert "ran out" in club.cli("duel", "Random", "Random", "--max-games", 10, *flags).stdout
