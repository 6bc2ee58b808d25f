"""Telling a bot that observes what has happened. It hears only of throws that have been made."""

import numpy as np

from arena.game import moves, observed
from arena.game.positions import positions_in
from arena.game.records import Trace
from arena.game.referee import Referee
from arena.game.tables import Array
from arena.hosting.seats.base import Seat

_GAMES_A_MESSAGE = 500


class Observer:
    """Keeps one seat's bot up to date. For a bot that does not observe, it does nothing."""

    def __init__(self, seat: Seat, games: int) -> None:
        self._seat, self._told = seat, np.zeros(games, dtype=np.int64)

    def before_asking(self, referee: Referee, seats: Array, positions: Array) -> None:
        """Tell of these games, up to the throws that it is about to decide on."""
        if self._seat.observes:
            self._tell(referee, seats, positions[moves.GAME], positions)

    def finish(self, referee: Referee, seats: Array, games: Array | None = None) -> None:
        """Tell the rest of some games that are over, by default all."""
        if self._seat.observes:
            games = np.arange(len(self._told)) if games is None else games
            for part in np.split(games, range(_GAMES_A_MESSAGE, len(games), _GAMES_A_MESSAGE)):
                if len(part):
                    self._tell(referee, seats, part, None)

    def forget(self, games: Array) -> None:
        """New games take the places of these."""
        self._told[games] = 0

    def _tell(self, referee: Referee, seats: Array, games: Array, waiting: Array | None) -> None:
        columns = observations_of(referee.trace(games), seats[games], waiting)
        own = columns[moves.GAME]
        number = np.arange(len(own)) - np.searchsorted(own, own)
        news = columns[:, number >= self._told[games][own]]
        self._told[games] = np.bincount(own, minlength=len(games))
        news[moves.GAME] = games[news[moves.GAME]]
        if news.size:
            self._seat.tell(news)


def observations_of(trace: Trace, seats: Array, waiting: Array | None) -> Array:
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
