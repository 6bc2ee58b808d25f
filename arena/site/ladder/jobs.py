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
    """A process that calls `work` with a snapshot of its own.

    No store may be open when a job is made, since it may fork.
    """

    def __init__(
        self,
        work: Callable[[Snapshot], Any],
        files: Snapshot,
        sources: Iterable[Source],
        is_urgent: bool = True,
    ) -> None:
        """Start the process. Urgent jobs get the cores first.

        The job's snapshot starts with `sources`, which are taken from `files`.
        """
        with ExitStack() as stack:
            self.snapshot = stack.enter_context(temporary_snapshot())
            for source in sources:
                if source.in_folder:
                    self.snapshot.take(files, source.digest)
            context: Any = multiprocessing.get_context("fork" if can_fork() else "spawn")
            self.answer, sending_end = context.Pipe(duplex=False)
            with sending_end:
                self._process = context.Process(
                    target=_run_in_process, args=(work, self.snapshot, sending_end, is_urgent)
                )
                self._process.start()
            self._began = time.monotonic()
            self._cleanup = stack.pop_all()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    @property
    def is_done(self) -> bool:
        return bool(not self._process.is_alive() or self.answer.poll())

    def result(self) -> Any:
        """Return the result of a job that is done.

        It raises what the job raised, or `Interrupted` if the process died.
        """
        result: Any = Interrupted("The process that was running a bot died.")
        with suppress(EOFError, OSError):
            if self.answer.poll():
                result = self.answer.recv()
        if isinstance(result, ArenaError):
            raise result
        return result

    def close(self) -> None:
        """End the job. Its workers and their bots end with it."""
        self._process.kill()
        self._process.join()
        self._process.close()
        self.answer.close()
        self._cleanup.close()


def list_bots(settings: Settings, source: Source, outline: Outline, snapshot: Snapshot) -> Found:
    """Load a submission, and return the bots that it has or why they cannot be loaded."""
    with open_finder(settings, snapshot) as finder:
        finder.admit(source)
        return examine(finder.launcher, source, outline)


def play_turn(
    settings: Settings, tables: list[list[Entrant]], snapshot: Snapshot
) -> list[LadderMatch]:
    """Play a match at each table, all as one run.

    The run draws its own seed, so no version meets dice that have been shown.
    """
    spec = replace(RunSpec.at_tables("ladder", settings, tables), quiet=True)
    versions = {bot.key: ladder_version(bot, settings) for bot in spec.field.entrants}
    began = time.monotonic()
    with (
        open_finder(settings, snapshot) as finder,
        Store(settings.store_path, create=True) as store,
    ):
        finished = play(spec, store, finder.launcher)
    seconds_a_match = (time.monotonic() - began) / len(tables)
    matches = []
    for number, tally in enumerate(finished.tallies, start=1):
        seated = tuple(versions[key] for key in tally.bots)
        matches.append(LadderMatch(finished.run.id, number, seconds_a_match, seated, tally))
    return matches


def _run_in_process(
    work: Callable[[Snapshot], Any], snapshot: Snapshot, answer: Connection, is_urgent: bool
) -> None:
    """Do the work in the job's own process, and send back its result or its error."""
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
