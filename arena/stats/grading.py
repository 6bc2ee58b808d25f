"""A win rate becomes points along straight lines between bots whose points are given."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from arena.errors import InputError


class Anchor(NamedTuple):
    """An anchor is a bot whose points are given, with its win rate against `Optimal`."""

    bot: str
    points: float
    win_rate: float
    error: float
    """This is half the width of the win rate's 95% interval."""

    def __str__(self) -> str:
        points = "1 point" if self.points == 1 else f"{self.points:g} points"
        return f"{self.bot} ({points}) wins {self.win_rate:.1%} ± {100 * self.error:.1f}"


class Points(NamedTuple):
    """Points are a grade, with the two ends of its 95% interval."""

    grade: float
    grade_low: float
    grade_high: float


@dataclass(frozen=True)
class GradingScale:
    """A scale gives points for a win rate.

    Making one raises `InputError` unless each anchor is clearly better than the one before.
    """

    anchors: Sequence[Anchor]
    """The anchor with the lowest points comes first."""

    def __post_init__(self) -> None:
        for low, high in pairwise(self.corners):
            if high.win_rate + high.error < low.win_rate - low.error:
                problem = "are out of order"
            elif high.win_rate - high.error <= low.win_rate + low.error:
                problem = "are too close to tell apart" if low.bot else "must win some games"
            else:
                continue
            rates = " and ".join(str(anchor) for anchor in (low, high) if anchor.bot)
            raise InputError(f"The bots of `grading` {problem}. Against Optimal, {rates}.")

    @property
    def corners(self) -> list[Anchor]:
        """List the anchors, after a nameless one that gives no points for no wins."""
        return [Anchor(bot="", points=0, win_rate=0, error=0), *self.anchors]

    def points(self, win_rate: float, error: float) -> Points:
        """Return the points for a win rate whose 95% interval reaches `error` to each side.

        The interval of the points also counts the doubt about the anchors on either side.
        """
        _, corner_points, corner_rates, corner_errors = zip(*self.corners)
        # A corner's weight falls from 1 at its own win rate to 0 at those of its neighbours.
        weights = [np.interp(win_rate, corner_rates, row) for row in np.eye(len(corner_rates))]
        doubt = math.hypot(error, *np.multiply(weights, corner_errors))

        def points_at(rate: float) -> float:
            return round(float(np.interp(rate, corner_rates, corner_points)), 2)

        return Points(points_at(win_rate), points_at(win_rate - doubt), points_at(win_rate + doubt))
