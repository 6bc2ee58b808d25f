"""What a format is: a rule for who meets whom next."""

import random
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from arena.errors import InputError
from arena.game.rules import MAX_PLAYERS
from arena.stats.results import Match

Table = tuple[str, ...]
Played = Sequence[Sequence[Match]]

MAX_MATCHES = 50_000


class Format(ABC):
    """A rule for who meets whom next.

    It must answer from its arguments and `self.rng` alone, so that a run can be repeated. A resumed
    run builds it anew and asks about every stage again, in order.

    Args:
        bots: The entrants' names, in the order of the tournament file.
        players: How many sit at a table.
        options: The values that the file gives for the keys in `takes`.
        rng: A generator that depends only on the seed.
    """

    table_sizes: ClassVar[Sequence[int]] = range(2, MAX_PLAYERS + 1)
    takes: ClassVar[Sequence[str]] = ()
    """The options that it understands."""
    same_opponents: bool = False
    """Whether win rates can be compared. If not, Elo breaks what `marks` leaves tied."""

    def __init__(
        self, bots: Sequence[str], players: int, options: Mapping[str, Any], rng: random.Random
    ) -> None:
        self.bots, self.players, self.options, self.rng = tuple(bots), players, options, rng

    @abstractmethod
    def next_stage(self, played: Played) -> Sequence[Table]:
        """The tables to play after these stages; none ends it. A table of one is a bye."""

    def match_count(self) -> int | None:
        """How many matches there will be, if that is known. Raise `InputError` at bad options."""
        return None

    def marks(self, played: Played) -> Mapping[str, dict[str, float]]:
        """For each bot, labelled figures to rank by: the first counts most, and more is better."""
        return {}

    def deals(self, played: Played, usual: int) -> int:
        """How many deals each match of the next stage has."""
        return usual


def check_schedule(matches: int) -> None:
    if matches > MAX_MATCHES:
        raise InputError(
            f"That is {matches:,} matches, and the limit is {MAX_MATCHES:,}. Play a balanced "
            "sample with `tables: N`, or for two players use `format: swiss`.",
            key="players",
        )
