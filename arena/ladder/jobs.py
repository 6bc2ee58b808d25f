"""The ladder's work that runs bots. Each job has a process, so that none waits for another."""

import multiprocessing
import signal
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import Any

from arena.catalog.catalog import Found
from arena.catalog.discovery import examine
from arena.catalog.folder import Names
from arena.config.spec import RunSpec, Settings, open_finder
from arena.errors import ArenaError, Interrupted
from arena.events import Event, listening
from arena.hosting.entrant import Entrant, Source
from arena.hosting.process import can_fork
from arena.hosting.snapshot import Snapshot, temporary_snapshot
from arena.ladder.field import version_of
from arena.store.ladders import LadderMatch
from arena.store.store import Store
from arena.tournament.events import MatchFinished
from arena.tournament.runner import play


class Job:
    """Calls `work` with a snapshot of its own. No store may be open when one is made."""

    def __init__(
        self, work: Callable[[Snapshot], Any], files: Snapshot, sources: Iterable[Source]
    ) -> None:
        """The snapshot starts with these sources, from `files`."""
        with ExitStack() as stack:
            self.snapshot = stack.enter_context(temporary_snapshot())
            for source in (each for each in sources if each.in_folder):
                self.snapshot.take(files, source.digest)
            context: Any = multiprocessing.get_context("fork" if can_fork() else "spawn")
            self.answer, theirs = context.Pipe(duplex=False)
            with theirs:
                self._process = context.Process(target=_do, args=(work, self.snapshot, theirs))
                self._process.start()
            self._began, self._held = time.monotonic(), stack.pop_all()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    @property
    def is_done(self) -> bool:
        return bool(not self._process.is_alive() or self.answer.poll())

    def result(self) -> Any:
        """Of a job that is done. Raises what it raised, or `Interrupted` if it died."""
        result: Any = Interrupted("The process that was running a bot died.")
        with suppress(EOFError, OSError):
            result = self.answer.recv() if self.answer.poll() else result
        if isinstance(result, ArenaError):
            raise result
        return result

    def close(self) -> None:
        """Its workers and their bots end with it."""
        self._process.kill()
        self._process.join()
        self._process.close()
        self.answer.close()
        self._held.close()


def list_bots(settings: Settings, source: Source, names: Names, snapshot: Snapshot) -> Found:
    with open_finder(settings, snapshot=snapshot) as finder:
        return examine(finder.launcher, source, names)


def play_turn(
    settings: Settings, tables: list[list[Entrant]], snapshot: Snapshot
) -> list[LadderMatch]:
    """As one run, whose seed is drawn. So no version meets dice that have been shown."""
    spec = replace(RunSpec.at_tables(settings, "ladder", tables), quiet=True)
    versions = {bot.name: version_of(bot, settings) for bot in spec.entrants}
    began, finished = time.monotonic(), list[MatchFinished]()

    def listen(event: Event) -> None:
        if isinstance(event, MatchFinished):
            finished.append(event)

    with (
        open_finder(settings, snapshot=snapshot) as finder,
        Store(settings.store_path, create=True) as store,
        listening(listen),
    ):
        run = play(spec, store, finder.launcher).run
    seconds = (time.monotonic() - began) / len(tables)
    for each in finished:
        each.tally.bots = tuple(versions[name] for name in each.tally.bots)
    return [LadderMatch(run.id, each.match.number, seconds, each.tally) for each in finished]


def _do(work: Callable[[Snapshot], Any], snapshot: Snapshot, answer: Connection) -> None:
    if sys.platform == "linux":
        from arena.hosting.inside import linux

        linux.prctl(linux.PDEATHSIG, signal.SIGKILL)
    try:
        answer.send(work(snapshot))
    except ArenaError as error:
        answer.send(error)
    except OSError as error:
        answer.send(ArenaError(str(error)))
