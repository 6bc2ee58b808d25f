"""A bot at the table, wherever its code runs."""

from abc import ABC, abstractmethod

from arena.game.tables import Array
from arena.hosting.channel import Channel
from arena.hosting.inside.answering import Forfeits, Seating
from arena.hosting.launchers import Host, Sitting


class Seat(ABC):
    """`load`, `ask` and `settle` raise `Breakdown` when the bot cannot go on."""

    seconds = 0.0
    """Thinking time, known after `close`."""
    log = ""

    def __init__(self, host: Host, seating: Seating, sitting: Sitting = Sitting()) -> None:
        self._host, self._seating, self._sitting = host, seating, sitting

    @abstractmethod
    def load(self) -> None: ...

    @abstractmethod
    def ask(self, positions: Array) -> tuple[bytes, Forfeits]:
        """A move for each of the referee's positions, and the reasons for any forfeits."""

    def close(self) -> None:  # noqa: B027
        """End whatever the bot has running."""

    def settle(self) -> None:
        """Close, and make the last check of the limits."""
        self.close()


class RemoteSeat(Seat):
    """A bot in a process of its own."""

    _channel: Channel | None = None

    def load(self) -> None:
        entrant = self._seating.entrant
        self._channel = self._host.start(entrant.source, entrant.preload_numpy, self._sitting)
        self._greet(self._channel)
        self._channel.watch.loaded(self._seating.games)

    def ask(self, positions: Array) -> tuple[bytes, Forfeits]:
        assert self._channel
        limits, batched = self._host.limits, self._seating.entrant.batched
        seconds = limits.call_seconds(positions.shape[1]) if batched else limits.move_seconds
        return self._ask(self._channel, positions, seconds)

    def close(self) -> None:
        if self._channel:
            self.seconds = self._channel.watch.thinking(self._channel.close().seconds)
            self.log = self._channel.log

    def settle(self) -> None:
        assert self._channel
        self.close()
        self._channel.watch.check_pool(self._channel.close().seconds)

    @abstractmethod
    def _greet(self, channel: Channel) -> None: ...

    @abstractmethod
    def _ask(
        self, channel: Channel, positions: Array, seconds: float
    ) -> tuple[bytes, Forfeits]: ...
