"""Which matches the ladder lacks, and whose turn it is to play some.

Here a bot is named by its version on the ladder.
"""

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
class LadderTurn:
    """The matches that one bot plays next, as one run."""

    bot: str
    tables: list[Table]
    is_slow: bool = False


class Matchmaker:
    """Chooses the next turn from the matches that have been played or are under way.

    A bot is *quick* once it has finished a match in the usual time, and *slow* if all that it has
    finished took much longer. Others choose only quick opponents, so a slow or hanging bot holds up
    no turn but its own.
    """

    def __init__(
        self,
        bots: Sequence[str],
        players: int,
        played: Mapping[Table, float],
        under_way: Collection[Table] = (),
    ) -> None:
        """`played` has the seconds that each match among these bots took."""
        self._bots = bots
        self._players = players
        self._tables = {*played, *under_way}
        self._matches = Counter(bot for table in self._tables for bot in table)
        opponents = max(len(bots) - 1, 0)
        possible_matches = math.comb(opponents, players - 1)
        self._wanted = min(MATCHES, possible_matches)
        median_seconds = median(played.values()) if played else 0
        usual_seconds = max(SLOW_SECONDS, 3 * median_seconds)
        quick_tables = [table for table, seconds in played.items() if seconds <= usual_seconds]
        self._quick = {bot for table in quick_tables for bot in table}
        self._slow = {bot for table in played for bot in table} - self._quick

    def lacks(self, bot: str) -> int:
        """Return how many more matches the bot needs."""
        return max(self._wanted - self._matches[bot], 0)

    def next_turn(self, queue: Sequence[str], is_idle: bool, allow_slow: bool) -> LadderTurn | None:
        """Return the turn of the first bot in the queue that lacks a match and can play one.

        Bots with no match at all go first. `is_idle` says that no other turn is running.
        """
        lacking = sorted(filter(self.lacks, queue), key=lambda bot: self._matches[bot] > 0)
        if not allow_slow:
            lacking = [bot for bot in lacking if bot not in self._slow]
        # When many are unrated, short turns get them all on the ladder sooner.
        unrated = sum(self._matches[bot] == 0 for bot in lacking)
        full_turn = 1 if unrated > MATCHES_A_TURN else MATCHES_A_TURN
        # Quick opponents are preferred, then untried ones. Slow ones are the last resort.
        preferences = [(self._quick, full_turn), (set(self._bots) - self._slow, 1)]
        if is_idle:
            preferences.append((set(self._bots), 1))
        for opponents, most_matches in preferences:
            for bot in lacking:
                is_slow = bot in self._slow
                matches = 1 if is_slow else min(most_matches, self.lacks(bot))
                tables = self._choose_tables(bot, opponents, matches)
                if tables:
                    return LadderTurn(bot, tables, is_slow)
        return None

    def _choose_tables(self, bot: str, opponents: set[str], most: int) -> list[Table]:
        """Return up to `most` new tables for the bot.

        It meets the opponents whom it has met least, and among them those who need a match most.
        """
        chosen: list[Table] = []
        own_tables = [table for table in self._tables if bot in table]
        meetings = Counter(other for table in own_tables for other in table)
        shuffled = sorted(opponents - {bot}, key=lambda other: one_way(bot, other))
        while len(chosen) < most:
            preferred = sorted(shuffled, key=lambda other: (meetings[other], self._matches[other]))
            table = self._first_new_table(bot, preferred, chosen)
            if table is None:
                break
            chosen.append(table)
            meetings.update(table)
        return chosen

    def _first_new_table(self, bot: str, opponents: list[str], chosen: list[Table]) -> Table | None:
        """Return the bot's first table that is not played, under way or already chosen."""
        for others in combinations(opponents, self._players - 1):
            table = tuple(sorted((bot, *others)))
            if table not in self._tables and table not in chosen:
                return table
        return None
