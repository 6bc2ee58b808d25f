"""One game with people at the table, whether they type their moves, tap them or throw real dice."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from arena.errors import InputError
from arena.game import moves, play
from arena.game.bot import IllegalMove, Move, View
from arena.game.packed import Array
from arena.game.records import Trace
from arena.game.referee import Referee
from arena.game.rules import MAX_PLAYERS, Rules, least_bank
from arena.game.scoring import Keep
from arena.game.state import NOBODY
from arena.game.story import Throw, throws_of
from arena.game.views import view_at
from arena.language import _


def check_seats(people: int, bots: int) -> None:
    if not people or not 2 <= people + bots <= MAX_PLAYERS:
        raise InputError(
            _("A table seats 2 to {most}, and at least one must be a person.", most=MAX_PLAYERS)
        )


def may_stop(view: View, keep: Keep) -> bool:
    """Stopping for nothing is taken for a slip, unless it avoids the risk of a penalty."""
    return view.can_bank(keep) or bool(view.rules.bust_penalty)


def why_no_bank(view: View, keep: Keep) -> str:
    least, total = least_bank(view.rules, view.entered), view.total(keep)
    if total < least:
        return _("{points} is not enough to bank: it takes {least}", points=total, least=least)
    return _("hot dice must be thrown again")


class HumanGame(ABC):
    """Whoever throws the dice, the game's state is the referee's record, under its rules."""

    def __init__(self, rules: Rules, names: Sequence[str], games: Array) -> None:
        """`games` holds just this one."""
        self.rules, self.names, self._games = rules, tuple(names), games

    @property
    def state(self) -> Any:
        """See `game_state`."""
        return self._games[0]

    @property
    def is_over(self) -> bool:
        return self.seat == NOBODY

    @property
    def seat(self) -> int:
        """The one to move."""
        return int(self.state["seat"])

    @property
    def view(self) -> View:
        position = np.empty((moves.row_count(len(self.names)), 1), dtype=np.int32)
        play.ask(self._games, np.zeros(1, dtype=np.uintp), position)
        return view_at(position, self.rules)

    def turns_after(self, seat: int) -> int:
        """In the final round: how many still have their turn after this seat."""
        return (int(self.state["closer"]) - seat - 1) % len(self.names)

    def code_of(self, dice: Iterable[int], bank: bool) -> int:
        """Of a person's move, as `game.moves` writes it. Raises `IllegalMove`."""
        view = self.view
        code = moves.encode(view, Move(dice, bank))
        if bank and not may_stop(view, view.keeps[code // 2]):
            raise IllegalMove(why_no_bank(view, view.keeps[code // 2]))
        return code

    def choose(self, dice: Iterable[int], bank: bool) -> None:
        """A person's move. One that raises `IllegalMove` costs nothing, and changes nothing."""
        self.play(self.code_of(dice, bank))

    @abstractmethod
    def play(self, code: int) -> None:
        """A move at the throw in `view`."""


class RefereedGame(HumanGame):
    """Arena throws as soon as it can, so `view` has the throw that waits for a move."""

    def __init__(self, rules: Rules, names: Sequence[str], key: bytes, made: bytes = b"") -> None:
        """`made` are the moves so far."""
        self.referee = Referee(rules, len(names), key, range(1), [made])
        super().__init__(rules, names, self.referee.games)
        self._throws: list[Throw] | None = None

    @property
    def made(self) -> bytes:
        return self.referee.moves_of(0)

    @property
    def trace(self) -> Trace:
        return self.referee.records().trace(self.rules, finished=False)

    @property
    def throws(self) -> list[Throw]:
        """All but the one that waits for a move."""
        if self._throws is None:
            self._throws = throws_of(self.trace, self.rules)
        return self._throws

    def play(self, code: int) -> None:
        """An illegal one forfeits."""
        self.referee.positions(self.seat)
        self.referee.play(bytes([code]))
        self._throws = None
