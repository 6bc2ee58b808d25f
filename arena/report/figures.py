"""Figures that both the terminal and the page show."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, permutations
from typing import NamedTuple

from arena.solver.judging import FORFEITED, KINDS
from arena.stats.groups import groups_of, tables_to_connect
from arena.stats.results import Match, PlainResults, Standing

RANKED_BY = {
    "swiss": "match points, then Buchholz (the sum of the opponents' points), then Elo{}",
    "knockout": "the round reached, then Elo{}. From a drawn match the higher seed goes through",
    "gauntlet": "Elo{}, since challengers and field meet different opponents",
    "round-robin": "win rate{}",
}


@dataclass(frozen=True)
class Pairing:
    """A table of one stage. Without a match it is a bye."""

    bots: tuple[str, ...]
    match: Match | None
    through: str | None
    adjusted: bool
    """Whether the match was decided by the win rates without luck."""
    replays: int = 0
    """In a knockout, how often it was played again after a draw. `match` is the last."""

    @property
    def level(self) -> bool:
        """It was played, and nobody won it."""
        return self.match is not None and not self.match.winner

    @property
    def rates(self) -> list[str]:
        """The figures that decided it, with enough digits to show who won."""
        match = self.match
        if match is None:
            return ["bye"] * len(self.bots)
        deciding = (match.adjusted_win_rates if self.adjusted else None) or match.win_rates
        rates = [deciding[match.bots.index(bot)] for bot in self.bots]
        best, second = sorted(rates, reverse=True)[:2]
        digits = next((n for n in range(1, 5) if f"{best:.{n}%}" != f"{second:.{n}%}"), 1)
        return [f"{rate:.{digits}%}" for rate in rates]

    @property
    def shares(self) -> list[tuple[str, str]]:
        """Each bot with its figure."""
        return list(zip(self.bots, self.rates))


def ladder_ranked_by(rank_by: str) -> str:
    return f"Ranked by Elo{_luck_in(rank_by)}, from each bot's latest version."


def _luck_in(rank_by: str) -> str:
    return "" if rank_by == "win_rate" else " without luck"


def ranked_by(results: PlainResults) -> str:
    rule = RANKED_BY.get(results.format, "the format's own order")
    if results.format == "round-robin" and results.by_elo:
        rule = "Elo{}, since the bots meet different opponents"
        groups = len(groups_of(match.bots for match in results.matches))
        if groups > 1:
            least = tables_to_connect(len(results.standings), results.players)
            rule += (
                f". They form {groups} groups that never met, and ranks hold only within a group. "
                f"It takes at least {least} tables to compare everyone"
            )
    return f"Ranked by {rule.format(_luck_in(results.rank_by))}."


def wasted(share: float | None, dash: str = "-") -> str:
    return dash if share is None else f"{share:.1%}"


def parts_of_wasted(
    kinds: Mapping[str, float], share: float | None
) -> tuple[list[tuple[str, float]], float]:
    """Each kind of mistake's part of that share, the largest first; and the part of a cost of 1."""
    costs = sorted(
        ((k, cost) for k, cost in kinds.items() if k != KINDS[FORFEITED]), key=lambda each: -each[1]
    )
    scale = (share or 0) / (sum(cost for _, cost in costs) or 1)
    return [(kind, cost * scale) for kind, cost in costs if scale], scale


class Figure(NamedTuple):
    value: str
    arm: str

    def __str__(self) -> str:
        return f"{self.value}±{self.arm}"


def give_or_take(value: float, interval: Sequence[float], scale: int = 1) -> Figure:
    """`55.1±1.5`. Of a lopsided interval, the longer arm."""
    arm, digits = max(value - interval[0], interval[1] - value), int(scale > 1)
    # Rounding must not make an interval look empty.
    return Figure(f"{scale * value:.{digits}f}", f"{max(scale * arm, 10**-digits):.{digits}f}")


def head_to_head(results: PlainResults) -> dict[tuple[str, str], float]:
    """A bot's win rate at the tables where another sat."""
    won: dict[tuple[str, str], float] = defaultdict(float)
    games: dict[tuple[str, str], int] = defaultdict(int)
    for match in results.matches:
        for bot, rate in zip(match.bots, match.win_rates):
            for other in set(match.bots) - {bot}:
                won[bot, other] += rate * match.games
                games[bot, other] += match.games
    return {pair: won[pair] / games[pair] for pair in games}


def opponents(
    results: PlainResults, rates: Mapping[tuple[str, str], float]
) -> dict[str, list[tuple[str, int, float]]]:
    """For each bot, those that it met, best first: the name, the games and its own win rate."""
    games = Counter[tuple[str, ...]]()
    for match in results.matches:
        for pair in permutations(match.bots, 2):
            games[pair] += match.games
    bots = [row.bot for row in results.standings]
    return {a: [(b, games[a, b], rates[a, b]) for b in bots if (a, b) in rates] for a in bots}


def table_of(results: PlainResults, match: Match) -> Pairing:
    """A match outside any round, with its best bot first."""
    adjusted = results.rank_by != "win_rate"
    rates = (match.adjusted_win_rates if adjusted else None) or match.win_rates
    bots = sorted(match.bots, key=lambda bot: -rates[match.bots.index(bot)])
    return Pairing(tuple(bots), match, match.winner, adjusted)


def seeds(results: PlainResults) -> dict[str, int]:
    """A knockout's seeds, from 1. They follow from the places in its first round."""
    tables, order = results.stages[0], [1]
    while len(order) < len(tables):
        order = [each for seed in order for each in (seed, 2 * len(order) + 1 - seed)]
    return {
        bot: seed
        for table, higher in zip(tables, order)
        for bot, seed in zip(table, (higher, 2 * len(tables) + 1 - higher))
    }


def pairings(results: PlainResults) -> list[list[Pairing]]:
    """In a knockout, the bots of a pairing are in the order of the branches that they come from."""
    matches = {(match.stage, match.bots): match for match in results.matches}
    knockout = results.format == "knockout"
    stages: list[list[Pairing]] = []
    for stage, tables in enumerate(results.stages, start=1):
        branches = [pairing.through for pairing in stages[-1]] if knockout and stages else None
        is_replay = knockout and stage > 1 and _is_replay(tables, results.stages[stage - 2])
        stages += [] if is_replay else [[]]
        for table in tables:
            match = matches.get((stage, tuple(sorted(table))))
            through = match.winner if match else table[0]
            through = through or (table[0] if knockout else None)
            if is_replay:
                at = [set(pairing.bots) for pairing in stages[-1]].index(set(table))
                drawn = stages[-1][at]
                stages[-1][at] = replace(
                    drawn, match=match, through=through, replays=drawn.replays + 1
                )
                continue
            bots = tuple(sorted(table, key=branches.index)) if branches else table
            stages[-1].append(Pairing(bots, match, through, results.rank_by != "win_rate"))
    return stages


def _is_replay(tables: Sequence[tuple[str, ...]], before: Sequence[tuple[str, ...]]) -> bool:
    return len(tables[0]) == 2 and tables[0] in before


def round_name(number: int, rounds: int) -> str:
    names = ("Winner", "Final", "Semi-final", "Quarter-final")
    left = rounds + 1 - number
    return names[left] if left < len(names) else f"Round {number}"


def marks_of(results: PlainResults, row: Standing) -> dict[str, str]:
    """A bot's marks as people would say them, by heading."""
    if results.format == "knockout":
        if row.rank == 1:  # Perhaps by moving up after a disqualification.
            return {"Reached": "Winner"}
        replays = sum(_is_replay(later, stage) for stage, later in pairwise(results.stages))
        return {"Reached": round_name(int(row.marks["round"]), len(results.stages) - replays)}
    labels = results.standings[0].marks
    return {label.capitalize(): f"{row.marks.get(label, 0):g}" for label in labels}


def duration(seconds: float) -> str:
    return f"{seconds:,.1f} s" if seconds >= 1 else f"{1000 * seconds:.0f} ms"
