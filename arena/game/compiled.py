"""How Arena compiles its hot loops."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# No loop allocates, so reference counting is off; it would cost more than the work itself.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_LEAN_LOADING_CHECKED_WITH = (0, 68)


def compiled(function: Function, **options: Any) -> Function:
    """Compile on first call and keep the result on disk. The code runs without the GIL.

    Numba notices a change only in the function's own file, so after editing anything that it
    imports, delete the `*.nbi` files.
    """
    options |= _OPTIONS | {"nogil": True}
    try:
        dispatcher = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # Nowhere to write.
        return cast(Function, numba.njit(**options)(function))
    if numba.version_info.short == _LEAN_LOADING_CHECKED_WITH:
        _load_lean(dispatcher._cache)
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Let compiled code call a function, which stays plain Python for everyone else."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def _load_lean(cache: Any) -> None:
    """Before it loads cached code, Numba imports its whole compiler, and SciPy if it can.

    That is a third of a short command's time, and our loops need none of it. Skipping it uses a
    private method, so any other version of Numba takes the usual way.
    """

    def load(signature: Any, context: Any) -> Any:
        with suppress(OSError):
            return cache._load_overload(signature, context)

    cache.load_overload = load
