"""Asking the machine for cores and memory in ways that are quick. None of it changes a result."""

import os
from collections.abc import Collection
from contextlib import suppress


def usable_cores() -> list[int]:
    """Of the calling thread."""
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def keep_to(cores: Collection[int]) -> None:
    """Hold the calling thread, and whatever it starts, to these cores, where the system can."""
    if hasattr(os, "sched_setaffinity"):
        with suppress(OSError):  # A container may refuse, or have lost the core.
            os.sched_setaffinity(0, cores)


def reuse_freed_memory() -> None:
    """glibc hands freed blocks back to the system, and the next step then faults them in again.

    It stops doing so for blocks smaller than the largest that it has seen freed.
    """
    bytes(8 * 2**20)
