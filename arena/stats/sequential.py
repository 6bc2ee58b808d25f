"""A confidence sequence: an interval that may be looked at after every deal, and stopped on.

Its half-width after n deals is sqrt(V * ln(V / 0.05²)) / n, where V is 1 plus the sum of the deals'
squared distances from an even result. The 5% bound is exact where deals are symmetric about even,
and otherwise holds for large n.
"""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from arena.stats.results import Interval
from arena.stats.tally import Moments

ERROR = 0.05
_PRIOR_SCATTER = 1.0


def confidence_sequence(
    matches: Iterable[Moments], a: int = 0, b: int = 1
) -> tuple[float, Interval]:
    """The win rate of bot `a` against bot `b`, and its interval.

    At a larger table, that is its share of the wins that the two have together.

    This is the normal-mixture boundary, scaled by the deals' own squared distance from even.
    If a deal's lead is symmetric about zero, as between equal bots, the chance that the interval
    ever leaves a half is at most `ERROR`, whatever the deals' distribution. Otherwise it is valid
    for large samples. A game that both bots forfeit favours neither.
    """
    stake, lead, squares = 0.0, 0.0, 0.0
    for moments in matches:
        products = moments.products
        stake += moments.deals if len(products) == 2 else moments.sums[a] + moments.sums[b]
        lead += (moments.sums[a] - moments.sums[b]) / 2
        squares += (products[a, a] - 2 * products[a, b] + products[b, b]) / 4
    stake = max(float(stake), 1e-9)
    rate, radius = 0.5 + float(lead) / stake, _boundary(squares) / stake
    low, rate, high = (round(min(max(x, 0), 1), 6) for x in (rate - radius, rate, rate + radius))
    return rate, (low, high)


def paired_sequence(
    stages: Iterable[tuple[Sequence[Moments], Sequence[Moments]]],
) -> tuple[float, Interval]:
    """How much more one bot wins than another, when they meet the same others on the same dice.

    Each stage has the matches of the one and those of the other, with that bot first in each. The
    boundary is as above, over the groups of deals: a sum of symmetric leads is symmetric too.
    """
    deals, lead, squares = 0, 0.0, 0.0
    for ones, others in stages:
        leads = sum(one.groups[:, 0] - other.groups[:, 0] for one, other in zip(ones, others))
        deals += sum(one.deals for one in ones)
        lead, squares = lead + float(np.sum(leads)), squares + float(np.dot(leads, leads))
    gain, radius = lead / deals, _boundary(squares) / deals
    low, gain, high = (round(min(max(x, -1), 1), 6) for x in (gain - radius, gain, gain + radius))
    return gain, (low, high)


def _boundary(squares: float) -> float:
    scatter = max(squares, 0) + _PRIOR_SCATTER
    return math.sqrt(scatter * math.log(scatter / (_PRIOR_SCATTER * ERROR**2)))
