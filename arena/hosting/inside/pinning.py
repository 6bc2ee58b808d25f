"""Holding a thread to one core for a while."""

import os
import sys


class Pin:
    """A context that can be entered many times. With no core, or outside Linux, it does nothing.

    No bot's code runs in it, and no process is started in it: a bot can count its cores, and must
    get the same answer however many workers there are.
    """

    def __init__(self, core: int | None) -> None:
        self._core = core

    def __enter__(self) -> None:
        if sys.platform == "linux" and self._core is not None:
            self._before = os.sched_getaffinity(0)
            try:
                os.sched_setaffinity(0, (self._core,))
            except OSError:  # A container may refuse, or have lost the core.
                self._core = None

    def __exit__(self, *_: object) -> None:
        if sys.platform == "linux" and self._core is not None:
            os.sched_setaffinity(0, self._before)
