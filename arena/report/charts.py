"""The geometry of the page's pictures. The templates draw them."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from arena.analysis.habits import CHART_STEPS
from arena.game.rules import STEP
from arena.report.odds import banks, quarters
from arena.solver.solution import Solution
from arena.stats.results import Standing
from arena.stats.season import Season
from arena.store.graded import Measure


@dataclass(frozen=True)
class Scale:
    """An axis with round ticks. Calling it gives a value's place, from 0 to 100."""

    ticks: list[float]

    @classmethod
    def covering(cls, values: Iterable[float], steps: Sequence[float]) -> "Scale":
        low, *_, high = sorted([*values] * 2)
        step = next((step for step in steps if high - low <= 5 * step), steps[-1])
        first = math.floor(round(low / step, 9))
        last = max(math.ceil(round(high / step, 9)), first + 1)
        return cls([step * at for at in range(first, last + 1)])

    def __call__(self, value: float) -> float:
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)


def win_rate_scale(rows: Sequence[Standing], players: int) -> Scale:
    """It covers every interval of the standings, and an even share."""
    bounds = [x for row in rows for x in (*row.win_rate_ci, *(row.adjusted_win_rate_ci or ()))]
    return Scale.covering([*bounds, 1 / players], (0.01, 0.02, 0.05, 0.1, 0.2))


def rates_scale(measures: Sequence[Measure]) -> Scale:
    bounds = (m.win_rate + side * m.error for m in measures for side in (-1, 1))
    return Scale.covering((min(max(each, 0), 1) for each in bounds), (0.01, 0.02, 0.05, 0.1, 0.2))


def banking_runs(chart: Sequence[Sequence[int]]) -> list[tuple[int, int, int, int]]:
    """(row, column, length, shade) for each stretch of like cells. Shade 0 throws and 4 banks."""
    runs = []
    for row, shares in enumerate(chart):
        column = 0
        for shade, cells in groupby(-1 if share < 0 else round(share / 25) for share in shares):
            length = len(list(cells))
            runs += [(row, column, length, shade)] if shade >= 0 else []
            column += length
    return runs


@lru_cache(maxsize=4)
def optimal_banking(solution: Solution, players: int) -> list[list[int]]:
    """In the form of a profile's `banking`, with all the players a quarter of the way."""
    level = quarters(solution, 1)
    stakes = range(STEP, STEP * (CHART_STEPS + 1), STEP)
    return [
        [100 * banks(solution, stake, left, level, [level] * (players - 1)) for stake in stakes]
        for left in range(1, solution.rules.dice + 1)
    ]


def heat(rate: float, players: int) -> int:
    """From 0, far below an even share of the wins, through 4 to 8."""
    edge = (rate * players - 1) / 2
    shade = bisect_right((0.015, 0.06, 0.14, 0.28), abs(edge))
    return 4 + (shade if edge > 0 else -shade)


def season_scale(season: Season) -> Scale:
    ratings = [week.elo for row in season.standings for week in row.weeks if week]
    return Scale.covering(
        [elo for elo in ratings if elo is not None] or [1500], (10, 25, 50, 100, 250, 1000)
    )
