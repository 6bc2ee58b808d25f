"""Turning the referee's positions into `View`s. This is a plain bot's hot path, without NumPy."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain
from struct import Struct
from typing import TYPE_CHECKING, Any

from arena.game import moves
from arena.game.bot import View
from arena.game.rules import Rules, keeps_of
from arena.game.scoring import THROWS

if TYPE_CHECKING:
    from arena.game.tables import Array

_AT_ONCE = 128
"""Views are quicker to make in a list than one by one, if it is short enough to stay in cache."""


class _Draft(View):
    """A view that can still be written to. A frozen one takes five times as long to fill in."""

    __slots__ = ()
    __init__: Any = object.__init__
    __setattr__ = object.__setattr__
    __delattr__ = object.__delattr__


def by_column(positions: "Array") -> bytes:
    """One position after another, each with its numbers in the order of the rows."""
    return positions.tobytes("F")


def reader_of(rows: int, *wanted: int) -> Callable[[bytes], Iterator[tuple[int, ...]]]:
    """A function that gives the numbers in the wanted rows, for each column of `by_column`."""
    return Struct("".join("i" if row in wanted else "4x" for row in range(rows))).iter_unpack


@lru_cache(maxsize=32)
def view_maker(rules: Rules, rows: int, extra_rows: int = 0) -> Callable[[bytes], Iterator[View]]:
    """A function that gives a view for each column of `by_column`, and ignores the extra rows."""
    keeps, target, height = list(keeps_of(rules).values()), rules.target, rows + extra_rows
    own = reader_of(height, *range(moves.THROW, moves.OPPONENTS))
    scores = reader_of(height, *range(moves.OPPONENTS, rows, 2))
    busts = reader_of(height, *range(moves.OPPONENTS + 1, rows, 2))
    is_duel, step = rows == moves.row_count(2), _AT_ONCE * height * 4

    def list_of(data: bytes) -> list[View]:
        views = []
        for mine, others, others_busts in zip(own(data), scores(data), busts(data)):
            view: Any = _Draft()
            throw, view.turn_points, view.round, entered, view.score, view.busts = mine
            view.dice = THROWS[throw]
            view.keeps = keeps[throw]
            view.opponent_scores = others
            view.opponent_busts = others_busts
            leader = others[0] if is_duel else max(others)
            # Python compares faster in a condition than for a value.
            view.entered = True if entered else False  # noqa: SIM210
            view.last_turn = True if leader >= target else False  # noqa: SIM210
            view.rules = rules
            view.__class__ = View
            views.append(view)
        return views

    def views_of(data: bytes) -> Iterator[View]:
        if len(data) <= step:
            return iter(list_of(data))
        parts = (data[start : start + step] for start in range(0, len(data), step))
        return chain.from_iterable(map(list_of, parts))

    return views_of


def views_in(positions: "Array", rules: Rules) -> Iterator[View]:
    """One for each column."""
    return view_maker(rules, len(positions))(by_column(positions))


def view_at(positions: "Array", rules: Rules, column: int = 0) -> View:
    """The view of one column."""
    return next(views_in(positions[:, column], rules))
