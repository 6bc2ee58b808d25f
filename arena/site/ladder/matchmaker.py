"""Which matches the ladder lacks, and whose turn it is to play some. Bots go by their versions."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import median

from arena.game.dice import one_way
from arena.tournament.formats.base import Table

MATCHES = 12
"""A rating is provisional until the bot has played so many, or all that the field allows."""
MATCHES_A_TURN = 4
SLOW_SECONDS = 5.0


@dataclass(frozen=True)
class Turn:
    bot: str
    tables: list[Table]
    is_slow: bool = False


class Matchmaker:
    """A bot is *quick* once it has finished a match in the usual time, and *slow* if all that it
    has finished took much longer. Others choose only quick opponents, so a slow or hanging bot
    holds up no turn but its own.
    """

    def __init__(
        self,
        bots: Sequence[str],
        players: int,
        played: Mapping[Table, float],
        under_way: Collection[Table] = (),
    ) -> None:
        """`played` has the seconds that each match among these bots took."""
        self._bots, self._players = bots, players
        self._tables = {*played, *under_way}
        self._matches = Counter(bot for table in self._tables for bot in table)
        self._wanted = min(MATCHES, math.comb(max(len(bots) - 1, 0), players - 1))
        usual = max(SLOW_SECONDS, 3 * median(played.values() or [0]))
        self._quick = {bot for table in played if played[table] <= usual for bot in table}
        self._slow = {bot for table in played for bot in table} - self._quick

    def lacks(self, bot: str) -> int:
        """How many more matches it needs."""
        return max(self._wanted - self._matches[bot], 0)

    def next_turn(self, queue: Sequence[str], is_idle: bool, allow_slow: bool) -> Turn | None:
        """That of the first bot in the queue that can play. Bots with no match at all go first."""
        lacking = sorted(filter(self.lacks, queue), key=lambda bot: self._matches[bot] > 0)
        lacking = [bot for bot in lacking if allow_slow or bot not in self._slow]
        # When many are unrated, short turns get them all on the ladder sooner.
        has_backlog = sum(not self._matches[bot] for bot in lacking) > MATCHES_A_TURN
        choices = [
            (self._quick, 1 if has_backlog else MATCHES_A_TURN),
            (set(self._bots) - self._slow, 1),
        ]
        if is_idle:
            choices.append((set(self._bots), 1))
        for opponents, most in choices:
            for bot in lacking:
                is_slow = bot in self._slow
                tables = self._choose(bot, opponents, 1 if is_slow else min(most, self.lacks(bot)))
                if tables:
                    return Turn(bot, tables, is_slow)
        return None

    def _choose(self, bot: str, opponents: set[str], most: int) -> list[Table]:
        """With those whom it has met least, and of them those who need a match most."""
        chosen: list[Table] = []
        met = Counter(other for table in self._tables if bot in table for other in table)
        drawn = sorted(opponents - {bot}, key=lambda other: one_way(bot, other))
        while len(chosen) < most:
            order = sorted(drawn, key=lambda other: (met[other], self._matches[other]))
            tables = (
                tuple(sorted((bot, *rest))) for rest in combinations(order, self._players - 1)
            )
            table = next((t for t in tables if t not in self._tables and t not in chosen), None)
            if table is None:
                break
            chosen.append(table)
            met.update(table)
        return chosen
