"""A Python bot in the referee's own process, for debugging and for learning environments."""

import sys
import time
from bdb import BdbQuit
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout

from arena.game.tables import Array
from arena.hosting.faults import Breakdown
from arena.hosting.inside.answering import Answerer, Forfeits, loading_fault
from arena.hosting.inside.loading import Workspace
from arena.hosting.seats.base import Seat

_INTERRUPTIONS = (KeyboardInterrupt, BdbQuit)
"""In our own process these come from the person at the keyboard, not from the bot."""


class LocalSeat(Seat):
    """It has no limits, and prints to standard error."""

    def load(self) -> None:
        source = self._seating.entrant.source
        self._workspace = Workspace(source, self._host.folder_of(source))
        with loading_here(self._workspace):
            self._answerer = Answerer(self._seating, self._workspace, None, _INTERRUPTIONS)

    def ask(self, positions: Array) -> tuple[bytes, Forfeits]:
        began = time.thread_time()
        with _running_here(self._workspace):
            answer = self._answerer.answer(positions.data.cast("B"))
        self.seconds += time.thread_time() - began
        return answer

    def forget(self, games: Sequence[int]) -> None:
        """New games take the places of these."""
        self._answerer.forget(games)


@contextmanager
def loading_here(workspace: Workspace) -> Iterator[None]:
    """Whatever the bot's code raises becomes a `Breakdown`."""
    try:
        with _running_here(workspace):
            yield
    except _INTERRUPTIONS:
        raise
    except BaseException as error:
        raise Breakdown(loading_fault(error, workspace.folder)) from None


@contextmanager
def _running_here(workspace: Workspace) -> Iterator[None]:
    with workspace.active(), redirect_stdout(sys.stderr):
        yield
