"""One game with people at the table, whether they type their moves, tap them or throw real dice."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from arena.errors import InputError
from arena.game import moves, play
from arena.game.bot import IllegalMove, Move, Position, View
from arena.game.packed import Array
from arena.game.records import Trace
from arena.game.referee import Referee
from arena.game.rules import MAX_PLAYERS, Rules, least_bank
from arena.game.scoring import Keep
from arena.game.state import NOBODY
from arena.game.story import Step, throws_of
from arena.game.views import view_at
from arena.language import _


def check_seats(people: int, bots: int) -> None:
    """Raise `InputError` unless so many people and bots can sit at one table."""
    if not people or not 2 <= people + bots <= MAX_PLAYERS:
        raise InputError(
            _("A table seats 2 to {most}, and at least one must be a person.", most=MAX_PLAYERS)
        )


def may_stop(view: View, keep: Keep) -> bool:
    """Whether a person may stop with this keep.

    Stopping for nothing is taken for a slip, unless it avoids the risk of a penalty.
    """
    return view.can_bank(keep) or bool(view.rules.bust_penalty)


def why_no_bank(view: View, keep: Keep) -> str:
    """Say why stopping with this keep would not score."""
    least = least_bank(view.rules, view.entered)
    total = view.total(keep)
    if total < least:
        return _("{points} is not enough to bank: it takes {least}", points=total, least=least)
    return _("hot dice must be thrown again")


class HumanGame(ABC):
    """Whoever throws the dice, the game's state is the referee's record, under its rules."""

    def __init__(self, rules: Rules, names: Sequence[str], games: Array) -> None:
        """`games` is an array of `game_state` that holds just this game."""
        self.rules = rules
        self.names = tuple(names)
        self._games = games

    @property
    def state(self) -> Any:
        """Return the game's record, whose fields `game_state` lists."""
        return self._games[0]

    @property
    def is_over(self) -> bool:
        return self.seat == NOBODY

    @property
    def seat(self) -> int:
        """Return the seat that is to move, or `NOBODY` once the game is over."""
        return int(self.state["seat"])

    @property
    def position(self) -> Position:
        """Return the throw or the offer, as the player who is to move sees it."""
        position = np.empty((moves.row_count(len(self.names)), 1), dtype=np.int32)
        play.ask(self._games, np.zeros(1, dtype=np.uintp), position)
        return view_at(position, self.rules)

    @property
    def view(self) -> View:
        """Return the position, where that is known to be a throw."""
        position = self.position
        assert isinstance(position, View)
        return position

    def turns_after(self, seat: int) -> int:
        """Return how many players still have their turn after this seat, in the final round."""
        return (int(self.state["closer"]) - seat - 1) % len(self.names)

    def encoded_move(self, dice: Iterable[int], bank: bool) -> int:
        """Return the byte of a person's move, or raise `IllegalMove`."""
        view = self.view
        code = moves.encode(view, Move(dice, bank))
        keep = view.keeps[code // 2]
        if bank and not may_stop(view, keep):
            raise IllegalMove(why_no_bank(view, keep))
        return code

    def choose(self, dice: Iterable[int], bank: bool) -> None:
        """Make a person's move. One that raises `IllegalMove` costs nothing and changes nothing."""
        self.play(self.encoded_move(dice, bank))

    @abstractmethod
    def play(self, code: int) -> None:
        """Make the move with this byte, at the present `position`."""


class RefereedGame(HumanGame):
    """A game in which Arena throws the dice.

    It throws as soon as it can, so `position` has the throw or the offer that waits for a move.
    """

    def __init__(self, rules: Rules, names: Sequence[str], key: bytes, made: bytes = b"") -> None:
        """Start the game, and play the moves in `made`."""
        self.referee = Referee(rules, len(names), key, range(1), [made])
        super().__init__(rules, names, self.referee.games)
        self._throws: list[Step] | None = None

    @property
    def made(self) -> bytes:
        """Return the bytes of the moves made so far."""
        return self.referee.moves_of(0)

    @property
    def trace(self) -> Trace:
        """Return the game so far, replayed throw by throw."""
        return self.referee.records().trace(self.rules, finished=False)

    @property
    def throws(self) -> list[Step]:
        """Return the throws and offers so far, without the one that waits for a move."""
        if self._throws is None:
            self._throws = throws_of(self.trace, self.rules)
        return self._throws

    def play(self, code: int) -> None:
        """Make the move with this byte. An illegal move forfeits the game."""
        # The referee takes moves only for the positions that it has just handed out.
        self.referee.positions(self.seat)
        self.referee.play(bytes([code]))
        self._throws = None
