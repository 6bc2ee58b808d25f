"""This module gathers likenesses into groups, and says in one line what ties each together."""

from collections.abc import Callable, Iterable, Sequence

from arena.contest.results.likeness import Likeness
from arena.game.entrant import Entrant

Names = Callable[[Iterable[Entrant]], list[str]]


def likeness_lines(likes: Sequence[Likeness], positions: int, names: Names) -> list[str]:
    """Write a line for each group. The groups come in the order of their first likenesses."""
    return [_line(group, positions, names) for group in _groups(likes)]


def _groups(likes: Sequence[Likeness]) -> list[list[Likeness]]:
    """Group the likenesses that are with one shipped bot, and those that have bots in common."""
    connected: dict[str, frozenset[str]] = {}
    for like in likes:
        if not like.shipped:
            keys = frozenset(bot.key for bot in like.bots)
            keys = keys.union(*(connected.get(key, ()) for key in keys))
            connected |= dict.fromkeys(keys, keys)
    groups: dict[object, list[Likeness]] = {}
    for like in likes:
        groups.setdefault(like.shipped or connected[like.bots[0].key], []).append(like)
    return list(groups.values())


def _line(group: Sequence[Likeness], positions: int, names: Names) -> str:
    """Name a group's members, and list the evidence that ties them together."""
    everyone = _bots_of(group)
    shipped = group[0].shipped

    def whose(likes: Sequence[Likeness]) -> str:
        """Name those whom some evidence is about, unless it is about the whole group."""
        bots = _bots_of(likes)
        return f" ({', '.join(names(bots))})" if len(bots) < len(everyone) else ""

    evidence = []
    same_code = [like for like in group if like.is_same_code]
    # Two sets of copies have different code, unless both are copies of the shipped bot.
    sets_of_copies = [[like] for like in same_code]
    if shipped and same_code:
        sets_of_copies = [same_code]
    for copies in sets_of_copies:
        evidence.append(f"the same code, but for names, comments and layout{whose(copies)}")
    if likes := [like for like in group if like.structure and not like.is_same_code]:
        shares = _span([int(100 * like.structure) for like in likes])
        evidence.append(f"{shares} the same structure{whose(likes)}")
    if likes := [like for like in group if like.moves]:
        shares = _span([int(1000 * like.moves) / 10 for like in likes]) + " of"
        if all(like.moves == 1 for like in likes):
            shares = "all"
        evidence.append(f"the same move in {shares} {positions:,} positions{whose(likes)}")

    who = ", ".join(names(everyone))
    if shipped:
        who += f" and {shipped}"
    elif len(group) > 1:
        who += f", a group of {len(everyone)} in which each is like at least one other"
    return f"{who}: {'; '.join(evidence)}."


def _bots_of(likes: Iterable[Likeness]) -> list[Entrant]:
    """List the bots that these likenesses are about, each once."""
    return list({bot.key: bot for like in likes for bot in like.bots}.values())


def _span(percents: Sequence[float]) -> str:
    """Write the range of some percentages, as `80% to 95%`, or as one figure if all are equal."""
    low = min(percents)
    high = max(percents)
    return f"{low:g}%" if low == high else f"{low:g}% to {high:g}%"
