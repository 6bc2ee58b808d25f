"""What to tell a bot that observes. It hears only of throws that have been made."""

import numpy as np

from arena.game import moves, observed
from arena.game.packed import Array
from arena.game.positions import positions_in
from arena.game.records import Trace
from arena.game.referee import Referee


class Observer:
    """Knows how much of each game one bot has been told."""

    def __init__(self, games: int) -> None:
        self._told = np.zeros(games, dtype=np.int64)

    def forget(self, games: Array) -> None:
        self._told[games] = 0

    def untold(self, referee: Referee, seats: Array, games: Array, waiting: Array | None) -> Array:
        """Of games that are `waiting` at these positions, or else over. It then counts as told."""
        columns = _observations_of(referee.trace(games), seats[games], waiting)
        own = columns[moves.GAME]
        number = np.arange(len(own)) - np.searchsorted(own, own)
        untold = columns[:, number >= self._told[games][own]]
        self._told[games] = np.bincount(own, minlength=len(games))
        untold[moves.GAME] = games[untold[moves.GAME]]
        return untold


def _observations_of(trace: Trace, seats: Array, waiting: Array | None) -> Array:
    """All that has happened in some games, in order, as the player in `seats` is told it.

    The games are all `waiting` at these positions, or else all over.
    """
    events, games, players = trace.events, trace.games, int(trace.games["players"][0])
    rows = moves.row_count(players)
    was_asked = (events["move"] < moves.MOVES) | (events["move"] == moves.FORFEIT)
    throws = np.repeat(np.arange(len(events)), 1 + was_asked)
    past = np.empty((rows + observed.EXTRA_ROWS, len(throws)), dtype=np.int32)
    past[:rows] = positions_in(trace)[:, throws]
    past[observed.KIND] = np.diff(throws, prepend=-1) == 0
    past[observed.PLAYER] = (events["seat"].astype(int) - seats[events["game"]])[throws] % players
    past[observed.CODE] = events["move"][throws] * past[observed.KIND]
    now = np.zeros((len(past), len(games)), dtype=np.int32)
    if waiting is None:
        order = (seats[:, None] + np.arange(players)) % players
        now[moves.SCORE : rows : 2] = np.take_along_axis(games["scores"], order, axis=1).T
        now[observed.KIND] = observed.ENDED
        now[observed.CODE] = (games["winners"][:, None] >> order & 1) @ (1 << np.arange(players))
    else:
        now[:rows] = waiting
    now[moves.GAME] = np.arange(len(games))
    both = np.hstack([past, now])
    return both[:, both[moves.GAME].argsort(kind="stable")]
