"""The values of the game in which the next player may take over."""

from dataclasses import replace

import numpy as np
import pytest

from arena import InputError, Move, Offer, Rules, Solution, View, solve
from arena.solver.values import throw_value
from tests import plain
from tests.solver.test_solver import close, seeded_rules

DANISH = Rules(take_over=True)
SMALL = Rules(target=3000, entry=500, take_over=True)


@pytest.mark.slow
def test_known_values():
    solution = solve(DANISH)
    assert solution.win_probability() == close(0.534652)
    poor, good = (Offer.of(points, 3, 3000, (3000,), DANISH) for points in (550, 600))
    assert solution.offer_values(poor) == close({False: 0.535242, True: 0.532967})
    assert solution.offer_values(good) == close({False: 0.535242, True: 0.537819})
    assert solution.should_take_over(good) is True and solution.should_take_over(poor) is False
    assert solution.chances_at_offer(good) == close((0.537819, 0.462181))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(10))
def test_the_solver_agrees_with_value_iteration(seed):
    rules = replace(seeded_rules(seed), take_over=True)
    expected = plain.value_iteration(rules, 8000 if rules.final_round else 1000)[:, :, :16, 1:]
    values = solve(rules)._values
    found = [
        throw_value(values, a, b, stake, n + 1) for a, b, stake, n in np.ndindex(expected.shape)
    ]
    assert np.abs(expected.ravel() - found).max() < 1e-6


@pytest.mark.slow
def test_an_offer_past_the_edge_of_the_table_has_its_exact_value():
    rules = Rules(target=300, entry=0, six_ones=0, six_ones_wins=False, take_over=True)
    values = solve(rules)._values
    stake = max(values.depths) + 20
    expected = plain.value_iteration(rules, 50 * (stake + 300))[:, :, stake, 1:]
    found = [throw_value(values, a, b, stake, n + 1) for a, b, n in np.ndindex(expected.shape)]
    assert np.abs(expected.ravel() - found).max() < 1e-6
    assert expected.max() < 0.9  # However much is at stake, the opponent may take it over.


def test_a_bank_is_worth_what_the_opponents_better_answer_leaves():
    solution = solve(SMALL)
    values = solution.move_values(View.of([1, 5, 2, 3, 3], 800, 500, (1000,), SMALL))
    for dice, points, left in [([1], 900, 4), ([1, 5], 950, 3)]:
        offer = Offer.of(points, left, 1000, (500 + points,), SMALL)
        assert solution.should_take_over(offer)
        assert values[Move(dice, bank=True)] == close(solution.chances_at_offer(offer)[1])


@pytest.mark.parametrize("others", [(), (1000, 1000)])
def test_an_opponent_who_has_not_entered_gets_no_offer(others):
    solution = solve(SMALL)
    values = solution.move_values(View.of([1, 2, 2, 3, 3, 4], 800, 500, (0, *others), SMALL))
    after = solution.win_probabilities([0, *others, 1400])[-1]
    assert values[Move([1], bank=True)] == pytest.approx(after, abs=0.01 if others else 1e-6)


def test_at_a_larger_table_more_dice_left_make_a_bank_worse():
    solution = solve(SMALL)
    for scores in [(1000, 1000, 1000), (2900, 2900, 2900), (2500, 3000, 1000)]:
        view = View.of([1], 1000, 1500 if max(scores) < 2500 else 2500, scores, SMALL)
        banking = [solution._throw_or_stop(view, dice)[1] for dice in range(1, 7)]
        assert banking == sorted(banking, reverse=True) and banking[0] > banking[-1] + 0.05
        assert not solution.is_exact([view.score, *scores])


def test_the_estimates_are_near_the_exact_values_where_they_can_be_checked():
    exact = solve(SMALL)
    estimated = Solution(SMALL, exact._arrays)
    estimated.exact = False
    for scores in [(500, 1000), (1500, 1500), (2500, 1200), (2000, 2800), (2500, 3200)]:
        for points, dice in [(300, 2), (600, 3), (1000, 1), (1000, 5)]:
            offer = Offer.of(points, dice, scores[0], scores[1:], SMALL)
            assert estimated.offer_values(offer) == pytest.approx(
                exact.offer_values(offer), abs=0.03
            )


def test_an_offer_needs_the_solution_of_its_own_rules():
    with pytest.raises(InputError, match="no offers"):
        solve(replace(SMALL, take_over=False)).should_take_over(Offer.of(600, 3, 500, (600,)))
    with pytest.raises(InputError, match="other rules"):
        solve(SMALL).should_take_over(Offer.of(600, 3, 500, (600,)))
    with pytest.raises(InputError, match="no more turns"):
        solve(SMALL).should_take_over(Offer.of(600, 3, 3000, (600,), SMALL))
