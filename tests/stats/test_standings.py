"""Standings and ratings are checked against textbook formulas, on matches with known results."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from arena import InputError
from arena.stats.estimates import ELO, RAW_SWING, Estimate, Estimator, Ratings, Z
from arena.stats.groups import group_marks, groups_of, ranked_in_groups, tables_to_connect
from arena.stats.results import Match, PlainResults
from arena.stats.standings import in_name_order, match_of, standings_of
from tests.stats.tallies import swept, tally_of


def ranks(rows):
    return [(row.bot, row.rank) for row in rows]


def estimator(names, tallies):
    tables = [[names.index(bot) for bot in tally.bots] for tally in tallies]
    return Estimator(len(names), tables, [tally.raw for tally in tallies], RAW_SWING)


def ratings_of(names, tallies, unsound=""):
    return estimator(names, tallies).ratings(np.array([name in unsound for name in names]))


def lucky_match():
    """`a` wins 3 games and `b` wins 2, but with the luck taken out `b` is the better."""
    deals = [["a", "a"], ["a", "ab"], ["b", "b"]]
    return tally_of("ab", deals, [["b", ""], ["", ""], ["", ""]], luck=[0.25, -0.25])


def test_a_match_is_won_by_the_rate_that_the_tournament_ranks_by():
    match = match_of(lucky_match(), 7, 2, "win_rate")
    assert match == Match(
        bots=("a", "b"),
        games=6,
        wins=(3, 2),
        draws=1,
        win_rates=(0.583333, 0.416667),
        adjusted_win_rates=(0.333333, 0.666667),
        faults=(0, 1),
        winner="a",
        number=7,
        stage=2,
    )
    assert match_of(lucky_match(), 7, 2, "adjusted_win_rate").winner == "b"
    assert match_of(swept("ab", 0, 1), 7, 2, "adjusted_win_rate").winner == "b"
    assert match_of(swept("ab", 1, 1), 7, 2, "win_rate").winner is None


def test_renaming_a_matchs_bots_moves_their_figures_with_them():
    names = {"a": "Zoe", "b": "Bo"}
    match = in_name_order(match_of(lucky_match(), 7, 2, "win_rate"), names)
    assert (match.bots, match.winner) == (("Bo", "Zoe"), "Zoe")
    assert (match.wins, match.faults) == ((2, 3), (1, 0))
    assert (match.win_rates[0], match.adjusted_win_rates[0]) == (0.416667, 0.666667)
    level = in_name_order(match_of(swept("ab", 1, 1), 7, 2, "win_rate"), names)
    assert (level.winner, level.adjusted_win_rates) == (None, None)


def test_a_row_adds_up_all_of_a_bots_matches():
    rows = standings_of("abc", [lucky_match(), swept("bc", 3, 1, luck=[0, 0])])
    b = next(row for row in rows if row.bot == "b")
    assert (b.games, b.wins, b.draws, b.losses, b.faults) == (14, 8, 1, 5, 1)
    assert (b.win_rate, b.adjusted_win_rate) == (0.607143, 0.714286)
    assert b.given_away == 0.142857  # It gives away 0.2 in six games, and 0.1 in eight.
    assert b.wasted == approx(1.8 / (1.8 + 3.75 + 6), abs=1e-6)
    assert b.marks == {}


def test_the_raw_interval_leans_to_a_half_and_the_adjusted_one_does_not():
    first, _ = standings_of("ab", [swept("ab", 30, 10, luck=[0.1, -0.1])])
    scatter = 40 * np.var([1] * 30 + [0] * 10, ddof=1)
    middle = (30 + Z**2 / 2) / (40 + Z**2)
    error = Z * math.sqrt((scatter + Z**2 / 4) / (40 * (40 + Z**2)))
    assert first.win_rate_ci == approx((middle - error, middle + error), abs=1e-6)
    error = Z * math.sqrt(scatter + Z**2 / 16) / 40
    assert first.adjusted_win_rate_ci == approx((0.65 - error, 0.65 + error), abs=1e-6)


def test_an_interval_holds_its_rate_and_stays_between_0_and_1():
    best, worst, absent = standings_of("abc", [swept("ab", 50, 0, luck=[-0.1, 0.1])])
    assert (best.win_rate_ci[1], best.adjusted_win_rate, best.adjusted_win_rate_ci[1]) == (1, 1, 1)
    assert (worst.win_rate_ci[0], worst.adjusted_win_rate) == (0, 0)
    assert (absent.games, absent.win_rate, absent.win_rate_ci) == (0, 0, (0, 1))
    assert absent.given_away is None


def test_three_wins_in_four_are_191_elo_with_the_interval_of_the_delta_method():
    first, second = standings_of("ab", [swept("ab", 750, 250, luck=[0.25, -0.25])])
    assert (first.elo, second.elo) == (1595, 1405)
    # The rate's error is 0.0269, and half a rating moves by ELO / (2 * 0.75 * 0.25) times that.
    assert first.elo_ci == (1583, 1608)
    assert (first.adjusted_elo, first.adjusted_elo_ci) == (1500, (1491, 1509))


def test_at_a_larger_table_the_share_of_wins_goes_as_the_strength():
    tally = tally_of("abc", [["a"] * 3] * 400 + [["b"] * 3] * 200 + [["c"] * 3] * 100)
    ratings = ratings_of("abc", [tally])
    doubling = ELO * math.log(2)
    assert ratings.values == approx([1500 + doubling, 1500, 1500 - doubling], abs=0.1)
    assert ratings.spread_between(0, 1) == approx(ELO * math.sqrt(1 / 400 + 1 / 200), rel=0.01)


def test_the_prior_keeps_a_perfect_score_finite():
    ratings = ratings_of("ab", [swept("ab", 50, 0)])
    strength = (ratings.values[0] - 1500) / ELO
    assert 100 / (1 + math.exp(2 * strength)) == approx(strength / 9)
    # The prior alone would leave each of the two this unsure.
    assert ratings.error(0) == approx(Z * ELO * 3 / math.sqrt(2))


def test_marks_count_first_and_level_bots_share_a_rank():
    tallies = [swept("ab", 5, 5), swept("ac", 8, 2), swept("bc", 8, 2)]
    assert ranks(standings_of("cba", tallies)) == [("b", 1), ("a", 1), ("c", 3)]
    marks = {"a": {"points": 1}, "b": {"points": 0}, "c": {"points": 1}}
    rows = standings_of("abc", tallies, marks=marks)
    assert ranks(rows) == [("a", 1), ("c", 2), ("b", 3)]
    assert rows[2].marks == {"points": 0}


@pytest.mark.parametrize(
    ("keys", "order"),
    [
        ({}, "cabd"),
        ({"by_elo": True}, "abcd"),
        ({"rank_by": "adjusted_win_rate"}, "cbad"),
        ({"rank_by": "adjusted_win_rate", "by_elo": True}, "bacd"),
    ],
)
def test_what_the_bots_are_ranked_by(keys, order):
    """`c` has the weakest opponents, and `a` beats `b` only by luck."""
    tallies = [
        swept("ab", 55, 45, luck=[0.1, -0.1]),
        swept("bc", 6, 4, luck=[0, 0]),
        swept("cd", 90, 10, luck=[0, 0]),
    ]
    assert "".join(row.bot for row in standings_of("abcd", tallies, **keys)) == order


def test_a_difference_is_judged_by_its_own_spread():
    estimate = Estimate(np.array([0, 3.9, 4.0]), np.array([[4, 2, 2], [2, 4, 0], [2, 0, 4]]))
    assert (estimate.error(0), estimate.spread_between(0, 1)) == (2 * Z, 2)
    assert (estimate.differ(0, 1), estimate.differ(0, 2)) == (False, True)


@pytest.mark.parametrize(
    ("tiers", "gap", "differ"),
    [((0, 1), 1, True), ((1, 1), 1, False), ((-1, 0), 1, False), ((1, 1), 3, True)],
)
def test_bots_in_different_tiers_always_differ(tiers, gap, differ):
    ratings = Ratings(np.array([gap, 0]), np.eye(2), np.ones(2), np.array(tiers))
    assert ratings.differ(0, 1) == differ


@pytest.mark.parametrize(
    ("upsets", "tiers", "anchor"), [(1, [0, 1, 1, 2], "bc"), (2, [0, 0, 0, 1], "abc")]
)
def test_a_tier_ends_where_nobody_below_wins_2_percent(upsets, tiers, anchor):
    tallies = [swept("ab", 100 - upsets, upsets), swept("bc", 60, 40), swept("cd", 100, 0)]
    ratings = ratings_of("abcd", tallies)
    assert ratings.tiers.tolist() == tiers
    assert ratings.anchor.tolist() == [name in anchor for name in "abcd"]
    assert ratings.values[ratings.anchor].mean() == approx(1500)


def test_the_best_tier_with_two_sound_bots_averages_1500():
    tallies = [swept("ab", 12, 8), swept("bc", 20, 0), swept("cd", 12, 7)]
    assert ratings_of("abcd", tallies).anchor.tolist() == [True, True, False, False]
    assert ratings_of("abcd", tallies).tiers.tolist() == [0, 0, 1, -1]
    assert ratings_of("abcd", tallies, unsound="a").anchor.tolist() == [False, False, True, True]
    assert ratings_of("abcd", tallies, unsound="ad").anchor.all()


def test_an_unsound_bot_does_not_tie_two_tiers_together():
    tallies = [swept("ab", 30, 20), swept("bc", 40, 10), swept("cd", 40, 10), swept("bd", 50, 0)]
    assert ratings_of("abcd", tallies, unsound="c").anchor.tolist() == [True, True, False, False]


def test_adjusted_ratings_keep_the_anchor_and_tiers_of_the_raw_ones():
    raw = ratings_of("abc", [swept("ab", 30, 20), swept("bc", 50, 0)])
    adjusted = estimator("abc", [swept("ab", 25, 25), swept("bc", 40, 10)])
    ratings = adjusted.ratings(np.zeros(3, bool), like=raw)
    assert (ratings.anchor.tolist(), ratings.tiers.tolist()) == ([True, True, False], [0, 0, 1])
    lopsided_by_luck = swept("bc", 50, 0, luck=[0.25, -0.25])
    _, _, last = standings_of("abc", [swept("ab", 25, 25, luck=[0, 0]), lopsided_by_luck])
    assert last.adjusted_elo == approx(1500 - 191, abs=3)


@pytest.mark.parametrize(("dice", "matches_worth"), [("xx", 4), ("xy", 2), (["", ""], 2)])
def test_matches_on_the_same_dice_are_not_independent(dice, matches_worth):
    tallies = [swept("ab", 6, 4, dice=dice[0]), swept("ac", 6, 4, dice=dice[1])]
    scatter = matches_worth * 10 * np.var([1] * 6 + [0] * 4, ddof=1)
    covariance = estimator("abc", tallies).win_rates().covariance
    assert covariance[0, 0] == approx((scatter + Z**2 / 4) / 20**2)
    assert covariance[0].dot([20, 10, 10]) == approx(0)  # What one bot wins, the others lose.


def test_the_same_dice_tell_alike_bots_apart_from_chance():
    def spread(dice):
        tallies = [swept("ab", 60, 40, dice=dice), swept("ac", 60, 40, dice=dice)]
        return ratings_of("abc", tallies).spread_between(1, 2)

    # Only the imaginary deals are left, and a rating moves by ELO / (0.6 * 0.4) times a rate.
    assert spread("x") == approx(ELO / 0.24 * math.sqrt(3 * Z**2 / 4) / 100, rel=0.01)
    assert spread("") > 4 * spread("x")


@pytest.mark.parametrize(("bots", "players", "tables"), [(5, 2, 4), (7, 4, 2), (8, 4, 3)])
def test_how_many_tables_connect_a_field(bots, players, tables):
    assert tables_to_connect(bots, players) == tables


def test_a_chain_of_tables_makes_one_group():
    assert groups_of(["ab", "xy", "cd", "de", "bc"]) == [set("abcde"), set("xy")]


def test_each_group_is_ranked_by_itself():
    tallies = [swept("ab", 9, 1), swept("cd", 6, 4), swept("ce", 6, 4)]
    rows = standings_of("abcdez", tallies)
    assert ranked_in_groups(rows, ["ab", "bc"]) == rows
    assert group_marks(rows) == {}
    ranked = ranked_in_groups(rows, ["cd", "ce", "ab"])
    assert ranks(ranked) == [("c", 1), ("a", 1), ("d", 2), ("e", 2), ("b", 2), ("z", 4)]
    assert group_marks(ranked) == {"c": 1, "d": 1, "e": 1, "a": 2, "b": 2, "z": 0}
    assert {row.close_to_next for row in ranked} == {False}


@pytest.fixture
def results():
    return PlainResults(
        name="Cup",
        seed="1",
        rules={},
        games=2,
        decisions=9,
        standings=tuple(standings_of(["Anna", "Bo"], [swept(["Anna", "Bo"], 1, 0)])),
        matches=(),
        not_loaded=(),
        faults=(),
        format="round-robin",
        players=2,
        rank_by="win_rate",
        stages=(),
        run=5,
    )


def test_a_standing_is_found_by_name(results):
    assert results.standing("BO").rank == 2
    with pytest.raises(InputError, match=r"^No bot called 'Ana' played\. Did you mean 'Anna'\?"):
        results.standing("Ana")


def test_the_json_leaves_out_what_differs_between_equal_runs(results):
    data = results.to_dict()
    assert (data["version"], data["name"], data["standings"][0]["wins"]) == (1, "Cup", 2)
    assert data == json.loads(replace(results, run=6, reused=1).to_json())
    with pytest.raises(ValueError, match="JSON"):
        replace(results, games=math.nan).to_json()


def test_a_bot_is_close_to_the_next_only_if_they_do_not_differ():
    tallies = [swept("ab", 90, 10), swept("bc", 90, 10), swept("cd", 51, 49)]
    rows = standings_of("abcd", tallies, by_elo=True)
    assert [row.close_to_next for row in rows] == [False, False, True, False]


def test_a_field_that_is_all_level_shares_the_first_rank():
    assert ranks(standings_of("ab", [swept("ab", 1, 1)])) == [("a", 1), ("b", 1)]
    assert standings_of("ab", [swept("ab", 1, 0)])[0].win_rate == 1


def test_win_rates_with_small_errors_differ():
    assert Estimate(np.array([0.6, 0.5]), np.eye(2) / 10_000).differ(0, 1)


def test_an_adjusted_rate_beyond_100_percent_is_rated_as_100():
    perfect, _ = standings_of("ab", [swept("ab", 50, 0, luck=[-0.1, 0.1])])
    assert perfect.adjusted_elo == perfect.elo


def test_each_set_of_shared_dice_adds_its_scatter():
    tallies = [swept(bots, 1, 1, dice=dice) for dice in "xy" for bots in ("ab", "ac")]
    covariance = estimator("abc", tallies).win_rates().covariance
    scatter = 2 * np.var([2, 0], ddof=1)
    assert covariance[0, 0] == approx((2 * scatter + Z**2 / 4) / 8**2)


def test_single_deals_on_the_same_dice_keep_their_cautious_scatter():
    tallies = [swept(bots, 1, 0, dice="x") for bots in ("ab", "ac")]
    covariance = estimator("abc", tallies).win_rates().covariance
    assert covariance[0, 0] == approx((2 / 4 + Z**2 / 4) / 2**2)


def test_the_same_match_twice_on_the_same_dice_is_no_surer_than_once():
    match = swept("ab", 60, 40, dice="x")
    once, twice = (ratings_of("ab", [match] * times).error(0) for times in (1, 2))
    assert twice == approx(once, rel=0.02)


def test_a_win_over_an_unsound_bot_does_not_tie_tiers_together():
    tallies = [swept("ab", 40, 10), swept("bc", 30, 20), swept("cd", 50, 0), swept("ad", 48, 2)]
    assert ratings_of("abcd", tallies, unsound="a").anchor.tolist() == [False, True, True, False]
