"""How much more one version of a bot wins than another, against the same opponents."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arena.stats.estimates import ADJUSTED_SWING, RAW_SWING, Z
from arena.stats.results import Interval
from arena.stats.tally import GROUPS, Array, Tally

Played = tuple[Tally, str]
"""A match whose tally has its groups of deals, and the version's key in it."""


class Gain(NamedTuple):
    size: float
    interval: Interval


def gain_of(pairs: Sequence[tuple[Played, Played]]) -> Gain:
    """The first's win rate less the second's, with the luck out if all the matches have that.

    Matches on the same dice are added up deal by deal before their spread is taken, so whatever
    the dice gave to both versions cancels.
    """
    is_adjusted = all(tally.analysed for pair in pairs for tally, _ in pair)
    weights = [min(tally.raw.deals for tally, _ in pair) for pair in pairs]
    gain, by_dice = 0.0, defaultdict[str, Array](lambda: np.zeros(GROUPS))
    for pair, weight in zip(pairs, np.array(weights) / sum(weights)):
        for sign, (tally, key) in zip((1, -1), pair):
            moments, at = tally.adjusted if is_adjusted else tally.raw, tally.bots.index(key)
            deals, mean = moments.deals, moments.means[at]
            sizes, groups = (
                np.bincount(np.arange(deals) % GROUPS, minlength=GROUPS),
                min(deals, GROUPS),
            )
            spread = (moments.groups[:, at] - sizes * mean) * (groups / max(groups - 1, 1)) ** 0.5
            gain += sign * weight * mean
            by_dice[moments.dice] += sign * weight * spread / deals
    imaginary = 2 * (Z * (ADJUSTED_SWING if is_adjusted else RAW_SWING) / sum(weights)) ** 2
    variance = imaginary + sum(float(each @ each) for each in by_dice.values())
    variance += sum(weight == 1 for weight in weights) / (4 * sum(weights) ** 2)  # No spread shows.
    size, error = float(gain), Z * variance**0.5
    low, high = max(size - error, -1), min(size + error, 1)
    return Gain(round(size, 6) + 0.0, (round(low, 6), round(high, 6)))
