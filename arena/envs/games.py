"""Many games between a learner and a bot, on the referee that tournaments use."""

from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np

from arena.api.finding import open_finder
from arena.config.file import read_settings
from arena.entrants.choices import BotChoice, pick, with_isolation_for
from arena.envs.observation import ANSWERS
from arena.errors import ArenaError, InputError
from arena.game import moves
from arena.game.batch_bot import Offers, Views
from arena.game.bot import Position
from arena.game.dice import MAX_DEALS, one_way
from arena.game.entrant import SeatSpec
from arena.game.limits import Isolation, Limits
from arena.game.packed import Array
from arena.game.referee import Referee
from arena.game.rules import Rules
from arena.game.state import NOBODY
from arena.game.views import views_in
from arena.hosting.failures import BotProcessFailed
from arena.hosting.seats.base import Seat
from arena.news import note

_MAX_REDEALS = 200


def codes_of(actions: Any, views: Views) -> bytes:
    """Return the bytes of the moves for some actions. A number that is no action is a forfeit.

    `views` has the positions at which they are taken.
    """
    actions = np.asarray(actions).ravel()
    if actions.dtype.kind not in "iu":
        raise InputError(f"Actions are whole numbers, not {actions.dtype}.")
    is_action = (actions >= 0) & (actions < moves.MOVES)
    codes = np.where(is_action, actions.astype(np.uint8), np.uint8(moves.FORFEIT))
    # The referee refuses a wrong number of moves.
    if views.rules.take_over and len(codes) == len(views):
        at_offer = moves.is_offer(views._throw)
        for action, code in enumerate(ANSWERS):
            codes[at_offer & (codes == action)] = code
    return codes.tobytes()


def rewards_of(winners: Array, seats: Array | int) -> Array:
    """Return each seat's reward: 1 for a win, 0 for a draw and -1 for a loss."""
    is_among_winners = winners >> seats & 1
    wins_alone = winners == 1 << seats
    return np.where(is_among_winners, wins_alone, -1.0)


class Games:
    """A learner's games, each of which waits for its move or is over.

    The learner's seat changes with every deal.
    """

    def __init__(
        self,
        count: int,
        opponent: BotChoice,
        rules: Rules | str,
        players: int,
        isolation: str | None,
    ) -> None:
        if count < 1:
            raise InputError("There must be at least one game.")
        settings = read_settings(rules, players=players, isolation=isolation)
        settings = with_isolation_for(opponent, settings, isolation is not None)
        settings = settings.with_default(Isolation.NONE)
        settings = replace(settings, limits=Limits(move_seconds=60, game_seconds=86_400))
        self.rules = settings.rules
        self._players = players
        self._count = count
        self._rivals: list[Seat] = []
        self._has_warned = False
        with ExitStack() as resources:
            finder = resources.enter_context(open_finder(settings))
            (self._opponent,) = pick(finder, opponent)
            self._launcher = finder.launcher
            self._resources = resources.pop_all()

    def close(self) -> None:
        self._close_rivals()
        self._resources.close()

    def begin(self, seed: int) -> None:
        """Start all the games afresh, with new dice and with opponents that remember nothing."""
        self._close_rivals()
        for offset in range(1, self._players):
            bot_seed = one_way("bot", seed, offset).hex()
            spec = SeatSpec(self._opponent, self.rules, self._players, self._count, bot_seed)
            rival = self._launcher.seat(spec)
            self._rivals.append(rival)
            try:
                rival.load()
            except BotProcessFailed as failure:
                raise InputError(f"{self._opponent.name} did not load: {failure}") from None
        self._referee = Referee(
            self.rules, self._players, one_way("dice", seed), range(self._count)
        )
        self._seats = np.zeros(self._count, dtype=np.int8)
        self._dealt = seed % self._players
        self.redeal(np.arange(self._count))

    def redeal(self, games: Array) -> None:
        """Start new deals in the places of these games, and play them up to the learner's move.

        A game that ends before the learner is asked anything is dealt again.
        """
        for _ in range(_MAX_REDEALS):
            if not len(games):
                return
            deals = (self._dealt + np.arange(len(games))) % MAX_DEALS
            self._dealt += len(games)
            self._seats[games] = deals % self._players
            self._referee.start(games, deals)
            for rival in self._rivals:
                rival.forget(games)
            self._let_rivals_play()
            games = games[self._referee.to_move[games] == NOBODY]
        raise ArenaError("Every game ends before the learner's first move.")

    def views(self) -> Views:
        """Return the learner's positions in the games that are not over."""
        self._positions = self._referee.positions(self._seats)
        self._views = Views(self._positions, self.rules)
        return self._views

    def offers(self) -> Offers:
        """Return those positions of the last `views` that are offers."""
        at_offer = moves.is_offer(self._positions[moves.THROW])
        return Offers(self._positions[:, at_offer], self.rules)

    def plain_views(self) -> list[Position]:
        """Return the learner's positions in the games that are not over, one object for each."""
        return list(views_in(self._referee.positions(self._seats), self.rules))

    def step(self, actions: Any, paused: Array | None = None) -> tuple[Array, Array]:
        """Play the learner's actions and the opponents' replies.

        Returns each game's reward, and whether it is over. There is an action for each position of
        the last `views`.

        Games that are marked in `paused` stay as they are, whatever their actions.
        """
        codes = codes_of(actions, self._views)
        if paused is not None and paused.any() and len(codes) == len(paused):
            # No game waits for seat -1, so this asks again without the paused games.
            self._referee.positions(np.where(paused, np.int8(-1), self._seats))
            codes = np.frombuffer(codes, np.uint8)[~paused].tobytes()
        self._referee.play(codes)
        self._let_rivals_play()
        over = self._referee.to_move == NOBODY
        rewards = np.zeros(self._count)
        winners = self._referee.games["winners"][over]
        rewards[over] = rewards_of(winners, self._seats[over].astype(int))
        return rewards, over

    def _close_rivals(self) -> None:
        while self._rivals:
            self._rivals.pop().close()

    def _let_rivals_play(self) -> None:
        """Play the opponents' moves until every game waits for the learner or is over."""
        seats = [(self._seats + offset) % self._players for offset in range(1, self._players)]
        referee = self._referee
        may_be_waiting = True
        try:
            while may_be_waiting:
                may_be_waiting = False
                for rival, rival_seats in zip(self._rivals, seats):
                    while self._let_rival_move(rival, rival_seats):
                        # With several rivals, that move may have given another one the turn.
                        may_be_waiting = len(seats) > 1
            for rival, rival_seats in zip(self._rivals, seats):
                rival.tell_endings(referee, rival_seats)
        except BotProcessFailed as failure:
            raise ArenaError(f"{self._opponent.name} broke down: {failure}") from None

    def _let_rival_move(self, rival: Seat, seats: Array) -> bool:
        """Have a rival move in the games that wait for it, and return whether there were any."""
        has_moved = False
        for kind in self._referee.kinds:
            positions = self._referee.positions(seats, kind)
            if positions.size:
                self._referee.play(self._ask(rival, seats, positions))
                has_moved = True
        return has_moved

    def _ask(self, rival: Seat, seats: Array, positions: Array) -> bytes:
        """Return a rival's moves, and warn the first time that it forfeits."""
        codes, forfeits = rival.ask(self._referee, seats, positions)
        if forfeits and not self._has_warned:  # Or the learner would win by forfeit, unnoticed.
            self._has_warned = True
            fault = forfeits[0][0]
            note(f"Warning: {self._opponent.name} forfeits games: {fault.message}")
        return codes
