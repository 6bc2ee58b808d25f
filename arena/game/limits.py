"""The limits on what a bot may use, and the ways to isolate it."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from arena.errors import InputError


class Isolation(StrEnum):
    """How bots are kept apart from Arena and from each other."""

    PROCESS = "process"
    SANDBOX = "sandbox"
    WASM = "wasm"
    NONE = "none"

    @property
    def is_sandbox(self) -> bool:
        """Whether it is safe for other people's code."""
        return self in (Isolation.SANDBOX, Isolation.WASM)


IsolationName = Literal["process", "sandbox", "wasm", "none"]
"""A script names an `Isolation` with one of these texts."""


@dataclass(frozen=True)
class Limits:
    """The time, memory and size that a bot may use.

    Times are CPU time, or under `wasm` fuel, so that a busy machine makes no bot late.
    """

    move_seconds: float = 1.0
    game_seconds: float = 0.5
    load_seconds: float = 30.0
    memory_mb: int = 2048
    size_kb: int | None = field(default=None, repr=False, compare=False)
    """This limits a submission's files together. It decides no game, so no stored hash has it."""

    def __post_init__(self) -> None:
        for key in ("move_seconds", "game_seconds", "load_seconds"):
            if not 0 < getattr(self, key) <= 86_400:
                raise InputError(f"{key} must be above 0 and at most 86,400.", key)
        if not 128 <= self.memory_mb <= 2**22:
            raise InputError(f"memory_mb must be from 128 to {2**22:,}.", "memory_mb")
        if self.size_kb is not None and self.size_kb < 1:
            raise InputError("size_kb must be at least 1.", "size_kb")

    def call_seconds(self, positions: int) -> float:
        """Return the time allowed for one call that decides so many positions.

        It applies to a `BatchBot` or a program, whose single moves cannot be timed.
        """
        per_further_position = min(self.move_seconds, self.game_seconds / 20)
        return self.move_seconds + (positions - 1) * per_further_position


def sleep_limit(seconds: float) -> float:
    """Return how long a bot may sleep or block where it may compute for `seconds`."""
    return 2 * seconds + 2
