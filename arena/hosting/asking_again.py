"""Asking a bot again about recorded games. They go on as recorded, whatever it answers now."""

from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from arena.game import moves
from arena.game.bot import Position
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
    """Holds the positions that a bot was asked about at once, and what came of that."""

    positions: Array
    then: Array
    """These are the recorded moves."""
    now: Array
    """These are the moves that the bot makes today."""
    forfeits: Forfeits
    printed: str


@dataclass(frozen=True)
class Rerun:
    """Repeats a recorded batch, with today's bot as one player. Games count from 0 within it."""

    launcher: Launcher
    batch: Batch
    records: Records
    player: int
    opened: Mapping[int, int] = field(default_factory=dict)
    """The bot is not asked about a game's opening moves, counted here. See `BatchNotes`."""
    is_given_up: bool = False
    """Whether the records are those of an `Attempt`, and end where the bot failed."""
    aside: list[str] = field(default_factory=list)
    """This gathers what the bot prints outside its moves: while loading, and after the last."""

    def calls(
        self, games: Array | None = None, with_forfeits: bool = True
    ) -> Generator[Call, None, None]:
        """Ask the bot about its recorded positions in `games`, or in all, and yield each call.

        The calls come in the tournament's order, and the bot has the seeds and the events that it
        had then. Raises `BotProcessFailed`.
        """
        spec = self.batch.seat_spec(self.launcher.hosting.rules, self.player)
        referee = self._referee()
        seats = self._seats[self.player]
        all_games = np.arange(spec.games)
        is_wanted = np.isin(all_games, all_games if games is None else games)
        with self.launcher.shared_generators(spec.seed), closing(self.launcher.seat(spec)) as seat:
            seat.load()
            self.aside.append(seat.printed())
            for positions, then in self._own_positions(referee):
                asked = is_wanted[positions[moves.GAME]]
                if not with_forfeits:
                    asked &= then != moves.FORFEIT
                if asked.any():
                    positions = np.ascontiguousarray(positions[:, asked])
                    codes, forfeits = seat.ask(referee, seats, positions)
                    now = np.frombuffer(codes, np.uint8)
                    yield Call(positions, then[asked], now, forfeits, seat.printed())
            try:
                seat.tell_endings(referee, seats, games)
                self.aside.append(seat.printed())
            except BotProcessFailed:
                # The bot has made all its moves, so this matters only if a failure is looked for.
                if self.is_given_up:
                    raise

    def failing_position(self, fault: Fault) -> tuple[int, Position] | None:
        """Find, by halving, the game and the position that made a call about many fail.

        Returns None if the fault takes several games together.
        """
        rules = self.launcher.hosting.rules
        forfeited: dict[int, Position] = {}
        for positions, then in self._own_positions(self._referee()):
            for column in np.flatnonzero(then == moves.FORFEIT):
                game = int(positions[moves.GAME, column])
                forfeited[game] = view_at(positions, rules, int(column))
        games = sorted(forfeited)
        if not games:
            return None
        while len(games) > 1:
            middle = len(games) // 2
            if self._fails(games[:middle], fault):
                games = games[:middle]
            elif self._fails(games[middle:], fault):
                games = games[middle:]
            else:
                return None
        return games[0], forfeited[games[0]]

    def _fails(self, games: list[int], fault: Fault) -> bool:
        """Whether the bot makes this fault again when it is asked about these games alone."""
        groups: set[object] = set()
        try:
            for call in self.calls(np.array(games)):
                groups.update(new_fault.group for new_fault, _ in call.forfeits)
        except BotProcessFailed as failure:
            return failure.fault.group == fault.group
        return fault.group in groups

    @property
    def _seats(self) -> Array:
        """Return each player's seat in each game, as an array indexed by `[player, game]`."""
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
        """Return the recorded moves of each game."""
        return self.records.moves.split(bytes([moves.END]))[:-1]

    def _referee(self) -> Referee:
        """Return a referee for the recorded games, with their opening moves already played.

        Those are the moves that no bot was asked for, since they stand for an absence or come from
        an earlier attempt.
        """
        records = self.records
        absences = bytes(range(moves.ABSENT, moves.ABSENT + records.players))
        openings = []
        for number, game in enumerate(self.games):
            leading_absences = len(game) - len(game.lstrip(absences))
            length = self.opened.get(number) or leading_absences
            openings.append(game[:length])
        rules = self.launcher.hosting.rules
        return Referee(rules, records.players, records.key, self.batch.deals, openings)

    def _own_positions(self, referee: Referee) -> Iterator[tuple[Array, Array]]:
        """Play the games as recorded, and yield the player's positions with its recorded moves."""
        starts = np.cumsum([0, *(len(game) + 1 for game in self.games)])
        recorded = np.frombuffer(self.records.moves, np.uint8)
        calls = list(product(enumerate(self._seats), referee.kinds))
        while not referee.finished:
            for (player, seats), kind in calls:
                positions = referee.positions(seats, kind)
                waiting = positions[moves.GAME]
                made = recorded[starts[waiting] + referee.games["moves"][waiting]]
                if player == self.player:
                    yield positions, made
                if moves.END in made:
                    return
                referee.play(made.tobytes())
