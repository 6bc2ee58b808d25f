"""Sharing the machine's cores among the tables in play."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager


def usable_cores() -> list[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


class Cores:
    """A referee and its bots take turns, so one core serves them all.

    Left alone, the system often wakes them on a core that is busy while their own falls idle.
    """

    def __init__(self) -> None:
        self._free = usable_cores()
        self._count, self._tables = len(self._free), 0
        self._lock = threading.Lock()

    @contextmanager
    def reserve(self) -> Iterator[int | None]:
        """A core for a table, if there is a table for every core.

        With fewer, the system chooses, or several small runs would crowd onto the same cores.
        """
        with self._lock:
            self._tables += 1
            crowded = self._count > 1 and self._tables >= self._count
            core = self._free.pop() if crowded and self._free else None
        try:
            yield core
        finally:
            with self._lock:
                self._tables -= 1
                if core is not None:
                    self._free.append(core)
