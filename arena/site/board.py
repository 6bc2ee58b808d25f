"""A game in the browser, between people at one screen and built-in bots."""

import dataclasses
import random
import secrets

from msgspec.structs import replace

from arena import strategies
from arena.errors import InputError
from arena.game import moves
from arena.game.bot import Bot, Move, Offer, Position, View
from arena.game.human import RefereedGame, check_seats
from arena.game.rules import Rules
from arena.game.story import Step, turns_in
from arena.language import _
from arena.site.players import seated
from arena.site.rivals import shown_names
from arena.solver.solution import Solution
from arena.store.browser_games import BrowserGame
from arena.strategies.solved import Optimal


def new_game(rules: Rules, people: list[str], bots: list[str]) -> BrowserGame:
    """Return a game that has not begun. The people throw before the bots."""
    if not set(bots) <= set(strategies.__all__):
        raise InputError(_("Only the built-in bots can be played here."))
    check_seats(len(people), len(bots))
    names = seated([*people, *bots])
    seats = [""] * len(people) + bots
    return BrowserGame(dataclasses.asdict(rules), names, seats, secrets.token_bytes(16))


class _SolvedOptimal(Optimal):
    """This `Optimal` is given its solution, so that it never solves while a page waits."""

    def __init__(self, solution: Solution) -> None:
        self._rules = solution.rules
        self._solution = solution

    def decide(self, view: View) -> Move:
        assert self._rules is not None
        return super().decide(dataclasses.replace(view, rules=self._rules))

    def take_over(self, offer: Offer) -> bool:
        assert self._solution is not None
        return self._solution.should_take_over(
            dataclasses.replace(offer, rules=self._solution.rules)
        )


class Board:
    """What the people have seen of a game. A person's turn is shown once they ask to throw."""

    def __init__(self, stored: BrowserGame, solution: Solution | None = None) -> None:
        """Replay the stored game, and let the bots play until a person is to move.

        `Optimal` plays by `solution`. Without one, it finds or solves the rules by itself.
        """
        rules = Rules(**stored.rules)
        self.game = RefereedGame(rules, shown_names(stored), stored.key, stored.moves)
        self.stored = stored
        self._solution = solution
        self._let_bots_play()

    @property
    def turns(self) -> list[list[Step]]:
        """Return the turns that have been shown. The last one may be unfinished."""
        return turns_in(self.game.throws[: self.stored.shown])

    @property
    def scores(self) -> tuple[int, ...]:
        return self.turns[-1][-1].scores if self.turns else (0,) * len(self.game.names)

    @property
    def step(self) -> int:
        """Return a number that grows with whatever a person does.

        It tells an old form from the current one.
        """
        return self.stored.shown + len(self.stored.moves)

    @property
    def is_over(self) -> bool:
        return self.game.is_over and self.stored.shown >= len(self.game.throws)

    @property
    def must_choose(self) -> bool:
        """Whether the person to move has seen the throw. If not, it is time to ask for it."""
        return self.stored.shown > len(self.game.throws)

    @property
    def offer(self) -> Offer | None:
        """Return the offer that the person to move must answer before throwing, if there is one."""
        if self.is_over:
            return None
        position = self.to_move[1]
        return position if isinstance(position, Offer) else None

    @property
    def to_move(self) -> tuple[int, Position]:
        """Return the seat that is to move, and its position.

        Its dice must not be shown unless `must_choose` is true.
        """
        if self.stored.shown < len(self.game.throws):
            first_unseen = self.game.throws[self.stored.shown]
            return first_unseen.seat, first_unseen.position
        return self.game.seat, self.game.position

    def throw(self) -> None:
        if self.must_choose or self.is_over or self.offer:
            raise InputError(_("It is not time to throw."))
        self._show_from(self.stored.shown + 1)

    def play(self, code: int) -> None:
        self.game.play(code)
        self._let_bots_play()
        self._show_from(self.stored.shown)

    def answer(self, takes_over: bool) -> None:
        """Answer the offer, and show the throw that follows."""
        if not self.offer:
            raise InputError(_("There is nothing to take over."))
        self.game.play(moves.encode_answer(takes_over))
        self._let_bots_play()
        self._show_from(self.stored.shown + 1)

    def _let_bots_play(self) -> None:
        game = self.game
        while not game.is_over and self.stored.bots[game.seat]:
            bot = self._bot(self.stored.bots[game.seat])
            position = game.position
            bot.rng = random.Random(self.stored.key + game.made)
            if isinstance(position, Offer):
                game.play(moves.encode_answer(bot.take_over(position)))
            else:
                game.play(moves.encode(position, bot.decide(position)))

    def _bot(self, name: str) -> Bot:
        if name == "Optimal" and self._solution:
            return _SolvedOptimal(self._solution)
        bot: Bot = getattr(strategies, name)()
        return bot

    def _show_from(self, shown: int) -> None:
        """Show the first `shown` throws, and then all up to the start of a person's next turn."""
        game = self.game
        throws = game.throws
        seats = [throw.seat for throw in throws]
        if not game.is_over:
            seats.append(game.seat)
        while shown < len(seats):
            begins_turn = throws[shown - 1].ends_turn
            if begins_turn and not self.stored.bots[seats[shown]]:
                break
            shown += 1
        self.stored = replace(self.stored, moves=game.made, shown=shown)
