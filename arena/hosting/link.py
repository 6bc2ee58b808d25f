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
"""A `Take` splits what has come so far into a reply, if there is a whole one, and the rest."""

MAX_LOG_BYTES = 16_384


class Stopped(Exception):
    """The run is over, and a batch still in play is dropped unscored."""


class Link(ABC):
    """Exchanges requests and replies under the limits. What the bot prints is kept, and capped."""

    is_repeatable = False
    """Whether the bot would meet its limits at the same points on any machine."""
    mapped: mmap.mmap | bytearray = bytearray()
    """A long request can be put here, in place of being sent."""

    def __init__(self, limits: Limits, folder: str) -> None:
        """Begin with an empty log. `folder` is the path at which the bot sees its files."""
        self.limits = limits
        self.folder = folder
        self._log = bytearray()

    @abstractmethod
    def exchange(self, request: bytes, take: Take[Reply], seconds: float, moves: int = 0) -> Reply:
        """Send a request, then read until `take` can cut a reply from what has come.

        The bot has `seconds` for each of the request's `moves`, or for the whole request if it has
        none. `take` raises `ValueError` at rubbish. On a `BotProcessFailed`, the bot has been
        ended.
        """

    @abstractmethod
    def loaded(self, games: int) -> None:
        """Note that the bot has loaded, to play so many games.

        From now on, its time is thinking.
        """

    @abstractmethod
    def end(self) -> tuple[float, float]:
        """End the bot, and return its seconds of loading and of thinking."""

    def check_pool(self) -> None:  # noqa: B027
        """Check for the last time, after `end`, that the bot kept within its time for all games."""

    def note(self, printed: bytes) -> None:
        """Add what the bot has printed to its log, as far as there is room."""
        self._log += printed[: MAX_LOG_BYTES + 1 - len(self._log)]

    @property
    def log(self) -> str:
        """Return what the bot has printed, without the paths and addresses that differ by run."""
        text = tidy(self._log.decode(errors="replace").replace(os.linesep, "\n"), self.folder)
        if len(self._log) > MAX_LOG_BYTES:
            text += "\n[the rest of this batch's output was dropped]\n"
        return text

    def take_log(self) -> str:
        """Return all that has been printed by now, and start the log again."""
        text = self.log
        self._log = bytearray()
        return text


def pickled(value: object) -> bytes:
    """Pickle equal values to the same bytes on every Python, since they count towards fuel."""
    data = io.BytesIO()
    pickler = pickle.Pickler(data, protocol=4)
    pickler.fast = True
    pickler.dump(value)
    return data.getvalue()
