"""This module works out the figures that both the terminal and the page show."""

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
    """A pairing is one table of a round. Without a match, it is a bye."""

    bots: tuple[str, ...]
    match: Match | None
    through: str | None
    """This is the bot that won or went through, if any did."""
    adjusted: bool
    """Whether the match was decided by the win rates without luck."""
    replays: int = 0
    """A knockout played it again this many times after a draw. `match` is the last of them."""

    @property
    def level(self) -> bool:
        """Whether the match was played, and nobody won it."""
        return self.match is not None and not self.match.winner

    @property
    def rates(self) -> list[str]:
        """Return the win rates that decided the match, with enough digits to show who won."""
        match = self.match
        if match is None:
            return ["bye"] * len(self.bots)
        deciding = _deciding_rates(match, self.adjusted)
        rates = [deciding[match.bots.index(bot)] for bot in self.bots]
        best, second = sorted(rates, reverse=True)[:2]
        digits = digits_to_tell_apart(best, second)
        return [f"{rate:.{digits}%}" for rate in rates]

    @property
    def shares(self) -> list[tuple[str, str]]:
        """Return each bot with its win rate, as text."""
        return list(zip(self.bots, self.rates))


def _deciding_rates(match: Match, adjusted: bool) -> Sequence[float]:
    """Return a match's win rates: without luck if `adjusted` is set and the match has those."""
    if adjusted and match.adjusted_win_rates:
        return match.adjusted_win_rates
    return match.win_rates


def digits_to_tell_apart(first: float, second: float) -> int:
    """Return the fewest decimals at which two percentages differ, or 1 if four are not enough."""
    for digits in range(1, 5):
        if f"{first:.{digits}%}" != f"{second:.{digits}%}":
            return digits
    return 1


def ladder_ranked_by(rank_by: str) -> str:
    """Say what a ladder's bots are ranked by."""
    return f"Ranked by Elo{_luck_suffix(rank_by)}, from each bot's latest version."


def _luck_suffix(rank_by: str) -> str:
    return "" if rank_by == "win_rate" else " without luck"


def ranked_by(results: PlainResults) -> str:
    """Say what a tournament's bots are ranked by."""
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
    return f"Ranked by {rule.format(_luck_suffix(results.rank_by))}."


def has_costs(results: PlainResults) -> bool:
    """Whether the results say what the bots' mistakes cost."""
    return any(row.given_away is not None for row in results.standings)


def role_lines(rows: Sequence[Standing]) -> list[str]:
    """Explain yardsticks and stand-ins, if these standings have any."""
    lines = []
    if any(row.yardstick for row in rows):
        lines.append(
            "A yardstick plays to be compared with. Its games count, but it takes no rank."
        )
    if any(row.stand_in for row in rows):
        lines.append("A stand-in is a bot's last version that played. Its new code did not load.")
    return lines


def places(rows: Sequence[Standing]) -> list[str]:
    """Number the rows for a table of bot against bot: 1, 2 and so on, and Y1 for a yardstick."""
    counts = Counter[bool]()
    headings = []
    for row in rows:
        counts[row.yardstick] += 1
        headings.append(f"{'Y' if row.yardstick else ''}{counts[row.yardstick]}")
    return headings


def elo_of(row: Standing, rank_by: str) -> "Figure":
    """Return a bot's Elo of the kind that ranks: without luck, if the bots are ranked that way."""
    if rank_by != "win_rate" and row.adjusted_elo is not None and row.adjusted_elo_ci:
        return give_or_take(row.adjusted_elo, row.adjusted_elo_ci)
    return give_or_take(row.elo, row.elo_ci)


def wasted(share: float | None, dash: str = "-") -> str:
    """Return a wasted share as a percentage, or the dash if it is not known."""
    return dash if share is None else f"{share:.1%}"


def parts_of_wasted(
    kinds: Mapping[str, float], share: float | None
) -> tuple[list[tuple[str, float]], float]:
    """Split the wasted `share` among the kinds of mistake, in proportion to their costs.

    Returns each kind with its part, the largest first, and the factor that turns a cost into a
    part. Forfeits are left out.
    """
    costs = [(kind, cost) for kind, cost in kinds.items() if kind != KINDS[FORFEITED]]
    costs.sort(key=lambda kind_and_cost: -kind_and_cost[1])
    total_cost = sum(cost for _, cost in costs)
    scale = (share or 0) / (total_cost or 1)
    if not scale:
        return [], scale
    return [(kind, cost * scale) for kind, cost in costs], scale


class Figure(NamedTuple):
    """A figure is a value and the margin on either side of it, both as text."""

    value: str
    arm: str

    def __str__(self) -> str:
        return f"{self.value}±{self.arm}"


def give_or_take(value: float, interval: Sequence[float], scale: int = 1) -> Figure:
    """Return a value with its margin, such as `55.1±1.5`. A `scale` of 100 gives a percentage.

    If the interval is lopsided, the margin is its longer arm.
    """
    arm = max(value - interval[0], interval[1] - value)
    digits = 1 if scale > 1 else 0
    shown_arm = max(scale * arm, 10**-digits)  # Rounding must not make an interval look empty.
    return Figure(f"{scale * value:.{digits}f}", f"{shown_arm:.{digits}f}")


def head_to_head(results: PlainResults) -> dict[tuple[str, str], float]:
    """Return, for each (bot, other), the bot's win rate at the tables where the other sat."""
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
    """Return the opponents that each bot met, best first. `rates` is from `head_to_head`.

    An opponent is given as its name, the number of games, and the bot's win rate in those games.
    """
    games = Counter[tuple[str, ...]]()
    for match in results.matches:
        for pair in permutations(match.bots, 2):
            games[pair] += match.games
    bots = [row.bot for row in results.standings]
    opponents_of = {}
    for bot in bots:
        opponents_of[bot] = [
            (other, games[bot, other], rates[bot, other]) for other in bots if (bot, other) in rates
        ]
    return opponents_of


def table_of(results: PlainResults, match: Match) -> Pairing:
    """Return the pairing of a match that belongs to no round, with its best bot first."""
    adjusted = results.rank_by != "win_rate"
    rates = _deciding_rates(match, adjusted)
    bots = sorted(match.bots, key=lambda bot: -rates[match.bots.index(bot)])
    return Pairing(tuple(bots), match, match.winner, adjusted)


def seeds(results: PlainResults) -> dict[str, int]:
    """Return each bot's seed in a knockout, from 1. It follows from the first round's tables."""
    tables = results.stages[0]
    # Unfold the bracket from the final: in a field of n, seed s meets seed n + 1 - s.
    higher_seeds = [1]
    while len(higher_seeds) < len(tables):
        field = 2 * len(higher_seeds)
        unfolded = []
        for seed in higher_seeds:
            unfolded += [seed, field + 1 - seed]
        higher_seeds = unfolded
    seed_of: dict[str, int] = {}
    for table, higher in zip(tables, higher_seeds):
        lower = 2 * len(tables) + 1 - higher
        seed_of.update(zip(table, (higher, lower)))
    return seed_of


def pairings(results: PlainResults) -> list[list[Pairing]]:
    """Return the pairings of each round.

    In a knockout, a stage that plays drawn matches again is merged into their round, and the bots
    of a pairing are in the order of the branches that they come from.
    """
    matches = {(match.stage, match.bots): match for match in results.matches}
    is_knockout = results.format == "knockout"
    rounds: list[list[Pairing]] = []
    for stage, tables in enumerate(results.stages, start=1):
        played = [
            _pairing(results, table, matches.get((stage, tuple(sorted(table))))) for table in tables
        ]
        if not is_knockout or stage == 1:
            rounds.append(played)
        elif _is_replay(tables, results.stages[stage - 2]):
            _merge_replays(rounds[-1], played)
        else:
            rounds.append(_in_branch_order(played, rounds[-1]))
    return rounds


def _pairing(results: PlainResults, table: tuple[str, ...], match: Match | None) -> Pairing:
    """Make the pairing of a table. In a knockout, the higher seed sits first and wins a draw."""
    through = match.winner if match else table[0]
    if not through and results.format == "knockout":
        through = table[0]
    return Pairing(table, match, through, adjusted=results.rank_by != "win_rate")


def _merge_replays(drawn_round: list[Pairing], replays: Sequence[Pairing]) -> None:
    """Give each drawn pairing of a round the result of its replay."""
    tables = [set(pairing.bots) for pairing in drawn_round]
    for replay in replays:
        index = tables.index(set(replay.bots))
        drawn = drawn_round[index]
        drawn_round[index] = replace(
            drawn, match=replay.match, through=replay.through, replays=drawn.replays + 1
        )


def _in_branch_order(played: Sequence[Pairing], round_before: Sequence[Pairing]) -> list[Pairing]:
    """Order the bots of each pairing as they went through from the round before."""
    branches = [pairing.through for pairing in round_before]
    return [
        replace(pairing, bots=tuple(sorted(pairing.bots, key=branches.index))) for pairing in played
    ]


def _is_replay(tables: Sequence[tuple[str, ...]], before: Sequence[tuple[str, ...]]) -> bool:
    """Whether a knockout's stage plays tables of the stage `before` it again."""
    return len(tables[0]) == 2 and tables[0] in before


def round_name(number: int, rounds: int) -> str:
    """Name a knockout's round, counted from 1. The one after the last is "Winner"."""
    names = ("Winner", "Final", "Semi-final", "Quarter-final")
    left = rounds + 1 - number
    return names[left] if left < len(names) else f"Round {number}"


def marks_of(results: PlainResults, row: Standing) -> dict[str, str]:
    """Return a bot's marks, such as the round that it reached, as text under their headings."""
    if results.format == "knockout":
        if row.rank == 1:  # Perhaps by moving up after a disqualification.
            return {"Reached": "Winner"}
        replays = sum(_is_replay(later, stage) for stage, later in pairwise(results.stages))
        return {"Reached": round_name(int(row.marks["round"]), len(results.stages) - replays)}
    labels = results.standings[0].marks
    return {label.capitalize(): f"{row.marks.get(label, 0):g}" for label in labels}


def duration(seconds: float) -> str:
    return f"{seconds:,.1f} s" if seconds >= 1 else f"{1000 * seconds:.0f} ms"
