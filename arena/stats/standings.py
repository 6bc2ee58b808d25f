"""This module turns the tallies of matches into ranked standings."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from arena.stats.estimates import ADJUSTED_SWING, RAW_SWING, Estimate, Estimator, Z
from arena.stats.results import Interval, Match, Standing
from arena.stats.tally import Tally, unsound_bots, wasted_share

RANK_BY = ("win_rate", "adjusted_win_rate")

_Figure = TypeVar("_Figure")
_Appearance = tuple[Tally, int]
"""An appearance is a match that a bot played, and the bot's place among its `bots`."""


def match_of(tally: Tally, number: int, stage: int, rank_by: str) -> Match:
    """Return the figures of a finished match. The win rate that `rank_by` names decides it."""
    raw = tuple(map(_rounded_rate, tally.raw.means))
    adjusted = tuple(map(_rounded_rate, tally.adjusted.means)) if tally.analysed else None
    deciding = adjusted if adjusted and rank_by == "adjusted_win_rate" else raw
    best = max(deciding)
    winner = tally.bots[deciding.index(best)] if deciding.count(best) == 1 else None
    return Match(
        bots=tally.bots,
        games=tally.games,
        wins=tuple(tally.wins.tolist()),
        draws=tally.draws,
        win_rates=raw,
        adjusted_win_rates=adjusted,
        faults=tuple(tally.faults.tolist()),
        winner=winner,
        number=number,
        stage=stage,
    )


def in_name_order(match: Match, names: Mapping[str, str]) -> Match:
    """Return the match with its bots renamed as `names` says, and sorted by their new names."""
    renamed = [names[bot] for bot in match.bots]
    order = sorted(range(len(renamed)), key=renamed.__getitem__)

    def reordered(figures: Sequence[_Figure]) -> tuple[_Figure, ...]:
        return tuple([figures[place] for place in order])

    adjusted = match.adjusted_win_rates
    return replace(
        match,
        bots=reordered(renamed),
        wins=reordered(match.wins),
        win_rates=reordered(match.win_rates),
        adjusted_win_rates=reordered(adjusted) if adjusted else None,
        faults=reordered(match.faults),
        winner=names[match.winner] if match.winner else None,
    )


def standings_of(
    names: Sequence[str],
    tallies: Sequence[Tally],
    rank_by: str = "win_rate",
    marks: Mapping[str, dict[str, float]] | None = None,
    by_elo: bool = False,
    yardsticks: Collection[str] = (),
) -> list[Standing]:
    """Rank the bots by the format's `marks`, and then by win rate or, with `by_elo`, by Elo.

    Elo is for formats in which the bots meet different opponents. Bots that are level stay in the
    order of `names`. The `yardsticks` stand where their results put them, but take no rank.
    """
    marks = marks or {}
    numbers = {name: number for number, name in enumerate(names)}
    tables = [[numbers[name] for name in tally.bots] for tally in tallies]
    unsound = unsound_bots(len(names), tables, tallies)
    appearances = _appearances_by_bot(names, tallies)

    raw = Estimator(len(names), tables, [tally.raw for tally in tallies], RAW_SWING)
    rates = raw.win_rates()
    ratings = raw.ratings(unsound)
    rows = [
        Standing(
            rank=None,
            bot=name,
            win_rate=_rounded_rate(rates.values[bot]),
            win_rate_ci=_raw_interval(rates, bot, raw.deals[bot]),
            elo=ratings.elo(bot),
            elo_ci=ratings.elo_interval(bot),
            marks=marks.get(name, {}),
            yardstick=name in yardsticks,
            **_totals(appearances[name]),
        )
        for bot, name in enumerate(names)
    ]

    if tallies[0].analysed:
        moments = [tally.adjusted for tally in tallies]
        adjusted = Estimator(len(names), tables, moments, ADJUSTED_SWING)
        adjusted_rates = adjusted.win_rates()
        adjusted_ratings = adjusted.ratings(unsound, like=ratings)
        rows = [
            replace(
                row,
                adjusted_win_rate=_rounded_rate(adjusted_rates.values[bot]),
                adjusted_win_rate_ci=_adjusted_interval(adjusted_rates, bot),
                adjusted_elo=adjusted_ratings.elo(bot),
                adjusted_elo_ci=adjusted_ratings.elo_interval(bot),
            )
            for bot, row in enumerate(rows)
        ]
        if rank_by == "adjusted_win_rate":
            return _ranked(rows, adjusted_ratings if by_elo else adjusted_rates)
    return _ranked(rows, ratings if by_elo else rates)


def with_stand_ins(rows: Iterable[Standing], stand_ins: Collection[str]) -> list[Standing]:
    """Mark the rows of the bots that are `stand_ins`."""
    return [replace(row, stand_in=row.bot in stand_ins) for row in rows]


def without_costs(rows: Iterable[Standing]) -> list[Standing]:
    """Return the rows without what mistakes cost, for rules under which that is not known."""
    return [replace(row, given_away=None, wasted=None) for row in rows]


def _appearances_by_bot(
    names: Sequence[str], tallies: Sequence[Tally]
) -> dict[str, list[_Appearance]]:
    """Return, for each bot, the tallies of its matches, each with its place among their bots."""
    appearances: dict[str, list[_Appearance]] = {name: [] for name in names}
    for tally in tallies:
        for place, name in enumerate(tally.bots):
            appearances[name].append((tally, place))
    return appearances


def _totals(appearances: list[_Appearance]) -> dict[str, Any]:
    """Return the fields of a `Standing` that come from adding up one bot's matches."""
    games = sum(tally.games for tally, _ in appearances)
    wins = sum(int(tally.wins[place]) for tally, place in appearances)
    draws = sum(int(tally.drawn[place]) for tally, place in appearances)
    totals: dict[str, Any] = {
        "games": games,
        "wins": wins,
        "draws": draws,
        "losses": games - wins - draws,
        "faults": sum(int(tally.faults[place]) for tally, place in appearances),
    }
    costs = [tally.given_away[place] for tally, place in appearances if tally.analysed]
    if costs:
        played_out = sum(tally.played_out(place) for tally, place in appearances)
        totals["given_away"] = round(float(sum(costs)) / games, 6)
        totals["wasted"] = wasted_share(played_out)
    return totals


def _raw_interval(rates: Estimate, bot: int, deals: float) -> Interval:
    """Return the 95% interval of a bot's real win rate.

    It leans towards a half, since the imaginary deals are half won. It always holds the win rate.
    """
    if deals == 0:
        return 0.0, 1.0
    rate = _rounded_rate(rates.values[bot])
    real_share = deals / (deals + Z**2)
    middle = real_share * rate + (1 - real_share) / 2
    error = rates.error(bot) * real_share**0.5
    return _rounded_rate(min(rate, middle - error)), _rounded_rate(max(rate, middle + error))


def _adjusted_interval(rates: Estimate, bot: int) -> Interval:
    """Return the 95% interval of a bot's win rate with the luck taken out."""
    rate = _rounded_rate(rates.values[bot])
    error = rates.error(bot)
    return _rounded_rate(rate - error), _rounded_rate(rate + error)


def _ranked(rows: list[Standing], estimate: Estimate) -> list[Standing]:
    """Sort and rank the rows, best first. Rows that are level share a rank.

    Their `marks`, such as a format's match points, count first, and then the estimate's figure.
    """
    keys = [
        (*row.marks.values(), round(float(value), 6)) for row, value in zip(rows, estimate.values)
    ]
    order = sorted(range(len(rows)), key=keys.__getitem__, reverse=True)
    contenders = [bot for bot in order if not rows[bot].yardstick]
    ranked = dict(enumerate(rows))
    rank = 0
    for place, bot in enumerate(contenders):
        if place == 0 or keys[bot] != keys[contenders[place - 1]]:
            rank = place + 1
        is_close = place + 1 < len(contenders) and not estimate.differ(bot, contenders[place + 1])
        ranked[bot] = replace(rows[bot], rank=rank, close_to_next=is_close)
    return [ranked[bot] for bot in order]


def moved_up(rows: Sequence[Standing]) -> list[Standing]:
    """Rank some rows of a table among themselves, from 1. Rows that were level stay so."""
    ranks = [row.rank for row in rows if not row.yardstick]
    return [row if row.yardstick else replace(row, rank=ranks.index(row.rank) + 1) for row in rows]


def _rounded_rate(value: float) -> float:
    """Return the value as a rate from 0 to 1, with six decimals."""
    rate = min(max(float(value), 0.0), 1.0)
    return round(rate, 6) + 0.0  # Adding zero turns -0.0 into 0.0.
