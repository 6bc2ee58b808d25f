"""Many games between a learner and a bot, on the referee that tournaments use."""

from dataclasses import replace
from typing import Any

import numpy as np

from arena.config.choices import BotChoice, pick
from arena.config.file import read_setting
from arena.errors import ArenaError, InputError
from arena.game import moves
from arena.game.batch import Views
from arena.game.dice import MAX_DEALS, one_way
from arena.game.limits import Limits
from arena.game.play import NOBODY
from arena.game.referee import Referee
from arena.game.rules import Rules
from arena.game.tables import Array
from arena.hosting.faults import Breakdown
from arena.hosting.inside.answering import Seating
from arena.hosting.seats import LocalSeat, ProgramSeat, Seat, take_seat
from arena.tournament.notes import say
from arena.tournament.venue import Venue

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

    def __init__(self, count: int, opponent: BotChoice, rules: Rules | str, players: int) -> None:
        if count < 1:
            raise InputError("There must be at least one game.")
        tournament = read_setting(rules, players=players, isolation="none")
        unhurried = Limits(move_seconds=60, game_seconds=86_400)
        self._venue = Venue(replace(tournament, limits=unhurried))
        self.rules, self._players, self._count = tournament.rules, players, count
        self._rivals: list[LocalSeat | ProgramSeat] = []
        self._told = False
        try:
            (self._opponent,) = pick(self._venue, opponent)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._close_rivals()
        self._venue.host.close()

    def begin(self, seed: int) -> None:
        """New dice, and opponents that remember nothing."""
        self._close_rivals()
        for offset in range(1, self._players):
            own = one_way("bot", seed, offset).hex()
            seating = Seating(self._opponent, self.rules, self._players, self._count, own)
            rival = take_seat(self._venue.host, seating)
            assert isinstance(rival, LocalSeat | ProgramSeat)  # These can forget games.
            self._rivals.append(rival)
            try:
                rival.load()
            except Breakdown as breakdown:
                raise InputError(f"{self._opponent.name} did not load: {breakdown}") from None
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
                rival.forget(games.tolist())
            self._let_rivals_play()
            games = games[self._referee.to_move[games] == NOBODY]
        raise ArenaError("Every game ends before the learner's first move.")

    def views(self) -> Views:
        """The learner's positions in the games that are not over."""
        return Views(self._referee.positions(self._seats), self.rules)

    def step(self, actions: Any) -> tuple[Array, Array]:
        """Answer the last `views`. Returns each game's reward, and whether it is over."""
        self._referee.play(codes_of(actions))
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
        waiting = True
        while waiting:
            waiting = False
            for rival, theirs in zip(self._rivals, seats):
                while (positions := self._referee.positions(theirs)).size:
                    self._referee.play(self._ask(rival, positions))
                    waiting = len(seats) > 1

    def _ask(self, rival: Seat, positions: Array) -> bytes:
        try:
            codes, forfeits = rival.ask(positions)
        except Breakdown as breakdown:
            raise ArenaError(f"{self._opponent.name} broke down: {breakdown}") from None
        if forfeits and not self._told:  # Or the learner would win by forfeit, unnoticed.
            self._told = True
            say(f"Warning: {self._opponent.name} forfeits games: {forfeits[0][0].message}")
        return codes
