"""The two things that a worker does: play a batch, and summarise stored ones."""

import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, BinaryIO, NoReturn

from arena.analysis.mistake_luck import ThrowCosts
from arena.analysis.summary import Analyser, MatchSummary
from arena.errors import DamagedData
from arena.game.entrant import BotInfo, Entrant, Source
from arena.game.referee import Referee
from arena.hosting.batches import Batch
from arena.hosting.launchers import Hosting, Launcher
from arena.hosting.playing import play_batch
from arena.hosting.process import schedule_as_batch
from arena.hosting.seats.built_in import plays_in_arrays
from arena.solver.cache import solution_for
from arena.store.models import StoredBatch, StoredMatch

Task = tuple[Callable[..., Any], tuple[Any, ...]]
"""A task is a method of `Worker` and its arguments."""

HUNG_UP = (EOFError, OSError, pickle.UnpicklingError)
"""A pipe between the coordinator and a worker raises one of these when its other end has gone."""


@dataclass
class Worker:
    """A worker plays batches and summarises them, but stores nothing.

    With `analysis`, its summaries take out the luck.
    """

    launcher: Launcher
    analysis: bool
    reviewed: str | None

    def play(self, batch: Batch) -> StoredBatch:
        return play_batch(self.launcher, batch)

    def summarise(
        self, blocks: Iterable[tuple[StoredMatch, Sequence[StoredBatch], ThrowCosts]]
    ) -> list[MatchSummary | DamagedData]:
        """Return each block's summary, or its error if the stored games are damaged.

        Each block holds the arguments of `Analyser.summarise`.
        """
        summaries: list[MatchSummary | DamagedData] = []
        for block in blocks:
            try:
                summaries.append(self._analyser.summarise(*block))
            except DamagedData as error:
                summaries.append(error)
        return summaries

    def warm_up(self, entrants: Iterable[Entrant], players: int) -> None:
        """Load the compiled code by playing a deal, so that not every worker has to."""
        timid = Entrant("", Source("module", "arena.strategies.folk:Timid"), BotInfo("Timid"))
        others = [timid] * (players - 1)
        array_bots = {bot.origin: bot for bot in entrants if plays_in_arrays(bot)}
        for bot in array_bots.values():
            self.play(Batch("", 1, (bot, *others), 0, range(1)))
        played = [
            self.play(Batch("", 1, (timid, *others), rotation, range(1)))
            for rotation in range(players)
        ]
        keys = tuple(str(seat) for seat in range(players))
        match = StoredMatch(0, 0, keys, 1, 1)
        self._analyser.summarise(match, played, 0.0)
        referee = Referee(self.launcher.hosting.rules, players, bytes(16), range(1))
        referee.columns(referee.to_move)  # Built-in bots are never asked this way.

    @cached_property
    def _analyser(self) -> Analyser:
        rules = self.launcher.hosting.rules
        solution = solution_for(rules) if self.analysis else None
        return Analyser(rules, solution, self.reviewed)


def main() -> None:
    """Run a worker in a new interpreter. It never imports the script that started it."""
    tasks = os.fdopen(os.dup(0), "rb")
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever is printed goes to standard error, and not among the results.
    # On Windows, whatever touches standard input would wait behind the thread that reads tasks.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    hosting: Hosting
    try:
        hosting, analysis, reviewed = pickle.load(tasks)
    except HUNG_UP:
        return
    serve(Worker(hosting.launcher(), analysis, reviewed), tasks, results)


def serve(worker: Worker, tasks: BinaryIO, results: BinaryIO) -> NoReturn:
    """Answer each task with its result or its error, until the coordinator hangs up or dies."""
    inbox: queue.SimpleQueue[Task | None] = queue.SimpleQueue()

    def listen() -> None:
        """Put each arriving task in the inbox. When the coordinator hangs up, stop the worker."""
        with suppress(*HUNG_UP):
            while True:
                inbox.put(pickle.load(tasks))
        worker.launcher.stopped.set()
        inbox.put(None)

    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the coordinator.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        schedule_as_batch()
        threading.Thread(target=listen, daemon=True).start()
        with closing(worker.launcher), suppress(OSError):
            for method, arguments in iter(inbox.get, None):
                try:
                    result = method(worker, *arguments)
                except Exception as error:
                    error.add_note(f"In a worker:\n{traceback.format_exc()}")
                    result = error
                pickle.dump(result, results)
                results.flush()
    except Exception:
        traceback.print_exc()
        sys.stderr.flush()
    finally:
        os._exit(0)
