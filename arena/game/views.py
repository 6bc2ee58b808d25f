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
    """One view for each column. No Python code runs for a column, only built-in iterators."""
    throws, scores = positions[moves.THROW], positions[moves.SCORE]
    opponents = positions[moves.OPPONENTS :]
    best_opponent = opponents[0] if len(opponents) == 1 else map(max, *opponents)
    fields = zip(
        map(THROWS.__getitem__, throws),
        map(keeps_by_number(rules).__getitem__, throws),
        positions[moves.TURN_POINTS],
        scores,
        zip(*opponents),
        positions[moves.ROUND],
        map(bool, scores) if rules.entry else repeat(True),
        map(rules.target.__le__, best_opponent),
        repeat(rules),
    )
    return map(tuple.__new__, repeat(View), fields)


def view_at(position: Sequence[Sequence[int]], rules: Rules) -> View:
    """The view of the first column."""
    return next(views_of(position, rules))
