"""The code that runs on a cluster's worker. It stores nothing."""

import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec

import numpy

from arena.entrants import fingerprints
from arena.errors import ArenaError
from arena.game.entrant import Entrant
from arena.game.limits import Isolation, Limits
from arena.game.rules import Rules
from arena.hosting.launchers import open_launcher
from arena.solver.cache import solution_for
from arena.tournament.worker import Task, Worker
from arena.version import engine

_IDLE_SECONDS = 10
_OPEN_FILES = 10_240


@dataclass(frozen=True)
class RunTerms:
    """The settings that all the tasks of a run share."""

    id: str
    version: str
    rules: Rules
    limits: Limits
    isolation: Isolation
    runtime: str
    analysis: bool


class RemoteTask:
    """A task, with what a cluster's worker must know to do it.

    It is a plain class, since Dask would search a dataclass or a list for tasks of its own.
    """

    def __init__(self, terms: RunTerms, task: Task, bots: tuple[Entrant, ...]) -> None:
        self.terms = terms
        self.task = task
        self.bots = bots


class _OpenRun:
    """The worker and the launcher that one run has open on this machine."""

    def __init__(self, terms: RunTerms) -> None:
        _raise_file_limit()
        self.resources = ExitStack()
        launcher = self.resources.enter_context(
            open_launcher(terms.rules, terms.limits, terms.isolation)
        )
        self.worker = Worker(launcher, terms.analysis, reviewed=None)
        self.tasks_under_way = 0
        self.timer: threading.Timer | None = None


_open_runs: dict[str, _OpenRun] = {}
_lock = threading.Lock()


def version() -> str:
    """Return the versions that must be the same on every machine, or the results could differ."""
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return f"Arena {engine()} on Python {python} with NumPy {numpy.__version__}"


def introduce() -> tuple[str, str]:
    """Return this machine's versions, and a fingerprint of its installed packages."""
    return version(), fingerprints.packages()


def check_version(who: str, theirs: str, wanted: str) -> None:
    """Raise an error if the worker that `who` names has other versions than the run needs."""
    if theirs != wanted:
        raise ArenaError(
            f"{who} has {theirs}, but the run needs {wanted}. "
            "Install the same versions on every machine."
        )


def do_task(remote_task: RemoteTask, *bundles: bytes) -> object:
    """Do a task. The bundles hold the files of its bots."""
    check_version("A worker that joined late", version(), remote_task.terms.version)
    for bot in remote_task.bots:
        _check_needs(bot, remote_task.terms.rules)
    with _opened(remote_task.terms) as worker:
        check_version("A worker", worker.launcher.runtime, remote_task.terms.runtime)
        with _lock:
            for bundle in bundles:
                worker.launcher.hosting.snapshot.unpack(bundle)
        method, arguments = remote_task.task
        return method(worker, *arguments)


def _check_needs(bot: Entrant, rules: Rules) -> None:
    """Raise an error if this machine lacks the bot's plugin or program.

    If the bot reads the solved game, the game is solved now.
    """
    source = bot.source
    if source.kind == "module" and not find_spec(source.package):
        raise ArenaError(
            f"A worker lacks the plugin that {bot.name} comes from, {source.location}."
        )
    if source.command:
        program = source.command[0]
        if "/" not in program and not shutil.which(program):
            raise ArenaError(f"A worker lacks {program}, which {bot.name} needs.")
    if bot.info.needs_solution:
        solution_for(rules)  # Under a lock on the cache, so once for each machine.


@contextmanager
def _opened(terms: RunTerms) -> Iterator[Worker]:
    """Yield the run's worker on this machine, opening it if need be.

    It closes when it has been idle for a while, so a dead coordinator leaves nothing behind.
    """
    with _lock:
        if terms.id not in _open_runs:
            _open_runs[terms.id] = _OpenRun(terms)
        opened = _open_runs[terms.id]
        opened.tasks_under_way += 1
    try:
        yield opened.worker
    finally:
        with _lock:
            opened.tasks_under_way -= 1
            if opened.timer:
                opened.timer.cancel()
            opened.timer = threading.Timer(_IDLE_SECONDS, _close_if_idle, [terms.id])
            opened.timer.daemon = True
            opened.timer.start()


def _close_if_idle(run_id: str) -> None:
    """Close a run's launcher on this machine, unless one of the run's tasks is under way."""
    with _lock:
        if run_id in _open_runs and not _open_runs[run_id].tasks_under_way:
            _open_runs.pop(run_id).resources.close()


def _raise_file_limit() -> None:
    """Allow more open files, since all of a Dask worker's threads talk to bots from one process."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = min(_OPEN_FILES, hard) if hard > 0 else _OPEN_FILES
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
