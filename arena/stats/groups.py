"""This module finds the groups of a field, and ranks each by itself.

A group is the bots that a chain of tables connects. Bots of different groups cannot be compared.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import ceil

from arena.stats.results import Standing
from arena.stats.standings import moved_up

GROUP = "group"
"""The mark with this label says in which group a bot is ranked."""


def tables_to_connect(bots: int, players: int) -> int:
    """Return the fewest tables of `players` seats that can join all the bots in one group."""
    return ceil((bots - 1) / (players - 1))


def groups_of(tables: Iterable[Sequence[str]]) -> list[set[str]]:
    """Split the bots at these tables into groups, so that no bot has met one of another group."""
    group_of: dict[str, set[str]] = {}
    for table in tables:
        # The table joins its bots' groups. It is quickest to move the others into the largest.
        groups = [group_of.get(bot, {bot}) for bot in table]
        largest = max(groups, key=len)
        joining = set(table)
        for group in groups:
            if group is not largest:
                joining |= group
        largest |= joining
        group_of |= dict.fromkeys(joining, largest)
    distinct = {id(group): group for group in group_of.values()}
    return list(distinct.values())


def ranked_in_groups(rows: list[Standing], tables: Iterable[Sequence[str]]) -> list[Standing]:
    """Rank each group by itself, if there are several. The groups' winners come first.

    A bot whose opponents have all been disqualified is at no table. It comes last, in group 0.
    """
    groups = groups_of(tables)
    if len(groups) < 2:
        return rows
    last_rank = 1 + max(map(len, groups))
    placed = []
    for number, group in enumerate(groups, start=1):
        rank = 1
        for row in moved_up([row for row in rows if row.bot in group]):
            rank = row.rank or rank  # A yardstick stays behind the bot that is above it.
            placed.append((rank, replace(row, marks={GROUP: number}, close_to_next=False)))
    seated = set[str]().union(*groups)
    for row in rows:
        if row.bot not in seated:
            alone = replace(row, marks={GROUP: 0}, close_to_next=False)
            placed.append((last_rank, alone if row.yardstick else replace(alone, rank=last_rank)))
    placed.sort(key=lambda rank_and_row: rank_and_row[0])
    return [row for _, row in placed]


def group_marks(rows: Iterable[Standing]) -> dict[str, int]:
    """Return the number of each bot's group, or nothing if the bots are not ranked in groups."""
    return {row.bot: int(row.marks[GROUP]) for row in rows if list(row.marks) == [GROUP]}
