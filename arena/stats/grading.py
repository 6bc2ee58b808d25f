"""From a win rate to points, along straight lines between bots whose points are given."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from arena.errors import InputError


class Anchor(NamedTuple):
    bot: str
    points: float
    win_rate: float
    error: float
    """Half the width of its 95% interval."""

    def __str__(self) -> str:
        return (
            f"{self.bot} ({self.points:g} points) wins {self.win_rate:.1%} ± {100 * self.error:.1f}"
        )


class Points(NamedTuple):
    grade: float
    grade_low: float
    grade_high: float


@dataclass(frozen=True)
class GradingScale:
    anchors: Sequence[Anchor]
    """The lowest points first."""

    def __post_init__(self) -> None:
        """Raises `InputError` unless each bot is clearly better than the one before."""
        for low, high in pairwise(self.corners):
            if high.win_rate + high.error < low.win_rate - low.error:
                why = "are out of order"
            elif high.win_rate - high.error <= low.win_rate + low.error:
                why = "are too close to tell apart" if low.bot else "must win some games"
            else:
                continue
            rates = " and ".join(str(each) for each in (low, high) if each.bot)
            raise InputError(f"The bots of `grading` {why}. Against Optimal, {rates}.")

    @property
    def corners(self) -> list[Anchor]:
        return [Anchor("", 0, 0, 0), *self.anchors]

    def points(self, win_rate: float, error: float) -> Points:
        """The interval counts the doubt about the two bots on either side too."""
        _, points, rates, errors = zip(*self.corners)
        shares = [np.interp(win_rate, rates, row) for row in np.eye(len(rates))]
        doubt = math.hypot(error, *np.multiply(shares, errors))
        found = np.interp([win_rate, win_rate - doubt, win_rate + doubt], rates, points)
        return Points(*(round(float(each), 2) for each in found))
