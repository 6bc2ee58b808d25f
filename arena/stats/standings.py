"""From the tallies of matches to ranked standings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from arena.stats.estimates import ADJUSTED_SWING, RAW_SWING, Estimate, Evidence, Z
from arena.stats.results import Match, Standing
from arena.stats.tally import Tally, unsound_bots, wasted_share

RANK_BY = ("win_rate", "adjusted_win_rate")


def match_of(tally: Tally, number: int, stage: int, rank_by: str) -> Match:
    raw = tuple(map(_rate, tally.raw.means))
    adjusted = tuple(map(_rate, tally.adjusted.means)) if tally.analysed else None
    rates = adjusted if adjusted and rank_by == "adjusted_win_rate" else raw
    return Match(
        bots=tally.bots,
        games=tally.games,
        wins=tuple(tally.wins.tolist()),
        draws=tally.draws,
        win_rates=raw,
        adjusted_win_rates=adjusted,
        faults=tuple(tally.faults.tolist()),
        winner=tally.bots[rates.index(max(rates))] if rates.count(max(rates)) == 1 else None,
        number=number,
        stage=stage,
    )


def in_name_order(match: Match, names: Mapping[str, str]) -> Match:
    """The match with its bots under other names, and sorted by those."""
    order = sorted(range(len(match.bots)), key=lambda at: names[match.bots[at]])
    by_bot: dict[str, Any] = {
        field: getattr(match, field) and tuple(getattr(match, field)[at] for at in order)
        for field in ("wins", "win_rates", "adjusted_win_rates", "faults")
    }
    bots = tuple(names[match.bots[at]] for at in order)
    return replace(match, bots=bots, winner=match.winner and names[match.winner], **by_bot)


def standings_of(
    names: Sequence[str],
    tallies: Sequence[Tally],
    rank_by: str = "win_rate",
    marks: Mapping[str, dict[str, float]] | None = None,
    by_elo: bool = False,
) -> list[Standing]:
    """Rank by the format's `marks`, then by win rate or, where opponents differ, by Elo.

    Bots that are level stay in the order of `names`.
    """
    number = {name: at for at, name in enumerate(names)}
    tables = [[number[name] for name in tally.bots] for tally in tallies]
    raw = Evidence(len(names), tables, [tally.raw for tally in tallies], RAW_SWING)
    unsound = unsound_bots(len(names), tables, tallies)
    rates, ratings = raw.win_rates(), raw.ratings(unsound)
    ranking = ratings if by_elo else rates
    rows: list[dict[str, Any]] = [
        _counts(name, own)
        | _figures("", at, rates, ratings, raw.deals[at])
        | {"marks": (marks or {}).get(name, {})}
        for at, (name, own) in enumerate(_by_bot(names, tallies).items())
    ]
    if tallies[0].analysed:
        adjusted = Evidence(len(names), tables, [t.adjusted for t in tallies], ADJUSTED_SWING)
        rates, ratings = adjusted.win_rates(), adjusted.ratings(unsound, like=ratings)
        rows = [row | _figures("adjusted_", at, rates, ratings) for at, row in enumerate(rows)]
        if rank_by == "adjusted_win_rate":
            ranking = ratings if by_elo else rates
    return _ranked([Standing(rank=0, **row) for row in rows], ranking)


def _by_bot(names: Sequence[str], tallies: Sequence[Tally]) -> dict[str, list[tuple[Tally, int]]]:
    own: dict[str, list[tuple[Tally, int]]] = {name: [] for name in names}
    for tally in tallies:
        for place, name in enumerate(tally.bots):
            own[name].append((tally, place))
    return own


def _counts(name: str, own: list[tuple[Tally, int]]) -> dict[str, Any]:
    games = sum(tally.games for tally, _ in own)
    wins = sum(int(tally.wins[place]) for tally, place in own)
    draws = sum(int(tally.drawn[place]) for tally, place in own)
    costs = [tally.given_away[place] for tally, place in own if tally.analysed]
    return {
        "bot": name,
        "games": games,
        "wins": wins,
        "draws": draws,
        "losses": games - wins - draws,
        "faults": sum(int(tally.faults[place]) for tally, place in own),
        "given_away": round(float(sum(costs)) / games, 6) if costs else None,
        "wasted": wasted_share(sum(tally.played_out(place) for tally, place in own))
        if costs
        else None,
    }


def _figures(
    prefix: str, bot: int, rates: Estimate, ratings: Estimate, deals: float | None = None
) -> dict[str, Any]:
    rate, error = _rate(rates.values[bot]), rates.error(bot)
    middle = rate
    if deals:  # A raw interval leans towards a half, since the imaginary deals are half won.
        real = deals / (deals + Z**2)
        middle, error = real * rate + (1 - real) / 2, error * real**0.5
    elo, spread = float(ratings.values[bot]), ratings.error(bot)
    interval = _rate(min(rate, middle - error)), _rate(max(rate, middle + error))
    return {
        f"{prefix}win_rate": rate,
        f"{prefix}win_rate_ci": (0.0, 1.0) if deals == 0 else interval,
        f"{prefix}elo": round(elo),
        f"{prefix}elo_ci": (round(elo - spread), round(elo + spread)),
    }


def _ranked(rows: list[Standing], by: Estimate) -> list[Standing]:
    keys = [(*row.marks.values(), round(float(value), 6)) for row, value in zip(rows, by.values)]
    order = sorted(range(len(rows)), key=keys.__getitem__, reverse=True)
    ranked: list[Standing] = []
    for place, bot in enumerate(order):
        tied = place > 0 and keys[bot] == keys[order[place - 1]]
        close = place + 1 < len(order) and not by.differ(bot, order[place + 1])
        rank = ranked[-1].rank if tied else place + 1
        ranked.append(replace(rows[bot], rank=rank, close_to_next=close))
    return ranked


def _rate(value: float) -> float:
    return round(min(max(float(value), 0.0), 1.0), 6) + 0.0
