"""Taking out the luck."""

import json

import numpy as np
import pytest

from tests.club import SHORT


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


TOSSES_A_COIN = """
def take_over(self, offer):
    assert self.rng.random() > 0.02
    return self.rng.random() < 0.5
"""


@pytest.mark.slow
@pytest.mark.parametrize("take_over", [False, True])
def test_adjusting_is_unbiased_with_forfeits_void_stops_and_a_round_cap(club, take_over):
    """The luck that is taken out must average nothing, however oddly the games end."""
    club.bot(
        "Erratic",
        "assert self.rng.random() > 0.02; return Move(view.keeps[-1], self.rng.random() < 0.4)",
        members=TOSSES_A_COIN,
    )
    rules = SHORT | {"entry": 300, "max_rounds": 3, "take_over": take_over}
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


@pytest.mark.slow
@pytest.mark.parametrize(("players", "rules"), [(4, {}), (2, {"preset": "zilch", "target": 2000})])
def test_estimates_save_twenty_five_times_the_games_among_good_bots(club, players, rules):
    bots = ["MaxScore", "Optimal", *({"bot": "MaxScore", "name": name} for name in "AB")]
    results = club.run(bots=bots[:players], players=players, rules=rules, games=2000, analysis=True)
    best = results.standing("Optimal")
    assert best.given_away < 1e-5 and best.adjusted_win_rate_ci[0] > 1 / players
    for row in results.standings:
        error = np.diff(row.adjusted_win_rate_ci)[0] / 2 / 1.96
        assert row.win_rate * (1 - row.win_rate) / error**2 > 25 * 2000
        assert row.win_rate_ci[0] - 0.01 < row.adjusted_win_rate < row.win_rate_ci[1] + 0.01


@pytest.mark.slow
@pytest.mark.parametrize("take_over", [False, True])
def test_at_a_table_adjusting_is_unbiased_with_forfeits_and_penalties(club, take_over):
    club.bot(
        "Erratic",
        "assert self.rng.random() > 0.02; return Move(view.keeps[-1], self.rng.random() < 0.4)",
        members=TOSSES_A_COIN,
    )
    club.bot("Absent", members="@classmethod\ndef load(cls, rules): 1 / 0")
    rules = SHORT | {"entry": 300, "max_rounds": 5, "bust_penalty": 500, "take_over": take_over}
    bots = ["Erratic", "Absent", "Daredevil", "Timid"]
    results = club.run(bots=bots, players=4, rules=rules, games=12_000, analysis=True)
    for row in results.standings:
        assert abs(row.adjusted_win_rate - row.win_rate) < 0.01
    absent = results.standing("Absent")
    assert absent.adjusted_win_rate < 0.002
    # Under so low a round cap, no cost is shown.
    results = club.run(bots=bots, players=4, rules=rules | {"max_rounds": 1000}, analysis=True)
    assert results.standing("Absent").given_away == pytest.approx(0.25, abs=0.01)
