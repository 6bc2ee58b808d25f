"""Formats whose tables are all known at the start."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from math import comb

from arena.errors import InputError
from arena.stats.groups import groups_of, tables_to_connect
from arena.tournament.formats.base import Format, Played, Table

_DRAWS = 20


class RoundRobin(Format):
    """Every combination of bots meets once, or a balanced sample of `tables` of them does."""

    takes = ("tables",)

    def match_count(self) -> int:
        everything, least = comb(len(self.bots), self.players), -(-len(self.bots) // self.players)
        if self.options.get("tables", least) < least:
            raise InputError(f"It takes at least {least} tables to seat every bot.", "tables")
        return int(min(self.options.get("tables", everything), everything))

    def next_stage(self, played: Played) -> Sequence[Table]:
        if played:
            return []
        bots, wanted = sorted(self.bots), self.match_count()
        spare = comb(len(bots), self.players) - wanted
        self.same_opponents = not spare
        if spare >= wanted:
            for _ in range(_DRAWS):  # Ratings compare only bots that a chain of tables connects.
                tables = self._sample(bots, wanted)
                if len(groups_of(tables)) == 1 or wanted < tables_to_connect(
                    len(bots), self.players
                ):
                    return tables
            return _connected(tables)
        # What is left when a balanced sample is taken away is balanced too.
        left_out = set(self._sample(bots, spare))
        return [table for table in combinations(bots, self.players) if table not in left_out]

    def _sample(self, bots: list[str], wanted: int) -> list[Table]:
        """Different tables at which every bot sits equally often, give or take one."""
        tables: dict[Table, None] = {}
        met: dict[str, Counter[str]] = {bot: Counter() for bot in bots}
        seats = Counter(dict.fromkeys(bots, 0))
        queue: list[str] = []
        while len(tables) < wanted:
            while len(queue) < 2 * self.players:
                queue += self.rng.sample(bots, len(bots))
            table = self._least_met(queue, met)
            while table in tables:  # At most half of all tables are taken, so this is short.
                table = tuple(sorted(self.rng.sample(bots, self.players)))
            tables[table] = None
            for bot in table:
                met[bot].update(table)
            seats.update(table)
        self._even_out(tables, seats)
        return list(tables)

    def _least_met(self, queue: list[str], met: dict[str, Counter[str]]) -> Table:
        """Take from near the head of the queue the bots that have met least."""
        table = [queue.pop(0)]
        while len(table) < self.players:
            near = [bot for bot in queue[:24] if bot not in table]
            near = near or [bot for bot in met if bot not in table]
            table.append(min(near, key=lambda bot: sum(met[other][bot] for other in table)))
            if table[-1] in queue:
                queue.remove(table[-1])
        return tuple(sorted(table))

    def _even_out(self, tables: dict[Table, None], seats: Counter[str]) -> None:
        """Give seats of the busiest bot to the idlest. By counting, some table allows it."""
        while tables:
            (busiest, most), *_, (idlest, fewest) = seats.most_common()
            if most - fewest <= 1:
                return
            for table in tables:
                if busiest in table and idlest not in table:
                    changed = tuple(sorted({*table, idlest} - {busiest}))
                    if changed not in tables:
                        break
            del tables[table]
            tables[changed] = None
            seats.update({busiest: -1, idlest: 1})


def _connected(tables: list[Table]) -> list[Table]:
    """Join the groups by swapping bots between their tables, which leaves each bot its seats.

    With enough tables to connect the field, some group has a seat that it holds together without.
    """
    while len(groups_of(tables)) > 1:
        group_of: dict[str, set[str]] = {}
        for at, table in enumerate(tables):
            joined = set[str]()
            for bot in table:
                if bot in joined:
                    spare = at, bot
                joined |= group_of.get(bot, {bot})
            group_of |= dict.fromkeys(joined, joined)
        at, bot = spare
        other = next(n for n, table in enumerate(tables) if table[0] not in group_of[bot])
        tables[at] = tuple(sorted({*tables[at], tables[other][0]} - {bot}))
        tables[other] = tuple(sorted((bot, *tables[other][1:])))
    return tables


class Gauntlet(Format):
    """Each of the `challengers` meets all the rest of the field, but not the other challengers."""

    takes = ("challengers",)

    def match_count(self) -> int:
        if not (challengers := self.options.get("challengers")):
            raise InputError("A gauntlet needs `challengers: [...]`.", "format")
        if (field := len(self.bots) - len(challengers)) < self.players - 1:
            raise InputError("There are too few other bots to fill a table.", "challengers")
        return len(challengers) * comb(field, self.players - 1)

    def next_stage(self, played: Played) -> Sequence[Table]:
        challengers = self.options["challengers"]
        field = [] if played else sorted(set(self.bots) - set(challengers))
        return [
            (bot, *rest) for bot in challengers for rest in combinations(field, self.players - 1)
        ]
