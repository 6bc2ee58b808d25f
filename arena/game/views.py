"""Turning the referee's positions into views and offers. It is a plain bot's hot path: no NumPy."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain, compress
from struct import Struct
from typing import TYPE_CHECKING, Any

from arena.game import moves
from arena.game.bot import Offer, Position, View
from arena.game.rules import Rules, keeps_of
from arena.game.scoring import THROWS

if TYPE_CHECKING:
    from arena.game.packed import Array

GamesAndViews = Iterable[tuple[int, View]]
GamesAndOffers = Iterable[tuple[int, Offer]]
GamesAndPositions = Iterable[tuple[int, Position]]

_AT_ONCE = 128
"""Views are quicker to make in a list than one by one, if it is short enough to stay in cache."""


class _Draft(View):
    """A view that can still be written to. A frozen one takes five times as long to fill in."""

    __slots__ = ()
    __init__: Any = object.__init__
    __setattr__ = object.__setattr__
    __delattr__ = object.__delattr__


class _OfferDraft(Offer):
    """An offer that can still be written to, for the same reason."""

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

    A position has `rows` numbers, followed by `extra_rows` that are passed over. None of the
    positions may be an offer.
    """
    keeps = list(keeps_of(rules).values())
    target = rules.target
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
            view.dice = THROWS[throw]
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


@lru_cache(maxsize=32)
def offer_maker(rules: Rules, rows: int, extra_rows: int = 0) -> Callable[[bytes], GamesAndOffers]:
    """Return a function like that of `view_maker`, for positions that are all offers."""
    target = rules.target
    columns_of = reader_of(rows + extra_rows, *range(rows))
    is_duel = rows == moves.row_count(2)

    def offers_of(data: bytes) -> GamesAndOffers:
        """Yield the game's number and the offer for each position in `data`."""
        for column in columns_of(data):
            offer: Any = _OfferDraft()
            if is_duel:
                game, throw, points, round, _, score, busts, leader, their_busts = column
                offer.opponent_scores = (leader,)
                offer.opponent_busts = (their_busts,)
            else:
                game, throw, points, round, _, score, busts = column[: moves.OPPONENTS]
                offer.opponent_scores = column[moves.OPPONENTS :: 2]
                offer.opponent_busts = column[moves.OPPONENTS + 1 :: 2]
                leader = max(offer.opponent_scores)
            offer.points = points
            offer.dice_left = throw - moves.OFFER
            offer.round = round
            offer.score = score
            offer.busts = busts
            offer.last_turn = leader >= target
            offer.rules = rules
            offer.__class__ = Offer
            yield game, offer

    return offers_of


def read_positions(data: bytes, rules: Rules, rows: int, extra_rows: int = 0) -> GamesAndPositions:
    """Turn the bytes from `by_column` into views and offers, in any mixture, each with its game."""
    views_of = view_maker(rules, rows, extra_rows)
    if not rules.take_over:
        return views_of(data)
    height = rows + extra_rows
    size = 4 * height  # Each number has four bytes.
    columns = [data[start : start + size] for start in range(0, len(data), size)]
    are_offers = [moves.is_offer(throw) for (throw,) in reader_of(height, moves.THROW)(data)]
    are_throws = [not is_offer for is_offer in are_offers]
    views = iter(views_of(b"".join(compress(columns, are_throws))))
    offers = iter(offer_maker(rules, rows, extra_rows)(b"".join(compress(columns, are_offers))))
    return [next(offers) if is_offer else next(views) for is_offer in are_offers]


def views_in(positions: "Array", rules: Rules) -> Iterator[Position]:
    """Return the view or the offer in each column of the positions."""
    return (view for _, view in read_positions(by_column(positions), rules, len(positions)))


def view_at(positions: "Array", rules: Rules, column: int = 0) -> Position:
    """Return the view or the offer in one column."""
    return next(views_in(positions[:, column], rules))
