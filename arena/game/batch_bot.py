"""The array interface: a `BatchBot` decides many positions in one call."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from arena.game import moves
from arena.game.bot import Bot, IllegalMove, Move, Offer, Position, View
from arena.game.packed import THROW_FACES, Array, packed_rules
from arena.game.rules import Rules, is_last_turn, keep_width, may_bank
from arena.game.scoring import MAX_KEEPS, THROW_NUMBER
from arena.game.views import by_column, offer_maker

_ANSWER_FOR_BYTE = bytes([moves.DECLINE] + [moves.TAKE_OVER] * 255)
"""This table turns the bytes of an array of booleans into answers to offers."""


class Views:
    """Many positions: the fields of `View` as arrays, with one row for each position.

    A keep is named by its place in `View.keeps`, so 0 is the keep with most points. The methods
    take one place for all rows, one for each row, or none to answer for all places at once.
    There are 15 places, or more if the rules' own combinations allow more keeps.
    """

    def __init__(self, positions: Array, rules: Rules) -> None:
        self.rules = rules
        self.game: Array = positions[moves.GAME]
        self.turn_points: Array = positions[moves.TURN_POINTS]
        self.score: Array = positions[moves.SCORE]
        self.round: Array = positions[moves.ROUND]
        self.opponent_scores: Array = positions[moves.OPPONENTS :: 2].T
        self.busts: Array = positions[moves.BUSTS]
        self.opponent_busts: Array = positions[moves.OPPONENTS + 1 :: 2].T
        self.entered: Array = positions[moves.ENTERED].astype(bool)
        """Whether the player has banked before, or the rules have no entry."""
        self._throw = positions[moves.THROW].astype(np.intp)
        self._tables = _tables_of(rules)
        self._looked_up: dict[tuple[str, int | None], Array] = {}

    @classmethod
    def of(cls, *views: View) -> "Views":
        """Make positions for a bot's own tests, from views under the same rules."""
        return cls(positions_of(views, range(len(views))), views[0].rules)

    def __len__(self) -> int:
        return len(self._throw)

    @cached_property
    def dice(self) -> Array:
        """Each row holds a throw's sorted faces, then zeros. The shape is (n, 6)."""
        return np.asarray(THROW_FACES.take(self._throw, axis=0))

    @cached_property
    def keep_count(self) -> Array:
        """Each position has this many legal keeps."""
        return np.asarray(self._tables["keep_count", None].take(self._throw))

    @cached_property
    def legal(self) -> Array:
        """Whether each place holds a keep. The shape is (n, places)."""
        return self.points() > 0

    @cached_property
    def last_turn(self) -> Array:
        """Whether an opponent has reached the target."""
        return np.asarray(is_last_turn(self.rules, self._best_opponent()))

    def points(self, keep: ArrayLike | None = None) -> Array:
        """Return the keep's points, or 0 where there is no such keep."""
        return self._look_up("keep_points", keep)

    def dice_left(self, keep: ArrayLike | None = None) -> Array:
        """Return how many dice the keep leaves to throw, or 0 where there is no such keep."""
        return self._look_up("keep_dice_left", keep)

    def total(self, keep: ArrayLike | None = None) -> Array:
        """Return the turn's points with the keep."""
        return np.asarray(_spread(self.turn_points, keep) + self.points(keep))

    def can_bank(self, keep: ArrayLike | None = None) -> Array:
        """Whether stopping with the keep would score."""
        return self._can_bank(keep, self.total(keep))

    def would_lead(self, keep: ArrayLike | None = None) -> Array:
        """Whether stopping with the keep would leave me strictly ahead of everyone."""
        behind = _spread(self._best_opponent() - self.score, keep)
        total = self.total(keep)
        overtakes = self._can_bank(keep, total) & (total > behind)
        return np.asarray(overtakes | (behind < 0))

    def _can_bank(self, keep: ArrayLike | None, total: Array) -> Array:
        """Whether stopping with the keep would score, given the turn's `total` with that keep."""
        dice_left = self.dice_left(keep) if self.rules.must_roll_hot_dice else None
        allowed = may_bank(self.rules, _spread(self.entered, keep), total, dice_left)
        return np.asarray(allowed & self.points(keep).astype(bool))

    def _best_opponent(self) -> Array:
        """Return the leading opponent's score in each position."""
        scores = self.opponent_scores
        return scores[:, 0] if scores.shape[1] == 1 else scores.max(axis=1)

    def _look_up(self, column: str, keep: ArrayLike | None) -> Array:
        """Return a column of the packed rules for each position's throw and the given keep.

        The answer for one place or for all places is kept, and is therefore read-only.
        """
        if not (keep is None or isinstance(keep, int)):
            return np.asarray(self._tables[column, None][self._throw, np.asarray(keep)])
        values = self._looked_up.get((column, keep))
        if values is None:
            values = self._tables[column, keep].take(self._throw, axis=0)
            values.setflags(write=False)
            self._looked_up[column, keep] = values
        return values


class Offers:
    """Many offers: the fields of `Offer` as arrays, with one row for each offer."""

    def __init__(self, positions: Array, rules: Rules) -> None:
        self.rules = rules
        self.game: Array = positions[moves.GAME]
        self.points: Array = positions[moves.TURN_POINTS]
        self.dice_left: Array = positions[moves.THROW] - moves.OFFER
        self.score: Array = positions[moves.SCORE]
        self.round: Array = positions[moves.ROUND]
        self.opponent_scores: Array = positions[moves.OPPONENTS :: 2].T
        self.busts: Array = positions[moves.BUSTS]
        self.opponent_busts: Array = positions[moves.OPPONENTS + 1 :: 2].T
        self._positions = positions

    @classmethod
    def of(cls, *offers: Offer) -> "Offers":
        """Make offers for a bot's own tests, from single ones under the same rules."""
        return cls(positions_of(offers, range(len(offers))), offers[0].rules)

    def __len__(self) -> int:
        return len(self.game)

    @cached_property
    def last_turn(self) -> Array:
        """Whether an opponent has reached the target."""
        return np.asarray(is_last_turn(self.rules, self.opponent_scores.max(axis=1)))

    def _one_by_one(self) -> list[Offer]:
        offers_of = offer_maker(self.rules, len(self._positions))
        return [offer for _, offer in offers_of(by_column(self._positions))]


class _Tables(dict[tuple[str, int | None], Array]):
    """The columns of some packed rules, whole or for one keep, made as they are asked for."""

    def __init__(self, rules: Rules) -> None:
        self._packed = packed_rules(rules)[0]
        self._width = keep_width(rules)

    def __missing__(self, key: tuple[str, int | None]) -> Array:
        """Make, keep and return the table for a key `(column, keep)`, with a row for each throw.

        If `keep` is None, the table has all the places for keeps.
        """
        column, keep = key
        table = self._packed[column]
        if table.ndim == 2:
            table = table[: self._width].T  # It becomes `[throw, keep]`.
        if keep is not None:
            table = table[:, keep]
        self[key] = np.ascontiguousarray(table)
        return self[key]


_tables_of = lru_cache(maxsize=32)(_Tables)


def positions_of(views: Iterable[Position], games: Iterable[int]) -> Array:
    """Return views and offers in the form that the referee hands out."""
    columns = []
    for game, view in zip(games, views):
        if isinstance(view, Offer):
            turn = (game, moves.OFFER + view.dice_left, view.points, view.round, True)
        else:
            turn = (game, THROW_NUMBER[view.dice], view.turn_points, view.round, view.entered)
        opponents = chain(*zip(view.opponent_scores, view.opponent_busts))
        columns.append((*turn, view.score, view.busts, *opponents))
    return np.array(columns, dtype=np.int32).T.copy()


def _spread(column: Array, keep: ArrayLike | None) -> Array:
    """Return one value for each position, shaped to fit what `Views` answers for this `keep`.

    If `keep` is None, those answers have a column for each place, so the values get a second axis.
    """
    return column[:, None] if keep is None else column


class BatchBot(Bot):
    """A bot for tables and neural networks. One instance plays all the games of a batch."""

    @abstractmethod
    def decide_batch(self, views: Views) -> tuple[ArrayLike, ArrayLike]:
        """Return `(keep, bank)`: for each position, or for all, a keep's place and a boolean."""

    def decide(self, view: View) -> Move:
        """Decide one position through `decide_batch`, for the bot's own tests."""
        views = Views.of(view)
        code = int(encode_all(views, self.decide_batch(views))[0])
        if code == moves.FORFEIT:
            raise IllegalMove(moves.NO_SUCH_KEEP)
        return moves.decode(view, code)

    def take_over_batch(self, offers: Offers) -> ArrayLike:
        """Optional, for the rule `take_over`: return a boolean for each offer, or one for all.

        Without this method, `take_over` is asked about each offer. A bot with neither declines.
        """
        if type(self).take_over is BatchBot.take_over:
            return False
        codes = [moves.encode_answer(self.take_over(offer)) for offer in offers._one_by_one()]
        return [code == moves.TAKE_OVER for code in codes]

    def take_over(self, offer: Offer) -> bool:
        """Answer one offer through `take_over_batch`, for the bot's own tests."""
        if type(self).take_over_batch is BatchBot.take_over_batch:
            return False
        offers = Offers.of(offer)
        return encode_answers(offers, self.take_over_batch(offers))[0] == moves.TAKE_OVER


def batch_asker(bot: BatchBot, rules: Rules, rows: int) -> Callable[[bytes], bytes]:
    """Return a function from the bytes of the referee's positions to those of the bot's moves.

    Each position is a column of `rows` numbers.
    """

    def ask(data: bytes) -> bytes:
        """Have the bot decide the positions in `data`, and return a byte for each move."""
        # Each number has four bytes.
        columns = len(data) // 4 // rows
        views = Views(np.ndarray((rows, columns), np.int32, data), rules)
        return encode_all(views, bot.decide_batch(views)).tobytes()

    return ask


def offers_asker(bot: BatchBot, rules: Rules, rows: int) -> Callable[[bytes], bytes]:
    """Return a function like that of `batch_asker`, for positions that are all offers."""

    def ask(data: bytes) -> bytes:
        offers = Offers(np.ndarray((rows, len(data) // 4 // rows), np.int32, data), rules)
        return encode_answers(offers, bot.take_over_batch(offers))

    return ask


def encode_all(views: Views, answer: object) -> Array:
    """Return the bytes for a `BatchBot`'s answer, with `FORFEIT` where a keep does not exist."""
    if not isinstance(answer, tuple | list) or len(answer) != 2:
        raise IllegalMove("decide_batch must return two arrays, (keep, bank)")
    keep = np.asarray(answer[0])
    bank = np.asarray(answer[1])
    for name, array in (("keep", keep), ("bank", bank)):
        if array.shape not in ((), (len(views),)):
            raise IllegalMove(f"{name} has shape {array.shape} for {len(views)} positions")
    if keep.dtype.kind not in "iu":
        raise IllegalMove(f"keep must hold whole numbers, not {keep.dtype}")
    if bank.dtype.kind != "b" and not np.isin(bank, (0, 1)).all():
        raise IllegalMove("bank must hold True or False")
    codes = bank.astype(np.uint8) if bank.ndim else np.full(len(views), bank, np.uint8)
    if keep.ndim or keep:  # A lone 0 is the usual answer, and every throw has that keep.
        codes += 2 * (keep % MAX_KEEPS).astype(np.uint8)
        codes[(keep < 0) | (keep >= views.keep_count)] = moves.FORFEIT
    return codes


def encode_answers(offers: Offers, answer: object) -> bytes:
    """Return the bytes for a `BatchBot`'s answers to offers, or raise `IllegalMove`."""
    takes = np.asarray(answer)
    if takes.shape not in ((), (len(offers),)):
        raise IllegalMove(f"take_over_batch gave shape {takes.shape} for {len(offers)} offers")
    if takes.dtype.kind != "b" and not np.isin(takes, (0, 1)).all():
        raise IllegalMove("take_over_batch must return True or False, or an array of them")
    codes = takes.astype(bool, copy=False).tobytes().translate(_ANSWER_FOR_BYTE)
    return codes if takes.ndim else codes * len(offers)
