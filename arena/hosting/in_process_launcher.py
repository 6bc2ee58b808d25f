"""The launcher of isolation `none`, which runs Python bots in the caller's own process."""

from contextlib import AbstractContextManager

from arena.game.entrant import BotInfo, SeatSpec, Source
from arena.hosting.inside.seeding import borrowed_globals
from arena.hosting.launchers import Launcher, SandboxKey
from arena.hosting.seats.base import Seat
from arena.hosting.seats.built_in import plays_in_arrays
from arena.hosting.seats.local import LocalSeat, describe_here


class InProcessLauncher(Launcher):
    """Runs Python bots without limits. Programs in other languages still get processes."""

    in_this_process = True

    def seat(self, spec: SeatSpec, key: SandboxKey | None = None) -> Seat:
        if plays_in_arrays(spec.entrant) or spec.entrant.source.kind == "program":
            return super().seat(spec, key)
        return LocalSeat(spec, self._folders)

    def shared_generators(self, seed: str) -> AbstractContextManager[None]:
        return borrowed_globals(seed)

    def describe(self, source: Source, preload_numpy: bool) -> list[BotInfo]:
        return describe_here(source, self._folders)
