"""In a round robin and in a gauntlet, all the tables are known at the start."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from math import ceil, comb

from arena.errors import InputError
from arena.stats.groups import groups_of, tables_to_connect
from arena.text import count
from arena.tournament.formats.base import Format, Played, Table

_SAMPLE_ATTEMPTS = 20
"""Up to this many samples are drawn in the hope of one that connects all the bots."""
_QUEUE_LOOKAHEAD = 24
"""A table is filled from this many bots at the head of the queue."""


class RoundRobin(Format):
    """Every combination of bots meets once, or a balanced sample of `tables` of them does."""

    takes = ("tables",)

    def match_count(self) -> int:
        """Return how many tables are played. Refuse too few `tables` to seat every bot."""
        all_tables = comb(len(self.bots), self.players)
        if "tables" not in self.options:
            return all_tables
        fewest = ceil(len(self.bots) / self.players)
        if self.options["tables"] < fewest:
            message = f"It takes at least {count(fewest, 'table')} to seat every bot."
            raise InputError(message, "tables")
        return int(min(self.options["tables"], all_tables))

    def next_stage(self, played: Played) -> Sequence[Table]:
        """Return all the tables as the first stage, and no tables after that."""
        if played:
            return []
        bots = sorted(self.bots)
        wanted = self.match_count()
        unwanted = comb(len(bots), self.players) - wanted
        self.same_opponents = unwanted == 0
        if wanted <= unwanted:
            return self._connected_sample(bots, wanted)
        # What is left when a balanced sample is taken away is balanced too.
        left_out = set(self._balanced_sample(bots, unwanted))
        return [table for table in combinations(bots, self.players) if table not in left_out]

    def _connected_sample(self, bots: list[str], wanted: int) -> list[Table]:
        """Return a balanced sample that connects all the bots, if that many tables can do so.

        Ratings compare only bots that a chain of tables connects.
        """
        can_connect = wanted >= tables_to_connect(len(bots), self.players)
        for _ in range(_SAMPLE_ATTEMPTS):
            tables = self._balanced_sample(bots, wanted)
            if not can_connect or len(groups_of(tables)) == 1:
                return tables
        _join_groups(tables)
        return tables

    def _balanced_sample(self, bots: list[str], wanted: int) -> list[Table]:
        """Draw different tables at which every bot sits equally often, give or take one."""
        tables: dict[Table, None] = {}  # It serves as a set that keeps its order.
        meetings: dict[str, Counter[str]] = {bot: Counter() for bot in bots}
        seats = Counter(dict.fromkeys(bots, 0))
        queue: list[str] = []
        while len(tables) < wanted:
            while len(queue) < 2 * self.players:
                queue += self.rng.sample(bots, len(bots))
            table = self._take_table(queue, meetings)
            while table in tables:  # At most half of all tables are taken, so this is short.
                table = tuple(sorted(self.rng.sample(bots, self.players)))
            tables[table] = None
            for bot in table:
                meetings[bot].update(table)
            seats.update(table)
        _even_out(tables, seats)
        return list(tables)

    def _take_table(self, queue: list[str], meetings: dict[str, Counter[str]]) -> Table:
        """Take the bots for one table out of the queue, and return that table.

        The first in the queue sits down. Each further seat goes to the bot near the queue's head
        that has met those at the table least often. `meetings` counts how often any two have met.
        """
        table = [queue.pop(0)]

        def meetings_with_table(bot: str) -> int:
            return sum(meetings[seated][bot] for seated in table)

        while len(table) < self.players:
            candidates = [bot for bot in queue[:_QUEUE_LOOKAHEAD] if bot not in table]
            if not candidates:
                candidates = [bot for bot in meetings if bot not in table]
            chosen = min(candidates, key=meetings_with_table)
            table.append(chosen)
            if chosen in queue:
                queue.remove(chosen)
        return tuple(sorted(table))


def _even_out(tables: dict[Table, None], seats: Counter[str]) -> None:
    """Give seats of the busiest bot to the idlest, until they differ by at most one seat.

    The busiest bot sits at more tables than the idlest, so one of those can always be changed
    without becoming a table that is there already.
    """
    while tables:
        by_seats = seats.most_common()
        busiest, most = by_seats[0]
        idlest, fewest = by_seats[-1]
        if most - fewest <= 1:
            return
        for table in tables:
            if busiest in table and idlest not in table:
                changed = _with_substitute(table, busiest, idlest)
                if changed not in tables:
                    break
        del tables[table]
        tables[changed] = None
        seats[busiest] -= 1
        seats[idlest] += 1


def _join_groups(tables: list[Table]) -> None:
    """Swap bots between the tables of different groups, until all the bots are in one group.

    Each bot keeps its number of seats. There must be enough tables to connect the field.
    """
    while len(groups_of(tables)) > 1:
        place, bot = _spare_seat(tables)
        group = next(group for group in groups_of(tables) if bot in group)
        other_place = next(at for at, table in enumerate(tables) if table[0] not in group)
        outsider = tables[other_place][0]
        tables[place] = _with_substitute(tables[place], bot, outsider)
        tables[other_place] = _with_substitute(tables[other_place], outsider, bot)


def _spare_seat(tables: list[Table]) -> tuple[int, str]:
    """Return a table's place in the list, and a bot that can leave it without splitting its group.

    Such a bot is already connected to another at that table by earlier tables. There always is one
    if there are enough tables to connect the field, and they do not.
    """
    spare_seats = []
    group_of: dict[str, set[str]] = {}
    for place, table in enumerate(tables):
        joined: set[str] = set()
        for bot in table:
            if bot in joined:
                spare_seats.append((place, bot))
            joined |= group_of.get(bot, {bot})
        group_of |= dict.fromkeys(joined, joined)
    return spare_seats[-1]


def _with_substitute(table: Table, leaving: str, joining: str) -> Table:
    """Return the table with one bot in the place of another, in order of name."""
    return tuple(sorted({*table, joining} - {leaving}))


class Gauntlet(Format):
    """Each of the `challengers` meets all the rest of the field, but not the other challengers."""

    takes = ("challengers",)

    def match_count(self) -> int:
        """Return how many matches there are. Refuse a lack of challengers or of other bots."""
        challengers = self.options.get("challengers")
        if not challengers:
            raise InputError("A gauntlet needs `challengers: [...]`.", "format")
        others = len(self.bots) - len(challengers)
        if others < self.players - 1:
            raise InputError("There are too few other bots to fill a table.", "challengers")
        return len(challengers) * comb(others, self.players - 1)

    def next_stage(self, played: Played) -> Sequence[Table]:
        """Return one stage, in which each challenger meets every combination of the other bots."""
        if played:
            return []
        challengers = self.options["challengers"]
        others = sorted(set(self.bots) - set(challengers))
        return [
            (challenger, *opponents)
            for challenger in challengers
            for opponents in combinations(others, self.players - 1)
        ]
