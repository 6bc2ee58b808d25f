"""Gains, confidence sequences and grades are checked against their formulas."""

import math

import numpy as np
import pytest
from pytest import approx

from arena import InputError
from arena.stats.estimates import Z
from arena.stats.gains import gain_of
from arena.stats.grading import Anchor, GradingScale
from arena.stats.sequential import confidence_sequence, paired_sequence
from tests.stats.tallies import swept, tally_of


def assert_around(result, value, error):
    assert result[0] == approx(value, abs=6e-7)
    assert result[1] == approx((value - error, value + error), abs=6e-7)


def boundary(squares):
    return math.sqrt((1 + squares) * math.log((1 + squares) / 0.05**2))


def test_on_the_same_dice_a_gain_has_the_spread_of_the_differences():
    new, old = swept("ab", 20, 10, dice="x"), swept("ab", 15, 15, dice="x")
    variance = np.var([1] * 5 + [0] * 25, ddof=1) / 30 + 2 * (Z / 2 / 30) ** 2
    assert_around(gain_of([((new, "a"), (old, "a"))]), 1 / 6, Z * math.sqrt(variance))
    assert gain_of([((new, "b"), (old, "b"))]).size == -0.166667


def test_on_other_dice_the_variances_add_up():
    new, old = swept("ab", 20, 10, dice="x"), swept("ab", 20, 20, dice="y")
    variance = (2 / 9) / 29 + (1 / 4) / 39 + 2 * (Z / 2 / 30) ** 2
    assert_around(gain_of([((new, "a"), (old, "a"))]), 1 / 6, Z * math.sqrt(variance))


def test_a_gain_is_without_luck_only_if_every_match_was_analysed():
    lucky = swept("ab", 20, 10, luck=[0.1, -0.1], dice="x")
    plain = swept("ab", 20, 10, luck=[0, 0], dice="x")
    assert_around(gain_of([((lucky, "a"), (plain, "a"))]), -0.1, Z * math.sqrt(2) * Z / 4 / 30)
    assert gain_of([((lucky, "a"), (swept("ab", 20, 10), "a"))]).size == 0


def test_opponents_weigh_by_their_deals_and_one_deal_gets_a_cautious_spread():
    many = (swept("ab", 19, 0), "a"), (swept("ab", 19, 0), "a")
    one = (swept("ac", 1, 0), "a"), (swept("ac", 0, 1), "a")
    assert_around(gain_of([many, one]), 1 / 20, Z * math.sqrt(2 * Z**2 / 4 + 1 / 4) / 20)
    assert gain_of([one]) == (1, (-1, 1))


def test_the_confidence_sequence_follows_its_formula():
    matches = [swept("ab", 40, 10, 20).raw, swept("ab", 10, 10, 15).raw]
    assert_around(confidence_sequence(matches), 0.5 + 15 / 105, boundary(70 / 4) / 105)
    assert confidence_sequence(matches, 1, 0)[0] == 0.357143
    assert confidence_sequence([swept("ab", 2, 0).raw]) == (1, (0, 1))


def test_at_a_larger_table_only_the_two_bots_wins_count():
    moments = tally_of("abc", [["a"] * 3] * 30 + [["b"] * 3] * 50 + [["c"] * 3] * 20).raw
    assert_around(confidence_sequence([moments] * 2, 0, 2), 0.6, boundary(100 / 4) / 100)
    assert confidence_sequence([tally_of("abc", [["c"] * 3]).raw]) == (0.5, (0, 1))


def test_a_game_that_both_forfeit_favours_neither():
    assert confidence_sequence([tally_of("ab", [["a", "a"], ["", ""]]).raw])[0] == 0.75


def test_the_paired_sequence_counts_only_the_deals_that_differ():
    ones = [swept("ax", 30, 20).raw, swept("ay", 10, 40).raw]
    others = [swept("bx", 20, 30).raw, swept("by", 13, 37).raw]
    assert_around(paired_sequence([(ones, others)] * 2), 0.07, boundary(26) / 200)
    assert paired_sequence([([swept("ax", 0, 1).raw], [swept("bx", 1, 0).raw])]) == (-1, (-1, 1))


def test_a_grades_interval_counts_the_doubt_about_the_anchors_on_either_side():
    scale = GradingScale([Anchor("A", 40, 0.2, 0.04), Anchor("B", 100, 0.5, 0.08)])
    # Halfway, the doubt is the root of 0.04² + 0.02² + 0.04², and a point of win rate is worth 2.
    assert scale.points(0.35, 0.04) == (70, 58, 82)
    assert scale.points(0.12346, 0).grade == 24.69
    assert scale.points(0, 0.01) == (0, 0, 2)
    assert scale.points(0.9, 0.01) == (100, 100, 100)


@pytest.mark.parametrize(
    ("rate", "problem"),
    [
        (0.24, "are out of order"),
        (0.25, "are too close to tell apart"),
        (0.75, "are too close to tell apart"),
    ],
)
def test_anchors_whose_intervals_touch_are_refused(rate, problem):
    first = Anchor("A", 1, 0.5, 0.125)
    with pytest.raises(InputError) as refusal:
        GradingScale([first, Anchor("B", 2.5, rate, 0.125)])
    assert str(refusal.value) == (
        f"The bots of `grading` {problem}. Against Optimal, A (1 point) wins 50.0% ± 12.5 and "
        f"B (2.5 points) wins {rate:.1%} ± 12.5."
    )
    assert GradingScale([first, Anchor("B", 2.5, 0.76, 0.125)]).points(0.76, 0).grade == 2.5


def test_the_lowest_anchor_must_win_some_games():
    with pytest.raises(InputError, match=r"` must win some games\. Against Optimal, A \(40 points"):
        GradingScale([Anchor("A", 40, 0.01, 0.01)])


def test_a_single_win_at_a_larger_table_is_all_of_the_two_bots_wins():
    moments = tally_of("abc", [["a", "c", "c"]]).raw
    assert confidence_sequence([moments])[0] == 1
