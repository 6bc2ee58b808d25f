"""A Python bot in the referee's own process, for debugging and for learning environments."""

import io
import sys
import time
from bdb import BdbQuit
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, redirect_stderr, redirect_stdout
from importlib import invalidate_caches
from traceback import walk_stack

from arena.game.entrant import BotInfo, SeatSpec, Source
from arena.game.packed import Array
from arena.hosting.failures import BotProcessFailed
from arena.hosting.folders import Folders
from arena.hosting.inside.answering import (
    Answerer,
    Forfeits,
    decide_request,
    loading_fault,
    observe_request,
    offers_request,
)
from arena.hosting.inside.closed_book import closed_book
from arena.hosting.inside.loading import Workspace
from arena.hosting.inside.tracebacks import left_the_debugger
from arena.hosting.link import MAX_LOG_BYTES
from arena.hosting.seats.base import Seat
from arena.plugins.manager import plugin_packages


class _KeptOutput(io.StringIO):
    """Keeps what a bot prints, until it enters a debugger, whose prompt must be seen."""

    def __init__(self) -> None:
        super().__init__()
        self._screen = sys.stderr
        self._is_debugged = False

    def write(self, text: str) -> int:
        """Keep printed text, up to a limit. Once a debugger prints, show all of it instead."""
        if not self._is_debugged and _is_in_debugger():
            self._is_debugged = True
            text = self.getvalue() + text
            self.truncate(0)
        if self._is_debugged:
            print(text, end="", file=self._screen, flush=True)
        elif self.tell() < MAX_LOG_BYTES:
            super().write(text[:MAX_LOG_BYTES])
        return len(text)


def _is_in_debugger() -> bool:
    """Whether this call comes from within Python's debugger."""
    stack = walk_stack(sys._getframe())
    return any(frame.f_globals.get("__name__") == "bdb" for frame, _ in stack)


class LocalSeat(Seat):
    """Seats a Python bot in this process, where it has no limits and prints to standard error."""

    def __init__(self, spec: SeatSpec, folders: Folders) -> None:
        super().__init__(spec)
        self._folders = folders
        self._cleanup = ExitStack()
        self._kept: _KeptOutput | None = None

    def printed(self) -> str:
        """Return what the bot has printed since the last call.

        Its output is kept only from the first call on. Until then it goes to standard error.
        """
        kept = self._kept
        self._kept = _KeptOutput()
        return kept.getvalue() if kept else ""

    def load(self) -> None:
        began = time.thread_time()
        source = self._spec.entrant.source
        self._workspace = self._cleanup.enter_context(_workspace(source, self._folders))
        with _loading(self._workspace, source):
            self._answerer = Answerer(
                self._spec.order(), self._spec.rules, self._workspace, _raise_if_interrupted
            )
        self.loading = time.thread_time() - began

    def _decide(self, positions: Array) -> tuple[bytes, Forfeits]:
        return self._answer(bytes(decide_request(positions, self._spec.entrant.info.batched)))

    def _answer_offers(self, offers: Array) -> tuple[bytes, Forfeits]:
        return self._answer(offers_request(offers, self._spec.entrant.info.batched))

    def _tell(self, observations: Array) -> None:
        self._answer(observe_request(observations))

    def _answer(self, request: bytes) -> tuple[bytes, Forfeits]:
        """Have the bot answer a request, with its files importable and its time counted."""
        began = time.thread_time()
        output = self._kept or sys.stderr
        with (
            _active(self._workspace, self._spec.entrant.source),
            redirect_stdout(output),
            redirect_stderr(output),
        ):
            answer = self._answerer.answer(request)
        self.seconds += time.thread_time() - began
        return answer

    def _forget(self, games: Sequence[int]) -> None:
        self._answerer.forget(games)

    def close(self) -> None:
        self._cleanup.close()


def describe_here(source: Source, folders: Folders) -> list[BotInfo]:
    """Import a source in this process, and list its bots."""
    with _workspace(source, folders) as workspace, _loading(workspace, source):
        return workspace.described()


@contextmanager
def _workspace(source: Source, folders: Folders) -> Iterator[Workspace]:
    """Yield the workspace to import a source from, with a folder of its files if it has any."""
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
def _active(workspace: Workspace, source: Source) -> Iterator[None]:
    """Make a bot's files importable in the block, and hide what `closed_book` withholds from it."""
    with (
        closed_book(plugin_packages()) if source.closed_book else nullcontext(),
        workspace.active(),
    ):
        yield


@contextmanager
def _loading(workspace: Workspace, source: Source) -> Iterator[None]:
    """Run the block as a bot's loading, and turn what it raises into `BotProcessFailed`."""
    try:
        with _active(workspace, source), redirect_stdout(sys.stderr):
            yield
    except BaseException as error:
        _raise_if_interrupted(error)
        raise BotProcessFailed(loading_fault(error, workspace.folder)) from None


def _raise_if_interrupted(error: BaseException) -> None:
    """Raise at Ctrl-C or a debugger's `quit`. Here they come from a person, not from the bot."""
    if isinstance(error, KeyboardInterrupt):
        raise error
    if left_the_debugger(error):
        raise BdbQuit from None
