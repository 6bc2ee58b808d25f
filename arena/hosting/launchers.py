"""The one place that starts bots, under one run's rules, limits and isolation."""

import json
import os
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Hashable, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

import psutil

from arena.errors import ArenaError
from arena.game.limits import Limits
from arena.game.rules import Rules
from arena.hosting import sandbox
from arena.hosting.channel import Channel
from arena.hosting.cores import Cores
from arena.hosting.entrant import Source
from arena.hosting.faults import MEMORY, Fault
from arena.hosting.forking import Warden, Wardens
from arena.hosting.heap import reuse_freed_memory
from arena.hosting.inside.answering import NO_GAME
from arena.hosting.inside.child import MARKER
from arena.hosting.monitor import out_of_memory
from arena.hosting.process import environment, python_command
from arena.hosting.spawning import spawn

_IDLE_WARDENS_PER_WORKER = 12


class Stopped(Exception):
    """The run is over, and a batch still in play is dropped unscored."""


class Sitting(NamedTuple):
    """A bot that meets the same dice again does so at another sitting."""

    rotation: int = 0
    retry: Hashable = None


class Host:
    """Holds the snapshots of the bots' files and the idle wardens. Threads may share it."""

    def __init__(
        self,
        rules: Rules,
        limits: Limits = Limits(),
        isolation: str = "process",
        workers: int = 1,
        cache: Path = Path(os.devnull),
        secrets: Sequence[Path] = (),
    ) -> None:
        """`cache` is the solver's. The sandbox hides `secrets` wherever they lie."""
        if isolation == "sandbox":
            sandbox.find_bubblewrap()
        self.rules, self.limits, self.isolation = rules, limits, isolation
        self.workers = 1 if isolation == "none" else workers
        reuse_freed_memory()
        _clear_abandoned_folders()
        self._root = Path(tempfile.mkdtemp(prefix=f"arena-run-{os.getpid()}-")).resolve()
        self._cache, self._secrets = cache, [*secrets, cache, self._root, Path.home(), Path.cwd()]
        self._wardens = Wardens(_IDLE_WARDENS_PER_WORKER * workers)
        self.cores = Cores()
        self._markers = count()
        self._stopped = threading.Event()

    def dismiss(self, pool: Executor) -> None:
        """Shut a pool down, making each of its threads that is talking to a bot raise `Stopped`."""
        self._stopped.set()
        pool.shutdown(cancel_futures=True)
        self._stopped.clear()

    def close(self) -> None:
        self._stopped.set()
        self._wardens.close()
        shutil.rmtree(self._root, ignore_errors=True)

    def snapshot(self, digest: str) -> Path:
        """The folder that stands in for the bots folder, for the bots with this digest."""
        return self._root / digest / "bots"

    def folder_of(self, source: Source) -> Path | None:
        return self.snapshot(source.digest) if source.in_folder else None

    def start(
        self, source: Source, preload_numpy: bool = False, sitting: Sitting = Sitting()
    ) -> Channel:
        """A fresh process. In the sandbox, only built-in bots keep a warden between sittings."""
        self._check_running()
        folder = self.folder_of(source)
        if folder and self.isolation == "sandbox":
            folder = sandbox.FOLDER
        cwd = folder
        if folder and (self.snapshot(source.digest) / source.location).is_dir():
            cwd = folder / source.location
        memory = self.limits.memory_mb * 2**20
        order = {"cwd": cwd and str(cwd), "command": source.command, "memory": memory}
        path = self._root / f"marker-{next(self._markers)}"
        marker = path.open("a+b", buffering=0)
        marker.write(MARKER.pack(NO_GAME))
        if self.isolation == "sandbox" or (sys.platform == "linux" and hasattr(os, "fork")):
            kind = self._warden_kind(source, preload_numpy, sitting)
            process = self._wardens.start(
                kind, lambda: self._new_warden(source, preload_numpy), order, marker.fileno()
            )
        else:
            process = spawn(order, path)
        return Channel(process, marker, self.limits, folder, self._check_running)

    def explain(self, fault: Fault) -> Fault:
        """A bot's own `MemoryError` does not say that a limit caused it."""
        limited = fault.kind == MEMORY and self.isolation != "none"
        return replace(fault, message=out_of_memory(self.limits).message) if limited else fault

    def _warden_kind(self, source: Source, preload_numpy: bool, sitting: Sitting) -> Hashable:
        """Bots of the same kind can be forked from the same warden."""
        if self.isolation != "sandbox":
            return preload_numpy, preload_numpy and source.built_in
        if source.built_in:
            return preload_numpy, "built-in"
        return preload_numpy, source, sitting

    def _new_warden(self, source: Source, preload_numpy: bool) -> Warden:
        sandboxed = self.isolation == "sandbox"
        setup = {"rules": asdict(self.rules), "preload_numpy": preload_numpy, "sandbox": sandboxed}
        setup["built_in"] = source.built_in
        setup["user"] = sandbox.user() if sandboxed else None
        command = [*python_command("supervisor"), json.dumps(setup)]
        if not sandboxed:
            return Warden(command, environment(), sandboxed)
        walls = sandbox.command(source, self.folder_of(source), self._cache, self._secrets)
        try:
            return Warden([*walls, *command], sandbox.environment(source), sandboxed)
        except ArenaError as error:
            raise ArenaError(f"{error}\n{sandbox.ADVICE}") from None

    def _check_running(self) -> None:
        if self._stopped.is_set():
            raise Stopped


def _clear_abandoned_folders() -> None:
    """A killed run cannot remove its own."""
    for folder in Path(tempfile.gettempdir()).glob("arena-run-*-*"):
        with suppress(OSError, ValueError, OverflowError):
            owner = int(folder.name.split("-")[2])
            # A run in another container may share this folder, but not our process ids.
            if not psutil.pid_exists(owner) and folder.stat().st_mtime < time.time() - 3600:
                shutil.rmtree(folder)
