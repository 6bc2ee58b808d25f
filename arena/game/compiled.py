"""How Arena compiles its hot loops."""

import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

from arena.events import note

Function = TypeVar("Function", bound=Callable[..., Any])

# No loop allocates, so reference counting is off; it would cost more than the work itself.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}

DEPENDS_ON = {
    "game": ("game",),
    "solver": ("game", "solver"),
    "strategies": ("game", "solver", "strategies"),
    "analysis": ("game", "solver", "analysis"),
}
"""The packages that have compiled code, each with those whose source that code can use."""


class _Announcer(event.Listener):  # type: ignore[misc]
    """Compiling takes long enough to look like a hang, so the first of it is announced."""

    has_spoken = False

    def on_start(self, started: Any) -> None:
        if not self.has_spoken and started.data["dispatcher"].py_func.__module__[:6] == "arena.":
            self.has_spoken = True
            note("Compiling for this machine. It takes up to a minute, and is done only once.")

    def on_end(self, _: Any) -> None:
        pass


if sys.stderr and sys.stderr.isatty():
    event.register("numba:compile", _Announcer())


def compiled(function: Function, **options: Any) -> Function:
    """Compile on first call and keep the result on disk. The code runs without the GIL.

    Numba notices a change only in the function's own file. It names its files after the function,
    so a hash of all the source that the function can use is made part of the name.
    """
    function.__qualname__ += f"_{_source_hash(function.__module__.split('.')[1])}"
    options |= _OPTIONS | {"nogil": True}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # Nowhere to write.
        return cast(Function, numba.njit(**options)(function))


def inlined(function: Function) -> Function:
    """Let compiled code call a function, which stays plain Python for everyone else."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


@cache
def _source_hash(package: str) -> str:
    root, digest = Path(__file__).parents[1], hashlib.sha256()
    for used in DEPENDS_ON[package]:
        for file in sorted((root / used).rglob("*.py")):
            digest.update(file.read_bytes())
    return digest.hexdigest()[:12]
