"""The array interface: a `BatchBot` decides many positions in one call."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from arena.game import moves
from arena.game.bot import Bot, IllegalMove, Move, View
from arena.game.packed import THROW_FACES, Array, packed_rules
from arena.game.rules import Rules, keep_width, may_bank
from arena.game.scoring import MAX_KEEPS, THROW_NUMBER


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
        """Positions for a bot's own tests, from views under the same rules."""
        return cls(positions_of(views, range(len(views))), views[0].rules)

    def __len__(self) -> int:
        return len(self._throw)

    @cached_property
    def dice(self) -> Array:
        """Shape (n, 6): the sorted faces, then zeros."""
        return np.asarray(THROW_FACES.take(self._throw, axis=0))

    @cached_property
    def keep_count(self) -> Array:
        """How many legal keeps each position has."""
        return np.asarray(self._tables["keep_count", None].take(self._throw))

    @cached_property
    def legal(self) -> Array:
        """Shape (n, places): which places hold a keep."""
        return self.points() > 0

    @cached_property
    def last_turn(self) -> Array:
        """Whether an opponent has reached the target."""
        return self._best_opponent() >= self.rules.target

    def points(self, keep: ArrayLike | None = None) -> Array:
        """The keep's points; 0 where there is no such keep."""
        return self._look_up("keep_points", keep)

    def dice_left(self, keep: ArrayLike | None = None) -> Array:
        """The dice to throw next; 0 where there is no such keep."""
        return self._look_up("keep_dice_left", keep)

    def total(self, keep: ArrayLike | None = None) -> Array:
        """The turn's points with the keep."""
        return np.asarray(_spread(self.turn_points, keep) + self.points(keep))

    def can_bank(self, keep: ArrayLike | None = None) -> Array:
        """Whether stopping with the keep would score."""
        return self._can_bank(keep, self.total(keep))

    def would_lead(self, keep: ArrayLike | None = None) -> Array:
        """Whether stopping with the keep would leave me strictly ahead of everyone."""
        behind, total = _spread(self._best_opponent() - self.score, keep), self.total(keep)
        return np.asarray(self._can_bank(keep, total) & (total > behind) | (behind < 0))

    def _can_bank(self, keep: ArrayLike | None, total: Array) -> Array:
        dice_left = self.dice_left(keep) if self.rules.must_roll_hot_dice else None
        allowed = may_bank(self.rules, _spread(self.entered, keep), total, dice_left)
        return np.asarray(allowed & self.points(keep).astype(bool))

    def _best_opponent(self) -> Array:
        scores = self.opponent_scores
        return scores[:, 0] if scores.shape[1] == 1 else scores.max(axis=1)

    def _look_up(self, column: str, keep: ArrayLike | None) -> Array:
        if not (keep is None or isinstance(keep, int)):
            return np.asarray(self._tables[column, None][self._throw, np.asarray(keep)])
        found = self._looked_up.get((column, keep))
        if found is None:
            found = self._tables[column, keep].take(self._throw, axis=0)
            found.setflags(write=False)
            self._looked_up[column, keep] = found
        return found


class _Tables(dict[tuple[str, int | None], Array]):
    """The columns of some packed rules, whole or for one keep, made as they are asked for."""

    def __init__(self, rules: Rules) -> None:
        self._packed, self._width = packed_rules(rules)[0], keep_width(rules)

    def __missing__(self, key: tuple[str, int | None]) -> Array:
        table = self._packed[key[0]]
        table = table[: self._width].T if table.ndim == 2 else table
        self[key] = np.ascontiguousarray(table if key[1] is None else table[:, key[1]])
        return self[key]


_tables_of = lru_cache(maxsize=32)(_Tables)


def positions_of(views: Iterable[View], games: Iterable[int]) -> Array:
    """Views in the form that the referee hands out."""
    columns = [
        (game, THROW_NUMBER[v.dice], v.turn_points, v.round, v.entered, v.score, v.busts)
        + tuple(chain(*zip(v.opponent_scores, v.opponent_busts)))
        for game, v in zip(games, views)
    ]
    return np.array(columns, dtype=np.int32).T.copy()


def _spread(column: Array, keep: ArrayLike | None) -> Array:
    return column[:, None] if keep is None else column


class BatchBot(Bot):
    """A bot for tables and neural networks. One instance plays all the games of a batch."""

    @abstractmethod
    def decide_batch(self, views: Views) -> tuple[ArrayLike, ArrayLike]:
        """Return `(keep, bank)`: for each position, or for all, a keep's place and a boolean."""

    def decide(self, view: View) -> Move:
        """One position, for the bot's own tests."""
        views = Views.of(view)
        code = int(encode_all(views, self.decide_batch(views))[0])
        if code == moves.FORFEIT:
            raise IllegalMove(moves.NO_SUCH_KEEP)
        return moves.decode(view, code)


def batch_asker(bot: BatchBot, rules: Rules, rows: int) -> Callable[[bytes], bytes]:
    """A function from the bytes of the referee's positions to those of the bot's moves."""

    def ask(data: bytes) -> bytes:
        views = Views(np.ndarray((rows, len(data) // 4 // rows), np.int32, data), rules)
        return encode_all(views, bot.decide_batch(views)).tobytes()

    return ask


def encode_all(views: Views, answer: object) -> Array:
    """The bytes for a `BatchBot`'s answer, `FORFEIT` where a keep does not exist."""
    if not isinstance(answer, tuple | list) or len(answer) != 2:
        raise IllegalMove("decide_batch must return two arrays, (keep, bank)")
    keep, bank = np.asarray(answer[0]), np.asarray(answer[1])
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
