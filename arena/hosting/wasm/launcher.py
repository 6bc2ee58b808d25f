"""The launcher of isolation `wasm`, which runs each bot in an instance of the guest."""

from functools import lru_cache, partial
from typing import TYPE_CHECKING

from arena.errors import InputError
from arena.game.entrant import BotInfo, Entrant, SeatSpec, Source
from arena.game.faults import NOT_IN_WASM
from arena.hosting.channel import Channel
from arena.hosting.failures import BotProcessFailed
from arena.hosting.launchers import Hosting, Launcher, SandboxKey
from arena.hosting.link import Link
from arena.hosting.seats.base import Seat
from arena.hosting.seats.python import PythonSeat, describe_through
from arena.hosting.wasm import runtime
from arena.hosting.wasm.files import files_of

if TYPE_CHECKING:
    from arena.hosting.wasm.guest import Guest


class WasmLauncher(Launcher):
    """Starts bots in WebAssembly. A plugin's bots are the organiser's own, and get processes."""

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
        if spec.entrant.source.kind == "file":
            return self._guest_seat(spec)
        return super().seat(spec, key)

    def check_programs(self) -> None:
        raise InputError("it is a program, and isolation wasm runs only Python bots")

    def try_out(self) -> None:
        self._guest()

    def describe(self, source: Source, preload_numpy: bool) -> list[BotInfo]:
        """List a source's bots. Those of the bots folder are loaded, and tried, in an instance."""
        if not source.in_folder:
            return super().describe(source, preload_numpy)
        bots = describe_through(self._start_instance(source, ""), source, self.describe_seconds)
        for bot in bots:
            if not bot.required:
                self._check_imports(source, bot)
        return bots

    def _check_imports(self, source: Source, bot: BotInfo) -> None:
        """Raise `BotProcessFailed` if a bot imports what wasm lacks during a few trial moves.

        Loading is not enough to tell, since a bot may import only when it plays.
        """
        entrant = Entrant(bot.name, source, bot)
        spec = SeatSpec(entrant, self.hosting.rules, players=2, games=8, seed="trial")
        for fault in self._guest_seat(spec).try_out():
            if fault.error == NOT_IN_WASM:
                raise BotProcessFailed(fault)

    def _start(self, source: Source, preload_numpy: bool, key: SandboxKey | None) -> Channel:
        """Start a process for a plugin's bot. Nothing in the bots folder may have one."""
        if source.in_folder:
            raise InputError(
                f"{source.location} is a program, and isolation wasm runs only Python bots."
            )
        return super()._start(source, preload_numpy, key)

    def _guest_seat(self, spec: SeatSpec) -> PythonSeat:
        start = partial(self._start_instance, spec.entrant.source, spec.seed)
        return PythonSeat(spec, start, bytecode=lambda *_: b"")  # The guest has its own Python.

    def _start_instance(self, source: Source, seed: str) -> Link:
        files = self._files_of(source.digest)
        return self._guest().start(
            files, self.hosting.rules, self.hosting.limits, seed, self.stopped, source.closed_book
        )

    def _guest(self) -> "Guest":
        """Return the guest, Python in WebAssembly, which is built first if the cache lacks it."""
        from arena.hosting.wasm.guest import guest_in  # It needs the extra [wasm].

        with self._lock:
            return guest_in(runtime.built_guest())
