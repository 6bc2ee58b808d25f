"""What a bot may use."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from arena.errors import InputError


class Isolation(StrEnum):
    """How bots are kept apart from Arena and from each other."""

    PROCESS = "process"
    SANDBOX = "sandbox"
    NONE = "none"


IsolationName = Literal["process", "sandbox", "none"]
"""An `Isolation`, as a script gives it."""


@dataclass(frozen=True)
class Limits:
    """Times are CPU time, so that a busy machine makes no bot late."""

    move_seconds: float = 1.0
    game_seconds: float = 0.5
    load_seconds: float = 30.0
    memory_mb: int = 2048

    def __post_init__(self) -> None:
        for key in ("move_seconds", "game_seconds", "load_seconds"):
            if not 0 < getattr(self, key) <= 86_400:
                raise InputError(f"{key} must be above 0 and at most 86,400.", key)
        if not 128 <= self.memory_mb <= 2**22:
            raise InputError(f"memory_mb must be from 128 to {2**22:,}.", "memory_mb")

    def call_seconds(self, positions: int) -> float:
        """For a `BatchBot` or a program, whose single moves cannot be timed."""
        return self.move_seconds + (positions - 1) * min(self.move_seconds, self.game_seconds / 20)


def sleep_limit(seconds: float) -> float:
    """How long a bot may sleep or block where it may compute for `seconds`."""
    return 2 * seconds + 2
