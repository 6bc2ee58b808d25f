"""The referee's end of one running bot, be that a process or an instance of the guest."""

import io
import mmap
import os
import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeVar

from arena.game.limits import Limits
from arena.hosting.inside.tracebacks import tidy

Reply = TypeVar("Reply")
Take = Callable[[bytes], tuple[Reply | None, bytes]]
"""From what has come so far, a reply if it holds a whole one, and the rest."""

MAX_LOG_BYTES = 16_384


class Stopped(Exception):
    """The run is over, and a batch still in play is dropped unscored."""


class Link(ABC):
    """Requests and replies under the limits. What the bot prints is kept, and capped."""

    is_repeatable = False
    """Whether the bot would meet its limits at the same points on any machine."""
    mapped: mmap.mmap | bytearray = bytearray()
    """Where a long request can be put, in place of sending it."""

    def __init__(self, limits: Limits, folder: str) -> None:
        """`folder` is the bot's, as it sees it."""
        self.limits, self.folder, self._log = limits, folder, bytearray()

    @abstractmethod
    def exchange(self, request: bytes, take: Take[Reply], seconds: float, moves: int = 0) -> Reply:
        """Send a request, then read until `take` can cut a reply from what has come.

        `seconds` holds for each of its `moves`, or for all of it. `take` raises `ValueError` at
        rubbish. On a `BotProcessFailed`, the bot has been ended.
        """

    @abstractmethod
    def loaded(self, games: int) -> None:
        """From now on, time is thinking time."""

    @abstractmethod
    def end(self) -> tuple[float, float]:
        """End the bot. Gives its seconds of loading, and of thinking."""

    def check_pool(self) -> None:  # noqa: B027
        """After `end`, the last check of its time for all the games."""

    def note(self, printed: bytes) -> None:
        self._log += printed[: MAX_LOG_BYTES + 1 - len(self._log)]

    @property
    def log(self) -> str:
        text = tidy(self._log.decode(errors="replace").replace(os.linesep, "\n"), self.folder)
        if len(self._log) > MAX_LOG_BYTES:
            text += "\n[the rest of this batch's output was dropped]\n"
        return text

    def take_log(self) -> str:
        """All that has been printed by now. The log starts again."""
        text, self._log = self.log, bytearray()
        return text


def pickled(value: object) -> bytes:
    """The same bytes for equal values, on every version of Python: they count towards fuel."""
    pickler = pickle.Pickler(data := io.BytesIO(), 4)
    pickler.fast = True
    pickler.dump(value)
    return data.getvalue()
