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
    """All but `close` raise `BotProcessFailed` when the bot cannot go on.

    `seats` always gives the bot's seat in each of the referee's games.
    """

    seconds = 0.0
    """CPU time spent thinking. This and the next two are known after `close`."""
    loading = 0.0
    log = ""

    def __init__(self, spec: SeatSpec) -> None:
        self._spec, self._observes = spec, spec.entrant.info.observes
        self._observer = Observer(spec.games)

    @abstractmethod
    def load(self) -> None:
        """Get ready to play."""

    def ask(self, referee: Referee, seats: Array, positions: Array) -> tuple[bytes, Forfeits]:
        """A move for each position, and the reasons for any forfeits.

        A bot that observes first hears what has happened in those games.
        """
        if self._observes:
            self._catch_up(referee, seats, positions[moves.GAME], positions)
        return self._decide(positions)

    def tell_endings(self, referee: Referee, seats: Array, games: Array | None = None) -> None:
        """Of those of these games that are over; by default, of all that are."""
        if self._observes:
            over = np.flatnonzero(referee.to_move == NOBODY)
            over = over if games is None else np.intersect1d(over, games)
            for start in range(0, len(over), _GAMES_A_MESSAGE):
                self._catch_up(referee, seats, over[start : start + _GAMES_A_MESSAGE], None)

    def watch_returns(self) -> None:  # noqa: B027
        """Have a loaded Python bot's illegal moves placed at the `return` that made them."""

    def printed(self) -> str:
        """What the bot has printed since this was last asked. Once asked, it is not in the log."""
        return ""

    def forget(self, games: Array) -> None:
        """New games take the places of these."""
        self._observer.forget(games)
        self._forget(games.tolist())

    def _catch_up(
        self, referee: Referee, seats: Array, games: Array, waiting: Array | None
    ) -> None:
        observations = self._observer.untold(referee, seats, games, waiting)
        if observations.size:
            self._tell(observations)

    @abstractmethod
    def _decide(self, positions: Array) -> tuple[bytes, Forfeits]: ...

    @abstractmethod
    def _forget(self, games: Sequence[int]) -> None: ...

    def _tell(self, observations: Array) -> None:  # noqa: B027
        """See `game.observed`."""

    def close(self) -> None:  # noqa: B027
        """End whatever the bot has running."""

    def finish(self) -> None:
        """Close, and make the last check of the limits."""
        self.close()


class RemoteSeat(Seat):
    """A bot that runs apart from the referee."""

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
    def _handshake(self, link: Link) -> None: ...
