"""This module solves one turn by itself: for the best mean, or to chase a score in a final round.

Throughout the solver, points are counted in steps of 50, and an axis of dice counts from 0 for
one die.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from arena.game.packed import Array
from arena.game.playable import check_playable
from arena.game.rules import PENALTY_BUSTS, STEP, Rules, keeps_of, least_bank
from arena.game.scoring import SIX_ONES, Keep, chance_of

Choice = tuple[int, int]
"""A choice is all that matters about a keep: its steps, and its place on the axis of dice left."""

_MAX_STEPS = 25_000
"""The table of `mean_turns` has at most this many rows."""
_HOPELESS_STEPS = 400


class Odds(NamedTuple):
    """The odds say what a throw can bring. Each array has a chance for each number of dice."""

    bust: Array
    win: Array
    """This is the chance of six 1s that decide the game."""
    classes: dict[tuple[Choice, ...], Array]
    """Throws with the same set of choices are one class. This gives each set with its chance."""

    @property
    def longest_jump(self) -> int:
        """Return the most steps that one keep can bring."""
        return max(steps for choices in self.classes for steps, _ in choices)


@lru_cache(maxsize=8)
def odds_of(rules: Rules, six_ones_wins: bool) -> Odds:
    """Return the odds of a throw. Without `six_ones_wins`, six 1s count as points only."""
    check_playable(rules)
    odds = Odds(np.zeros(rules.dice), np.zeros(rules.dice), {})
    for throw, keeps in keeps_of(rules).items():
        size = len(throw)
        if size > rules.dice:
            break
        if six_ones_wins and throw == SIX_ONES:
            chances = odds.win
        elif not keeps:
            chances = odds.bust
        else:
            chances = odds.classes.setdefault(choices_of(keeps), np.zeros(rules.dice))
        chances[size - 1] += chance_of(throw)
    return odds


def choices_of(keeps: tuple[Keep, ...]) -> tuple[Choice, ...]:
    """Return the different choices among these keeps, with the fewest steps first."""
    return tuple(sorted({(keep.points // STEP, keep.dice_left - 1) for keep in keeps}))


class _MeanOverThrow:
    """Calling this gives the mean, over one throw of each number of dice, of the best choice."""

    def __init__(self, odds: Odds, dice: int) -> None:
        self.reach = odds.longest_jump + 1
        self._chances = np.array(list(odds.classes.values())).T
        choices = [choice for each in odds.classes for choice in each]
        self._places = np.array([steps * dice + left for steps, left in choices])
        self._class_starts = np.cumsum([0, *map(len, odds.classes)])[:-1]

    def __call__(self, ahead: Array) -> Array:
        """Return, for each number of dice, the mean value of a throw's best choice.

        `ahead[steps, dice left]` is the value after a keep. Busts count as nothing.
        """
        best = np.maximum.reduceat(ahead.ravel()[self._places], self._class_starts)
        return np.asarray(self._chances @ best)


def may_stop(rules: Rules) -> Array:
    """Return, for each number of dice left, whether a stop can score."""
    allowed = np.ones(rules.dice, dtype=bool)
    allowed[-1] = not rules.must_roll_hot_dice
    return allowed


@lru_cache(maxsize=16)
def mean_turns(rules: Rules, least: int, bust: float = 0.0) -> Array:
    """Return the best mean points of a turn that throws on, as `[steps at stake, dice]`.

    A bank needs `least` points, and `bust` is what a bust is worth. Six 1s count as points only.
    Past the end of the table it is best to stop as soon as allowed.
    """
    odds = odds_of(rules, six_ones_wins=False)
    throw = _MeanOverThrow(odds, rules.dice)
    allowed = may_stop(rules)
    # Even a full cup is not worth throwing once a bust costs more than the throw brings. A cup that
    # is all but safe is always thrown, and what ends the turn is the risk of fewer dice.
    gain = sum(chances[-1] * max(choices)[0] for choices, chances in odds.classes.items())
    risk = odds.bust[-1] if odds.bust[-1] > 0.02 else 0.1
    top = min(max(int(1.5 * gain / risk), least // STEP) + 200, _MAX_STEPS)
    points = STEP * np.arange(top + throw.reach)[:, None]
    stops = np.where(allowed & (points >= least), points, -np.inf)
    at_first_stop = np.where(allowed, points, points * (1 - odds.bust))
    values = np.where(points >= least, at_first_stop, 0)
    throwing = np.zeros((top, rules.dice))
    for steps in reversed(range(top)):
        throwing[steps] = throw(values[steps : steps + throw.reach]) + odds.bust * bust
        values[steps] = np.maximum(throwing[steps], stops[steps])
    return throwing


@lru_cache(maxsize=8)
def offer_gains(rules: Rules) -> Array:
    """Return the points that taking over adds to the best mean turn, as `[steps on offer, dice]`.

    They are below 0 for an offer that is better declined.
    """
    means = mean_turns(rules, rules.min_bank, 0.0)
    return np.asarray(means - means[0, -1])


class LongRun(NamedTuple):
    """The long run is play for points alone, by a player who has entered and is far from 0."""

    mean_turn: float
    bust_costs: tuple[float, ...]
    """A player is this many points worse off for 0, 1 and 2 busts in a row. Last is the penalty."""


@lru_cache(maxsize=8)
def long_run(rules: Rules) -> LongRun:
    """Return the best mean turn, and what busts in a row cost, in play for points alone.

    The method is relative value iteration over the count of busts in a row.
    """
    penalty = float(rules.bust_penalty)
    bust_costs = [0.0] * PENALTY_BUSTS + [penalty]
    for _ in range(200):
        turns = [mean_turns(rules, rules.min_bank, -cost)[0, -1] for cost in bust_costs[1:]]
        before = bust_costs
        bust_costs = [float(turns[0] - turn) for turn in turns] + [penalty]
        if np.allclose(before, bust_costs, rtol=0, atol=1e-4):
            break
    return LongRun(float(turns[0]), tuple(bust_costs))


@lru_cache(maxsize=8)
def best_means(rules: Rules, entered: bool) -> Array:
    """Return a table of `mean_turns` for each cost that a bust can have in the long run.

    The axes are `[busts in a row if this turn busts, steps at stake, dice]`. The first table is for
    a player with nothing to lose. Under rules without a penalty, it is the only one.
    """
    bust_costs = long_run(rules).bust_costs if rules.bust_penalty else (0.0,)
    least = least_bank(rules, entered)
    return np.stack([mean_turns(rules, least, -cost) for cost in bust_costs])


@lru_cache(maxsize=8)
def last_turn_chances(rules: Rules) -> Array:
    """Return a table of `chase` without draws, for any gap that one may hope to close."""
    return chase(rules, _HOPELESS_STEPS, can_draw=False)


def chase(rules: Rules, longest: int, can_draw: bool) -> Array:
    """Return the chance of getting enough steps and banking them, for a player who throws.

    The axes are `[steps still needed to win, dice]`, for up to `longest` steps. With `can_draw`,
    stopping one step short is worth a half.
    """
    odds = odds_of(rules, rules.six_ones_wins)
    throw = _MeanOverThrow(odds, rules.dice)
    allowed = may_stop(rules)
    # With nothing left to get, only hot dice that must be thrown still stand in the way.
    safe = np.ones(rules.dice)
    for _ in range(200 if rules.must_roll_hot_dice else 1):
        safe = odds.win + throw(np.tile(np.maximum(safe, allowed), (throw.reach, 1)))
    throwing = np.tile(safe, (longest + 1, 1))
    values = np.tile(np.maximum(safe, allowed), (longest + throw.reach, 1))
    for needed in range(1, longest + 1):
        at = longest - needed
        throwing[needed] = odds.win + throw(values[at : at + throw.reach])
        stopping = allowed / 2 if can_draw and needed == 1 else 0.0
        values[at] = np.maximum(throwing[needed], stopping)
    return throwing
