"""The formats of the workbench, which compare candidates on the same dice."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from arena.stats.results import Interval
from arena.stats.sequential import confidence_sequence, paired_sequence
from arena.stats.tally import Tally
from arena.tournament.formats.base import Format, Played, Table

_FIRST_DEALS, _MAX_DEALS = 100, 10_000


class InStages(Format):
    """Tables that the caller has chosen. Each stage has its own dice."""

    def __init__(self, bots: Sequence[str], stages: Sequence[Sequence[Table]]) -> None:
        super().__init__(bots, len(stages[0][0]), {}, random.Random(0))
        self._stages = stages

    def match_count(self) -> int:
        return sum(map(len, self._stages))

    def next_stage(self, played: Played) -> Sequence[Table]:
        return self._stages[len(played)] if len(played) < len(self._stages) else []


class Decision(NamedTuple):
    value: float
    interval: Interval
    even: float
    """What `value` is between equal bots."""
    is_decided: bool


class UntilDecided(Format):
    """The same tables again and again, with ever more deals, until the evidence is enough.

    At one table, it is about the first bot's win rate against the second. Several tables are in
    pairs on the same dice, and it is about how much more the first bot of the first of each wins.
    """

    same_opponents = True

    def __init__(self, tables: Sequence[Table], margin: float, max_games: int) -> None:
        bots = dict.fromkeys(bot for table in tables for bot in table)
        super().__init__(list(bots), len(tables[0]), {}, random.Random(0))
        self._tables, self._margin = tables, margin
        self._max_deals = -(-max_games // (self.players * len(tables)))
        self.tallies: list[Tally] = []
        """The runner adds them, since a `Match` says too little about the spread of its deals."""

    def next_stage(self, played: Played) -> Sequence[Table]:
        is_over = played and (self.decision(self.tallies).is_decided or not self.deals(played, 0))
        return [] if is_over else self._tables

    def deals(self, played: Played, usual: int) -> int:
        so_far = sum(tally.raw.deals for tally in self.tallies) // len(self._tables)
        return min(max(_FIRST_DEALS, so_far // 2), _MAX_DEALS, self._max_deals - so_far)

    def decision(self, tallies: Sequence[Tally]) -> Decision:
        matches, size = [t.adjusted if t.analysed else t.raw for t in tallies], len(self._tables)
        if size == 1:
            places = map(sorted(self.bots).index, self.bots[:2])
            even, (value, (low, high)) = 0.5, confidence_sequence(matches, *places)
        else:
            stages = (matches[at : at + size] for at in range(0, len(matches), size))
            even, (value, (low, high)) = 0.0, paired_sequence((s[::2], s[1::2]) for s in stages)
        is_even = even - self._margin < low < high < even + self._margin
        return Decision(value, (low, high), even, low > even or high < even or is_even)
