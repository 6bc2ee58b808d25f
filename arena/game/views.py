"""Turning the referee's positions into `View`s. This is a plain bot's hot path."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import repeat

from arena.game import moves
from arena.game.bot import View
from arena.game.rules import Rules
from arena.game.scoring import THROWS, Keep, keeps_of


@lru_cache(maxsize=32)
def keeps_by_number(rules: Rules) -> list[tuple[Keep, ...]]:
    return list(keeps_of(rules).values())


def views_of(positions: Sequence[Sequence[int]], rules: Rules) -> Iterator[View]:
    """One view for each column. `tuple.__new__` builds them without a Python call for each."""
    throws, scores = positions[moves.THROW], positions[moves.SCORE]
    opponents, keeps, target = positions[moves.OPPONENTS :], keeps_by_number(rules), rules.target
    best_opponents = opponents[0] if len(opponents) == 1 else map(max, *opponents)
    fields = zip(
        [THROWS[throw] for throw in throws],
        [keeps[throw] for throw in throws],
        positions[moves.TURN_POINTS],
        scores,
        zip(*opponents),
        positions[moves.ROUND],
        [score > 0 for score in scores] if rules.entry else repeat(True),
        [score >= target for score in best_opponents],
        repeat(rules),
    )
    return map(tuple.__new__, repeat(View), fields)


def view_at(position: Sequence[Sequence[int]], rules: Rules) -> View:
    """The view of the first column."""
    return next(views_of(position, rules))
