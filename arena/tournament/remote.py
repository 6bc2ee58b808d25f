"""What runs on a cluster's worker. It stores nothing."""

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
    """What is the same for all the tasks of a run."""

    id: str
    version: str
    rules: Rules
    limits: Limits
    isolation: Isolation
    runtime: str
    analysis: bool


class Request:
    """A task's arguments. Dask would search a dataclass or a list for tasks of its own."""

    def __init__(self, terms: RunTerms, task: Task, bots: tuple[Entrant, ...]) -> None:
        self.terms, self.task, self.bots = terms, task, bots


class _OpenRun:
    """One run's use of this machine."""

    def __init__(self, terms: RunTerms) -> None:
        _raise_file_limit()
        self.resources = ExitStack()
        launcher = self.resources.enter_context(
            open_launcher(terms.rules, terms.limits, terms.isolation)
        )
        self.worker = Worker(launcher, terms.analysis, reviewed=None)
        self.tasks = 0
        self.timer: threading.Timer | None = None


_open_runs: dict[str, _OpenRun] = {}
_lock = threading.Lock()


def version() -> str:
    """What must be the same on every machine for the results to be."""
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return f"Arena {engine()} on Python {python} with NumPy {numpy.__version__}"


def introduce() -> tuple[str, str]:
    return version(), fingerprints.packages()


def check_version(who: str, theirs: str, wanted: str) -> None:
    if theirs != wanted:
        raise ArenaError(f"{who} has {theirs}, but the run needs {wanted}. Install the same.")


def do(request: Request, *bundles: bytes) -> object:
    """Do a task. The bundles hold the files of its bots."""
    check_version("A worker that joined late", version(), request.terms.version)
    for bot in request.bots:
        _check_needs(bot, request.terms.rules)
    with _opened(request.terms) as worker:
        check_version("A worker", worker.launcher.runtime, request.terms.runtime)
        with _lock:
            for bundle in bundles:
                worker.launcher.hosting.snapshot.unpack(bundle)
        method, arguments = request.task
        return method(worker, *arguments)


def _check_needs(bot: Entrant, rules: Rules) -> None:
    source = bot.source
    if source.kind == "module" and not find_spec(source.package):
        raise ArenaError(
            f"A worker lacks the plugin that {bot.name} comes from, {source.location}."
        )
    if source.command and "/" not in source.command[0] and not shutil.which(source.command[0]):
        raise ArenaError(f"A worker lacks {source.command[0]}, which {bot.name} needs.")
    if bot.info.needs_solution:
        solution_for(rules)  # Under a lock on the cache, so once for each machine.


@contextmanager
def _opened(terms: RunTerms) -> Iterator[Worker]:
    """It closes when idle, so a dead coordinator leaves nothing behind."""
    with _lock:
        if terms.id not in _open_runs:
            _open_runs[terms.id] = _OpenRun(terms)
        opened = _open_runs[terms.id]
        opened.tasks += 1
    try:
        yield opened.worker
    finally:
        with _lock:
            opened.tasks -= 1
            if opened.timer:
                opened.timer.cancel()
            opened.timer = threading.Timer(_IDLE_SECONDS, _close, [terms.id])
            opened.timer.daemon = True
            opened.timer.start()


def _close(terms: str) -> None:
    with _lock:
        if terms in _open_runs and not _open_runs[terms].tasks:
            _open_runs.pop(terms).resources.close()


def _raise_file_limit() -> None:
    """All of a Dask worker's threads talk to their bots from one process."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = min(_OPEN_FILES, hard) if hard > 0 else _OPEN_FILES
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
