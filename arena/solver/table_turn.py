"""This module works out one turn at a table of any size, from what its endings are worth.

The mover maximises its own chance, and everyone else's is carried along. This is NumPy, so that
advice and a bot's own process need no Numba. `lanes` does the same for many turns at once.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from arena.game.packed import Array
from arena.game.rules import Rules
from arena.solver import estimates, offers
from arena.solver.estimates import Model, Seated
from arena.solver.model import useful_choices
from arena.solver.turn import may_stop


@dataclass
class Endings:
    """Endings hold everyone's chance after each way in which a turn can end.

    The last axes of each array are `[player, case]`. Several cases can be worked out at once.
    """

    bust: Array
    void: Array
    stops: Array
    """The first axis is the level of the stop: its steps at stake, counted from some base. The
    second is the dice left, and has one entry where those do not matter."""
    horizon: int
    """From this level on, a player is taken to throw at most once more."""


def table_of(model: Model, scores: tuple[int, ...], busts: tuple[int, ...]) -> Seated:
    """Return the players of a turn, prepared for `estimates.after_turn`."""
    players = len(scores)
    table = Seated(
        scores, busts, worths=[0.0] * players, against=[0.0] * players, squares=[0.0] * players
    )
    estimates.prepare(model, table)
    return table


def estimated_endings(
    model: Model, table: Seated, entered: bool, base: int, horizon: int
) -> Endings:
    """Estimate everyone's chance after each ending of this turn, as a single case."""
    score = table.scores[0]
    least_bank = estimates.least_bank_of(model, entered)
    bust = [0.0] * len(table.scores)
    estimates.after_turn(model, table, *estimates.after_bust(model, table), entered, bust)
    void = [0.0] * len(table.scores)
    estimates.after_turn(model, table, score, table.busts[0], entered, void)
    # A stop is void below the least bank. A level that is not estimated repeats the one before.
    stops = []
    players = len(table.scores)
    scratch = _offer_scratch(players, model.dice)
    by_dice = void * model.dice if model.take_over else void
    for level in range(horizon + model.reach + 1):
        if base + level >= least_bank and estimates.level_of(model, level, horizon) == level:
            if model.take_over:
                offers.after_bank(model, table, base + level, scratch)
                by_dice = scratch.by_dice.copy()
            else:
                by_dice = void.copy()
                estimates.after_turn(model, table, score + base + level, 0, True, by_dice)
        stops.append(by_dice)
    stopping = np.array(stops).reshape(len(stops), -1, players, 1)
    return Endings(np.array(bust)[:, None], np.array(void)[:, None], stopping, horizon)


def _offer_scratch(players: int, dice: int) -> offers.OfferScratch:
    """Make the working memory of `offers.after_bank`, out of lists."""
    table = Seated([0] * players, [0] * players, [0.0] * players, [0.0] * players, [0.0] * players)
    return offers.new_scratch(table, dice, lambda size: [0.0] * size)


def work_back(rules: Rules, endings: Endings) -> tuple[Array, Array]:
    """Return the chances on throwing and on stopping, each as `[level, dice, player, case]`."""
    useful = useful_choices(rules)
    class_chances, nth_choices = _classes_of_throws(rules)
    bust = useful.odds.bust[:, None, None]
    win = useful.odds.win[:, None, None]
    levels = len(endings.stops)
    stopping = np.where(may_stop(rules)[:, None, None], endings.stops, endings.void)
    is_mover = (np.arange(len(endings.bust)) == 0)[:, None]
    without_choice = bust * endings.bust + win * is_mover

    # Past the horizon, a throw that scores is taken to bring its mean gain, which is then banked.
    banked = np.minimum(np.arange(levels)[:, None] + useful.gains, levels - 1)
    left = offers.USUAL_DICE_LEFT - 1 if rules.take_over else 0
    throwing = without_choice + (1 - bust - win) * endings.stops[banked, left]
    worth = _better_for_mover(throwing, stopping)

    for level in reversed(range(endings.horizon)):
        ahead = worth[level:].reshape(-1, *endings.bust.shape)
        best = ahead[nth_choices[0]]
        for places in nth_choices[1:]:
            best[: len(places)] = _better_for_mover(best[: len(places)], ahead[places])
        means = class_chances @ best.reshape(len(best), -1)
        throwing[level] = without_choice + means.reshape(without_choice.shape)
        worth[level] = _better_for_mover(throwing[level], stopping[level])
    return throwing, stopping


def _better_for_mover(one: Array, other: Array) -> Array:
    """Take everyone's chances from `other` where the mover's is higher there, else from `one`."""
    return np.where(other[..., :1, :] > one[..., :1, :], other, one)


@lru_cache(maxsize=8)
def _classes_of_throws(rules: Rules) -> tuple[Array, list[Array]]:
    """Return the chances of the classes of throws, as `[dice, class]`, and their choices.

    The list has every class's first choice, then every second choice, and so on. A choice is given
    as its place in a flattened `[steps, dice left]`. Classes with more choices come first.
    """
    classes = useful_choices(rules).odds.classes
    ranked = sorted(classes, key=len, reverse=True)
    nth_choices = []
    for nth in range(len(ranked[0])):
        choices = [each[nth] for each in ranked if nth < len(each)]
        nth_choices.append(np.array([steps * rules.dice + left for steps, left in choices]))
    chances = np.array([classes[each] for each in ranked]).T.copy()
    return chances, nth_choices
