"""How Arena compiles its hot loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# No loop allocates, so reference counting is off; it would cost more than the work itself.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}


def compiled(function: Function, **options: Any) -> Function:
    """Compile on first call and keep the result on disk. The code runs without the GIL.

    Numba notices a change only in the function's own file, so what it calls belongs there too.
    """
    options |= _OPTIONS | {"nogil": True}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # Nowhere to write.
        return cast(Function, numba.njit(**options)(function))


def inlined(function: Function) -> Function:
    """Let compiled code call a function, which stays plain Python for everyone else."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))
