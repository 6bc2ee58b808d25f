"""Preparing the estimates for some rules: a solved game near them, and the choices of a throw."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from arena.game.packed import Array
from arena.game.rules import STEP, Rules, changed_options
from arena.solver.estimates import Model
from arena.solver.layout import COVERED, NotSolvable, lay_out
from arena.solver.turn import Choice, Odds, chase, long_run, may_stop, mean_turns, odds_of
from arena.solver.values import Values

_SCALED_TARGET = 10_000
_MAX_REACH = 200
_MAX_CHASE = 400
_LEAST_CHANCE = 1e-9


@lru_cache(maxsize=8)
def solvable_rules(rules: Rules) -> Rules:
    """The rules without what the solver does not cover, and if need be with a lower target.

    Raises `NotSolvable` if that does not help.
    """
    covered = Rules(**{key: v for key, v in changed_options(rules).items() if key in COVERED})
    try:
        lay_out(covered)
    except NotSolvable:
        covered = replace(covered, target=min(rules.target, _SCALED_TARGET))
        lay_out(covered)
    return covered


def model_of(rules: Rules, solved: Values) -> Model:
    """`solved` holds the values of `solvable_rules`."""
    wins = solved.starts.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
    odds = (1 - wins) / wins
    log_odds, plan = np.log(odds), long_run(rules)
    tempo = handicap = 0.0
    if rules.target // STEP > solved.target:
        opening = log_odds.reshape(solved.target, -1)[:, 1]
        slope = (opening[11] - opening[1]) / 10
        tempo, handicap = float(opening[1] / slope), float((opening[1] - opening[0]) / slope) - 1
    longest = max(min(solved.longest, _MAX_CHASE), solved.entry)
    chases = solved.chases.reshape(2, -1, rules.dice)[:, : longest + 1, -1]
    return Model(
        target=rules.target // STEP,
        dice=rules.dice,
        entry=rules.entry // STEP,
        min_bank=rules.min_bank // STEP,
        penalty=rules.bust_penalty // STEP,
        must_roll=rules.must_roll_hot_dice,
        final_round=rules.final_round,
        usual=min(max(round(plan.mean_turn / STEP), 8), 60),
        reach=useful_choices(rules).odds.longest_jump,
        solved=solved.target,
        tempo=tempo,
        handicap=max(handicap, 0.0),
        longest=longest,
        odds=odds,
        log_odds=log_odds,
        chases=np.ascontiguousarray(chases).ravel(),
        bust_costs=np.array(plan.bust_costs) / STEP,
    )


class UsefulChoices(NamedTuple):
    """The choices that are worth thinking of on later throws. They halve the work of a turn."""

    odds: Odds
    """With only those choices."""
    of_offer: dict[tuple[Choice, ...], tuple[Choice, ...]]
    gains: Array
    """For each number of dice, the mean steps of a throw that scores."""


@lru_cache(maxsize=8)
def useful_choices(rules: Rules) -> UsefulChoices:
    """Those that are the best at some stake, in playing for points or in chasing a score."""
    every, allowed = odds_of(rules, rules.six_ones_wins), may_stop(rules)
    stakes, top = np.arange(150), 150 + _MAX_REACH
    throwing = np.zeros((top, rules.dice))
    means = mean_turns(rules, 0)[:top]
    throwing[: len(means)] = means
    banking = STEP * np.arange(top)[:, None] * allowed
    for_points, chasing = np.maximum(throwing, banking), chase(rules, top, can_draw=False)
    offers: dict[tuple[Choice, ...], Array] = {}
    of_offer, gains = {}, np.zeros(rules.dice)
    for offer, chances in every.offers.items():
        steps, left = np.array(offer[::-1]).T  # Of equal choices, the most points are taken.
        steps = np.minimum(steps, _MAX_REACH)
        after, needed = stakes[:, None] + steps, np.maximum(stakes[:, None] - steps, 0)
        caught = np.where((needed == 0) & allowed[left], 1, chasing[needed, left])
        goals = for_points[after, left], banking[after, left], caught
        best = np.unique([goal.argmax(axis=1) for goal in goals])
        useful = tuple(sorted(set(zip(steps[best].tolist(), left[best].tolist()))))
        of_offer[offer], offers[useful] = useful, offers.get(useful, 0) + chances
        gains += chances * steps[0]
    gains /= np.maximum(1 - every.bust - every.win, 1e-9)
    return UsefulChoices(Odds(every.bust, every.win, offers), of_offer, gains.round().astype(int))
