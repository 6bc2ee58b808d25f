"""Asking a bot again about recorded games. They go on as recorded, whatever it answers now."""

from collections.abc import Generator, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from arena.game import moves
from arena.game.bot import View
from arena.game.faults import Fault
from arena.game.packed import Array
from arena.game.records import Records
from arena.game.referee import Referee
from arena.game.views import view_at
from arena.hosting.batches import Batch
from arena.hosting.failures import BotProcessFailed
from arena.hosting.inside.answering import Forfeits
from arena.hosting.launchers import Launcher


class Call(NamedTuple):
    positions: Array
    then: Array
    now: Array
    """The recorded moves, and today's."""
    forfeits: Forfeits
    printed: str


@dataclass(frozen=True)
class Rerun:
    """A recorded batch, with today's bot as one of its players. Games count from 0 within it."""

    launcher: Launcher
    batch: Batch
    records: Records
    player: int
    opened: Mapping[int, int] = field(default_factory=dict)
    """See `BatchNotes`. The bot is not asked about those moves."""
    is_given_up: bool = False
    """Whether the records are those of an `Attempt`, and end where the bot failed."""
    aside: list[str] = field(default_factory=list)
    """What the bot has printed that belongs to no move: while loading, and after its last one."""

    def calls(
        self, games: Array | None = None, with_forfeits: bool = True
    ) -> Generator[Call, None, None]:
        """In the tournament's order, and with the seeds and the events that the bot had then.

        By default it is asked about all the games. Raises `BotProcessFailed`.
        """
        spec = self.batch.seat_spec(self.launcher.hosting.rules, self.player)
        referee, seats = self._referee(), self._seats
        is_wanted = np.isin(
            np.arange(spec.games), np.arange(spec.games) if games is None else games
        )
        with self.launcher.shared_generators(spec.seed), closing(self.launcher.seat(spec)) as seat:
            seat.load()
            self.aside.append(seat.printed())
            for positions, then in self._own_positions(referee):
                asked = is_wanted[positions[moves.GAME]] & (with_forfeits | (then != moves.FORFEIT))
                if asked.any():
                    positions = np.ascontiguousarray(positions[:, asked])
                    codes, forfeits = seat.ask(referee, seats[self.player], positions)
                    now = np.frombuffer(codes, np.uint8)
                    yield Call(positions, then[asked], now, forfeits, seat.printed())
            with suppress(*[BotProcessFailed] * (not self.is_given_up)):  # It has answered.
                seat.tell_endings(referee, seats[self.player], games)
                self.aside.append(seat.printed())

    def failing_position(self, fault: Fault) -> tuple[int, View] | None:
        """The game and the position that made a call about many fail, found by halving.

        None if the fault takes several games together.
        """
        rules = self.launcher.hosting.rules
        forfeited = {
            int(positions[moves.GAME, at]): view_at(positions, rules, int(at))
            for positions, then in self._own_positions(self._referee())
            for at in np.flatnonzero(then == moves.FORFEIT)
        }
        games = sorted(forfeited)
        while len(games) > 1:
            halves = games[: len(games) // 2], games[len(games) // 2 :]
            games = next((half for half in halves if self._fails(half, fault)), [])
        return (games[0], forfeited[games[0]]) if games else None

    def _fails(self, games: list[int], fault: Fault) -> bool:
        try:
            found = [each for call in self.calls(np.array(games)) for each, _ in call.forfeits]
        except BotProcessFailed as failure:
            found = [failure.fault]
        return any(each.group == fault.group for each in found)

    @property
    def _seats(self) -> Array:
        """`[player, game]`."""
        return np.ascontiguousarray(self.records.seats(self.batch.rotation).T, np.int8)

    @property
    def is_absent(self) -> bool:
        """Whether the player forfeited the whole batch."""
        return any(
            moves.ABSENT + int(seat) in game
            for seat, game in zip(self._seats[self.player], self.games)
        )

    @cached_property
    def games(self) -> list[bytes]:
        """The moves of each."""
        return self.records.moves.split(bytes([moves.END]))[:-1]

    def _referee(self) -> Referee:
        records = self.records
        absences = bytes(range(moves.ABSENT, moves.ABSENT + self.records.players))
        openings = [
            game[: self.opened.get(at) or len(game) - len(game.lstrip(absences))]
            for at, game in enumerate(self.games)
        ]
        return Referee(
            self.launcher.hosting.rules, records.players, records.key, self.batch.deals, openings
        )

    def _own_positions(self, referee: Referee) -> Iterator[tuple[Array, Array]]:
        """Play the games as recorded. Each time that the player is to move: where, and how."""
        starts = np.cumsum([0, *(len(game) + 1 for game in self.games)])
        recorded, all_seats = np.frombuffer(self.records.moves, np.uint8), self._seats
        while not referee.finished:
            for player, seats in enumerate(all_seats):
                positions = referee.positions(seats)
                waiting = positions[moves.GAME]
                made = recorded[starts[waiting] + referee.games["moves"][waiting]]
                if player == self.player:
                    yield positions, made
                if moves.END in made:
                    return
                referee.play(made.tobytes())
