"""Bots that no chain of tables connects cannot be compared."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from arena.stats.results import Standing

GROUP = "group"
"""The mark that says in which group a bot is ranked."""


def tables_to_connect(bots: int, players: int) -> int:
    return -(-(bots - 1) // (players - 1))


def groups_of(tables: Iterable[Sequence[str]]) -> list[set[str]]:
    """No bot of one group has met one of another."""
    group_of: dict[str, set[str]] = {}
    for table in tables:
        largest, *others = sorted((group_of.get(b, {b}) for b in table), key=len, reverse=True)
        joining = {*table}.union(*(each for each in others if each is not largest))
        largest |= joining
        group_of |= dict.fromkeys(joining, largest)
    return list({id(group): group for group in group_of.values()}.values())


def ranked_in_groups(rows: list[Standing], tables: Iterable[Sequence[str]]) -> list[Standing]:
    """If there are several groups, each is ranked by itself. The groups' winners come first."""
    groups = groups_of(tables)
    if len(groups) < 2:
        return rows
    numbers = {bot: number for number, group in enumerate(groups, start=1) for bot in group}
    ranks = {n: [row.rank for row in rows if row.bot in group] for n, group in enumerate(groups, 1)}
    last = 1 + max(map(len, groups))  # For one whose opponents have all been disqualified.
    ranked = []
    for row in rows:
        number = numbers.get(row.bot, 0)
        rank = ranks[number].index(row.rank) + 1 if number else last
        ranked.append(replace(row, rank=rank, marks={GROUP: number}, close_to_next=False))
    return sorted(ranked, key=lambda row: (row.rank, row.marks[GROUP]))


def group_marks(rows: Iterable[Standing]) -> dict[str, int]:
    """Each bot's group, if they are ranked in groups."""
    return {row.bot: int(row.marks[GROUP]) for row in rows if list(row.marks) == [GROUP]}
