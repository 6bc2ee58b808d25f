"""The one place that starts bots. There is a launcher for each isolation."""

import json
import math
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from dataclasses import asdict, dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from arena.errors import ArenaError, InputError
from arena.game.entrant import BotInfo, Entrant, SeatSpec, Source
from arena.game.faults import NOT_IN_WASM, Fault
from arena.game.limits import Isolation, Limits
from arena.game.rules import Rules
from arena.hosting import bubblewrap, sandbox
from arena.hosting.channel import Channel
from arena.hosting.failures import BotProcessFailed
from arena.hosting.folders import COPIED_BYTES, Folder, Folders
from arena.hosting.forking import Service, Supervisor, Supervisors
from arena.hosting.inside.seeding import borrowed_globals
from arena.hosting.link import Link
from arena.hosting.process import CANNOT_RUN, StartOrder, can_fork, environment, python_command
from arena.hosting.seats.base import Seat
from arena.hosting.seats.built_in import BuiltInSeat, plays_in_arrays
from arena.hosting.seats.local import LocalSeat, describe_here
from arena.hosting.seats.program import ProgramSeat
from arena.hosting.seats.python import PythonSeat, compile_main_file, describe_through
from arena.hosting.snapshot import Snapshot, temporary_snapshot
from arena.hosting.spawning import spawn
from arena.hosting.wasm import runtime
from arena.hosting.wasm.files import files_of
from arena.solver.cache import cache_dir

if TYPE_CHECKING:
    from arena.hosting.wasm.guest import Guest


@dataclass(frozen=True)
class Hosting:
    """All that a launcher is made from, so that a worker can make its own."""

    rules: Rules
    limits: Limits
    isolation: Isolation
    snapshot: Snapshot
    secrets: tuple[Path, ...] = ()
    """The sandbox hides these, wherever they lie."""

    def launcher(self) -> "Launcher":
        return _LAUNCHERS[self.isolation](self)


class SandboxKey(NamedTuple):
    """A bot that meets the same dice again does so under another key, and so in another sandbox."""

    rotation: int = 0
    retry: object = None
    match: object = None


class Launcher:
    """Isolation `process`, and what the others build on. Threads may share a launcher."""

    in_this_process = False
    """Whether Python bots run in the caller's process, where a debugger can reach them."""
    own_files_only = False
    """Whether a bot is kept from other bots' files, and from links that lead out of its own."""

    def __init__(self, hosting: Hosting) -> None:
        self.hosting = hosting
        self.stopped = threading.Event()
        """Once set, every thread that is waiting for a bot raises `Stopped`."""
        self.describe_seconds = hosting.limits.load_seconds
        """How long `describe` lets a source load."""
        self.not_described: dict[str, tuple[Fault, str]] = {}
        """By location, the fault and the log of each source that `describe` has failed on."""
        self._folders = Folders(hosting.snapshot, self._copied_bytes())
        self._supervisors = Supervisors()
        self._server: Service | None = None
        self._lock = threading.Lock()
        self._bytecode = lru_cache(maxsize=256)(partial(compile_main_file, hosting.snapshot))

    def seat(self, spec: SeatSpec, key: SandboxKey | None = None) -> Seat:
        """A seat for one batch. Nothing runs until it is loaded."""
        entrant = spec.entrant
        if plays_in_arrays(entrant):
            return BuiltInSeat(spec)
        if self.in_this_process and entrant.source.kind != "program":
            return LocalSeat(spec, self._folders)
        start = partial(self._start, entrant.source, entrant.info.preload_numpy, key)
        if entrant.source.kind == "program":
            return ProgramSeat(spec, start)
        return PythonSeat(spec, start, self._bytecode)

    def describe(self, source: Source, preload_numpy: bool) -> list[BotInfo]:
        """Import a source and list its bots. Raises `BotProcessFailed`."""
        self.not_described.pop(source.location, None)
        try:
            return self._describe(source, preload_numpy)
        except BotProcessFailed as failure:
            self.not_described[source.location] = failure.fault, failure.log
            raise

    def _describe(self, source: Source, preload_numpy: bool) -> list[BotInfo]:
        if self.in_this_process:
            return describe_here(source, self._folders)
        link = self._start(source, preload_numpy, None)
        return describe_through(link, source, self.describe_seconds)

    def start_program(self, source: Source) -> Channel:
        """Run a source's command, in its folder, outside any game."""
        return self._start(source, False, None)

    @property
    def runtime(self) -> str:
        """If limits are counted in fuel: what must be the same for the results to be."""
        return ""

    def check_programs(self) -> None:
        """Raise `InputError` if no bot in another language can run."""

    def check_command(self, source: Source) -> None:
        """Raise `InputError` if a program's interpreter is installed, but cannot start here."""

    def try_out(self) -> None:
        """Raise `ArenaError` now if no bot could be started."""
        self.describe(Source("module", "arena.strategies.folk:Timid"), preload_numpy=False)

    def shared_generators(self, seed: str) -> AbstractContextManager[None]:
        """Play within this. Bots in this process need its global generators seeded."""
        return borrowed_globals(seed) if self.in_this_process else nullcontext()

    def prepare_to_fork(self, entrants: Iterable[Entrant]) -> None:
        """Start what forked workers can share, and let go of what they cannot."""
        self._supervisors.close()
        self._folders.close()
        if not (self.own_files_only or all(map(plays_in_arrays, entrants))):
            self._fork_server()

    def close(self) -> None:
        self._supervisors.close()
        if self._server:
            self._server.close()
            self._server = None

    def _copied_bytes(self) -> float:
        """All, if a read-only file is not safe from a bot. Windows could not delete its links."""
        if sys.platform == "win32":
            return math.inf
        is_safe = os.geteuid() != 0 or (sys.platform == "linux" and not self.in_this_process)
        return COPIED_BYTES if is_safe else math.inf

    def _start(self, source: Source, preload_numpy: bool, key: SandboxKey | None) -> Channel:
        folder = self._folders.take(source.digest) if source.in_folder else None
        path = folder.path if folder else None
        order = self._order(source, folder, path)
        if can_fork():
            new = partial(self._new_supervisor, preload_numpy)
            process = self._supervisors.start(preload_numpy, new, order)
        else:
            process = spawn(order, self.hosting.rules, self.hosting.snapshot.root)
        give_back = partial(self._folders.give_back, folder) if folder else None
        return Channel(process, self.hosting.limits, str(path or ""), self.stopped, give_back)

    def _order(self, source: Source, folder: Folder | None, seen_as: Path | None) -> StartOrder:
        cwd = seen_as
        if folder and seen_as and source.location not in folder.layout:  # It is a subfolder.
            cwd = seen_as / source.location
        memory, shares = self.hosting.limits.memory_mb * 2**20, bool(folder and folder.shares_files)
        return StartOrder(str(cwd) if cwd else None, source.command, memory, shares)

    def _new_supervisor(self, preload_numpy: bool) -> Supervisor:
        try:
            return Supervisor.forked_by(self._fork_server(), preload_numpy)
        except ArenaError:  # Someone may have killed the fork server, so try a new one.
            self._server = None
            return Supervisor.forked_by(self._fork_server(), preload_numpy)

    def _fork_server(self) -> Service:
        with self._lock:
            if self._server is None:
                command = self._server_command(preload_numpy=False, sandboxed=False)
                self._server = Service(command, environment())
            return self._server

    def _server_command(self, preload_numpy: bool, sandboxed: bool) -> list[str]:
        user = sandbox.user() if sandboxed else None
        setup = json.dumps([asdict(self.hosting.rules), preload_numpy, sandboxed, user])
        return [*python_command("hosting.inside.fork_server"), setup]


class InProcessLauncher(Launcher):
    """Isolation `none`. Programs in other languages still get processes of their own."""

    in_this_process = True


class SandboxLauncher(Launcher):
    """Isolation `sandbox`. Each sandbox shows one bot's files, read-only."""

    own_files_only = True

    def __init__(self, hosting: Hosting) -> None:
        bubblewrap.find()
        super().__init__(hosting)
        self._shown: dict[str, Folder] = {}

    def check_command(self, source: Source) -> None:
        if not sandbox.is_outside_system(source):
            return
        name = source.command[0]
        channel = self.start_program(replace(source, command=(name, "--version")))
        with suppress(BotProcessFailed):
            channel.exchange(b"", lambda _: (True, b""), self.hosting.limits.load_seconds)
        if channel.close().status in CANNOT_RUN:
            said = (channel.log.strip().splitlines() or ["no reason was given"])[-1][:200]
            raise InputError(
                f"{name} cannot start in the sandbox ({said}). It must be installed under /usr, or "
                "be on PATH with its libraries beside its bin folder. A version manager's shim "
                "will not do."
            )

    def _copied_bytes(self) -> float:
        return 0

    def _start(self, source: Source, preload_numpy: bool, key: SandboxKey | None) -> Channel:
        with self._lock:
            if source.in_folder and source.digest not in self._shown:
                self._shown[source.digest] = self._folders.take(source.digest)
        folder = self._shown.get(source.digest)
        seen_as = sandbox.FOLDER if folder else None
        new = partial(self._new_sandbox, source, folder, preload_numpy)
        kind = preload_numpy, source, key or SandboxKey()
        process = self._supervisors.start(kind, new, self._order(source, folder, seen_as))
        return Channel(process, self.hosting.limits, str(seen_as or ""), self.stopped)

    def _new_sandbox(self, source: Source, folder: Folder | None, numpy: bool) -> Supervisor:
        secrets = [*self.hosting.secrets, self.hosting.snapshot.root, Path.home(), Path.cwd()]
        secrets += sandbox.books() if source.closed_book else []
        bwrap = sandbox.command(source, folder.path if folder else None, secrets)
        command = [*bwrap, *self._server_command(numpy, sandboxed=True)]
        try:
            return Supervisor.in_sandbox(Service(command, sandbox.environment(source)))
        except ArenaError as error:
            raise ArenaError(f"{error}\n{bubblewrap.advice()}") from None


class WasmLauncher(Launcher):
    """Isolation `wasm`. A plugin's bots are the organiser's own, and still get processes."""

    own_files_only = True

    def __init__(self, hosting: Hosting) -> None:
        runtime.check_tools()
        if hosting.limits.memory_mb > 4096:
            raise InputError("With isolation wasm, memory_mb can be at most 4,096.")
        super().__init__(hosting)
        self._files_of = lru_cache(maxsize=64)(partial(files_of, hosting.snapshot))

    @property
    def runtime(self) -> str:
        return self._guest().runtime

    def seat(self, spec: SeatSpec, key: SandboxKey | None = None) -> Seat:
        return self._seat(spec) if spec.entrant.source.kind == "file" else super().seat(spec, key)

    def _describe(self, source: Source, preload_numpy: bool) -> list[BotInfo]:
        """Each bot is tried too, since it may import what it needs only when it plays."""
        if not source.in_folder:
            return super()._describe(source, preload_numpy)
        bots = describe_through(self._instance(source, ""), source, self.describe_seconds)
        for bot in (each for each in bots if not each.required):
            spec = SeatSpec(Entrant(bot.name, source, bot), self.hosting.rules, 2, 8, "trial")
            for fault in self._seat(spec).try_out():
                if fault.error == NOT_IN_WASM:
                    raise BotProcessFailed(fault)
        return bots

    def check_programs(self) -> None:
        raise InputError("it is a program, and isolation wasm runs only Python bots")

    def try_out(self) -> None:
        self._guest()

    def _start(self, source: Source, preload_numpy: bool, key: SandboxKey | None) -> Channel:
        if source.in_folder:
            raise InputError(
                f"{source.location} is a program, and isolation wasm runs only Python bots."
            )
        return super()._start(source, preload_numpy, key)

    def _seat(self, spec: SeatSpec) -> PythonSeat:
        return PythonSeat(
            spec, partial(self._instance, spec.entrant.source, spec.seed), lambda *_: b""
        )

    def _instance(self, source: Source, seed: str) -> Link:
        files, hosting = self._files_of(source.digest), self.hosting
        return self._guest().start(
            files, hosting.rules, hosting.limits, seed, self.stopped, source.closed_book
        )

    def _guest(self) -> "Guest":
        from arena.hosting.wasm.guest import guest_in  # It needs the extra.

        with self._lock:
            return guest_in(runtime.built_guest())


_LAUNCHERS = {
    Isolation.WASM: WasmLauncher,
    Isolation.PROCESS: Launcher,
    Isolation.SANDBOX: SandboxLauncher,
    Isolation.NONE: InProcessLauncher,
}


@contextmanager
def open_launcher(
    rules: Rules,
    limits: Limits,
    isolation: Isolation,
    secrets: Iterable[Path] = (),
    snapshot: Snapshot | None = None,
) -> Iterator[Launcher]:
    """Nothing that it starts outlives the block. Nor does its snapshot, unless one is given."""
    with nullcontext(snapshot) if snapshot else temporary_snapshot() as files:
        hosting = Hosting(rules, limits, isolation, files, (*secrets, cache_dir()))
        with closing(hosting.launcher()) as launcher:
            yield launcher
