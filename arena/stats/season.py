"""A season: the editions of one tournament, rated together.

Unchanged bots tie the weeks to one scale. A prior of 150 Elo links a version to the one before, in
case every bot changes. A match between the same versions on the same dice counts once.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from arena.stats.estimates import (
    ADJUSTED_SWING,
    ELO,
    RAW_SWING,
    WEAK_PRIOR,
    Estimate,
    Evidence,
    Ratings,
)
from arena.stats.groups import groups_of
from arena.stats.tally import Array, Tally, unsound_bots
from arena.text import fold

_EDIT = 150
"""How far, in Elo, one edit is expected to move a bot. It matters only if every bot changed."""

Version = tuple[str, str]
"""A bot's name in the season, and the hash of its code and parameters."""


@dataclass(frozen=True)
class Edition:
    """What a season needs of one run."""

    name: str
    versions: dict[str, str]
    """For each bot, the hash of its code and parameters."""
    ranks: dict[str, int]
    matches: dict[str, tuple[Sequence[str], Tally]]
    """By a key that is the same for the same versions on the same dice."""
    rated: bool
    """Whether the pooled rating includes it."""
    adjusted: bool = False
    """Whether it was ranked with the luck taken out."""
    close: frozenset[str] = frozenset()
    """The bots that it could not tell from the next."""


@dataclass(frozen=True)
class Week:
    edition: str
    rank: int
    elo: int | None
    """None where the rating leaves the edition out."""
    elo_ci: tuple[int, int] | None
    changed: bool
    """Its code or parameters differ from its previous edition."""
    points: float
    """The percentage of the field that did not rank above it."""
    counts: bool = True
    """Whether it is among the bot's best editions, if only those count."""


@dataclass(frozen=True)
class SeasonRow:
    rank: int
    bot: str
    elo: int | None
    elo_ci: tuple[int, int] | None
    games: int
    weeks: tuple[Week | None, ...]
    """None where it was absent."""
    points: float | None
    """The sum of its best editions, if only those count."""
    close_to_next: bool = False
    """Whether its Season Elo is not significantly different from that of the bot below it."""


@dataclass(frozen=True)
class Season:
    name: str
    editions: tuple[str, ...]
    standings: tuple[SeasonRow, ...]
    matches: int
    left_out: tuple[str, ...]
    """Editions that the rating leaves out, for other rules or tables than the latest."""
    best_editions: int | None
    disqualified: tuple[str, ...]
    adjusted: bool = False
    """Whether the ratings have the luck taken out."""
    groups: dict[str, int] = field(default_factory=dict)
    """Each bot's group, if the rated editions leave groups that never met."""


Rating = tuple[int, tuple[int, int]] | tuple[None, None]


@dataclass(frozen=True)
class _Pooled:
    """Each bot's rating over all its versions."""

    places: dict[str, int]
    ratings: Estimate
    games: Array

    def of(self, name: str) -> tuple[Rating, int]:
        """Its rating and its games."""
        at = self.places.get(name)
        return (
            ((None, None), 0) if at is None else (_rounded(self.ratings, at), int(self.games[at]))
        )

    def exact(self, name: str) -> float:
        at = self.places.get(name)
        return -math.inf if at is None else round(float(self.ratings.values[at]), 4)

    def are_close(self, one: str, other: str) -> bool:
        places = self.places
        return (
            one in places
            and other in places
            and not self.ratings.differ(places[one], places[other])
        )


def season_of(
    title: str, editions: Sequence[Edition], best: int | None, disqualified: tuple[str, ...]
) -> Season:
    """Ranked by Season Elo, or with `best` by the points of so many best editions."""
    spelling = {fold(name): name for edition in editions for name in edition.versions}
    fields = [{n: (spelling[fold(n)], code) for n, code in e.versions.items()} for e in editions]
    # A match that two editions share, or that was played again on the same dice, counts once.
    matches = {
        key: ([versions[name] for name in bots], tally)
        for versions, edition in zip(fields, editions)
        for key, (bots, tally) in edition.matches.items()
        if edition.rated
    }
    rated = [
        versions for versions, edition in zip(fields, editions) if edition.rated and edition.matches
    ]
    adjusted = editions[-1].adjusted
    by_version, pooled = (
        _ratings(rated, list(matches.values()), adjusted) if matches else ({}, None)
    )
    weeks: dict[str, list[Week | None]] = {n: [None] * len(editions) for n in spelling.values()}
    latest: dict[str, str] = {}
    for at, (edition, versions) in enumerate(zip(editions, fields)):
        for bot, (name, code) in versions.items():
            changed, latest[name] = latest.get(name, code) != code, code
            elo, interval = (by_version if edition.rated else {}).get((name, code), (None, None))
            rank = edition.ranks[bot]
            points = round(100 * (len(versions) + 1 - rank) / len(versions), 1)
            weeks[name][at] = Week(edition.name, rank, elo, interval, changed, points)
    rows = []
    for name, own in weeks.items():
        (elo, interval), games = pooled.of(name) if pooled else ((None, None), 0)
        rows.append(SeasonRow(0, name, elo, interval, games, *_best_of(own, best)))
    titles = tuple(edition.name for edition in editions)
    left_out = tuple(edition.name for edition in editions if not edition.rated)
    met = groups_of([name for name, _ in table] for table, _ in matches.values())
    groups = {bot: n for n, group in enumerate(met, start=1) for bot in group if len(met) > 1}
    ranked = _as_in(editions[0], rows) if len(editions) == 1 else _ranked(rows, pooled)
    return Season(
        title,
        titles,
        ranked,
        len(matches),
        left_out,
        best,
        disqualified,
        adjusted,
        groups,
    )


def _best_of(
    weeks: list[Week | None], best: int | None
) -> tuple[tuple[Week | None, ...], float | None]:
    if best is None:
        return tuple(weeks), None
    counted = sorted(filter(None, weeks), key=lambda week: -week.points)[:best]
    marked = tuple(week and replace(week, counts=week in counted) for week in weeks)
    return marked, round(sum(week.points for week in counted), 1)


def _as_in(edition: Edition, rows: list[SeasonRow]) -> tuple[SeasonRow, ...]:
    """The only edition has ranked its field already."""
    by_name = {row.bot: row for row in rows}
    return tuple(
        replace(by_name[bot], rank=rank, close_to_next=bot in edition.close)
        for bot, rank in edition.ranks.items()
    )


def _ranked(rows: list[SeasonRow], pooled: _Pooled | None) -> tuple[SeasonRow, ...]:
    def sort_key(row: SeasonRow) -> tuple[float, float]:
        return -(row.points or 0), -pooled.exact(row.bot) if pooled else 0

    rows = sorted(rows, key=lambda row: (sort_key(row), row.bot))
    sort_keys = list(map(sort_key, rows))
    close = [bool(pooled and pooled.are_close(a.bot, b.bot)) for a, b in pairwise(rows)] + [False]
    return tuple(
        replace(row, rank=sort_keys.index(key) + 1, close_to_next=is_close)
        for row, key, is_close in zip(rows, sort_keys, close)
    )


def _ratings(
    fields: list[dict[str, Version]], matches: list[tuple[list[Version], Tally]], adjusted: bool
) -> tuple[dict[Version, Rating], _Pooled]:
    """Of each version, and of each bot.

    Unchanged bots tie the editions together. The first edition's field averages 1500.
    """
    versions = list(dict.fromkeys(version for each in fields for version in each.values()))
    ratings, games = _rate(versions, matches, adjusted, anchored=len(fields[0]))
    names = list(dict.fromkeys(name for name, _ in versions))
    owns = np.array(names)[:, None] == np.array([name for name, _ in versions])
    # The mean of a bot's versions. Rating them as one bot would misjudge all who met just one.
    weights = owns * np.maximum(games, 1)
    weights /= weights.sum(axis=1, keepdims=True)
    tiers = np.array(
        [own[0] if len(set(own)) == 1 else -1 for own in (ratings.tiers[each] for each in owns)]
    )
    covariance = weights @ ratings.covariance @ weights.T
    pooled = Ratings(weights @ ratings.values, covariance, owns @ ratings.anchor, tiers)
    return (
        {version: _rounded(ratings, at) for at, version in enumerate(versions)},
        _Pooled({name: at for at, name in enumerate(names)}, pooled, owns @ games),
    )


def _rate(
    versions: list[Version],
    matches: list[tuple[list[Version], Tally]],
    adjusted: bool,
    anchored: int,
) -> tuple[Ratings, Array]:
    """Each version's rating and games. The main field of the first `anchored` averages 1500."""
    number = {version: at for at, version in enumerate(versions)}
    prior = WEAK_PRIOR * np.eye(len(versions))
    for one, other in pairwise(sorted(versions, key=lambda version: version[0])):
        if one[0] == other[0]:
            pair = np.ix_(*[[number[one], number[other]]] * 2)
            prior[pair] += (ELO / _EDIT) ** 2 * np.array([[1, -1], [-1, 1]])
    tables = [[number[version] for version in table] for table, _ in matches]
    tallies, among = [tally for _, tally in matches], np.arange(len(versions)) < anchored
    unsound = unsound_bots(len(versions), tables, tallies)
    raw = Evidence(len(versions), tables, [tally.raw for tally in tallies], RAW_SWING)
    ratings = raw.ratings(unsound, prior, among)
    if adjusted:  # An edition without analysis has only its real wins to give.
        moments = [tally.adjusted if tally.analysed else tally.raw for tally in tallies]
        swing = ADJUSTED_SWING if all(tally.analysed for tally in tallies) else RAW_SWING
        ratings = Evidence(len(versions), tables, moments, swing).ratings(
            unsound, prior, like=ratings
        )
    return ratings, raw.deals * len(tables[0])


def _rounded(ratings: Estimate, at: int) -> tuple[int, tuple[int, int]]:
    elo, error = float(ratings.values[at]), ratings.error(at)
    return round(elo), (round(elo - error), round(elo + error))
