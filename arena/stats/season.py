"""A season: the editions of one tournament, rated together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from arena.errors import InputError
from arena.stats.estimates import ELO, RAW_SWING, WEAK_PRIOR, Estimate, Evidence
from arena.stats.tally import Moments
from arena.store.models import Run
from arena.store.store import Store
from arena.text import fold

_EDIT = 150
"""How far, in Elo, one edit is expected to move a bot. It matters only if every bot changed."""

Version = tuple[str, str]
"""A bot's name in the season, and the hash of its code and parameters."""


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


def editions_of(store: Store, file: str, until: int | None = None) -> list[Run]:
    """The latest finished run of each edition, in the order in which editions were first run."""
    latest: dict[str, Run] = {}
    for run in store.runs():
        if run.file == file and run.edition and run.finished and run.id <= (until or run.id):
            latest[fold(run.edition)] = run
    return list(latest.values())


def season_of(store: Store, runs: Sequence[Run], aliases: Mapping[str, str]) -> Season:
    """Unchanged bots tie the editions together. The first edition's field averages 1500."""
    same = [r for r in runs if all(r.setup[k] == runs[-1].setup[k] for k in ("rules", "players"))]
    outcomes = [store.outcome(run) for run in same]
    fields = _fields(same, aliases)
    # A match that two editions share, or that was played again on the same dice, counts once.
    matches = {
        key: ([field[name] for name in bots], Moments.from_list(moments))
        for field, outcome in zip(fields, outcomes)
        for key, bots, moments in outcome["evidence"]
    }
    by_version = _rate(list(matches.values()), fields)
    pooled = _rate(
        [([(name, "") for name, _ in table], moments) for table, moments in matches.values()],
        [{name: (version[0], "") for name, version in field.items()} for field in fields],
    )
    weeks: dict[str, list[Week | None]] = {name: [None] * len(same) for name, _ in pooled}
    code: dict[str, str] = {}
    for at, (run, field, outcome) in enumerate(zip(same, fields, outcomes)):
        for row in outcome["results"]["standings"]:
            name, digest = version = field[row["bot"]]
            changed, code[name] = code.get(name, digest) != digest, digest
            weeks[name][at] = Week(str(run.edition), row["rank"], *by_version[version], changed)
    games = dict.fromkeys(weeks, 0)
    for table, moments in matches.values():
        for name, _ in table:
            games[name] += moments.deals * len(table)
    order = sorted(weeks, key=lambda name: (-pooled[name, ""][0], name))
    elos = [pooled[name, ""][0] for name in order]
    rows = (
        SeasonRow(elos.index(elo) + 1, name, *pooled[name, ""], games[name], tuple(weeks[name]))
        for name, elo in zip(order, elos)
    )
    left_out = tuple(str(run.edition) for run in runs if run not in same)
    editions = tuple(str(run.edition) for run in same)
    return Season(runs[-1].name, editions, tuple(rows), len(matches), left_out)


def _fields(runs: Sequence[Run], aliases: Mapping[str, str]) -> list[dict[str, Version]]:
    """For each edition, its bots as versions under their latest names."""
    renamed = {fold(old): new for old, new in aliases.items() if fold(old) != fold(new)}

    def latest(name: str) -> str:
        for _ in renamed:
            name = renamed.get(fold(name), name)
        return name

    spelling = {fold(latest(name)): latest(name) for run in runs for name in run.setup["bots"]}
    fields = []
    for run in runs:
        field = {n: (spelling[fold(latest(n))], code) for n, code in run.setup["bots"].items()}
        names = [name for name, _ in field.values()]
        if len(set(names)) < len(names):
            twice = max(names, key=names.count)
            raise InputError(f"The aliases make two bots of {run.edition} into one, {twice}.")
        fields.append(field)
    return fields


def _rate(
    matches: list[tuple[list[Version], Moments]], fields: list[dict[str, Version]]
) -> dict[Version, tuple[int, tuple[int, int]]]:
    versions = list(dict.fromkeys(version for field in fields for version in field.values()))
    number = {version: at for at, version in enumerate(versions)}
    prior = WEAK_PRIOR * np.eye(len(versions))
    for one, other in pairwise(sorted(versions, key=lambda version: version[0])):
        if one[0] == other[0]:
            pair = np.ix_(*[[number[one], number[other]]] * 2)
            prior[pair] += (ELO / _EDIT) ** 2 * np.array([[1, -1], [-1, 1]])
    tables = [[number[version] for version in table] for table, _ in matches]
    evidence = Evidence(len(versions), tables, [moments for _, moments in matches], RAW_SWING)
    anchor = np.arange(len(versions)) < len(fields[0])
    ratings = evidence.ratings(prior, anchor)
    return {version: _rounded(ratings, at) for version, at in number.items()}


def _rounded(ratings: Estimate, at: int) -> tuple[int, Any]:
    elo, error = float(ratings.values[at]), ratings.error(at)
    return round(elo), (round(elo - error), round(elo + error))
