"""Turning the referee's positions into views and offers. It is a plain bot's hot path: no NumPy."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from struct import Struct
from typing import TYPE_CHECKING, Any

from arena.game import moves
from arena.game.bot import Offer, Position, View
from arena.game.rules import Rules, keeps_of
from arena.game.scoring import THROWS

if TYPE_CHECKING:
    from arena.game.packed import Array

GamesAndViews = Iterable[tuple[int, Position]]

_AT_ONCE = 128
"""Views are quicker to make in a list than one by one, if it is short enough to stay in cache."""


class _Draft(View):
    """A view that can still be written to. A frozen one takes five times as long to fill in."""

    __slots__ = ()
    __init__: Any = object.__init__
    __setattr__ = object.__setattr__
    __delattr__ = object.__delattr__


class _OfferDraft(Offer):
    """An offer that can still be written to."""

    __slots__ = ()
    __init__: Any = object.__init__
    __setattr__ = object.__setattr__
    __delattr__ = object.__delattr__


def by_column(positions: "Array") -> bytes:
    """Return the bytes of one position after another, each in the order of the rows."""
    return positions.tobytes("F")


def reader_of(rows: int, *wanted: int) -> Callable[[bytes], Iterator[tuple[int, ...]]]:
    """Return a function that reads the wanted rows of each column that `by_column` wrote."""
    return Struct("".join("i" if row in wanted else "4x" for row in range(rows))).iter_unpack


@lru_cache(maxsize=32)
def view_maker(rules: Rules, rows: int, extra_rows: int = 0) -> Callable[[bytes], GamesAndViews]:
    """Return a function that turns the bytes from `by_column` into views, each with its game.

    A position has `rows` numbers, followed by `extra_rows` that are passed over. Where it is an
    offer, an `Offer` takes the view's place.
    """
    keeps = list(keeps_of(rules).values())
    target = rules.target
    first_offer = moves.OFFER
    height = rows + extra_rows
    columns_of = reader_of(height, *range(rows))
    is_duel = rows == moves.row_count(2)
    part_bytes = _AT_ONCE * height * 4  # Each number has four bytes.

    def views_of(data: bytes) -> GamesAndViews:
        """Return the game's number and the view for each position in `data`."""
        if len(data) > part_bytes:
            parts = (data[start : start + part_bytes] for start in range(0, len(data), part_bytes))
            return chain.from_iterable(map(views_of, parts))
        views = []
        for column in columns_of(data):
            view: Any = _Draft()
            if is_duel:
                game, throw, points, round, entered, score, busts, leader, their_busts = column
                view.opponent_scores = (leader,)
                view.opponent_busts = (their_busts,)
            else:
                game, throw, points, round, entered, score, busts = column[: moves.OPPONENTS]
                view.opponent_scores = column[moves.OPPONENTS :: 2]
                view.opponent_busts = column[moves.OPPONENTS + 1 :: 2]
                leader = max(view.opponent_scores)
            try:
                view.dice = THROWS[throw]
            except IndexError:  # Unlike a test, this costs a game without offers nothing.
                offer: Any = _OfferDraft()
                offer.points = points
                offer.dice_left = throw - first_offer
                offer.score = score
                offer.opponent_scores = view.opponent_scores
                offer.round = round
                offer.last_turn = leader >= target
                offer.rules = rules
                offer.busts = busts
                offer.opponent_busts = view.opponent_busts
                offer.__class__ = Offer
                views.append((game, offer))
                continue
            view.keeps = keeps[throw]
            view.turn_points = points
            view.round = round
            view.score = score
            view.busts = busts
            # Python compares faster in a condition than for a value.
            view.entered = True if entered else False  # noqa: SIM210
            # This is `rules.is_last_turn`, written out to save a call for every move.
            view.last_turn = True if leader >= target else False  # noqa: SIM210
            view.rules = rules
            # The draft is complete, and now becomes a frozen view.
            view.__class__ = View
            views.append((game, view))
        return views

    return views_of


def views_in(positions: "Array", rules: Rules) -> Iterator[Position]:
    """Return the view or the offer in each column of the positions."""
    return (view for _, view in view_maker(rules, len(positions))(by_column(positions)))


def view_at(positions: "Array", rules: Rules, column: int = 0) -> Position:
    """Return the view or the offer in one column."""
    return next(views_in(positions[:, column], rules))
