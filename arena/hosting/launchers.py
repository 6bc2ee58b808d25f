"""Launchers are the one place that starts bots, and there is one for each isolation.

`Launcher` itself is that of isolation `process`. The others build on it, each in a module of its
own that is imported only when a launcher of its kind is made.
"""

import json
import math
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import asdict, dataclass
from functools import lru_cache, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from arena.errors import ArenaError
from arena.game.entrant import BotInfo, Entrant, SeatSpec, Source
from arena.game.limits import Isolation, Limits
from arena.game.rules import Rules
from arena.hosting.channel import Channel
from arena.hosting.folders import COPIED_BYTES, Folder, Folders
from arena.hosting.forking import Service, Supervisor, Supervisors
from arena.hosting.process import StartOrder, can_fork, environment, python_command
from arena.hosting.seats.base import Seat
from arena.hosting.seats.built_in import BuiltInSeat, plays_in_arrays
from arena.hosting.seats.program import ProgramSeat
from arena.hosting.seats.python import PythonSeat, compile_main_file, describe_through
from arena.hosting.snapshot import Snapshot, temporary_snapshot
from arena.solver.cache import cache_dir

_LAUNCHER_CLASSES = {
    Isolation.NONE: "arena.hosting.in_process_launcher:InProcessLauncher",
    Isolation.PROCESS: "arena.hosting.launchers:Launcher",
    Isolation.SANDBOX: "arena.hosting.sandbox_launcher:SandboxLauncher",
    Isolation.WASM: "arena.hosting.wasm.launcher:WasmLauncher",
}


@dataclass(frozen=True)
class Hosting:
    """Holds all that a launcher is made from, so that a worker can make its own."""

    rules: Rules
    limits: Limits
    isolation: Isolation
    snapshot: Snapshot
    secrets: tuple[Path, ...] = ()
    """The sandbox hides these files and folders, wherever they lie."""

    def launcher(self) -> "Launcher":
        """Make a new launcher of the class that belongs to this isolation."""
        launcher_class: type[Launcher] = resolve_name(_LAUNCHER_CLASSES[self.isolation])
        return launcher_class(self)


class SandboxKey(NamedTuple):
    """Says which batches of a bot may share a sandbox: those with equal keys.

    A bot that meets the same dice again does so under another key, and so in another sandbox.
    """

    rotation: int = 0
    retry: object = None
    match: object = None


class Launcher:
    """Starts each bot in a process of its own. Threads may share a launcher."""

    in_this_process = False
    """Whether Python bots run in the caller's process, where a debugger can reach them."""
    own_files_only = False
    """Whether a bot is kept from other bots' files, and from links that lead out of its own."""

    def __init__(self, hosting: Hosting) -> None:
        self.hosting = hosting
        self.stopped = threading.Event()
        """Once set, every thread that is waiting for a bot raises `Stopped`."""
        self.describe_seconds = hosting.limits.load_seconds
        """`describe` lets a source load for this long."""
        self._folders = Folders(hosting.snapshot, self._copied_bytes())
        self._supervisors = Supervisors()
        self._server: Service | None = None
        self._lock = threading.Lock()
        self._bytecode = lru_cache(maxsize=256)(partial(compile_main_file, hosting.snapshot))

    def seat(self, spec: SeatSpec, key: SandboxKey | None = None) -> Seat:
        """Return a bot's seat for one batch. Nothing runs until the seat is loaded."""
        entrant = spec.entrant
        if plays_in_arrays(entrant):
            return BuiltInSeat(spec)
        start = partial(self._start, entrant.source, entrant.info.preload_numpy, key)
        if entrant.source.kind == "program":
            return ProgramSeat(spec, start)
        return PythonSeat(spec, start, self._bytecode)

    def describe(self, source: Source, preload_numpy: bool) -> list[BotInfo]:
        """List a source's bots by importing it in a new process. Raises `BotProcessFailed`."""
        link = self._start(source, preload_numpy, None)
        return describe_through(link, source, self.describe_seconds)

    def start_program(self, source: Source) -> Channel:
        """Run a source's command, in its folder, outside any game."""
        return self._start(source, False, None)

    @property
    def runtime(self) -> str:
        """Return a name for the WebAssembly build that runs the bots, or "" in other isolations.

        That build counts limits in fuel, so runs with the same name give the same results.
        """
        return ""

    def check_programs(self) -> None:
        """Raise `InputError` if no bot in another language can run."""

    def check_command(self, source: Source) -> None:
        """Raise `InputError` if a program's interpreter is installed, but cannot start here."""

    def try_out(self) -> None:
        """Raise `ArenaError` now if no bot could be started."""
        self.describe(Source("module", "arena.strategies.folk:Timid"), preload_numpy=False)

    def shared_generators(self, seed: str) -> AbstractContextManager[None]:
        """Return a context to play in. It seeds the global generators for bots in this process."""
        return nullcontext()

    def prepare_to_fork(self, entrants: Iterable[Entrant]) -> None:
        """Start what forked workers can share, and let go of what they cannot."""
        self._supervisors.close()
        self._folders.close()
        if self.own_files_only:
            return
        if not all(map(plays_in_arrays, entrants)):
            self._fork_server()

    def close(self) -> None:
        self._supervisors.close()
        if self._server:
            self._server.close()
            self._server = None

    def _copied_bytes(self) -> float:
        """Return how many bytes of its files a bot gets as copies. The rest are read-only links."""
        if sys.platform == "win32":  # It could not delete the links.
            return math.inf
        is_root = os.geteuid() == 0
        can_restrain_root = sys.platform == "linux" and not self.in_this_process
        if is_root and not can_restrain_root:  # The bot could write to a read-only file.
            return math.inf
        return COPIED_BYTES

    def _start(self, source: Source, preload_numpy: bool, key: SandboxKey | None) -> Channel:
        """Start a process for a bot, in a folder with its files, and return the channel to it."""
        folder = self._folders.take(source.digest) if source.in_folder else None
        path = folder.path if folder else None
        order = self._start_order(source, folder, path)
        if can_fork():
            new_supervisor = partial(self._new_supervisor, preload_numpy)
            process = self._supervisors.start(preload_numpy, new_supervisor, order)
        else:
            from arena.hosting.spawning import spawn  # A run on Linux never needs it.

            process = spawn(order, self.hosting.rules, self.hosting.snapshot.root)
        give_back = partial(self._folders.give_back, folder) if folder else None
        return Channel(process, self.hosting.limits, str(path or ""), self.stopped, give_back)

    def _start_order(
        self, source: Source, folder: Folder | None, seen_as: Path | None
    ) -> StartOrder:
        """Return the order to start a bot. `seen_as` is the path at which it sees its folder."""
        cwd = seen_as
        if folder and seen_as and source.location not in folder.layout:  # It is a subfolder.
            cwd = seen_as / source.location
        return StartOrder(
            cwd=str(cwd) if cwd else None,
            command=source.command,
            memory_bytes=self.hosting.limits.memory_mb * 2**20,
            shares_files=folder is not None and folder.shares_files,
        )

    def _new_supervisor(self, preload_numpy: bool) -> Supervisor:
        """Get a new supervisor from the fork server, which is replaced once if it fails."""
        try:
            return Supervisor.forked_by(self._fork_server(), preload_numpy)
        except ArenaError:  # Someone may have killed the fork server, so try a new one.
            self._server = None
            return Supervisor.forked_by(self._fork_server(), preload_numpy)

    def _fork_server(self) -> Service:
        """Return the process that supervisors are forked from. The first call starts it."""
        with self._lock:
            if self._server is None:
                command = self._server_command(preload_numpy=False, sandboxed=False)
                self._server = Service(command, environment())
            return self._server

    def _server_command(
        self, preload_numpy: bool, sandboxed: bool, user: int | None = None
    ) -> list[str]:
        """Return the command of a fork server. In a sandbox it becomes `user`, if one is given."""
        setup = json.dumps([asdict(self.hosting.rules), preload_numpy, sandboxed, user])
        return [*python_command("hosting.inside.fork_server"), setup]


@contextmanager
def open_launcher(
    rules: Rules,
    limits: Limits,
    isolation: Isolation,
    secrets: Iterable[Path] = (),
    snapshot: Snapshot | None = None,
) -> Iterator[Launcher]:
    """Open a launcher for the length of a `with` block.

    Nothing that it starts outlives the block. Nor does its snapshot, unless one is given.
    """
    with nullcontext(snapshot) if snapshot else temporary_snapshot() as files:
        hosting = Hosting(rules, limits, isolation, files, (*secrets, cache_dir()))
        with closing(hosting.launcher()) as launcher:
            yield launcher
