"""A confidence sequence is an interval that may be looked at after every deal, and stopped on.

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
    """Return the win rate of bot `a` against bot `b`, and its interval.

    At a larger table, that is its share of the wins that the two have together.

    This is the normal-mixture boundary, scaled by the deals' own squared distance from even.
    If a deal's lead is symmetric about zero, as between equal bots, the chance that the interval
    ever leaves a half is at most `ERROR`, whatever the deals' distribution. Otherwise it is valid
    for large samples. A game that both bots forfeit favours neither.
    """
    at_stake = 0.0
    lead = 0.0
    squares = 0.0
    for moments in matches:
        sums = moments.sums
        products = moments.products
        if len(sums) == 2:
            at_stake += moments.deals
        else:
            at_stake += sums[a] + sums[b]
        lead += (sums[a] - sums[b]) / 2
        squares += (products[a, a] - 2 * products[a, b] + products[b, b]) / 4
    at_stake = max(float(at_stake), 1e-9)
    rate = 0.5 + float(lead) / at_stake
    radius = _boundary(squares) / at_stake
    return _with_interval(rate, radius, lowest=0)


def paired_sequence(
    stages: Iterable[tuple[Sequence[Moments], Sequence[Moments]]],
) -> tuple[float, Interval]:
    """Return how much more one bot wins than another, and the interval of that gain.

    The two meet the same opponents on the same dice. Each stage has the matches of the one and
    those of the other, with that bot first in each. The boundary is as in `confidence_sequence`,
    but over the groups of deals: a sum of symmetric leads is symmetric too.
    """
    deals = 0
    lead = 0.0
    squares = 0.0
    for ones, others in stages:
        leads = sum(one.groups[:, 0] - other.groups[:, 0] for one, other in zip(ones, others))
        deals += sum(one.deals for one in ones)
        lead += float(np.sum(leads))
        squares += float(np.dot(leads, leads))
    gain = lead / deals
    radius = _boundary(squares) / deals
    return _with_interval(gain, radius, lowest=-1)


def _boundary(squares: float) -> float:
    """Return how far chance can take a sum of leads whose squares add up to `squares`."""
    scatter = max(squares, 0) + _PRIOR_SCATTER
    return math.sqrt(scatter * math.log(scatter / (_PRIOR_SCATTER * ERROR**2)))


def _with_interval(value: float, radius: float, lowest: int) -> tuple[float, Interval]:
    """Return the value and the interval around it, rounded and kept between `lowest` and 1."""

    def bounded(number: float) -> float:
        return round(min(max(number, lowest), 1), 6)

    return bounded(value), (bounded(value - radius), bounded(value + radius))
