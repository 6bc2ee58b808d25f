"""This module finds the groups of a field, and ranks each by itself.

A group is the bots that a chain of tables connects. Bots of different groups cannot be compared.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import ceil

from arena.stats.results import Standing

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
    group_numbers: dict[str, int] = {}
    overall_ranks: dict[int, list[int]] = {}
    for number, group in enumerate(groups, start=1):
        group_numbers |= dict.fromkeys(group, number)
        overall_ranks[number] = [row.rank for row in rows if row.bot in group]
    last_rank = 1 + max(map(len, groups))
    ranked = []
    for row in rows:
        number = group_numbers.get(row.bot, 0)
        rank = overall_ranks[number].index(row.rank) + 1 if number else last_rank
        ranked.append(replace(row, rank=rank, marks={GROUP: number}, close_to_next=False))
    return sorted(ranked, key=lambda row: (row.rank, row.marks[GROUP]))


def group_marks(rows: Iterable[Standing]) -> dict[str, int]:
    """Return the number of each bot's group, or nothing if the bots are not ranked in groups."""
    return {row.bot: int(row.marks[GROUP]) for row in rows if list(row.marks) == [GROUP]}
