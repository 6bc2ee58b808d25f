"""Many games between a learner and a bot, on the referee that tournaments use."""

from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np

from arena.api.finding import open_finder
from arena.config.file import read_settings
from arena.entrants.choices import BotChoice, pick, with_isolation_for
from arena.errors import ArenaError, InputError
from arena.game import moves
from arena.game.batch_bot import Views
from arena.game.bot import View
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


def codes_of(actions: Any) -> bytes:
    """Whatever is no action is a forfeit, as an illegal one is."""
    actions = np.asarray(actions).ravel()
    if actions.dtype.kind not in "iu":
        raise InputError(f"Actions are whole numbers, not {actions.dtype}.")
    known = (actions >= 0) & (actions < moves.MOVES)
    return np.where(known, actions.astype(np.uint8), np.uint8(moves.FORFEIT)).tobytes()


def rewards_of(winners: Array, seats: Array | int) -> Array:
    """1 for a win, 0 for a draw and -1 for a loss."""
    mine = winners >> seats & 1
    return np.where(mine, winners == 1 << seats, -1.0)


class Games:
    """Each game waits for the learner, or is over. The learner's seat changes with every deal."""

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
        self.rules, self._players, self._count = settings.rules, players, count
        self._rivals: list[Seat] = []
        self._told = False
        with ExitStack() as resources:
            finder = resources.enter_context(open_finder(settings))
            (self._opponent,), self._launcher = pick(finder, opponent), finder.launcher
            self._resources = resources.pop_all()

    def close(self) -> None:
        self._close_rivals()
        self._resources.close()

    def begin(self, seed: int) -> None:
        """New dice, and opponents that remember nothing."""
        self._close_rivals()
        for offset in range(1, self._players):
            own = one_way("bot", seed, offset).hex()
            spec = SeatSpec(self._opponent, self.rules, self._players, self._count, own)
            rival = self._launcher.seat(spec)
            self._rivals.append(rival)
            try:
                rival.load()
            except BotProcessFailed as failure:
                raise InputError(f"{self._opponent.name} did not load: {failure}") from None
        self._referee = Referee(
            self.rules, self._players, one_way("dice", seed), range(self._count)
        )
        self._seats, self._dealt = np.zeros(self._count, dtype=np.int8), seed % self._players
        self.redeal(np.arange(self._count))

    def redeal(self, games: Array) -> None:
        """A game that ends before the learner is asked anything is dealt again."""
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
        """The learner's positions in the games that are not over."""
        return Views(self._referee.positions(self._seats), self.rules)

    def plain_views(self) -> list[View]:
        """As `views`, one by one."""
        return list(views_in(self._referee.positions(self._seats), self.rules))

    def step(self, actions: Any, paused: Array | None = None) -> tuple[Array, Array]:
        """Answer the last `views`. Returns each game's reward, and whether it is over.

        Games that are marked in `paused` stay as they are, whatever their actions.
        """
        codes = codes_of(actions)
        if paused is not None and paused.any() and len(codes) == len(paused):
            self._referee.positions(np.where(paused, np.int8(-1), self._seats))
            codes = np.frombuffer(codes, np.uint8)[~paused].tobytes()
        self._referee.play(codes)
        self._let_rivals_play()
        over, rewards = self._referee.to_move == NOBODY, np.zeros(self._count)
        rewards[over] = rewards_of(
            self._referee.games["winners"][over], self._seats[over].astype(int)
        )
        return rewards, over

    def _close_rivals(self) -> None:
        while self._rivals:
            self._rivals.pop().close()

    def _let_rivals_play(self) -> None:
        seats = [(self._seats + offset) % self._players for offset in range(1, self._players)]
        referee, waiting = self._referee, True
        try:
            while waiting:
                waiting = False
                for rival, theirs in zip(self._rivals, seats):
                    while (positions := referee.positions(theirs)).size:
                        referee.play(self._ask(rival, theirs, positions))
                        waiting = len(seats) > 1
            for rival, theirs in zip(self._rivals, seats):
                rival.tell_endings(referee, theirs)
        except BotProcessFailed as failure:
            raise ArenaError(f"{self._opponent.name} broke down: {failure}") from None

    def _ask(self, rival: Seat, seats: Array, positions: Array) -> bytes:
        codes, forfeits = rival.ask(self._referee, seats, positions)
        if forfeits and not self._told:  # Or the learner would win by forfeit, unnoticed.
            self._told = True
            note(f"Warning: {self._opponent.name} forfeits games: {forfeits[0][0].message}")
        return codes
