"""What the two ways of starting a bot's process have in common."""

import mmap
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

PINNED = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "ARENA_SUBPROCESS": "1",
}
"""Repeatable sets and dictionaries, one core for each bot, and no work that only scripts need."""

CANNOT_RUN = (126, 127)
"""The exit statuses by which shells and the dynamic linker say that a program could not start."""

WITH_NUMPY = b"numpy"
"""Asks the fork server for a supervisor that has imported NumPy."""

Stop = Literal["kill", "wait", "abort"]
"""End a process at once, after a moment to finish dying, or after asking where it is."""


class StartOrder(NamedTuple):
    """All that a supervisor learns about a bot. It never sees a seed."""

    cwd: str | None
    command: tuple[str, ...]
    """Empty for a Python bot."""
    memory_bytes: int
    shares_files: bool


@dataclass(frozen=True)
class Ending:
    status: int | None = None
    """The exit status, or minus the signal; None if it was we who ended it."""
    seconds: float = 0.0
    supervisor_lost: bool = False


@dataclass(frozen=True)
class Process:
    """A started bot. The streams are unbuffered and never block."""

    requests: Any
    replies: Any
    log: Any
    supervisor: int
    """The process whose descendants are the bot's."""
    read_marker: Callable[[], bytes]
    """See `child.MARKER`. It can still be read after `end`."""
    end: Callable[[Stop], Ending]
    """Ends them all and waits for that."""
    close: Callable[[], None]
    mapped: mmap.mmap | bytearray = field(default_factory=bytearray)
    """The marker's file, where it has room for requests."""


def can_fork() -> bool:
    """macOS has `fork` too, but its system libraries do not survive it."""
    return sys.platform == "linux" and hasattr(os, "fork")


def schedule_as_batch() -> None:
    """Tell Linux that this process and its children need no quick wake-ups.

    A bot that is sent a message then waits until its worker has gone to sleep, and does not push
    it off its core first. That saves a sixth of the CPU time of small matches.
    """
    with suppress(AttributeError, OSError):
        if os.sched_getscheduler(0) == os.SCHED_OTHER:
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def python_command(module: str) -> list[str]:
    """Run a module's `main` in a new interpreter, whatever script or folder we run from."""
    code = (
        f"import sys; sys.path.append({str(Path(__file__).parents[2])!a}); "
        f"from arena.{module} import main; main()"
    )
    return [sys.executable, "-P", "-c", code]


def environment() -> dict[str, str]:
    inherited = dict(os.environ)
    if inherited.get("PYTHONPATH"):  # Bots run in another folder.
        paths = inherited["PYTHONPATH"].split(os.pathsep)
        inherited["PYTHONPATH"] = os.pathsep.join(str(Path(path).absolute()) for path in paths)
    if inherited.get("ARENA_CACHE_DIR"):
        cache = Path(inherited["ARENA_CACHE_DIR"]).expanduser().absolute()
        inherited["ARENA_CACHE_DIR"] = str(cache)
    return inherited | PINNED
