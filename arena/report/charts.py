"""This module works out the geometry of the page's pictures. The templates draw them."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING

from arena.analysis.habits import CHART_STEPS
from arena.game.rules import STEP
from arena.report.thresholds import banks, quarters_of_target
from arena.solver.solution import Solution
from arena.stats.results import Standing
from arena.stats.season import Season

if TYPE_CHECKING:
    from arena.store.graded import Measure

_RATE_STEPS = (0.01, 0.02, 0.05, 0.1, 0.2)
_ELO_STEPS = (10, 25, 50, 100, 250, 1000)


@dataclass(frozen=True)
class Scale:
    """A scale is an axis with round ticks. Calling it gives a value's place, from 0 to 100."""

    ticks: list[float]

    @classmethod
    def covering(cls, values: Iterable[float], steps: Sequence[float]) -> "Scale":
        """Make an axis for these values, with the first of `steps` that spans them in five."""
        ordered = sorted(values)
        low, high = ordered[0], ordered[-1]
        step = next((step for step in steps if high - low <= 5 * step), steps[-1])
        first = math.floor(round(low / step, 9))
        last = max(math.ceil(round(high / step, 9)), first + 1)
        return cls([step * multiple for multiple in range(first, last + 1)])

    def __call__(self, value: float) -> float:
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)


def win_rate_scale(rows: Sequence[Standing], players: int) -> Scale:
    """Return an axis that covers every interval of the standings, and an even share of the wins."""
    rates = [1 / players]
    for row in rows:
        rates += row.win_rate_ci
        if row.adjusted_win_rate_ci:
            rates += row.adjusted_win_rate_ci
    return Scale.covering(rates, _RATE_STEPS)


def rates_scale(measures: Sequence["Measure"]) -> Scale:
    """Return an axis that covers the intervals of these win rates, as far as they lie in 0 to 1."""
    bounds = []
    for measure in measures:
        bounds += [measure.win_rate - measure.error, measure.win_rate + measure.error]
    return Scale.covering((min(max(bound, 0), 1) for bound in bounds), _RATE_STEPS)


def banking_runs(chart: Sequence[Sequence[int]]) -> list[tuple[int, int, int, int]]:
    """Return (row, column, length, shade) for each stretch of like cells in a banking chart.

    Shade 0 means that the bot throws on, and 4 that it banks. Cells without data are left out.
    """
    runs = []
    for row, percentages in enumerate(chart):
        shades = [-1 if percentage < 0 else round(percentage / 25) for percentage in percentages]
        column = 0
        for shade, cells in groupby(shades):
            length = len(list(cells))
            if shade >= 0:
                runs.append((row, column, length, shade))
            column += length
    return runs


@lru_cache(maxsize=4)
def optimal_banking(solution: Solution, players: int) -> list[list[int]]:
    """Return the banking chart of the best play, in the form of a profile's `banking`.

    It holds when all the players are a quarter of the way to the target.
    """
    score = quarters_of_target(solution, 1)
    rivals = [score] * (players - 1)
    stakes = range(STEP, STEP * (CHART_STEPS + 1), STEP)
    return [
        [100 if banks(solution, stake, dice_left, score, rivals) else 0 for stake in stakes]
        for dice_left in range(1, solution.rules.dice + 1)
    ]


def heat(rate: float, players: int) -> int:
    """Return a win rate's shade: 0 is far below an even share, 4 is even, and 8 is far above."""
    edge = (rate * players - 1) / 2
    shade = bisect_right((0.015, 0.06, 0.14, 0.28), abs(edge))
    return 4 + (shade if edge > 0 else -shade)


def season_scale(season: Season) -> Scale:
    """Return an axis that covers every bot's rating in every edition."""
    ratings = []
    for row in season.standings:
        ratings += [week.elo for week in row.weeks if week and week.elo is not None]
    return Scale.covering(ratings or [1500], _ELO_STEPS)
