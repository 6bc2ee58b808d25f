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
"""These variables make sets and dictionaries repeatable, and give each bot one core.

They also spare its process the work that only scripts need.
"""

APART: dict[str, Any] = {"start_new_session": True}
"""These options for `Popen` put a process out of reach of Ctrl-C."""
if sys.platform == "win32":
    from subprocess import CREATE_NEW_PROCESS_GROUP

    APART = {"creationflags": CREATE_NEW_PROCESS_GROUP}

CANNOT_RUN = (126, 127)
"""By these exit statuses, shells and the dynamic linker say that a program could not start."""

WITH_NUMPY = b"numpy"
"""This word asks the fork server for a supervisor that has imported NumPy."""

Stop = Literal["kill", "wait", "abort"]
"""A process is ended at once, after a moment to finish dying, or after asking where it is."""


class StartOrder(NamedTuple):
    """Holds all that a supervisor learns about a bot. A supervisor never sees a seed."""

    cwd: str | None
    command: tuple[str, ...]
    """The command is empty for a Python bot."""
    memory_bytes: int
    shares_files: bool


@dataclass(frozen=True)
class Ending:
    """Says how a bot's process ended, and how much CPU time it took."""

    status: int | None = None
    """This is the exit status, or minus the signal. It is None if Arena ended the process."""
    seconds: float = 0.0
    supervisor_lost: bool = False


@dataclass(frozen=True)
class Process:
    """Holds the means to reach a started bot. The streams are unbuffered and never block."""

    requests: Any
    replies: Any
    log: Any
    supervisor: int
    """This is the id of the process whose descendants are the bot's processes."""
    read_marker: Callable[[], bytes]
    """This reads the marker file, also after `end`. See `child.MARKER`."""
    end: Callable[[Stop], Ending]
    """This ends all the bot's processes, and waits until they are gone."""
    close: Callable[[], None]
    mapped: mmap.mmap | bytearray = field(default_factory=bytearray)
    """This is the marker file, mapped into memory, if it has room for requests."""


def can_fork() -> bool:
    """Whether bots can be forked. macOS has `fork` too, but its libraries do not survive it."""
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
    """Return a command that runs `main` of one of Arena's modules in a new interpreter.

    It works whatever script or folder Arena was started from.
    """
    code = (
        f"import sys; sys.path.append({str(Path(__file__).parents[2])!a}); "
        f"from arena.{module} import main; main()"
    )
    return [sys.executable, "-P", "-c", code]


def environment() -> dict[str, str]:
    """Return the environment variables for a process that Arena starts outside a sandbox."""
    inherited = dict(os.environ)
    if inherited.get("PYTHONPATH"):  # Bots run in another folder.
        paths = inherited["PYTHONPATH"].split(os.pathsep)
        inherited["PYTHONPATH"] = os.pathsep.join(str(Path(path).absolute()) for path in paths)
    if inherited.get("ARENA_CACHE_DIR"):
        cache = Path(inherited["ARENA_CACHE_DIR"]).expanduser().absolute()
        inherited["ARENA_CACHE_DIR"] = str(cache)
    return inherited | PINNED
