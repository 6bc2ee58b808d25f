"""In each round of the Swiss system, bots with about the same match points meet.

The bye goes to the lowest bot that the pairing allows. With more rounds than half the field, each
round is the best-matched unplayed round of a fixed round robin, since free pairing could force a
rematch.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import permutations
from math import ceil, log2

from arena.errors import InputError
from arena.text import count
from arena.tournament.formats.base import Format, Played, Table

_BYE = ""
"""The bye is an extra opponent that makes the field even. Nobody meets it twice either."""


class Swiss(Format):
    """A won match or a bye is one point and a drawn match a half. There are no rematches."""

    table_sizes = (2,)
    takes = ("rounds",)

    @cached_property
    def _drawn_order(self) -> list[str]:
        """Draw, once, the order among bots on equal points. An odd field ends with the bye."""
        order = self.rng.sample(sorted(self.bots), len(self.bots))
        if len(order) % 2 == 1:
            order.append(_BYE)
        return order

    @property
    def _rounds(self) -> int:
        """Return the option `rounds`, or by default as many rounds as a knockout would take."""
        return int(self.options.get("rounds", ceil(log2(len(self.bots)))))

    def match_count(self) -> int:
        """Return how many matches there are. Refuse more rounds than fit without a rematch."""
        most_rounds = len(self._drawn_order) - 1
        if self._rounds > most_rounds:
            rounds = count(most_rounds, "round")
            message = f"{len(self.bots)} bots can play at most {rounds} without a rematch."
            raise InputError(message, "rounds")
        return self._rounds * (len(self.bots) // 2)

    def next_stage(self, played: Played) -> Sequence[Table]:
        """Return the next round's pairs: bots that are close in points and have not met."""
        if len(played) == self._rounds:
            return []
        points, opponents = self._points_and_opponents(played)
        order = sorted(self._drawn_order, key=lambda bot: -points[bot])
        if 2 * self._rounds <= len(order):
            pairs = _pair_neighbours(order, opponents)
        else:
            # So many rounds could leave no way to avoid a rematch. A round robin's never do.
            pairs = _closest_unplayed_round(self._drawn_order, points, opponents)
        # The leaders come first, both at a table and among the tables. The bye comes last.
        tables = [tuple(sorted(set(pair) - {_BYE}, key=order.index)) for pair in pairs]
        return sorted(tables, key=lambda table: (-len(table), order.index(table[0])))

    def marks(self, played: Played) -> dict[str, dict[str, float]]:
        """Return each bot's points and its Buchholz score, the sum of its opponents' points.

        For a bye, the bot's own points stand in for the opponent's.
        """
        points, opponents = self._points_and_opponents(played)
        marks = {}
        for bot in self.bots:
            buchholz = sum(points[bot if other == _BYE else other] for other in opponents[bot])
            marks[bot] = {"points": points[bot], "buchholz": buchholz}
        return marks

    def _points_and_opponents(self, played: Played) -> tuple[dict[str, float], dict[str, set[str]]]:
        """Return each bot's match points so far, and the opponents that it has met."""
        points = dict.fromkeys(self.bots, 0.0)
        points[_BYE] = -1.0  # This puts the bye below every bot.
        opponents: dict[str, set[str]] = {bot: set() for bot in points}
        for stage in played:
            results = [(match.bots, match.winner) for match in stage]
            seated = {bot for match in stage for bot in match.bots}
            results += [((bot, _BYE), bot) for bot in self.bots if bot not in seated]
            for (one, other), winner in results:
                opponents[one].add(other)
                opponents[other].add(one)
                if winner is None:
                    points[one] += 0.5
                    points[other] += 0.5
                else:
                    points[winner] += 1
        return points, opponents


def _pair_neighbours(order: list[str], opponents: dict[str, set[str]]) -> list[Table]:
    """Pair the bots from the top down, each with the next one that it has not met.

    The bye goes to the lowest bot that has not had one.
    """
    waiting = list(order)
    pairs: list[Table] = []
    if waiting[-1] == _BYE:
        waiting.pop()
        lowest = next(bot for bot in reversed(waiting) if _BYE not in opponents[bot])
        waiting.remove(lowest)
        pairs.append((lowest, _BYE))
    while waiting:
        bot = waiting.pop(0)
        partner = next((other for other in waiting if other not in opponents[bot]), waiting[0])
        waiting.remove(partner)
        pairs.append((bot, partner))
    for place, (bot, partner) in enumerate(pairs):
        if partner in opponents[bot]:
            _swap_partners(pairs, place, opponents)
    return pairs


def _swap_partners(pairs: list[Table], place: int, opponents: dict[str, set[str]]) -> None:
    """Undo the rematch at `pairs[place]` by swapping partners with the nearest pair that allows it.

    The pair with the bye is tried last. Some pair always allows it while every bot has half the
    field left to meet (Dirac's condition).
    """
    bot, partner = pairs[place]
    other_places = [other for other in range(len(pairs)) if other != place]
    other_places.sort(key=lambda other: (_BYE in pairs[other], abs(other - place)))
    for other in other_places:
        for for_bot, for_partner in permutations(pairs[other]):
            if for_bot not in opponents[bot] and for_partner not in opponents[partner]:
                pairs[place] = bot, for_bot
                pairs[other] = partner, for_partner
                return
    raise AssertionError("No pair can swap partners with a rematch.")


def _closest_unplayed_round(
    bots: list[str], points: dict[str, float], opponents: dict[str, set[str]]
) -> list[Table]:
    """Return the unplayed round of a round robin in which the pairs are closest in points."""

    def is_unplayed(pairs: list[Table]) -> bool:
        one, other = pairs[0]  # Rounds are played whole, so one pair tells.
        return other not in opponents[one]

    def mismatch(pairs: list[Table]) -> float:
        return sum((points[one] - points[other]) ** 2 for one, other in pairs)

    return min(filter(is_unplayed, _round_robin_rounds(bots)), key=mismatch)


def _round_robin_rounds(bots: list[str]) -> list[list[Table]]:
    """Return the rounds in which an even number of bots all meet once.

    The last bot stays in its place, and the others move round a ring by one seat each round.
    """
    *ring, pivot = bots
    rounds = []
    for turn in range(len(ring)):
        seats = ring[turn:] + ring[:turn]
        pairs: list[Table] = [(pivot, seats[0])]
        pairs += [(seats[seat], seats[-seat]) for seat in range(1, len(bots) // 2)]
        rounds.append(pairs)
    return rounds
