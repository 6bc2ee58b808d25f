"""What the two ways of starting a bot's process have in common."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

PINNED = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}
"""Repeatable sets and dictionaries, and one core for each bot."""

Farewell = Literal["kill", "wait", "abort"]
"""End a process at once, after a moment to finish dying, or after asking where it is."""


@dataclass(frozen=True)
class Ending:
    status: int | None = None
    """The exit status, or minus the signal; None if it was we who ended it."""
    seconds: float = 0.0
    dirty: bool = False


@dataclass(frozen=True)
class Process:
    """A started bot. The streams are unbuffered and never block."""

    requests: Any
    replies: Any
    log: Any
    guardian: int
    """The process whose descendants are the bot's."""
    end: Callable[[Farewell], Ending]
    """Ends them all and waits for that."""


def python_command(module: str) -> list[str]:
    """Run a module of `inside` in a new interpreter, whatever script or folder we run from."""
    code = (
        f"import sys; sys.path.append({str(Path(__file__).parents[2])!r}); "
        f"from arena.hosting.inside.{module} import main; main()"
    )
    return [sys.executable, "-P", "-c", code]


def environment() -> dict[str, str]:
    inherited = dict(os.environ)
    if paths := inherited.get("PYTHONPATH"):  # Bots run in another folder.
        absolute = (str(Path(path).absolute()) for path in paths.split(os.pathsep))
        inherited["PYTHONPATH"] = os.pathsep.join(absolute)
    if cache := inherited.get("ARENA_CACHE_DIR"):
        inherited["ARENA_CACHE_DIR"] = str(Path(cache).expanduser().absolute())
    return inherited | PINNED
