"""Larger tables, and rules that cannot be solved exactly."""

import random
from dataclasses import replace

import numpy as np
import pytest

from arena import InputError, Move, Rules, Solution, View, solve
from arena.game import moves
from arena.game.batch_bot import positions_of
from arena.game.referee import Referee
from arena.game.rules import OPTIONS
from arena.game.scoring import THROWS, chance_of
from arena.game.story import Answer, throws_of
from arena.solver import layout
from arena.solver.judging import judge
from arena.solver.prices import price
from arena.strategies import Optimal
from benchmarks.exact import Exact

SMALL = Rules(target=3000, entry=500)
ODD = [
    SMALL,
    Rules.preset("zilch", target=2000),
    Rules(target=1500, entry=500, must_roll_hot_dice=True, bust_penalty=1000, final_round=False),
    Rules(target=1500, dice=5, min_bank=350, combinations={"aaabb": 1500, "2": 50}),
    Rules(target=50_000),
    replace(SMALL, take_over=True),
    Rules.preset("zilch", target=2000, must_roll_hot_dice=True, take_over=True),
]


@pytest.mark.parametrize(
    ("rules", "mean"),
    [
        (Rules.preset("zilch", bust_penalty=0), pytest.approx(623.017489, abs=1e-6)),
        (Rules.preset("zilch"), pytest.approx(620.855, abs=5e-4)),
        (Rules(more_of_a_kind="step"), pytest.approx(611.137085, abs=1e-6)),
    ],
)
def test_known_mean_turns(rules, mean):
    assert solve(replace(rules, target=50), estimate=True).best_turn() == mean


def test_known_chances():
    final = solve().win_probabilities([9950, 9950, 10_250])
    assert final == pytest.approx([0.402453, 0.546766, 0.050781], abs=1e-6)
    assert solve(SMALL).win_probabilities([0, 0, 0]) == pytest.approx(
        [0.389, 0.329, 0.282], abs=0.006
    )
    assert solve().win_probabilities([0, 0]) == pytest.approx([0.529689, 0.470311], abs=1e-6)


def test_banking_into_the_lead_is_no_sure_win_while_others_have_a_turn():
    view = View.of([1, 2, 3], 1150, 9000, (9950, 9950, 10_200))
    values = solve().move_values(view)
    assert values[Move([1], bank=True)] == pytest.approx(0.050781, abs=1e-6)
    assert next(iter(values)) == Optimal().decide(view) == Move([1])
    assert Optimal().decide(replace(view, opponent_scores=(10_200, 9950, 9950))).bank


@pytest.mark.slow
def test_final_rounds_agree_with_a_plain_recursion():
    exact, rng = Exact(SMALL), random.Random(1)
    for chasers, holders in [(2, 1), (2, 2), (1, 3), (3, 1)]:
        scores = [rng.choice([0, *range(1500, 3000, 50)]) for _ in range(chasers)]
        best = rng.randrange(3000, 3500, 50)
        *expected, held = exact.final_round([each // 50 for each in scores], best // 50, holders)
        found = solve(SMALL).win_probabilities(scores + [best] * holders)
        assert found == pytest.approx(expected + [held / holders] * holders, abs=1e-4)


@pytest.mark.parametrize("rules", ODD)
@pytest.mark.parametrize("players", range(2, 9, 3))
@pytest.mark.slow
def test_chances_add_up_and_follow_the_scores(rules, players):
    solution, others = solve(rules, estimate=True), [1000] * (players - 1)
    chances = [solution.win_probabilities([score, *others]) for score in (0, 1000, 1400)]
    assert np.sum(chances, axis=1) == pytest.approx(1)
    assert 0 < chances[0][0] < chances[1][0] < chances[2][0] < 1


@pytest.mark.slow
def test_a_large_target_is_estimated_well_where_it_can_be_checked():
    scaled = Solution(Rules(), solve(Rules(target=5000))._arrays)
    scaled.exact = False
    for scores in [(0, 0), (0, 2000), (1500, 1000), (3000, 7000), (8000, 4000), (9000, 9500)]:
        assert scaled.win_probability(*scores) == pytest.approx(
            solve().win_probability(*scores), abs=0.02
        )


def test_busts_in_a_row_cost_a_player():
    solution = solve(ODD[1], estimate=True)
    chances = [solution.win_probabilities([1000, 1000], busts)[0] for busts in ((2, 0), (), (0, 2))]
    assert chances[0] + 0.005 < chances[1] < chances[2] - 0.005


def test_exactness_is_claimed_only_for_what_the_solver_covers(monkeypatch):
    assert OPTIONS.keys() - layout.COVERED == {"bust_penalty"}
    with pytest.raises(InputError, match="bust_penalty"):
        solve(ODD[1])
    estimated = solve(ODD[1], estimate=True)
    assert not estimated.exact and not estimated.is_exact([0, 0]) and estimated.is_exact([0, 2000])
    assert not solve(replace(SMALL, max_rounds=2)).is_exact([0, 0])
    assert solve(SMALL).is_exact([0, 0]) and not solve(SMALL).is_exact([0, 0, 0])
    monkeypatch.setattr(layout, "COVERED", layout.COVERED - {"no_score"})
    with pytest.raises(InputError, match="no_score"):
        solve(Rules(target=350, no_score=50))


@pytest.mark.parametrize("scores", [[0], [0] * 9, [3000, 0, 0], [0, 0, 25]])
def test_impossible_tables_are_refused(scores):
    with pytest.raises(InputError):
        solve(SMALL).win_probabilities(scores)


def erratic_trace(rules, players):
    referee, rng = (
        Referee(replace(rules, max_rounds=8), players, bytes(16), range(1)),
        random.Random(1),
    )
    while not referee.finished:
        positions = referee.positions(int(referee.to_move[0]))
        if moves.is_offer(positions[moves.THROW, 0]):
            referee.play(bytes([moves.encode_answer(rng.random() < 0.5)]))
        else:
            referee.play(bytes([rng.random() < 0.3]))
    return referee.records().trace(referee.rules)


@pytest.mark.slow
@pytest.mark.parametrize("rules", ODD)
def test_compiled_prices_are_those_of_one_turn_at_a_time(rules):
    solution, trace = solve(rules, estimate=True), erratic_trace(rules, 4)
    judged = judge(solution, trace)
    assert judged.chances.sum(axis=1) == pytest.approx(1) and abs(judged.luck.sum()) < 1e-9
    throws = throws_of(trace, rules)
    for throw, verdict in zip(throws, judged.verdicts):
        if isinstance(throw, Answer):
            values = solution.offer_values(throw.offer)
            expected = values[throw.takes_over], max(values.values()) - values[throw.takes_over]
            assert (verdict["value"], verdict["cost"]) == pytest.approx(expected, abs=2e-6)
        elif throw.decided:
            view = throw.view
            choices = [(view.total(keep), keep.dice_left) for keep in view.keeps]
            values = solution._values_of(view, choices, exact_final_round=False)
            expected = values[throw.move], max(values) - values[throw.move]
            assert (verdict["value"], verdict["cost"]) == pytest.approx(expected, abs=2e-6)
    assert len(throws) > 8


@pytest.mark.slow
@pytest.mark.parametrize("rules", ODD)
@pytest.mark.parametrize(("stake", "dice"), [(0, 0), (350, 2), (1600, 0), (4000, 4)])
def test_over_all_throws_every_players_luck_is_zero(rules, stake, dice):
    throws = [throw for throw in THROWS if len(throw) == (dice or rules.dice)]
    views = [View.of(throw, stake, 500, (1400, 0, 900), rules) for throw in throws]
    wins = [rules.six_ones_wins and view.dice == (1,) * 6 for view in views]
    made = [moves.WINNING_THROW if w else 0 if v.keeps else moves.BUST for w, v in zip(wins, views)]
    positions, model = positions_of(views, range(len(views))), solve(rules, estimate=True)._model
    prices = price(rules, model, positions, np.array(made, np.uint8), 3, np.float32)
    luck = prices.thrown - prices.before
    assert np.abs(luck).max() > 0.001
    assert np.abs(list(map(chance_of, throws)) @ luck).max() < 1e-6
