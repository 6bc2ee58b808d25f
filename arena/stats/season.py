"""A season: the editions of one tournament, rated together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from arena.stats.estimates import ELO, RAW_SWING, WEAK_PRIOR, Estimate, Evidence
from arena.stats.tally import Array, Moments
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
    matches: dict[str, tuple[Sequence[str], Moments]]
    """By a key that is the same for the same versions on the same dice."""
    rated: bool
    """Whether the pooled rating includes it."""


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


Rating = tuple[int, tuple[int, int]] | tuple[None, None]


def season_of(
    title: str, editions: Sequence[Edition], best: int | None, disqualified: tuple[str, ...]
) -> Season:
    """Ranked by Season Elo, or with `best` by the points of so many best editions."""
    spelling = {fold(name): name for edition in editions for name in edition.versions}
    fields = [{n: (spelling[fold(n)], code) for n, code in e.versions.items()} for e in editions]
    # A match that two editions share, or that was played again on the same dice, counts once.
    matches = {
        key: ([field[name] for name in bots], moments)
        for field, edition in zip(fields, editions)
        for key, (bots, moments) in edition.matches.items()
        if edition.rated
    }
    rated = [field for field, edition in zip(fields, editions) if edition.rated and edition.matches]
    by_version, by_name = _ratings(rated, list(matches.values())) if matches else ({}, {})
    weeks: dict[str, list[Week | None]] = {n: [None] * len(editions) for n in spelling.values()}
    latest: dict[str, str] = {}
    for at, (edition, field) in enumerate(zip(editions, fields)):
        for bot, (name, code) in field.items():
            changed, latest[name] = latest.get(name, code) != code, code
            elo, interval = (by_version if edition.rated else {}).get((name, code), (None, None))
            rank = edition.ranks[bot]
            points = round(100 * (len(field) + 1 - rank) / len(field), 1)
            weeks[name][at] = Week(edition.name, rank, elo, interval, changed, points)
    rows = []
    for name, own in weeks.items():
        (elo, interval), games = by_name.get(name, ((None, None), 0))
        rows.append(SeasonRow(0, name, elo, interval, games, *_best_of(own, best)))
    titles = tuple(edition.name for edition in editions)
    left_out = tuple(edition.name for edition in editions if not edition.rated)
    return Season(title, titles, _ranked(rows), len(matches), left_out, best, disqualified)


def _best_of(
    weeks: list[Week | None], best: int | None
) -> tuple[tuple[Week | None, ...], float | None]:
    if best is None:
        return tuple(weeks), None
    counted = sorted(filter(None, weeks), key=lambda week: -week.points)[:best]
    marked = tuple(week and replace(week, counts=week in counted) for week in weeks)
    return marked, round(sum(week.points for week in counted), 1)


def _ranked(rows: list[SeasonRow]) -> tuple[SeasonRow, ...]:
    def sort_key(row: SeasonRow) -> tuple[float, float]:
        return -(row.points or 0), math.inf if row.elo is None else -row.elo

    rows = sorted(rows, key=lambda row: (sort_key(row), row.bot))
    sort_keys = list(map(sort_key, rows))
    return tuple(replace(row, rank=sort_keys.index(sort_key(row)) + 1) for row in rows)


def _ratings(
    fields: list[dict[str, Version]], matches: list[tuple[list[Version], Moments]]
) -> tuple[dict[Version, Rating], dict[str, tuple[Rating, int]]]:
    """Of each version; and of each bot, with its games.

    Unchanged bots tie the editions together. The first edition's field averages 1500.
    """
    versions = list(dict.fromkeys(version for field in fields for version in field.values()))
    ratings, games = _rate(versions, matches, anchored=len(fields[0]))
    names = list(dict.fromkeys(name for name, _ in versions))
    owns = np.array(names)[:, None] == np.array([name for name, _ in versions])
    # The mean of a bot's versions. Rating them as one bot would misjudge all who met just one.
    weights = owns * np.maximum(games, 1)
    weights /= weights.sum(axis=1, keepdims=True)
    pooled = Estimate(weights @ ratings.values, weights @ ratings.covariance @ weights.T)
    return (
        {version: _rounded(ratings, at) for at, version in enumerate(versions)},
        {name: (_rounded(pooled, at), int(owns[at] @ games)) for at, name in enumerate(names)},
    )


def _rate(
    versions: list[Version], matches: list[tuple[list[Version], Moments]], anchored: int
) -> tuple[Estimate, Array]:
    """Each version's rating and games. The first `anchored` average 1500."""
    number = {version: at for at, version in enumerate(versions)}
    prior = WEAK_PRIOR * np.eye(len(versions))
    for one, other in pairwise(sorted(versions, key=lambda version: version[0])):
        if one[0] == other[0]:
            pair = np.ix_(*[[number[one], number[other]]] * 2)
            prior[pair] += (ELO / _EDIT) ** 2 * np.array([[1, -1], [-1, 1]])
    tables = [[number[version] for version in table] for table, _ in matches]
    evidence = Evidence(len(versions), tables, [moments for _, moments in matches], RAW_SWING)
    ratings = evidence.ratings(prior, np.arange(len(versions)) < anchored)
    return ratings, evidence.deals * len(tables[0])


def _rounded(ratings: Estimate, at: int) -> tuple[int, tuple[int, int]]:
    elo, error = float(ratings.values[at]), ratings.error(at)
    return round(elo), (round(elo - error), round(elo + error))
