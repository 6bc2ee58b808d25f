"""Which cores a thread runs on. Only Linux lets us choose; elsewhere the system does."""

import os
from collections.abc import Collection
from contextlib import suppress


def usable_cores() -> list[int]:
    """Of the calling thread."""
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def keep_to(cores: Collection[int]) -> None:
    """Hold the calling thread, and whatever it starts, to these cores."""
    if hasattr(os, "sched_setaffinity"):
        with suppress(OSError):  # A container may refuse, or have lost the core.
            os.sched_setaffinity(0, cores)
