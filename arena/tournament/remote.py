"""What runs on a cluster's worker. It plays batches and stores nothing."""

import io
import os
import shutil
import sys
import tarfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

import numpy

from arena.catalog import versions
from arena.errors import ArenaError
from arena.game.limits import Limits
from arena.game.rules import Rules
from arena.hosting.batches import Batch, PlayedBatch
from arena.hosting.launchers import Host
from arena.hosting.snapshot import place
from arena.hosting.table import play_batch
from arena.solver.cache import cache_dir, solution_for

_IDLE_SECONDS = 10


@dataclass(frozen=True)
class Job:
    id: str
    version: str
    rules: Rules
    limits: Limits
    isolation: str


class Parcel:
    """A task's arguments. Dask would search a dataclass or a list for tasks of its own."""

    def __init__(self, job: Job, batch: Batch, digests: list[str]) -> None:
        self.job, self.batch, self.digests = job, batch, digests


@dataclass
class _Visit:
    """One run's use of this worker."""

    host: Host
    batches: int = 0
    unpacked: set[str] = field(default_factory=set)
    timer: threading.Timer | None = None


_visits: dict[str, _Visit] = {}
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


def pack(snapshot: Path) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", dereference=True) as archive:
        for file in sorted(snapshot.rglob("*")):
            if file.is_file():
                archive.add(file, file.relative_to(snapshot).as_posix())
    return packed.getvalue()


def play(parcel: Parcel, *bundles: bytes) -> PlayedBatch:
    job = parcel.job
    check_version("A worker that joined late", version(), job.version)
    for bot in parcel.batch.seated:
        if bot.source.kind == "module" and not bot.source.built_in:
            _check_plugin(bot.name, bot.source.location)
        if bot.needs_solution:
            solution_for(job.rules)  # Under a lock on the cache, so once for each machine.
    with _visiting(job) as visit:
        with _lock:
            for digest, bundle in zip(parcel.digests, bundles):
                if digest not in visit.unpacked:
                    _unpack(bundle, visit.host.snapshot(digest))
                    visit.unpacked.add(digest)
        for bot in parcel.batch.seated:
            _check_program(bot.name, bot.source.command)
        return play_batch(visit.host, parcel.batch)


def _check_plugin(name: str, location: str) -> None:
    if find_spec(location.split(":")[0].split(".")[0]) is None:
        raise ArenaError(f"A worker lacks the plugin that {name} comes from, {location}.")


def _check_program(name: str, command: tuple[str, ...]) -> None:
    if command and "/" not in command[0] and not shutil.which(command[0]):
        raise ArenaError(f"A worker lacks {command[0]}, which {name} needs.")


def _unpack(bundle: bytes, snapshot: Path) -> None:
    with tarfile.open(fileobj=io.BytesIO(bundle)) as archive:
        for member in archive:
            if contents := archive.extractfile(member):
                file = place(snapshot, member.name)
                file.write_bytes(contents.read())
                file.chmod(member.mode)


@contextmanager
def _visiting(job: Job) -> Iterator[_Visit]:
    """One host for each run. It closes when idle, so a dead coordinator leaves nothing behind."""
    with _lock:
        if job.id not in _visits:
            host = Host(job.rules, job.limits, job.isolation, os.cpu_count() or 1, cache_dir())
            _visits[job.id] = _Visit(host)
        visit = _visits[job.id]
        visit.batches += 1
    try:
        yield visit
    finally:
        with _lock:
            visit.batches -= 1
            if visit.timer:
                visit.timer.cancel()
            visit.timer = threading.Timer(_IDLE_SECONDS, _leave, [job.id])
            visit.timer.daemon = True
            visit.timer.start()


def _leave(job: str) -> None:
    with _lock:
        if job in _visits and not _visits[job].batches:
            _visits.pop(job).host.close()
