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
        """Count nothing as told in these games, because new games take their places."""
        self._told[games] = 0

    def untold(self, referee: Referee, seats: Array, games: Array, waiting: Array | None) -> Array:
        """Return what the bot has not yet been told of these games, and count it as told.

        The games are all `waiting` at these positions, or else all over.
        """
        observations = _observations_of(referee.trace(games), seats[games], waiting)
        places = observations[moves.GAME]  # Each is an index into `games`, and they are sorted.
        number_in_game = np.arange(len(places)) - np.searchsorted(places, places)
        untold = observations[:, number_in_game >= self._told[games][places]]
        self._told[games] = np.bincount(places, minlength=len(games))
        untold[moves.GAME] = games[untold[moves.GAME]]
        return untold


def _observations_of(trace: Trace, seats: Array, waiting: Array | None) -> Array:
    """Return all that has happened in some games, in order, as the player in `seats` is told it.

    Each observation is a column. The games are all `waiting` at these positions, or else all over.
    """
    players = int(trace.games["players"][0])
    past = _past_observations(trace, seats, players)
    latest = _latest_observations(trace, seats, players, waiting)
    observations = np.hstack([past, latest])
    return observations[:, observations[moves.GAME].argsort(kind="stable")]


def _past_observations(trace: Trace, seats: Array, players: int) -> Array:
    """Return a column for each throw or offer, and a second for its move if one was asked for."""
    events = trace.events
    rows = moves.row_count(players)
    was_asked = (events["move"] < moves.MOVES) | (events["move"] == moves.FORFEIT)
    was_asked |= moves.is_offer(events["throw"])
    throws = np.repeat(np.arange(len(events)), np.where(was_asked, 2, 1))
    is_move = np.diff(throws, prepend=-1) == 0
    past = np.empty((rows + observed.EXTRA_ROWS, len(throws)), dtype=np.int32)
    past[:rows] = positions_in(trace)[:, throws]
    past[observed.KIND] = is_move
    past[observed.PLAYER] = (events["seat"].astype(int) - seats[events["game"]])[throws] % players
    past[observed.CODE] = np.where(is_move, events["move"][throws], 0)
    return past


def _latest_observations(trace: Trace, seats: Array, players: int, waiting: Array | None) -> Array:
    """Return a column for each game: the position that it is waiting at, or else its end."""
    games = trace.games
    rows = moves.row_count(players)
    latest = np.zeros((rows + observed.EXTRA_ROWS, len(games)), dtype=np.int32)
    if waiting is None:
        order = (seats[:, None] + np.arange(players)) % players  # The bot's own seat comes first.
        latest[moves.SCORE : rows : 2] = np.take_along_axis(games["scores"], order, axis=1).T
        latest[observed.KIND] = observed.ENDED
        has_won = (games["winners"][:, None] >> order) & 1
        latest[observed.CODE] = has_won @ (1 << np.arange(players))
    else:
        latest[:rows] = waiting
    latest[moves.GAME] = np.arange(len(games))
    return latest
