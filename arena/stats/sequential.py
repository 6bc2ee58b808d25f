"""A confidence sequence: an interval that may be looked at after every deal, and stopped on."""

import math
from collections.abc import Iterable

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
    stake, scatter = max(float(stake), 1e-9), max(squares, 0) + _PRIOR_SCATTER
    radius = math.sqrt(scatter * math.log(scatter / (_PRIOR_SCATTER * ERROR**2))) / stake
    rate = 0.5 + float(lead) / stake
    low, rate, high = (round(min(max(x, 0), 1), 6) for x in (rate - radius, rate, rate + radius))
    return rate, (low, high)
