"""What every seat can do, and what those in a process of their own share."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from arena.game.tables import Array
from arena.hosting.channel import Channel
from arena.hosting.entrant import SeatSpec
from arena.hosting.inside.answering import Forfeits


class Seat(ABC):
    """`load`, `ask`, `tell` and `finish` raise `BotProcessFailed` when the bot cannot go on."""

    seconds = 0.0
    """CPU time spent thinking. This and the next two are known after `close`."""
    loading = 0.0
    log = ""

    def __init__(self, spec: SeatSpec) -> None:
        self._spec, self.observes = spec, spec.entrant.info.observes

    @abstractmethod
    def load(self) -> None:
        """Get ready to play."""

    @abstractmethod
    def ask(self, positions: Array) -> tuple[bytes, Forfeits]:
        """A move for each of the referee's positions, and the reasons for any forfeits."""

    def tell(self, observations: Array) -> None:  # noqa: B027
        """For a bot that `observes`. See `game.observed`."""

    def close(self) -> None:  # noqa: B027
        """End whatever the bot has running."""

    def finish(self) -> None:
        """Close, and make the last check of the limits."""
        self.close()


class RemoteSeat(Seat):
    """A bot in a process of its own."""

    _channel: Channel | None = None

    def __init__(self, spec: SeatSpec, start: Callable[[], Channel]) -> None:
        super().__init__(spec)
        self._start = start

    def load(self) -> None:
        self._channel = self._start()
        self._handshake(self._channel)
        self._channel.monitor.loaded(self._spec.games)

    def close(self) -> None:
        if self._channel:
            self.loading, self.seconds = self._channel.monitor.split(self._channel.close().seconds)
            self.log = self._channel.log

    def finish(self) -> None:
        assert self._channel
        self.close()
        self._channel.monitor.check_pool(self._channel.close().seconds)

    @abstractmethod
    def _handshake(self, channel: Channel) -> None: ...
