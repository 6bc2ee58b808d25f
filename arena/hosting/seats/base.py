"""What every seat can do, and what those in a process of their own share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import numpy as np

from arena.game import moves
from arena.game.entrant import SeatSpec
from arena.game.packed import Array
from arena.game.referee import Referee
from arena.game.state import NOBODY
from arena.hosting.inside.answering import Forfeits
from arena.hosting.link import Link
from arena.hosting.observing import Observer

_GAMES_A_MESSAGE = 500


class Seat(ABC):
    """Stands for one bot in one batch, wherever its code runs.

    Every method but `close` raises `BotProcessFailed` when the bot cannot go on. The argument
    `seats` always gives the bot's seat in each of the referee's games.
    """

    seconds = 0.0
    """This is the CPU time spent thinking. It, `loading` and `log` are known after `close`."""
    loading = 0.0
    log = ""

    def __init__(self, spec: SeatSpec) -> None:
        self._spec = spec
        self._observes = spec.entrant.info.observes
        self._takes_over = spec.entrant.info.takes_over
        self._observer = Observer(spec.games)

    @abstractmethod
    def load(self) -> None:
        """Get ready to play."""

    def ask(self, referee: Referee, seats: Array, positions: Array) -> tuple[bytes, Forfeits]:
        """Return a move for each position, and the reasons for any forfeits.

        The positions are all throws, or else all offers. A bot that cannot answer offers is not
        asked, and declines. A bot that observes first hears what has happened in those games.
        """
        are_offers = self._spec.rules.take_over and moves.is_offer(positions[moves.THROW, 0])
        if are_offers and not self._takes_over:
            return bytes([moves.DECLINE]) * positions.shape[1], []
        if self._observes:
            self._catch_up(referee, seats, positions[moves.GAME], positions)
        return self._answer_offers(positions) if are_offers else self._decide(positions)

    def tell_endings(self, referee: Referee, seats: Array, games: Array | None = None) -> None:
        """Tell a bot that observes how the finished games ended: all, or those among `games`."""
        if not self._observes:
            return
        over = np.flatnonzero(referee.to_move == NOBODY)
        if games is not None:
            over = np.intersect1d(over, games)
        for start in range(0, len(over), _GAMES_A_MESSAGE):
            self._catch_up(referee, seats, over[start : start + _GAMES_A_MESSAGE], None)

    def watch_returns(self) -> None:  # noqa: B027
        """Have a loaded Python bot report an illegal move with the line of its `return`."""

    def printed(self) -> str:
        """Return what the bot has printed since the last call. That is then left out of the log."""
        return ""

    def forget(self, games: Array) -> None:
        """Have the bot forget these games, because new games take their places."""
        self._observer.forget(games)
        self._forget(games.tolist())

    def _catch_up(
        self, referee: Referee, seats: Array, games: Array, waiting: Array | None
    ) -> None:
        """Tell the bot whatever it has not yet heard of these games.

        The games are all `waiting` at these positions, or else all over.
        """
        observations = self._observer.untold(referee, seats, games, waiting)
        if observations.size:
            self._tell(observations)

    @abstractmethod
    def _decide(self, positions: Array) -> tuple[bytes, Forfeits]:
        """Return the bot's move at each throw, and the reasons for any forfeits."""

    @abstractmethod
    def _answer_offers(self, offers: Array) -> tuple[bytes, Forfeits]:
        """Return the bot's answer to each offer, and the reasons for any forfeits."""

    @abstractmethod
    def _forget(self, games: Sequence[int]) -> None:
        """Make the bot treat these games as new ones from now on."""

    def _tell(self, observations: Array) -> None:  # noqa: B027
        """Pass observations on to the bot. `game.observed` describes them."""

    def close(self) -> None:  # noqa: B027
        """End whatever the bot has running."""

    def finish(self) -> None:
        """Close, and make the last check of the limits."""
        self.close()


class RemoteSeat(Seat):
    """Seats a bot that runs apart from the referee, and is reached through a `Link`."""

    _link: Link | None = None

    def __init__(self, spec: SeatSpec, start: Callable[[], Link]) -> None:
        super().__init__(spec)
        self._start = start

    def load(self) -> None:
        self._link = self._start()
        self._handshake(self._link)
        self._link.loaded(self._spec.games)

    def printed(self) -> str:
        return self._link.take_log() if self._link else ""

    def close(self) -> None:
        if self._link:
            self.loading, self.seconds = self._link.end()
            self.log = self._link.log

    def finish(self) -> None:
        assert self._link
        self.close()
        self._link.check_pool()

    @abstractmethod
    def _handshake(self, link: Link) -> None:
        """Tell a newly started bot what it is to play, and wait until it is ready."""
