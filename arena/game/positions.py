"""The whole position at each throw of a trace, which itself holds only what changed."""

import numpy as np

from arena.game.compiled import compiled
from arena.game.moves import ENTERED, FORFEIT, GAME, ROUND, SCORE, THROW, TURN_POINTS, row_count
from arena.game.packed import Array
from arena.game.records import Trace


def positions_in(trace: Trace, out: int = 0) -> Array:
    """Return a column for each throw of a trace, in the form that the referee hands out.

    `out` stands for the score of a player who has forfeited.
    """
    rows = row_count(int(trace.games["players"][0]))
    positions = np.empty((rows, len(trace.events)), dtype=np.int32)
    _fill_positions(trace.games, trace.events, out, np.empty((rows, 2), dtype=np.int32), positions)
    return positions


@compiled
def _fill_positions(games: Array, events: Array, out: int, seats: Array, positions: Array) -> None:
    """Write the position at each event into `positions`, one game after another.

    `seats` is scratch, for each seat's score and busts.
    """
    players = int(games[0].players)
    start = 0
    while start < len(events):
        game = events[start].game
        stop = start
        # Find the game's last event, and the seats that forfeited without ever being asked.
        absent = games[game].forfeited
        while stop < len(events) and events[stop].game == game:
            absent &= ~(int(events[stop].move == FORFEIT) << events[stop].seat)
            stop += 1
        for seat in range(players):
            seats[seat, 0] = out * (absent >> seat & 1)
            seats[seat, 1] = 0
        for at in range(start, stop):
            event = events[at]
            positions[GAME, at] = game
            positions[THROW, at] = event.throw
            positions[TURN_POINTS, at] = event.turn_points
            positions[ROUND, at] = event.round
            positions[ENTERED, at] = event.entered
            seat = int(event.seat)
            for row in range(SCORE, len(positions), 2):
                positions[row, at] = seats[seat, 0]
                positions[row + 1, at] = seats[seat, 1]
                seat = seat + 1 if seat + 1 < players else 0
            # The loop has gone round the table, so `seat` is the mover's again.
            stays = event.move != FORFEIT
            seats[seat, 0] = event.score + event.banked if stays else out
            seats[seat, 1] = event.busts * stays
        start = stop
