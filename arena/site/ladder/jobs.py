"""The ladder's work that runs bots. Each job has a process, so that none waits for another."""

import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import Any

from arena.api.finding import open_finder
from arena.config.settings import Settings
from arena.entrants.catalog import Found
from arena.entrants.discovery import examine
from arena.entrants.folder import Outline
from arena.errors import ArenaError, Interrupted
from arena.game.entrant import Entrant, Source
from arena.hosting.process import can_fork
from arena.hosting.snapshot import Snapshot, temporary_snapshot
from arena.site.ladder.scanning import ladder_version
from arena.store.ladders import LadderMatch
from arena.store.store import Store
from arena.tournament.runner import play
from arena.tournament.spec import RunSpec


class Job:
    """Calls `work` with a snapshot of its own. No store may be open when one is made."""

    def __init__(
        self,
        work: Callable[[Snapshot], Any],
        files: Snapshot,
        sources: Iterable[Source],
        is_urgent: bool = True,
    ) -> None:
        """The snapshot starts with these sources, from `files`. Urgent jobs get the cores first."""
        with ExitStack() as stack:
            self.snapshot = stack.enter_context(temporary_snapshot())
            for source in (each for each in sources if each.in_folder):
                self.snapshot.take(files, source.digest)
            context: Any = multiprocessing.get_context("fork" if can_fork() else "spawn")
            self.answer, theirs = context.Pipe(duplex=False)
            with theirs:
                self._process = context.Process(
                    target=_do, args=(work, self.snapshot, theirs, is_urgent)
                )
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


def list_bots(settings: Settings, source: Source, outline: Outline, snapshot: Snapshot) -> Found:
    with open_finder(settings, snapshot) as finder:
        finder.admit(source)
        return examine(finder.launcher, source, outline)


def play_turn(
    settings: Settings, tables: list[list[Entrant]], snapshot: Snapshot
) -> list[LadderMatch]:
    """As one run, whose seed is drawn. So no version meets dice that have been shown."""
    spec = replace(RunSpec.at_tables("ladder", settings, tables), quiet=True)
    versions = {bot.key: ladder_version(bot, settings) for bot in spec.field.entrants}
    began = time.monotonic()
    with (
        open_finder(settings, snapshot) as finder,
        Store(settings.store_path, create=True) as store,
    ):
        finished = play(spec, store, finder.launcher)
    seconds = (time.monotonic() - began) / len(tables)
    return [
        LadderMatch(
            finished.run.id, number, seconds, tuple(versions[key] for key in tally.bots), tally
        )
        for number, tally in enumerate(finished.tallies, start=1)
    ]


def _do(
    work: Callable[[Snapshot], Any], snapshot: Snapshot, answer: Connection, is_urgent: bool
) -> None:
    if hasattr(os, "nice") and not is_urgent:
        os.nice(5)
    if sys.platform == "linux":
        from arena.hosting.inside import linux

        linux.prctl(linux.PDEATHSIG, signal.SIGKILL)
    try:
        answer.send(work(snapshot))
    except ArenaError as error:
        answer.send(error)
    except OSError as error:
        answer.send(ArenaError(str(error)))
