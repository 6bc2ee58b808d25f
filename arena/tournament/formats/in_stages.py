"""The functions for a bot's author use these formats to compare candidates on the same dice."""

import random
from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from arena.stats.results import Interval
from arena.stats.sequential import confidence_sequence, paired_sequence
from arena.stats.tally import Tally
from arena.tournament.formats.base import Format, Played, Table

_MIN_STAGE_DEALS = 100
_MAX_STAGE_DEALS = 10_000


class InStages(Format):
    """This format plays the tables that the caller has chosen. Each stage has its own dice."""

    def __init__(self, bots: Sequence[str], stages: Sequence[Sequence[Table]]) -> None:
        first_table = stages[0][0]
        super().__init__(bots, players=len(first_table), options={}, rng=random.Random(0))
        self._stages = stages

    def match_count(self) -> int:
        return sum(map(len, self._stages))

    def next_stage(self, played: Played) -> Sequence[Table]:
        return self._stages[len(played)] if len(played) < len(self._stages) else []


class Decision(NamedTuple):
    """A decision says what the games so far show about two bots."""

    value: float
    """This is the first bot's win rate against the second, or its gain over the second."""
    interval: Interval
    even: float
    """Between equal bots, `value` would be this."""
    is_decided: bool
    """Whether one bot is shown to be better, or the difference to be within the margin."""


class UntilDecided(Format):
    """This format plays the same tables again, with ever more deals, until the evidence is enough.

    With one table, the question is the first bot's win rate against the second. Several tables
    come in pairs that play the same dice. The question is then how much more the first bot at a
    pair's first table wins than the first bot at its second table.
    """

    same_opponents = True

    def __init__(self, tables: Sequence[Table], margin: float, max_games: int) -> None:
        bots = list(dict.fromkeys(bot for table in tables for bot in table))
        super().__init__(bots, players=len(tables[0]), options={}, rng=random.Random(0))
        self._tables = tables
        self._margin = margin
        games_per_deal = self.players * len(tables)
        self._max_deals = ceil(max_games / games_per_deal)
        self.tallies: list[Tally] = []
        """The runner adds each match's tally, since a `Match` says too little about its spread."""

    def next_stage(self, played: Played) -> Sequence[Table]:
        """Return the same tables again, or none once the duel is decided or out of deals."""
        if not played:
            return self._tables
        if self.decision(self.tallies).is_decided or self.deals(played, usual=0) == 0:
            return []
        return self._tables

    def deals(self, played: Played, usual: int) -> int:
        """Return how many deals each match of the next stage has: half as many as so far.

        That is held within the limits of a stage, and to the deals that the run has left.
        """
        so_far = sum(tally.raw.deals for tally in self.tallies) // len(self._tables)
        wanted = max(_MIN_STAGE_DEALS, so_far // 2)
        return min(wanted, _MAX_STAGE_DEALS, self._max_deals - so_far)

    def decision(self, tallies: Sequence[Tally]) -> Decision:
        """Return what these matches show, with the luck taken out of those that were analysed."""
        matches = [tally.adjusted if tally.analysed else tally.raw for tally in tallies]
        per_stage = len(self._tables)
        if per_stage == 1:
            even = 0.5
            in_tally = sorted(self.bots)
            first, second = (in_tally.index(bot) for bot in self.bots[:2])
            value, (low, high) = confidence_sequence(matches, first, second)
        else:
            even = 0.0
            stages = [matches[at : at + per_stage] for at in range(0, len(matches), per_stage)]
            value, (low, high) = paired_sequence((stage[::2], stage[1::2]) for stage in stages)
        has_winner = low > even or high < even
        is_within_margin = even - self._margin < low < high < even + self._margin
        return Decision(value, (low, high), even, is_decided=has_winner or is_within_margin)
