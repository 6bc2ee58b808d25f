"""A confidence sequence: an interval that may be looked at after every deal, and stopped on."""

import math
from collections.abc import Iterable

from arena.stats.results import Interval
from arena.stats.tally import Moments

ERROR = 0.05
_PRIOR_SCATTER = 1.0


def confidence_sequence(matches: Iterable[Moments]) -> tuple[float, Interval]:
    """The first of two bots' win rate, and its interval.

    This is the normal-mixture boundary, scaled by the deals' own squared distance from even.
    If a deal's lead is symmetric about zero, as between equal bots, the chance that the interval
    ever leaves a half is at most `ERROR`, whatever the deals' distribution. Otherwise it is valid
    for large samples. A game that both bots forfeit favours neither.
    """
    deals, lead, squares = 0, 0.0, 0.0
    for moments in matches:
        products = moments.products
        deals += moments.deals
        lead += (moments.sums[0] - moments.sums[1]) / 2
        squares += (products[0, 0] - 2 * products[0, 1] + products[1, 1]) / 4
    scatter = max(squares, 0) + _PRIOR_SCATTER
    radius = math.sqrt(scatter * math.log(scatter / (_PRIOR_SCATTER * ERROR**2))) / deals
    rate = 0.5 + float(lead) / deals
    low, rate, high = (round(min(max(x, 0), 1), 6) for x in (rate - radius, rate, rate + radius))
    return rate, (low, high)
