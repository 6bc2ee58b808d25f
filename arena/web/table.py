"""A game in the browser, between people at one screen and built-in bots."""

import random
import secrets
from dataclasses import asdict
from functools import cached_property
from itertools import pairwise

from msgspec.structs import replace

from arena import strategies
from arena.catalog.people import unused_name
from arena.errors import InputError
from arena.game import moves
from arena.game.bot import IllegalMove, Move, View
from arena.game.records import Trace
from arena.game.referee import Referee
from arena.game.rules import MAX_PLAYERS, Rules
from arena.game.scoring import Keep
from arena.game.story import Throw, throws_of
from arena.game.views import view_at
from arena.report.rules import why_no_bank
from arena.store.browser_games import BrowserGame
from arena.text import printable

MAX_NAME = 30


def new_game(rules: Rules, people: list[str], bots: list[str]) -> BrowserGame:
    """The people throw first."""
    if not set(bots) <= set(strategies.__all__):
        raise InputError("Only the built-in bots can be played here.")
    if not people or not 2 <= len(people) + len(bots) <= MAX_PLAYERS:
        raise InputError(f"A table seats 2 to {MAX_PLAYERS}, and at least one must be a person.")
    if max(map(len, people)) > MAX_NAME:
        raise InputError(f"A name can have at most {MAX_NAME} characters.")
    taken = set[str]()
    names = [unused_name(printable(name), taken) for name in (*people, *bots)]
    return BrowserGame(asdict(rules), names, [""] * len(people) + bots, secrets.token_bytes(16))


def may_stop(view: View, keep: Keep) -> bool:
    """Stopping for nothing is taken for a slip, unless it avoids the risk of a penalty."""
    return view.can_bank(keep) or bool(view.rules.bust_penalty)


class Table:
    """The referee throws as soon as it can, so it may be ahead of what the people have seen.

    A person's turn is shown only once that person has asked to throw.
    """

    def __init__(self, game: BrowserGame) -> None:
        self.game, self.rules = game, Rules(**game.rules)
        self._referee = Referee(self.rules, len(game.names), game.key, range(1), [game.moves])
        while not self._referee.finished and game.bots[self._seat]:
            bot, view = getattr(strategies, game.bots[self._seat])(), self._view()
            bot.rng = random.Random(game.key + self._referee.moves_of(0))
            self._referee.play(bytes([moves.encode(view, bot.decide(view))]))

    @cached_property
    def trace(self) -> Trace:
        return self._referee.records().trace(self.rules, finished=False)

    @cached_property
    def _throws(self) -> list[Throw]:
        return throws_of(self.trace, self.rules)

    @property
    def turns(self) -> list[list[Throw]]:
        """What has been seen. The last turn may be unfinished."""
        seen = self._throws[: self.game.shown]
        cuts = sorted({0, len(seen), *(at + 1 for at, each in enumerate(seen) if each.ends_turn)})
        return [seen[start:stop] for start, stop in pairwise(cuts)]

    @property
    def scores(self) -> tuple[int, ...]:
        return self.turns[-1][-1].scores if self.turns else (0,) * len(self.game.names)

    @property
    def step(self) -> int:
        """It grows with whatever a person does, so it tells an old form from the current one."""
        return self.game.shown + len(self.game.moves)

    @property
    def is_over(self) -> bool:
        return self._referee.finished and self.game.shown >= len(self._throws)

    @property
    def must_choose(self) -> bool:
        """Whether the person to move has seen the throw. If not, it is time to ask for it."""
        return self.game.shown > len(self._throws)

    @property
    def to_move(self) -> tuple[int, View]:
        """The seat and its position. Unless it `must_choose`, the dice are not to be shown."""
        if self.game.shown < len(self._throws):
            return self._throws[self.game.shown].seat, self._throws[self.game.shown].view
        return self._seat, self._view()

    def after_throwing(self) -> "Table":
        if self.must_choose or self.is_over:
            raise InputError("It is not time to throw.")
        return self._shown_from(self.game.shown + 1)

    def after_keeping(self, dice: list[int], bank: bool) -> "Table":
        if not self.must_choose:
            raise InputError("Throw first.")
        view = self._view()
        try:
            code = moves.encode(view, Move(dice, bank))
        except IllegalMove as error:
            raise InputError(f"No: {error}.") from None
        if bank and not may_stop(view, view.keeps[code // 2]):
            raise InputError(f"No: {why_no_bank(view, view.keeps[code // 2])}.")
        made = self._referee.moves_of(0) + bytes([code])
        return Table(replace(self.game, moves=made))._shown_from(self.game.shown)

    def _shown_from(self, shown: int) -> "Table":
        """With all shown up to the next first throw of a person's turn."""
        seats = [each.seat for each in self._throws]
        if not self._referee.finished:
            seats.append(self._seat)
        while shown < len(seats):
            if self._throws[shown - 1].ends_turn and not self.game.bots[seats[shown]]:
                break
            shown += 1
        return Table(replace(self.game, moves=self._referee.moves_of(0), shown=shown))

    @property
    def _seat(self) -> int:
        return int(self._referee.to_move[0])

    def _view(self) -> View:
        return view_at(self._referee.positions(self._seat), self.rules)
