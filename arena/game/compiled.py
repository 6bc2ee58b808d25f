"""How Arena compiles its hot loops. Numba is imported only when one of them is first called.

The names in its cache hold a hash of the source, so an edit never leaves old code in use.
"""

import hashlib
import sys
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

from arena.news import note

Function = TypeVar("Function", bound=Callable[..., Any])

# No loop allocates, so reference counting is off; it would cost more than the work itself.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}

DEPENDS_ON = {
    "game": ("game",),
    "solver": ("game", "solver"),
    "strategies": ("game", "solver", "strategies"),
    "analysis": ("game", "solver", "analysis"),
}
"""Each package that has compiled code is listed with the packages whose source it can use."""


_to_inline: list[Callable[..., Any]] = []


class _Compiled:
    """This stands in for a function, and has Numba compile it when it is first needed."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self._function = function
        self._options = options

    def __call__(self, *arguments: object) -> Any:
        return self.dispatcher(*arguments)

    @cached_property
    def dispatcher(self) -> Any:
        """Return Numba's version of the function.

        Numba notices a change only in the function's own file. It names its files after the
        function, so a hash of all the source that the function can use is made part of the name.
        """
        numba = _numba()
        function = self._function
        while _to_inline:
            numba.extending.register_jitable(forceinline=True, **_OPTIONS)(_to_inline.pop())
        package = function.__module__.split(".")[1]
        function.__qualname__ += f"_{_source_hash(package)}"
        try:
            return numba.njit(cache=True, **self._options)(function)
        except RuntimeError:  # There is nowhere to write the cache.
            return numba.njit(**self._options)(function)

    @property
    def _numba_type_(self) -> Any:
        """Numba reads this type when other compiled code calls the function."""
        return self.dispatcher._numba_type_


def compiled(function: Function, **options: Any) -> Function:
    """Make Numba compile a function at its first call, and keep the result on disk.

    The compiled code runs without the GIL.
    """
    return cast(Function, _Compiled(function, options | _OPTIONS | {"nogil": True}))


def is_on_disk(function: Any) -> bool:
    """Whether a `compiled` function need not be compiled again, or could not be kept anyway."""
    dispatcher = function.dispatcher
    folder = dispatcher.stats.cache_path
    name = dispatcher.py_func.__qualname__
    return not folder or any(Path(folder).glob(f"*{name}*"))


def inlined(function: Function) -> Function:
    """Let compiled code call a function, which stays plain Python for everyone else."""
    _to_inline.append(function)
    return function


@cache
def _numba() -> Any:
    """Import Numba and return it. On a terminal, have it announce its first compiling."""
    import numba.extending
    from numba.core import event

    _draw_symbol_numbers()

    class Announcer(event.Listener):  # type: ignore[misc]
        """Compiling takes long enough to look like a hang, so the first of it is announced."""

        has_spoken = False

        def on_start(self, started: Any) -> None:
            is_ours = started.data["dispatcher"].py_func.__module__.startswith("arena.")
            if is_ours and not self.has_spoken:
                self.has_spoken = True
                note("Compiling for this machine. It takes up to a minute, and is done only once.")

        def on_end(self, _: Any) -> None:
            pass

    if sys.stderr and sys.stderr.isatty():
        event.register("numba:compile", Announcer())
    return numba


def _draw_symbol_numbers() -> None:
    """Give each function that Numba compiles a symbol that no other process gives to one.

    Numba tells the versions of a function apart by counters that start anew in each process. So one
    process's version for two players can get the same symbol as another's for a larger table. A
    process that loaded both from the disk would then run the first in place of the second.
    """
    import secrets

    from numba.core.bytecode import FunctionIdentity

    FunctionIdentity._unique_ids = iter(lambda: secrets.randbits(48), None)


@cache
def _source_hash(package: str) -> str:
    """Return a hash of all the source that a package's compiled code can use."""
    root = Path(__file__).parents[1]
    digest = hashlib.sha256()
    for used in DEPENDS_ON[package]:
        for file in sorted((root / used).rglob("*.py")):
            digest.update(file.read_bytes())
    return digest.hexdigest()[:12]
