"""This module prepares the estimates for some rules, from a solved game that is near them."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from arena.game.packed import Array
from arena.game.rules import STEP, Rules, changed_options
from arena.solver.estimates import Model
from arena.solver.layout import COVERED, NotSolvable, lay_out
from arena.solver.turn import (
    Choice,
    Odds,
    chase,
    long_run,
    may_stop,
    mean_turns,
    odds_of,
    offer_gains,
)
from arena.solver.values import Values

_SCALED_TARGET = 10_000
"""A game whose target is too large to solve is estimated from the game to this target."""
_MAX_REACH = 200
"""A keep of more steps counts as this many."""
_MAX_CHASE = 400
"""A chase of more steps counts as this many, unless it takes more to enter."""
_SAMPLED_STAKES = 150
"""A choice is useful if it is the best at some stake below this many steps."""
_LEAST_CHANCE = 1e-9


@lru_cache(maxsize=8)
def solvable_rules(rules: Rules) -> Rules:
    """Return the rules without what the solver does not cover, and if need be with a lower target.

    Raises `NotSolvable` if that does not help.
    """
    options = changed_options(rules)
    covered = Rules(**{key: value for key, value in options.items() if key in COVERED})
    try:
        lay_out(covered)
    except NotSolvable:
        covered = replace(covered, target=min(rules.target, _SCALED_TARGET))
        lay_out(covered)
    return covered


def model_of(rules: Rules, solved: Values) -> Model:
    """Return what the estimates for these rules need. `solved` solves their `solvable_rules`."""
    wins = solved.starts.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
    odds = (1 - wins) / wins
    log_odds = np.log(odds)
    plan = long_run(rules)
    tempo = handicap = 0.0
    if rules.target // STEP > solved.target:
        tempo, handicap = _tempo_and_handicap(log_odds.reshape(solved.target, -1))
    longest = max(min(solved.longest, _MAX_CHASE), solved.entry)
    chases = solved.chases.reshape(2, -1, rules.dice)[:, : longest + 1]
    return Model(
        target=rules.target // STEP,
        dice=rules.dice,
        entry=rules.entry // STEP,
        min_bank=rules.min_bank // STEP,
        penalty=rules.bust_penalty // STEP,
        must_roll=rules.must_roll_hot_dice,
        final_round=rules.final_round,
        take_over=rules.take_over,
        usual_turn=min(max(round(plan.mean_turn / STEP), 8), 60),
        reach=useful_choices(rules).odds.longest_jump,
        solved_target=solved.target,
        tempo=tempo,
        handicap=max(handicap, 0.0),
        longest=longest,
        odds=odds,
        log_odds=log_odds,
        chases=np.ascontiguousarray(chases[..., -1]).ravel(),
        chases_by_dice=np.ascontiguousarray(chases).ravel(),
        offer_shares=_offer_shares(rules).ravel(),
        bust_costs=np.array(plan.bust_costs) / STEP,
    )


def _offer_shares(rules: Rules) -> Array:
    """Return the share of an offer's points that it adds to a mean turn, as `[steps, dice]`."""
    gains = offer_gains(rules)
    points = STEP * np.arange(len(gains)).clip(1)
    return np.asarray(gains / points[:, None]).clip(0, 1)


def _tempo_and_handicap(log_odds: Array) -> tuple[float, float]:
    """Return, in steps, what throwing first is worth and what having yet to enter costs.

    Both are read from the start of the solved game, whose odds are `log_odds[first, second]`.
    """
    opening = log_odds[:, 1]  # The second player has just entered.
    # The slope over ten steps of the first player's score says what one step is worth.
    per_step = (opening[11] - opening[1]) / 10
    tempo = float(opening[1] / per_step)
    handicap = float((opening[1] - opening[0]) / per_step) - 1
    return tempo, handicap


class UsefulChoices(NamedTuple):
    """Only these choices are worth thinking of on later throws. That halves the work of a turn."""

    odds: Odds
    """These odds have only the useful choices."""
    by_class: dict[tuple[Choice, ...], tuple[Choice, ...]]
    """This gives the useful choices among each class's choices."""
    gains: Array
    """`gains[dice]` is the mean steps of a throw that scores."""


@lru_cache(maxsize=8)
def useful_choices(rules: Rules) -> UsefulChoices:
    """Find the choices that are best at some stake, in playing for points or in chasing a score."""
    odds = odds_of(rules, rules.six_ones_wins)
    allowed = may_stop(rules)
    top = _SAMPLED_STAKES + _MAX_REACH

    # Each of these tables is `[steps, dice left]`.
    throwing = np.zeros((top, rules.dice))
    means = mean_turns(rules, 0)[:top]
    throwing[: len(means)] = means
    banking = np.where(allowed, STEP * np.arange(top)[:, None], 0)
    for_points = np.maximum(throwing, banking)
    chasing = chase(rules, top, can_draw=False)

    stakes = np.arange(_SAMPLED_STAKES)[:, None]
    useful_classes: dict[tuple[Choice, ...], Array] = {}
    by_class = {}
    gains = np.zeros(rules.dice)
    for choices, chances in odds.classes.items():
        steps, left = np.array(choices[::-1]).T  # Of equal choices, the most points are taken.
        steps = np.minimum(steps, _MAX_REACH)
        after = stakes + steps
        needed = np.maximum(stakes - steps, 0)
        caught = np.where((needed == 0) & allowed[left], 1, chasing[needed, left])
        goals = for_points[after, left], banking[after, left], caught
        best = np.unique([goal.argmax(axis=1) for goal in goals])
        useful = tuple(sorted(set(zip(steps[best].tolist(), left[best].tolist()))))
        by_class[choices] = useful
        useful_classes[useful] = useful_classes.get(useful, 0) + chances
        gains += chances * steps[0]
    gains /= np.maximum(1 - odds.bust - odds.win, 1e-9)
    useful_odds = Odds(odds.bust, odds.win, useful_classes)
    return UsefulChoices(useful_odds, by_class, gains.round().astype(int))
