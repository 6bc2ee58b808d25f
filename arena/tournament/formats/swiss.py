"""The Swiss system: in each round, bots with about the same match points meet.

The bye goes to the lowest bot that the pairing allows. With more rounds than half the field, each
round is the best-matched unplayed round of a fixed round robin, since free pairing could force a
rematch.
"""

from collections.abc import Sequence
from functools import cached_property
from math import ceil, log2

from arena.errors import InputError
from arena.tournament.formats.base import Format, Played, Table

_BYE = ""
"""An extra opponent that makes the field even. Nobody meets it twice either."""


class Swiss(Format):
    """A won match or a bye is one point and a drawn match a half. There are no rematches."""

    table_sizes = (2,)
    takes = ("rounds",)

    @cached_property
    def _drawn_order(self) -> list[str]:
        """The order among bots on equal points, drawn once."""
        return self.rng.sample(sorted(self.bots), len(self.bots)) + [_BYE] * (len(self.bots) % 2)

    @property
    def _rounds(self) -> int:
        return int(self.options.get("rounds", ceil(log2(len(self.bots)))))

    def match_count(self) -> int:
        if self._rounds > (most := len(self._drawn_order) - 1):
            message = f"{len(self.bots)} bots can play at most {most} rounds without a rematch."
            raise InputError(message, "rounds")
        return self._rounds * (len(self.bots) // 2)

    def next_stage(self, played: Played) -> Sequence[Table]:
        if len(played) == self._rounds:
            return []
        points, met = self._record(played)
        order = sorted(self._drawn_order, key=lambda bot: -points[bot])
        if 2 * self._rounds <= len(order):
            pairs = _neighbours(order, met)
        else:
            # So many rounds could leave no way to avoid a rematch. A round robin's never do.
            fresh = [
                pairs for pairs in _circle(self._drawn_order) if pairs[0][1] not in met[pairs[0][0]]
            ]
            pairs = min(
                fresh, key=lambda pairs: sum((points[a] - points[b]) ** 2 for a, b in pairs)
            )
        tables = [tuple(sorted(set(pair) - {_BYE}, key=order.index)) for pair in pairs]
        return sorted(tables, key=lambda table: (-len(table), order.index(table[0])))

    def marks(self, played: Played) -> dict[str, dict[str, float]]:
        """Buchholz is the sum of the opponents' points. For a bye, the bot's own stand in."""
        points, met = self._record(played)
        return {
            bot: {"points": points[bot], "buchholz": sum(points[o or bot] for o in met[bot])}
            for bot in self.bots
        }

    def _record(self, played: Played) -> tuple[dict[str, float], dict[str, set[str]]]:
        points = dict.fromkeys(self.bots, 0.0) | {_BYE: -1.0}
        met: dict[str, set[str]] = {bot: set() for bot in points}
        for stage in played:
            results = [(match.bots, match.winner) for match in stage]
            idle = set(self.bots).difference(*(match.bots for match in stage))
            for (one, other), winner in results + [((bot, _BYE), bot) for bot in idle]:
                met[one].add(other)
                met[other].add(one)
                for bot in (one, other):
                    points[bot] += 0.5 if winner is None else winner == bot
        return points, met


def _neighbours(order: list[str], met: dict[str, set[str]]) -> list[Table]:
    """Pair from the top down; the bye goes to the lowest bot that has not had one.

    When two bots that have met are left over, they swap partners with the nearest pair that allows
    it. One always does while every bot has half the field left to meet (Dirac's condition).
    """
    waiting = list(order)
    pairs: list[Table] = []
    if waiting[-1] == _BYE:
        waiting.pop()
        lowest = next(bot for bot in reversed(waiting) if _BYE not in met[bot])
        waiting.remove(lowest)
        pairs.append((lowest, _BYE))
    while waiting:
        bot = waiting.pop(0)
        partner = next((other for other in waiting if other not in met[bot]), waiting[0])
        waiting.remove(partner)
        pairs.append((bot, partner))
    for at, (bot, partner) in enumerate(pairs):
        if partner in met[bot]:
            near = sorted(range(len(pairs)), key=lambda i: (_BYE in pairs[i], abs(i - at)))
            other, one, two = next(
                (i, one, two)
                for i in near
                for one, two in (pairs[i], pairs[i][::-1])
                if i != at and one not in met[bot] and two not in met[partner]
            )
            pairs[at], pairs[other] = (bot, one), (partner, two)
    return pairs


def _circle(bots: list[str]) -> list[list[Table]]:
    """The rounds of a round robin."""
    *ring, pivot = bots
    turned = (ring[turn:] + ring[:turn] for turn in range(len(ring)))
    return [
        [(pivot, seats[0]), *((seats[at], seats[-at]) for at in range(1, len(bots) // 2))]
        for seats in turned
    ]
