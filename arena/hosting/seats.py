"""A bot at the table, wherever its code runs."""

import json
import pickle
import sys
import time
from abc import ABC, abstractmethod
from bdb import BdbQuit
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from typing import Any

from arena.game import moves
from arena.game.tables import Array
from arena.hosting.channel import Channel
from arena.hosting.entrant import Source
from arena.hosting.faults import MEMORY, PROTOCOL, Breakdown, Fault
from arena.hosting.host import Host
from arena.hosting.inside.answering import Answerer, Engagement, Forfeits, loading_fault
from arena.hosting.inside.child import LENGTH, MAGIC, REPLY
from arena.hosting.inside.loading import Workspace
from arena.hosting.watch import out_of_memory

INTERRUPTIONS = (KeyboardInterrupt, BdbQuit)
"""In our own process these come from the person at the keyboard, not from the bot."""


class Seat(ABC):
    """`load`, `ask` and `settle` raise `Breakdown` when the bot cannot go on."""

    seconds = 0.0
    """Thinking time, known after `close`."""
    log = ""

    def __init__(self, host: Host, engagement: Engagement, occasion: Hashable = None) -> None:
        self._host, self._engagement, self._occasion = host, engagement, occasion

    @abstractmethod
    def load(self) -> None: ...

    @abstractmethod
    def ask(self, positions: Array) -> tuple[bytes, Forfeits]:
        """A move for each of the referee's positions, and the reasons for any forfeits."""

    @abstractmethod
    def forget(self, games: Sequence[int]) -> None:
        """New games take the places of these."""

    def close(self) -> None:  # noqa: B027
        """End whatever the bot has running."""

    def settle(self) -> None:
        """Close, and make the last check of the limits."""
        self.close()


class LocalSeat(Seat):
    """A Python bot in this process, with no limits. It prints to standard error."""

    def load(self) -> None:
        source = self._engagement.entrant.source
        self._workspace = Workspace(source, self._host.folder_of(source))
        try:
            with running_here(self._workspace):
                self._answerer = Answerer(self._engagement, self._workspace, None, INTERRUPTIONS)
        except INTERRUPTIONS:
            raise
        except BaseException as error:
            raise Breakdown(loading_fault(error, self._workspace.folder)) from None

    def ask(self, positions: Array) -> tuple[bytes, Forfeits]:
        began = time.thread_time()
        with running_here(self._workspace):
            answer = self._answerer.answer(positions.data.cast("B"))
        self.seconds += time.thread_time() - began
        return answer

    def forget(self, games: Sequence[int]) -> None:
        self._answerer.forget(games)


@contextmanager
def running_here(workspace: Workspace) -> Iterator[None]:
    with workspace.active(), redirect_stdout(sys.stderr):
        yield


class RemoteSeat(Seat):
    """A bot in a process of its own."""

    _channel: Channel | None = None

    def load(self) -> None:
        entrant = self._engagement.entrant
        self._channel = self._host.start(entrant.source, entrant.heavy, self._occasion)
        self._greet(self._channel)
        self._channel.watch.loaded(self._engagement.games)

    def ask(self, positions: Array) -> tuple[bytes, Forfeits]:
        assert self._channel
        limits, batched = self._host.limits, self._engagement.entrant.batched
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


class PythonSeat(RemoteSeat):
    """The referee's end of `inside.child`."""

    def forget(self, games: Sequence[int]) -> None:
        raise TypeError("A bot's process plays one batch of games and no more.")

    def _greet(self, channel: Channel) -> None:
        give_order(self._host, channel, self._engagement.entrant.source, self._engagement)

    def _ask(self, channel: Channel, positions: Array, seconds: float) -> tuple[bytes, Forfeits]:
        codes, notes = channel.exchange(_frame(positions.tobytes()), _take_frame, seconds)
        try:
            if len(codes) != positions.shape[1]:
                raise ValueError
            return codes, _forfeits(notes, positions) if notes else []
        except (ValueError, TypeError):
            raise Breakdown(_RUBBISH) from None


_RUBBISH = Fault(PROTOCOL, "broke the protocol: it wrote rubbish to the referee's channel")


def give_order(host: Host, channel: Channel, source: Source, engagement: Engagement | None) -> Any:
    """Have a new process load a bot or, with no engagement, list the bots of a source."""
    order = _frame(pickle.dumps((source, channel.folder, engagement)))
    _, notes = channel.exchange(order, _take_frame, host.limits.load_seconds)
    if isinstance(notes, dict) and "failed" in notes:
        try:
            fault = Fault.from_bot(notes["failed"])
        except ValueError:
            fault = _RUBBISH
        raise Breakdown(explain_memory(host, fault))
    return notes


def explain_memory(host: Host, fault: Fault) -> Fault:
    limited = fault.kind == MEMORY and host.isolation != "none"
    return replace(fault, message=out_of_memory(host.limits).message) if limited else fault


def _forfeits(notes: Any, positions: Array) -> Forfeits:
    asked = set(positions[moves.GAME].tolist())
    forfeits = [(Fault.from_bot(note), [int(game) for game in games]) for note, games in notes]
    if not all(games and asked.issuperset(games) for _, games in forfeits):
        raise ValueError
    return forfeits


def _frame(payload: bytes) -> bytes:
    return LENGTH.pack(len(payload)) + payload


def _take_frame(received: bytearray) -> tuple[bytes, Any] | None:
    if not MAGIC.startswith(received[: len(MAGIC)]):
        raise Breakdown(_RUBBISH)
    if len(received) < REPLY.size:
        return None
    _, codes, notes = REPLY.unpack_from(received)
    middle = REPLY.size + codes
    if len(received) < middle + notes:
        return None
    frame = bytes(received[: middle + notes])
    del received[: middle + notes]
    return frame[REPLY.size : middle], json.loads(frame[middle:]) if notes else None
