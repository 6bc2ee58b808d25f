"""What runs on a cluster's worker. It stores nothing."""

import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec

import numpy

from arena.catalog import versions
from arena.errors import ArenaError
from arena.game.limits import Isolation, Limits
from arena.game.rules import Rules
from arena.hosting.entrant import Entrant
from arena.hosting.launchers import open_launcher
from arena.solver.cache import solution_for
from arena.tournament.worker import Task, Worker

_IDLE_SECONDS = 10
_OPEN_FILES = 10_240


@dataclass(frozen=True)
class Job:
    """What is the same for all the tasks of a run."""

    id: str
    version: str
    rules: Rules
    limits: Limits
    isolation: Isolation
    analysis: bool


class Request:
    """A task's arguments. Dask would search a dataclass or a list for tasks of its own."""

    def __init__(self, job: Job, task: Task, bots: tuple[Entrant, ...]) -> None:
        self.job, self.task, self.bots = job, task, bots


class _OpenJob:
    """One run's use of this machine."""

    def __init__(self, job: Job) -> None:
        _raise_file_limit()
        self.resources = ExitStack()
        launcher = self.resources.enter_context(open_launcher(job.rules, job.limits, job.isolation))
        self.worker = Worker(launcher, job.analysis, reviewed=None)
        self.tasks = 0
        self.timer: threading.Timer | None = None


_open_jobs: dict[str, _OpenJob] = {}
_lock = threading.Lock()


def version() -> str:
    """What must be the same on every machine for the results to be."""
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return f"Arena {versions.engine()} on Python {python} with NumPy {numpy.__version__}"


def introduce() -> tuple[str, str]:
    return version(), versions.packages()


def check_version(who: str, theirs: str, wanted: str) -> None:
    if theirs != wanted:
        raise ArenaError(f"{who} has {theirs}, but the run needs {wanted}. Install the same.")


def do(request: Request, *bundles: bytes) -> object:
    """Do a task. The bundles hold the files of its bots."""
    check_version("A worker that joined late", version(), request.job.version)
    for bot in request.bots:
        _check_needs(bot, request.job.rules)
    with _opened(request.job) as worker:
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
def _opened(job: Job) -> Iterator[Worker]:
    """It closes when idle, so a dead coordinator leaves nothing behind."""
    with _lock:
        if job.id not in _open_jobs:
            _open_jobs[job.id] = _OpenJob(job)
        opened = _open_jobs[job.id]
        opened.tasks += 1
    try:
        yield opened.worker
    finally:
        with _lock:
            opened.tasks -= 1
            if opened.timer:
                opened.timer.cancel()
            opened.timer = threading.Timer(_IDLE_SECONDS, _close, [job.id])
            opened.timer.daemon = True
            opened.timer.start()


def _close(job: str) -> None:
    with _lock:
        if job in _open_jobs and not _open_jobs[job].tasks:
            _open_jobs.pop(job).resources.close()


def _raise_file_limit() -> None:
    """All of a Dask worker's threads talk to their bots from one process."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = min(_OPEN_FILES, hard) if hard > 0 else _OPEN_FILES
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
