"""One turn, played alone: the best mean turn, and the chase of the final round.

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
"""All that matters about a keep: its steps, and its place on the axis of dice left."""


class Odds(NamedTuple):
    """What a throw of each number of dice can bring."""

    bust: Array
    win: Array
    """The chance of six 1s that decide the game."""
    offers: dict[tuple[Choice, ...], Array]
    """The chance of each set of choices. Throws that offer the same choices are one class."""

    @property
    def longest_jump(self) -> int:
        return max(steps for choices in self.offers for steps, _ in choices)


@lru_cache(maxsize=8)
def odds_of(rules: Rules, six_ones_wins: bool) -> Odds:
    check_playable(rules)
    odds = Odds(np.zeros(rules.dice), np.zeros(rules.dice), {})
    for throw, keeps in keeps_of(rules).items():
        if (size := len(throw)) > rules.dice:
            break
        if six_ones_wins and throw == SIX_ONES:
            chances = odds.win
        elif not keeps:
            chances = odds.bust
        else:
            chances = odds.offers.setdefault(choices_of(keeps), np.zeros(rules.dice))
        chances[size - 1] += chance_of(throw)
    return odds


def choices_of(keeps: tuple[Keep, ...]) -> tuple[Choice, ...]:
    return tuple(sorted({(keep.points // STEP, keep.dice_left - 1) for keep in keeps}))


class _Throw:
    """The mean, over one throw, of the best value on offer."""

    def __init__(self, odds: Odds, dice: int) -> None:
        self.reach = odds.longest_jump + 1
        self._chances = np.array(list(odds.offers.values())).T
        self._places = np.array([s * dice + left for each in odds.offers for s, left in each])
        self._starts = np.cumsum([0, *map(len, odds.offers)])[:-1]

    def __call__(self, ahead: Array) -> Array:
        """`ahead[steps, dice left]` is the value after a keep. Busts count as nothing."""
        best = np.maximum.reduceat(ahead.ravel()[self._places], self._starts)
        return np.asarray(self._chances @ best)


def may_stop(rules: Rules) -> Array:
    """For each number of dice left, whether a stop can score."""
    return np.arange(1, rules.dice + 1) < rules.dice + (not rules.must_roll_hot_dice)


@lru_cache(maxsize=16)
def mean_turns(rules: Rules, least: int, bust: float = 0.0) -> Array:
    """`[steps at stake, dice]`: the best mean of throwing on, if a bank needs `least` points.

    `bust` is what a bust is worth. Six 1s count as points only. Past the end of the table it is
    best to stop as soon as allowed.
    """
    odds = odds_of(rules, six_ones_wins=False)
    throw, allowed = _Throw(odds, rules.dice), may_stop(rules)
    # Even a full cup is not worth throwing once a bust costs more than the throw brings. A cup that
    # is all but safe is always thrown, and what ends the turn is the risk of fewer dice.
    gain = sum(chances[-1] * max(choices)[0] for choices, chances in odds.offers.items())
    risk = odds.bust[-1] if odds.bust[-1] > 0.02 else 0.1
    top = min(max(int(1.5 * gain / risk), least // STEP) + 200, _MAX_STEPS)
    points = STEP * np.arange(top + throw.reach)[:, None]
    stops = np.where(allowed & (points >= least), points, -np.inf)
    values = np.where(allowed, points, points * (1 - odds.bust)) * (points >= least)
    throwing = np.zeros((top, rules.dice))
    for steps in reversed(range(top)):
        throwing[steps] = throw(values[steps : steps + throw.reach]) + odds.bust * bust
        values[steps] = np.maximum(throwing[steps], stops[steps])
    return throwing


class LongRun(NamedTuple):
    """Playing for points alone, entered and far from a score of 0."""

    mean_turn: float
    bust_costs: tuple[float, ...]
    """How many points worse off a player is for 0, 1 and 2 busts in a row; then the penalty."""


@lru_cache(maxsize=8)
def long_run(rules: Rules) -> LongRun:
    """By relative value iteration over the count of busts in a row."""
    bust_costs = [0.0] * PENALTY_BUSTS + [float(rules.bust_penalty)]
    for _ in range(200):
        turns = [mean_turns(rules, rules.min_bank, -after)[0, -1] for after in bust_costs[1:]]
        before, bust_costs = (
            bust_costs,
            [float(turns[0] - turn) for turn in turns] + bust_costs[-1:],
        )
        if np.allclose(before, bust_costs, rtol=0, atol=1e-4):
            break
    return LongRun(float(turns[0]), tuple(bust_costs))


@lru_cache(maxsize=8)
def best_means(rules: Rules, entered: bool) -> Array:
    """`[busts in a row with this turn's, steps at stake, dice]`: `mean_turns` in the long run.

    The first table, for a player with nothing to lose, is the only one without a penalty.
    """
    bust_costs = long_run(rules).bust_costs if rules.bust_penalty else (0.0,)
    return np.stack([mean_turns(rules, least_bank(rules, entered), -debt) for debt in bust_costs])


_MAX_STEPS = 25_000


def chase(rules: Rules, longest: int, can_draw: bool) -> Array:
    """`[steps still needed to win, dice]`: the chance of getting them and banking, on throwing.

    With `can_draw`, stopping one step short is worth a half.
    """
    odds = odds_of(rules, rules.six_ones_wins)
    throw, allowed = _Throw(odds, rules.dice), may_stop(rules)
    # With nothing left to get, only hot dice that must be thrown still stand in the way.
    safe = np.ones(rules.dice)
    for _ in range(200 if rules.must_roll_hot_dice else 1):
        safe = odds.win + throw(np.tile(np.maximum(safe, allowed), (throw.reach, 1)))
    throwing = np.tile(safe, (longest + 1, 1))
    values = np.tile(np.maximum(safe, allowed), (longest + throw.reach, 1))
    for needed in range(1, longest + 1):
        at = longest - needed
        throwing[needed] = odds.win + throw(values[at : at + throw.reach])
        values[at] = np.maximum(throwing[needed], allowed * (can_draw and needed == 1) / 2)
    return throwing
