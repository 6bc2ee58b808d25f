"""Choosing the launcher. Other people's code gets a sandbox, unless someone chose otherwise."""

import shutil
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache

from arena.errors import ArenaError
from arena.game.limits import Isolation, Limits
from arena.game.rules import Rules
from arena.hosting.launchers import Launcher, open_launcher


def default_sandbox() -> Isolation:
    """Return `wasm` if it is installed and bubblewrap cannot run, and otherwise `sandbox`."""
    from arena.hosting.wasm import runtime  # A run of one's own bots never needs it.

    if runtime.is_installed() and not bubblewrap_works():
        return Isolation.WASM
    return Isolation.SANDBOX


def bubblewrap_works() -> bool:
    return _can_start_sandbox(shutil.which("bwrap"))


@cache
def _can_start_sandbox(bubblewrap: str | None) -> bool:
    """Whether a bot can start in a sandbox. Bubblewrap's path is only the key of the cache."""
    with suppress(ArenaError), open_launcher(Rules(), Limits(), Isolation.SANDBOX) as launcher:
        launcher.try_out()
        return True
    return False


class Isolator:
    """Holds a launcher, and swaps it for a sandbox's when other people's code turns up.

    Whatever finds handed-in code calls `expect_handed_in` before any of it is copied or run.
    """

    def __init__(self, launcher: Launcher, is_chosen: bool) -> None:
        """Hold a launcher. If someone chose its isolation (`is_chosen`), it is never swapped."""
        self.launcher = launcher
        self._is_chosen = is_chosen

    def expect_handed_in(self, what: str) -> None:
        """Make `launcher` one that may run handed-in code. `what` names that code in an error."""
        hosting = self.launcher.hosting
        if self._is_chosen or hosting.isolation.is_sandbox:
            return
        with closing(self.launcher):
            try:
                self.launcher = replace(hosting, isolation=default_sandbox()).launcher()
            except ArenaError as error:
                raise ArenaError(f"{what} is other people's code. {error}") from None

    def close(self) -> None:
        self.launcher.close()
