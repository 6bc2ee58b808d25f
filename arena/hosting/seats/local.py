"""A Python bot in the referee's own process, for debugging and for learning environments."""

import sys
import time
from bdb import BdbQuit
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from importlib import invalidate_caches

from arena.game.tables import Array
from arena.hosting.entrant import BotInfo, SeatSpec, Source
from arena.hosting.failures import BotProcessFailed
from arena.hosting.folders import Folders
from arena.hosting.inside.answering import (
    Answerer,
    Forfeits,
    decide_request,
    loading_fault,
    observe_request,
)
from arena.hosting.inside.loading import Workspace, describe
from arena.hosting.inside.tracebacks import left_the_debugger
from arena.hosting.seats.base import Seat


class LocalSeat(Seat):
    """It has no limits, and prints to standard error."""

    def __init__(self, spec: SeatSpec, folders: Folders) -> None:
        super().__init__(spec)
        self._folders, self._held = folders, ExitStack()

    def load(self) -> None:
        began, source = time.thread_time(), self._spec.entrant.source
        self._workspace = self._held.enter_context(_workspace(source, self._folders))
        with _loading(self._workspace):
            self._answerer = Answerer(
                self._spec.order(), self._spec.rules, self._workspace, _raise_if_interrupted
            )
        self.loading = time.thread_time() - began

    def ask(self, positions: Array) -> tuple[bytes, Forfeits]:
        return self._answer(bytes(decide_request(positions, self._spec.entrant.info.batched)))

    def tell(self, observations: Array) -> None:
        self._answer(observe_request(observations))

    def _answer(self, request: bytes) -> tuple[bytes, Forfeits]:
        began = time.thread_time()
        with self._workspace.active(), redirect_stdout(sys.stderr):
            answer = self._answerer.answer(request)
        self.seconds += time.thread_time() - began
        return answer

    def forget(self, games: Sequence[int]) -> None:
        """New games take the places of these."""
        self._answerer.forget(games)

    def close(self) -> None:
        self._held.close()


def describe_here(source: Source, folders: Folders) -> list[BotInfo]:
    """The bots of a source, imported in this process."""
    with _workspace(source, folders) as workspace, _loading(workspace):
        return [describe(bot) for bot in workspace.bots()]


@contextmanager
def _workspace(source: Source, folders: Folders) -> Iterator[Workspace]:
    if not source.in_folder:
        yield Workspace(source.bot_class or source.location)
        return
    folder = folders.take(source.digest)
    invalidate_caches()  # The folder may have held another bot's files.
    try:
        yield Workspace(source.location, str(folder.path))
    finally:
        folders.give_back(folder)


@contextmanager
def _loading(workspace: Workspace) -> Iterator[None]:
    try:
        with workspace.active(), redirect_stdout(sys.stderr):
            yield
    except BaseException as error:
        _raise_if_interrupted(error)
        raise BotProcessFailed(loading_fault(error, workspace.folder)) from None


def _raise_if_interrupted(error: BaseException) -> None:
    """In our own process these come from the person at the keyboard, not from the bot."""
    if isinstance(error, KeyboardInterrupt):
        raise error
    if left_the_debugger(error):
        raise BdbQuit from None
