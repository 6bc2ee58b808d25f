"""One turn at a table of any size, worked out exactly from what its endings are worth.

The mover maximises its own chance, and everyone else's is carried along. This is NumPy, so that
advice and a bot's own process need no Numba. `lanes` does the same for many turns at once.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from arena.game.packed import Array
from arena.game.rules import Rules
from arena.solver import estimates
from arena.solver.estimates import Model, Seated
from arena.solver.model import useful_choices
from arena.solver.turn import may_stop


@dataclass
class Endings:
    """Everyone's chance after each way for a turn to end. The last axes are `[player, case]`."""

    bust: Array
    void: Array
    stops: Array
    """For each level: each step at stake, counted from some base."""
    horizon: int
    """From this level on, a player is taken to throw at most once more."""


def table_of(model: Model, scores: tuple[int, ...], busts: tuple[int, ...]) -> Seated:
    table = Seated(scores, busts, *([0.0] * len(scores) for _ in range(3)))
    estimates.prepare(model, table)
    return table


def estimated_endings(
    model: Model, table: Seated, entered: bool, base: int, horizon: int
) -> Endings:
    """For one case."""
    score, least = table.scores[0], estimates.least_of(model, entered)
    bust, void = [0.0] * len(table.scores), [0.0] * len(table.scores)
    estimates.after_turn(model, table, *estimates.bust_of(model, table), entered, bust)
    estimates.after_turn(model, table, score, table.busts[0], entered, void)
    stops = [void]
    for level in range(horizon + model.reach + 1):
        stops.append(stops[-1])
        if base + level >= least and estimates.level_of(model, level, horizon) == level:
            stops[-1] = void[:]
            estimates.after_turn(model, table, score + base + level, 0, True, stops[-1])
    ends = np.array([bust, void, *stops[1:]])[..., None]
    return Endings(ends[0], ends[1], ends[2:], horizon)


def work_back(rules: Rules, endings: Endings) -> tuple[Array, Array]:
    """The chances on throwing, and on stopping, each as `[level, dice, player, case]`."""
    useful, (chances, rounds) = useful_choices(rules), _classes(rules)
    bust, win = (each[:, None, None] for each in (useful.odds.bust, useful.odds.win))
    levels = len(endings.stops)
    stopping = np.where(may_stop(rules)[:, None, None], endings.stops[:, None], endings.void)
    otherwise = bust * endings.bust + win * (np.arange(len(endings.bust)) == 0)[:, None]
    banked = np.minimum(np.arange(levels)[:, None] + useful.gains, levels - 1)
    throwing = otherwise + (1 - bust - win) * endings.stops[banked]
    worth = _better(throwing, stopping)
    for level in reversed(range(endings.horizon)):
        ahead = worth[level:].reshape(-1, *endings.bust.shape)
        best = ahead[rounds[0]]
        for places in rounds[1:]:
            best[: len(places)] = _better(best[: len(places)], ahead[places])
        means = chances @ best.reshape(len(best), -1)
        throwing[level] = otherwise + means.reshape(otherwise.shape)
        worth[level] = _better(throwing[level], stopping[level])
    return throwing, stopping


def _better(one: Array, other: Array) -> Array:
    return np.where(other[..., :1, :] > one[..., :1, :], other, one)


@lru_cache(maxsize=8)
def _classes(rules: Rules) -> tuple[Array, list[Array]]:
    """`[dice, class of throws]`, its chance; and the classes' first choices, second, and so on.

    Classes with more choices come first.
    """
    offers = useful_choices(rules).odds.offers
    ranked = sorted(offers, key=len, reverse=True)
    rounds = [
        np.array([each[at][0] * rules.dice + each[at][1] for each in ranked if at < len(each)])
        for at in range(len(ranked[0]))
    ]
    return np.array([offers[each] for each in ranked]).T.copy(), rounds
