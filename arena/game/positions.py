"""The whole position at each throw of a trace, which itself holds only what changed."""

import numpy as np

from arena.game.compiled import compiled
from arena.game.moves import ENTERED, FORFEIT, GAME, ROUND, SCORE, THROW, TURN_POINTS, row_count
from arena.game.packed import Array
from arena.game.records import Trace


def positions_in(trace: Trace, out: int = 0) -> Array:
    """As the referee hands them out, a column for each throw.

    `out` stands for the score of a player who has forfeited.
    """
    rows = row_count(int(trace.games["players"][0]))
    positions = np.empty((rows, len(trace.events)), dtype=np.int32)
    _fill(trace.games, trace.events, out, np.empty((rows, 2), dtype=np.int32), positions)
    return positions


@compiled
def _fill(games: Array, events: Array, out: int, seats: Array, positions: Array) -> None:
    """`seats` is scratch, for each seat's score and busts."""
    players, start = int(games[0].players), 0
    while start < len(events):
        game, stop = events[start].game, start
        absent = games[game].forfeited
        while stop < len(events) and events[stop].game == game:
            absent &= ~(int(events[stop].move == FORFEIT) << events[stop].seat)
            stop += 1
        for seat in range(players):
            seats[seat, 0], seats[seat, 1] = out * (absent >> seat & 1), 0
        for at in range(start, stop):
            event = events[at]
            positions[GAME, at], positions[THROW, at] = game, event.throw
            positions[TURN_POINTS, at], positions[ROUND, at] = event.turn_points, event.round
            positions[ENTERED, at] = event.entered
            seat = int(event.seat)
            for row in range(SCORE, len(positions), 2):
                positions[row, at], positions[row + 1, at] = seats[seat, 0], seats[seat, 1]
                seat = seat + 1 if seat + 1 < players else 0
            stays = event.move != FORFEIT
            seats[seat, 0] = event.score + event.banked if stays else out
            seats[seat, 1] = event.busts * stays
        start = stop
