"""A knockout: the loser of a match is out."""

from collections.abc import Sequence
from functools import cached_property

from arena.formats.base import Format, Played, Table


class Knockout(Format):
    """The top seeds meet as late as can be, get the byes, and go through from a drawn match."""

    table_sizes = (2,)
    takes = ("seeding",)

    @cached_property
    def _seeds(self) -> Sequence[str]:
        if self.options.get("seeding") == "random":
            return self.rng.sample(sorted(self.bots), len(self.bots))
        return self.bots

    def match_count(self) -> int:
        return len(self.bots) - 1

    def next_stage(self, played: Played) -> Sequence[Table]:
        tables = self._bracket(played)[-1]
        return tables if any(len(table) == 2 for table in tables) else []

    def marks(self, played: Played) -> dict[str, dict[str, float]]:
        """The round that a bot reached. The winner's is one more than the final."""
        bracket = enumerate(self._bracket(played), start=1)
        return {bot: {"round": n} for n, tables in bracket for table in tables for bot in table}

    def _bracket(self, played: Played) -> list[list[Table]]:
        """Each round's tables so far, with the higher seed first."""
        seeds, places = self._seeds, [0]
        while len(places) < len(seeds):
            places = [each for place in places for each in (place, 2 * len(places) - 1 - place)]
        bracket = [self._pairs(places)]
        for stage in played:
            winners = {frozenset(match.bots): match.winner for match in stage}
            through = (winners.get(frozenset(table)) or table[0] for table in bracket[-1])
            bracket.append(self._pairs([seeds.index(bot) for bot in through]))
        return bracket

    def _pairs(self, places: list[int]) -> list[Table]:
        pairs = (sorted(places[at : at + 2]) for at in range(0, len(places), 2))
        return [tuple(self._seeds[p] for p in pair if p < len(self._seeds)) for pair in pairs]
