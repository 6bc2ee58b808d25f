"""Choosing the launcher. Other people's code gets a sandbox, unless someone chose otherwise."""

import shutil
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache

from arena.errors import ArenaError
from arena.game.limits import Isolation, Limits
from arena.game.rules import Rules
from arena.hosting.launchers import Launcher, open_launcher
from arena.hosting.wasm import runtime


def default_sandbox() -> Isolation:
    """`wasm` where it is installed and bubblewrap cannot run. Otherwise `sandbox`."""
    if runtime.is_installed() and not bubblewrap_works():
        return Isolation.WASM
    return Isolation.SANDBOX


def bubblewrap_works() -> bool:
    return _works(shutil.which("bwrap"))


@cache
def _works(bubblewrap: str | None) -> bool:
    with suppress(ArenaError), open_launcher(Rules(), Limits(), Isolation.SANDBOX) as launcher:
        launcher.try_out()
        return True
    return False


class Isolator:
    """Whatever finds handed-in code calls `expect_handed_in` before any of it is copied or run."""

    def __init__(self, launcher: Launcher, is_chosen: bool) -> None:
        """`is_chosen` says that someone wrote or passed the launcher's isolation."""
        self.launcher, self._is_chosen = launcher, is_chosen

    def expect_handed_in(self, what: str) -> None:
        """From now on, `launcher` is one that may run such code."""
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
