"""A season: the editions of one tournament, rated together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from arena.errors import InputError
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


@dataclass(frozen=True)
class Week:
    edition: str
    rank: int
    elo: int
    elo_ci: tuple[int, int]
    changed: bool
    """Its code or parameters differ from its previous edition."""


@dataclass(frozen=True)
class SeasonRow:
    rank: int
    bot: str
    elo: int
    elo_ci: tuple[int, int]
    games: int
    weeks: tuple[Week | None, ...]
    """None where it was absent."""


@dataclass(frozen=True)
class Season:
    name: str
    editions: tuple[str, ...]
    standings: tuple[SeasonRow, ...]
    matches: int
    left_out: tuple[str, ...]
    """Editions under other rules, or at another size of table, than the latest."""


def season_of(
    title: str, editions: Sequence[Edition], aliases: Mapping[str, str], left_out: Sequence[str]
) -> Season:
    """Unchanged bots tie the editions together. The first edition's field averages 1500."""
    fields = _fields(editions, aliases)
    # A match that two editions share, or that was played again on the same dice, counts once.
    matches = {
        key: ([field[name] for name in bots], moments)
        for field, edition in zip(fields, editions)
        for key, (bots, moments) in edition.matches.items()
    }
    versions = list(dict.fromkeys(version for field in fields for version in field.values()))
    ratings, games = _rate(versions, list(matches.values()), anchored=len(fields[0]))
    by_version = {version: _rounded(ratings, at) for at, version in enumerate(versions)}
    names = list(dict.fromkeys(name for name, _ in versions))
    owns = np.array(names)[:, None] == np.array([name for name, _ in versions])
    # The mean of a bot's versions. Rating them as one bot would misjudge all who met just one.
    weights = owns * np.maximum(games, 1)
    weights /= weights.sum(axis=1, keepdims=True)
    pooled = Estimate(weights @ ratings.values, weights @ ratings.covariance @ weights.T)
    weeks: dict[str, list[Week | None]] = {name: [None] * len(editions) for name in names}
    latest: dict[str, str] = {}
    for at, (edition, field) in enumerate(zip(editions, fields)):
        for bot, (name, code) in field.items():
            changed, latest[name] = latest.get(name, code) != code, code
            rating = by_version[name, code]
            weeks[name][at] = Week(edition.name, edition.ranks[bot], *rating, changed)
    rows = [
        SeasonRow(0, name, *_rounded(pooled, at), int(owns[at] @ games), tuple(weeks[name]))
        for at, name in enumerate(names)
    ]
    rows.sort(key=lambda row: (-row.elo, row.bot))
    elos = [row.elo for row in rows]
    ranked = tuple(replace(row, rank=elos.index(row.elo) + 1) for row in rows)
    titles = tuple(edition.name for edition in editions)
    return Season(title, titles, ranked, len(matches), tuple(left_out))


def _fields(editions: Sequence[Edition], aliases: Mapping[str, str]) -> list[dict[str, Version]]:
    """For each edition, its bots as versions under their latest names."""
    renamed = {fold(old): new for old, new in aliases.items() if fold(old) != fold(new)}

    def latest(name: str) -> str:
        for _ in renamed:
            name = renamed.get(fold(name), name)
        return name

    spelling = {fold(latest(name)): latest(name) for each in editions for name in each.versions}
    fields = []
    for edition in editions:
        field = {n: (spelling[fold(latest(n))], code) for n, code in edition.versions.items()}
        names = [name for name, _ in field.values()]
        if len(set(names)) < len(names):
            twice = max(names, key=names.count)
            raise InputError(f"The aliases make two bots of {edition.name} into one, {twice}.")
        fields.append(field)
    return fields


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
