"""A knockout: the loser of a match is out."""

from collections.abc import Sequence
from functools import cached_property

from arena.tournament.formats.base import Format, Played, Table


class Knockout(Format):
    """The top seeds meet as late as can be, get the byes, and go through from a drawn match.

    With `tiebreaks`, a drawn match is first played again, on new dice, up to so many times. Each
    such replay is a stage of its own.
    """

    table_sizes = (2,)
    takes = ("seeding", "tiebreaks")

    @cached_property
    def _seeds(self) -> Sequence[str]:
        if self.options.get("seeding") == "random":
            return self.rng.sample(sorted(self.bots), len(self.bots))
        return self.bots

    def match_count(self) -> int:
        return len(self.bots) - 1

    def next_stage(self, played: Played) -> Sequence[Table]:
        bracket, undecided = self._bracket(played)
        tables = undecided or bracket[-1]
        return tables if any(len(table) == 2 for table in tables) else []

    def marks(self, played: Played) -> dict[str, dict[str, float]]:
        """The round that a bot reached. The winner's is one more than the final."""
        bracket = enumerate(self._bracket(played)[0], start=1)
        return {bot: {"round": n} for n, tables in bracket for table in tables for bot in table}

    def _bracket(self, played: Played) -> tuple[list[list[Table]], list[Table]]:
        """Each round's tables so far, with the higher seed first; and those to play again."""
        seeds, places = self._seeds, [0]
        while len(places) < len(seeds):
            places = [each for place in places for each in (place, 2 * len(places) - 1 - place)]
        bracket = [self._pairs(places)]
        winners: dict[frozenset[str], str | None] = {}
        undecided, replays = list[Table](), 0
        for stage in played:
            winners |= {frozenset(match.bots): match.winner for match in stage}
            undecided = [
                table for table in bracket[-1] if winners.get(frozenset(table), "") is None
            ]
            if undecided and replays < self.options.get("tiebreaks", 0):
                replays += 1
                continue
            undecided, replays = [], 0
            through = (winners.get(frozenset(table)) or table[0] for table in bracket[-1])
            bracket.append(self._pairs([seeds.index(bot) for bot in through]))
        return bracket, undecided

    def _pairs(self, places: list[int]) -> list[Table]:
        pairs = (sorted(places[at : at + 2]) for at in range(0, len(places), 2))
        return [tuple(self._seeds[p] for p in pair if p < len(self._seeds)) for pair in pairs]
