"""This module defines `Format`, the base class of every format."""

import random
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from arena.errors import InputError
from arena.game.rules import MAX_PLAYERS
from arena.stats.results import Match

Table = tuple[str, ...]
"""A table is the names of the bots that meet in one match."""
Played = Sequence[Sequence[Match]]
"""What has been played is a list of stages, each with its matches."""

MAX_MATCHES = 50_000


class Format(ABC):
    """A format is a rule for who meets whom next.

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
    """These are the keys of the options that the format understands."""
    same_opponents: bool = False
    """Whether win rates can be compared. If not, Elo breaks what `marks` leaves tied."""

    def __init__(
        self, bots: Sequence[str], players: int, options: Mapping[str, Any], rng: random.Random
    ) -> None:
        self.bots = tuple(bots)
        self.players = players
        self.options = options
        self.rng = rng

    @abstractmethod
    def next_stage(self, played: Played) -> Sequence[Table]:
        """Return the tables to play after these stages, or no tables to end the tournament.

        A table of one is a bye.
        """

    def match_count(self) -> int | None:
        """Return how many matches there will be, or None if that is not known.

        This is also the place to raise `InputError` if an option is bad.
        """
        return None

    def marks(self, played: Played) -> Mapping[str, dict[str, float]]:
        """Return labelled figures to rank each bot by. The first counts most; more is better."""
        return {}

    def deals(self, played: Played, usual: int) -> int:
        """Return how many deals each match of the next stage has."""
        return usual


def check_schedule(matches: int) -> None:
    """Raise `InputError` if a tournament would have too many matches."""
    if matches > MAX_MATCHES:
        raise InputError(
            f"That is {matches:,} matches, and the limit is {MAX_MATCHES:,}. Play a balanced "
            "sample with `tables: N`, or for two players use `format: swiss`.",
            key="players",
        )
