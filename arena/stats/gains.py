"""A gain is how much more one version of a bot wins than another, against the same opponents."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arena.stats.estimates import ADJUSTED_SWING, RAW_SWING, Z
from arena.stats.results import Interval
from arena.stats.tally import GROUPS, Array, Moments, Tally, group_sizes

VersionMatch = tuple[Tally, str]
"""This is a match whose tally has its groups of deals, and the version's key among its bots."""


class Gain(NamedTuple):
    """A gain is a difference between two win rates, with its 95% interval."""

    size: float
    interval: Interval


def gain_of(pairs: Sequence[tuple[VersionMatch, VersionMatch]]) -> Gain:
    """Return the first version's win rate less the second's.

    Each pair is a match of each version against the same opponents. The luck is taken out if all
    the matches were analysed. Matches on the same dice are added up deal by deal before their
    spread is taken, so whatever the dice gave to both versions cancels.
    """
    is_adjusted = all(first.analysed and second.analysed for (first, _), (second, _) in pairs)
    deals_by_pair = [min(first.raw.deals, second.raw.deals) for (first, _), (second, _) in pairs]
    all_deals = sum(deals_by_pair)

    gain = 0.0
    spread_by_dice = defaultdict[str, Array](lambda: np.zeros(GROUPS))
    for (first, second), deals in zip(pairs, deals_by_pair):
        weight = deals / all_deals
        for signed_weight, (tally, key) in ((weight, first), (-weight, second)):
            moments = tally.adjusted if is_adjusted else tally.raw
            bot = tally.bots.index(key)
            gain += signed_weight * moments.means[bot]
            spread = _spread_of_groups(moments, bot)
            spread_by_dice[moments.dice] += signed_weight * spread / moments.deals

    swing = ADJUSTED_SWING if is_adjusted else RAW_SWING
    imaginary = 2 * (Z * swing / all_deals) ** 2  # The module `estimates` explains these deals.
    variance = imaginary + sum(float(spread @ spread) for spread in spread_by_dice.values())
    # A pair with a single deal shows no spread, so it is given a cautious one.
    variance += deals_by_pair.count(1) / (4 * all_deals**2)

    size = float(gain)
    error = Z * variance**0.5
    interval = round(max(size - error, -1), 6), round(min(size + error, 1), 6)
    return Gain(round(size, 6) + 0.0, interval)  # Adding zero turns -0.0 into 0.0.


def _spread_of_groups(moments: Moments, bot: int) -> Array:
    """Return how far a bot's sum in each group of deals is from what its mean would give.

    The distances are scaled so that their squares add up to an unbiased variance.
    """
    expected = group_sizes(moments.deals) * moments.means[bot]
    groups = min(moments.deals, GROUPS)
    correction = (groups / max(groups - 1, 1)) ** 0.5
    return np.asarray((moments.groups[:, bot] - expected) * correction)
