"""A tally's counts and moments are checked against small matches that are worked out in full."""

import math

import numpy as np
import pytest
from pytest import approx

from arena.stats.tally import GROUPS, Moments, Tally, unsound_bots, wasted_share
from tests.stats.tallies import swept, tally_of

DEALS = [["a", "a"], ["a", "ab"], ["b", "a"]]
FORFEITS = [["b", ""], ["", ""], ["", ""]]
LUCK = [0.125, -0.125]


def test_wins_draws_and_faults_are_counted():
    tally = tally_of("abc", [["a", "ab", "abc"], ["c", "a", ""]], [["c", "", ""], ["b", "", "abc"]])
    assert (tally.games, tally.draws) == (6, 2)
    assert tally.wins.tolist() == [2, 0, 1]
    assert tally.wins.dtype == np.int64
    assert tally.drawn.tolist() == [2, 2, 1]
    assert tally.faults.tolist() == [1, 2, 2]
    assert tally.raw.means == approx([17 / 36, 5 / 36, 8 / 36])
    assert not tally.analysed


def test_the_scatter_is_the_variance_of_the_sum_over_deals():
    variance = 3 * np.var([1, 0.75, 0.5], ddof=1)
    assert tally_of("ab", DEALS).raw.scatter == approx(variance * np.array([[1, -1], [-1, 1]]))


def test_one_deal_is_given_the_scatter_of_a_single_fair_game():
    assert tally_of("abc", [["a", "a", "a"]]).raw.scatter[0] == approx([2 / 9, -1 / 9, -1 / 9])


def test_each_deal_is_added_to_the_group_of_its_number():
    moments = Moments(2)
    moments.add(np.array([[1.0, 0.0], [0.25, 0.75]]), first_deal=GROUPS - 1)
    moments.add(np.array([[0.5, 0.5]]))
    assert moments.groups[-1].tolist() == [1, 0]
    assert moments.groups[0].tolist() == [0.75, 1.25]
    assert (moments.groups.sum(), moments.deals, moments.dice) == (3, 3, "")


def test_analysis_takes_the_luck_out_and_leaves_forfeits_out_of_what_is_wasted():
    tally = tally_of("ab", DEALS, FORFEITS, LUCK)
    assert tally.adjusted.means == approx([0.625, 0.375])
    assert tally.given_away == approx([0.6, 1.2])
    assert tally.played_out(0) == approx([5, 0.5, 3.5 - 5 * 0.125, 6, 0])
    assert tally.played_out(1) == approx([5, 1.0, 1.5 + 5 * 0.125, 6, 1])


def test_at_a_larger_table_the_others_play_on_after_a_forfeit():
    tally = tally_of("abc", [["a", "a", "a"]], [["c", "bc", ""]], luck=[0, 0, 0])
    assert tally.analysed
    assert [tally.played_out(bot)[0] for bot in range(3)] == [2, 2, 1]


def test_a_match_in_parts_adds_up_to_the_whole():
    whole = tally_of("ab", DEALS * 2, FORFEITS * 2, LUCK, dice="x")
    merged = Tally(("a", "b"))
    for first_deal in (0, 3):
        merged.merge(tally_of("ab", DEALS, FORFEITS, LUCK, "x", first_deal))
    assert merged.stored()[3:] == whole.stored()[3:]
    assert merged.draws == 2
    assert np.array(merged.stored()[2]) == approx(np.array(whole.stored()[2]))
    assert merged.adjusted.dice == "x"


def test_games_can_be_added_to_a_tally_twice():
    leads = np.array([[[True, True]], [[True, False]]])
    forfeited = np.array([[[False, False]], [[False, True]]])
    tally = Tally(("a", "b"))
    for _ in range(2):
        tally.add(leads, forfeited)
        tally.adjust(leads, forfeited, np.zeros(2), np.full(leads.shape, 0.25))
    assert (tally.draws, tally.wins.tolist(), tally.drawn.tolist()) == (2, [2, 0], [2, 2])
    assert tally.played_out(1).tolist() == [2, 0.5, 1, 4, 2]
    assert tally.raw.products.tolist() == [[1.125, 0.375], [0.375, 0.125]]
    assert tally.raw.groups[0].tolist() == tally.adjusted.groups[0].tolist() == [1.5, 0.5]
    assert tally.raw.dice == ""


def test_a_stored_tally_comes_back_whole():
    tally = tally_of("ab", DEALS, FORFEITS, LUCK, dice="x")
    back = Tally.from_stored(tally.stored())
    assert back.stored() == tally.stored()
    assert (back.games, back.raw.scatter.tolist()) == (6, tally.raw.scatter.tolist())
    assert (back.draws, back.raw.dice, back.raw.groups[1].tolist()) == (1, "x", [0.75, 0.25])


def test_dropping_the_groups_keeps_the_sums():
    tally = tally_of("ab", DEALS, luck=LUCK, dice="x")
    tally.drop_groups()
    for moments in (tally.raw.stored(), tally.adjusted.stored()):
        assert (moments.dice, moments.groups, sum(moments.sums)) == ("", [], 3)


def test_a_bot_is_unsound_above_a_tenth_of_all_its_games():
    tallies = [swept("ab", 5, 0), swept("bc", 5, 0)]
    tallies[0].faults[:] = 1, 3
    tallies[1].faults[:] = 0, 2
    assert unsound_bots(4, [[0, 1], [1, 2]], tallies).tolist() == [False, True, True, False]
    tallies[0].faults[1] = 2
    tallies[1].faults[:] = 0, 0
    assert not unsound_bots(4, [[0, 1], [1, 2]], tallies).any()


@pytest.mark.parametrize(
    ("played_out", "share"),
    [
        ((10, 1, 2, 10, 0), 0.333333),
        ((9, 0.5, 0.5, 10, 1), 0.5),
        ((8, 1, 3, 10, 2), None),
        ((0, 0, 0, 10, 0), None),
        ((10, math.nan, 3, 10, 0), None),
        ((10, 0, 0, 10, 0), 0),
        ((10, 1, -0.5, 10, 0), 1),
    ],
)
def test_the_wasted_share(played_out, share):
    assert wasted_share(played_out) == share
