"""In a knockout, the loser of a match is out."""

from collections.abc import Sequence
from functools import cached_property

from arena.tournament.formats.base import Format, Played, Table


class Knockout(Format):
    """The winner of each match goes through to the next round, until one bot is left.

    The top seeds meet as late as can be, get the byes, and go through from a drawn match. With
    `tiebreaks`, a drawn match is first played again, on new dice, up to that many times. Each
    such replay is a stage of its own.
    """

    table_sizes = (2,)
    takes = ("seeding", "tiebreaks")

    @cached_property
    def _seeds(self) -> Sequence[str]:
        """List the bots from the top seed down."""
        if self.options.get("seeding") == "random":
            return self.rng.sample(sorted(self.bots), len(self.bots))
        return self.bots

    def match_count(self) -> int:
        return len(self.bots) - 1

    def next_stage(self, played: Played) -> Sequence[Table]:
        """Return any drawn tables that are to be played again, or else the next round's tables.

        There are none when only one bot is left.
        """
        rounds, to_replay = self._bracket(played)
        if to_replay:
            return to_replay
        has_a_match = any(len(table) == 2 for table in rounds[-1])
        return rounds[-1] if has_a_match else []

    def marks(self, played: Played) -> dict[str, dict[str, float]]:
        """Return the round that each bot reached. The winner's is one more than the final."""
        rounds, _ = self._bracket(played)
        marks: dict[str, dict[str, float]] = {}
        for number, tables in enumerate(rounds, start=1):
            for table in tables:
                for bot in table:
                    marks[bot] = {"round": number}
        return marks

    def _bracket(self, played: Played) -> tuple[list[list[Table]], list[Table]]:
        """Return the tables of each round so far, and the drawn tables that must be played again.

        The higher seed comes first at each table.
        """
        rounds = [self._tables_for(_first_round_order(len(self._seeds)))]
        winners: dict[frozenset[str], str | None] = {}
        to_replay: list[Table] = []
        replays = 0
        for stage in played:
            for match in stage:
                winners[frozenset(match.bots)] = match.winner
            drawn = {bots for bots, winner in winners.items() if winner is None}
            to_replay = [table for table in rounds[-1] if frozenset(table) in drawn]
            if to_replay and replays < self.options.get("tiebreaks", 0):
                replays += 1
                continue
            to_replay = []
            replays = 0
            # After a bye or a draw, the table's higher seed goes through.
            through = [winners.get(frozenset(table)) or table[0] for table in rounds[-1]]
            rounds.append(self._tables_for([self._seeds.index(bot) for bot in through]))
        return rounds, to_replay

    def _tables_for(self, seed_numbers: list[int]) -> list[Table]:
        """Pair the bots with these seed numbers into tables, in the order given.

        Seed 0 is the top bot. A number that no bot has gives its neighbour a bye, a table of one.
        """
        tables = []
        for start in range(0, len(seed_numbers), 2):
            pair = sorted(seed_numbers[start : start + 2])
            tables.append(tuple(self._seeds[seed] for seed in pair if seed < len(self._seeds)))
        return tables


def _first_round_order(bots: int) -> list[int]:
    """Return the seeds' numbers, from 0, in the order of the bracket, as in 0, 3, 1, 2.

    The bracket is filled up to a power of two. Each time that it doubles, the best seed gets the
    worst as its neighbour, the second best gets the second worst, and so on.
    """
    order = [0]
    while len(order) < bots:
        worst = 2 * len(order) - 1
        doubled = []
        for seed in order:
            doubled += [seed, worst - seed]
        order = doubled
    return order
