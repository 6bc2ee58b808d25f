"""A season is the editions of one tournament, rated together.

Unchanged bots tie the weeks to one scale. A prior of 150 Elo links a version to the one before, in
case every bot changes. A match between the same versions on the same dice counts once.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from arena.stats.estimates import ADJUSTED_SWING, ELO, RAW_SWING, WEAK_PRIOR, Estimator, Ratings
from arena.stats.groups import groups_of
from arena.stats.tally import Array, Tally, unsound_bots
from arena.text import fold

_ELO_PER_EDIT = 150
"""One edit is expected to move a bot about this far. It matters only if every bot changed."""

Version = tuple[str, str]
"""A version is a bot's name in the season, and the hash of its code and parameters."""
_Lineup = dict[str, Version]
"""A lineup gives the version of each bot in one edition, by the bot's name in that edition."""
_RatedMatch = tuple[list[Version], Tally]
"""A rated match is the versions that met, and their results."""


@dataclass(frozen=True)
class Edition:
    """An edition holds what a season needs to know about one run."""

    name: str
    versions: dict[str, str]
    """Each bot's name gives the hash of its code and parameters."""
    ranks: dict[str, int | None]
    """A yardstick has None."""
    matches: dict[str, tuple[Sequence[str], Tally]]
    """Each match has a key, which is the same for the same versions on the same dice."""
    rated: bool
    """Whether the season's ratings include this edition."""
    adjusted: bool = False
    """Whether the edition was ranked with the luck taken out."""
    close: frozenset[str] = frozenset()
    """These are the bots that the edition could not tell apart from the bot below them."""
    stand_ins: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Week:
    """A week is one bot's result in one edition."""

    edition: str
    rank: int | None
    """This is None if the bot was a yardstick in the edition."""
    elo: int | None
    """This is None if the season's ratings leave the edition out."""
    elo_ci: tuple[int, int] | None
    changed: bool
    """Whether the bot's code or parameters differ from those in its previous edition."""
    points: float | None
    """The points are the percentage of the ranked bots that did not rank above the bot."""
    counts: bool = True
    """Whether this is among the bot's best editions, if only those count."""
    stand_in: bool = False


@dataclass(frozen=True)
class SeasonRow:
    """A season row is one bot's line in the season's standings."""

    rank: int | None
    bot: str
    elo: int | None
    elo_ci: tuple[int, int] | None
    games: int
    weeks: tuple[Week | None, ...]
    """There is a week for each edition, or None where the bot was absent."""
    points: float | None
    """If the season is ranked by points, this is their sum over the editions that count."""
    close_to_next: bool = False
    """Whether its Season Elo is not significantly different from that of the bot below it."""
    yardstick: bool = False
    """Whether it was a yardstick when it last played. It then has no rank and no points."""


@dataclass(frozen=True)
class Season:
    """A season holds the standings over all the editions of a tournament."""

    name: str
    editions: tuple[str, ...]
    standings: tuple[SeasonRow, ...]
    matches: int
    left_out: tuple[str, ...]
    """The ratings leave out these editions, whose rules or tables differ from the latest's."""
    best_editions: int | None
    disqualified: tuple[str, ...]
    adjusted: bool = False
    """Whether the ratings have the luck taken out."""
    groups: dict[str, int] = field(default_factory=dict)
    """If the rated editions leave groups that never met, this gives each bot's group."""
    by_points: bool = False
    """Whether points rank the bots: those of their `best_editions`, or else of all the editions."""

    @property
    def ranked(self) -> list[SeasonRow]:
        """List the standings without the yardsticks."""
        return [row for row in self.standings if not row.yardstick]


@dataclass(frozen=True)
class _SeasonRatings:
    """These are the ratings of each version, and of each bot over all its versions."""

    version_numbers: dict[Version, int]
    version_ratings: Ratings
    bot_numbers: dict[str, int]
    bot_ratings: Ratings
    bot_games: Array

    def with_version_rating(self, week: Week, version: Version) -> Week:
        """Return the week with the rating of the version that played in it, if that has one."""
        number = self.version_numbers.get(version)
        if number is None:
            return week
        ratings = self.version_ratings
        return replace(week, elo=ratings.elo(number), elo_ci=ratings.elo_interval(number))

    def with_bot_rating(self, row: SeasonRow) -> SeasonRow:
        """Return the row with its bot's rating and games, if the bot has a rating."""
        number = self.bot_numbers.get(row.bot)
        if number is None:
            return row
        return replace(
            row,
            elo=self.bot_ratings.elo(number),
            elo_ci=self.bot_ratings.elo_interval(number),
            games=int(self.bot_games[number]),
        )

    def elo_to_rank_by(self, bot: str) -> float:
        """Return the bot's rating with four decimals. A bot that has none is below all others."""
        number = self.bot_numbers.get(bot)
        if number is None:
            return -math.inf
        return round(float(self.bot_ratings.values[number]), 4)

    def are_close(self, one: str, other: str) -> bool:
        """Whether both bots have ratings, and these do not differ significantly."""
        if one not in self.bot_numbers or other not in self.bot_numbers:
            return False
        return not self.bot_ratings.differ(self.bot_numbers[one], self.bot_numbers[other])


def season_of(
    title: str,
    editions: Sequence[Edition],
    best: int | None,
    disqualified: tuple[str, ...],
    by_all_points: bool = False,
) -> Season:
    """Rank the bots by Season Elo, or with `best` by their points in that many best editions.

    Without `best`, `by_all_points` ranks them by their points in all the editions.
    """
    counted = len(editions) if by_all_points and best is None else best
    lineups = _lineups(editions)
    matches = _rated_matches(editions, lineups)
    adjusted = editions[-1].adjusted
    ratings = None
    if matches:
        rated_lineups = [
            lineup
            for edition, lineup in zip(editions, lineups)
            if edition.rated and edition.matches
        ]
        ratings = _rate_season(rated_lineups, matches, adjusted)

    weeks_by_bot = _weeks_by_bot(editions, lineups, ratings)
    rows = [_unranked_row(bot, weeks, counted) for bot, weeks in weeks_by_bot.items()]
    if ratings:
        rows = [ratings.with_bot_rating(row) for row in rows]
    standings = _ranked_like(editions[0], rows) if len(editions) == 1 else _ranked(rows, ratings)
    if by_all_points and best is None:
        # The ratings rest on only some of the editions, and decide no more than a tie.
        standings = tuple(replace(row, close_to_next=False) for row in standings)
    return Season(
        name=title,
        editions=tuple(edition.name for edition in editions),
        standings=standings,
        matches=len(matches),
        left_out=tuple(edition.name for edition in editions if not edition.rated),
        best_editions=best,
        disqualified=disqualified,
        adjusted=adjusted,
        groups=_group_numbers(matches),
        by_points=counted is not None,
    )


def _lineups(editions: Sequence[Edition]) -> list[_Lineup]:
    """Return, for each edition, the version of each of its bots by the bot's name there.

    A version holds the name as the latest edition spelt it, and a hash of code and parameters.
    """
    spellings = {fold(name): name for edition in editions for name in edition.versions}
    return [
        {name: (spellings[fold(name)], code) for name, code in edition.versions.items()}
        for edition in editions
    ]


def _rated_matches(editions: Sequence[Edition], lineups: list[_Lineup]) -> list[_RatedMatch]:
    """List the matches of the rated editions.

    A match that two editions share, or that was played again on the same dice, is listed once.
    """
    matches: dict[str, _RatedMatch] = {}
    for edition, lineup in zip(editions, lineups):
        if edition.rated:
            for key, (bots, tally) in edition.matches.items():
                matches[key] = [lineup[bot] for bot in bots], tally
    return list(matches.values())


def _weeks_by_bot(
    editions: Sequence[Edition], lineups: list[_Lineup], ratings: _SeasonRatings | None
) -> dict[str, list[Week | None]]:
    """Return each bot's week in each edition, or None where it was absent."""
    weeks: dict[str, list[Week | None]] = {}
    latest_code: dict[str, str] = {}
    for number, (edition, lineup) in enumerate(zip(editions, lineups)):
        ranked = sum(rank is not None for rank in edition.ranks.values())
        for name_in_edition, (bot, code) in lineup.items():
            rank = edition.ranks[name_in_edition]
            points = None if rank is None else round(100 * (ranked + 1 - rank) / ranked, 1)
            changed = bot in latest_code and latest_code[bot] != code
            latest_code[bot] = code
            week = Week(edition.name, rank, elo=None, elo_ci=None, changed=changed, points=points)
            if name_in_edition in edition.stand_ins:
                week = replace(week, stand_in=True)
            if ratings and edition.rated:
                week = ratings.with_version_rating(week, (bot, code))
            if bot not in weeks:
                weeks[bot] = [None] * len(editions)
            weeks[bot][number] = week
    return weeks


def _unranked_row(bot: str, weeks: list[Week | None], best: int | None) -> SeasonRow:
    """Return a bot's row without a rank or a rating. With `best`, only that many weeks count."""
    played = [week for week in weeks if week]
    is_yardstick = played[-1].rank is None
    points = None
    if best is not None and not is_yardstick:
        counted = sorted(played, key=lambda week: -(week.points or 0))[:best]
        points = round(sum(week.points or 0 for week in counted), 1)
        names = {week.edition for week in counted}
        weeks = [replace(week, counts=week.edition in names) if week else None for week in weeks]
    return SeasonRow(
        rank=None,
        bot=bot,
        elo=None,
        elo_ci=None,
        games=0,
        weeks=tuple(weeks),
        points=points,
        yardstick=is_yardstick,
    )


def _group_numbers(matches: list[_RatedMatch]) -> dict[str, int]:
    """Return the number of each bot's group, or nothing if the matches connect all the bots."""
    groups = groups_of([bot for bot, _ in versions] for versions, _ in matches)
    if len(groups) < 2:
        return {}
    return {bot: number for number, group in enumerate(groups, start=1) for bot in group}


def _ranked_like(edition: Edition, rows: list[SeasonRow]) -> tuple[SeasonRow, ...]:
    """Rank the rows as the season's only edition has ranked its bots."""
    by_name = {row.bot: row for row in rows}
    return tuple(
        replace(by_name[bot], rank=rank, close_to_next=bot in edition.close)
        for bot, rank in edition.ranks.items()
    )


def _ranked(rows: list[SeasonRow], ratings: _SeasonRatings | None) -> tuple[SeasonRow, ...]:
    """Rank the rows by points and then by rating. Level rows share a rank, in order of name.

    A yardstick has no points, so it stands after as many ranked bots as have a higher rating.
    """

    def elo_of(row: SeasonRow) -> float:
        return ratings.elo_to_rank_by(row.bot) if ratings else 0

    def sort_key(row: SeasonRow) -> tuple[float, float]:
        return -(row.points or 0), -elo_of(row)

    rows = sorted(rows, key=lambda row: (sort_key(row), row.bot))
    contenders = [row for row in rows if not row.yardstick]
    sort_keys = [sort_key(row) for row in contenders]
    close_to_next = set()
    if ratings:
        close_to_next = {
            row.bot for row, below in pairwise(contenders) if ratings.are_close(row.bot, below.bot)
        }
    table = [
        replace(row, rank=sort_keys.index(key) + 1, close_to_next=row.bot in close_to_next)
        for row, key in zip(contenders, sort_keys)
    ]
    for yardstick in (row for row in rows if row.yardstick):
        above = sum(elo_of(row) >= elo_of(yardstick) for row in table)
        table.insert(above, yardstick)
    return tuple(table)


def _rate_season(
    lineups: list[_Lineup], matches: list[_RatedMatch], adjusted: bool
) -> _SeasonRatings:
    """Rate each version, and each bot.

    Unchanged bots tie the editions together. The first edition's field averages 1500.
    """
    versions = list(dict.fromkeys(version for lineup in lineups for version in lineup.values()))
    ratings, games = _rate_versions(versions, matches, adjusted, anchored=len(lineups[0]))
    owners = [bot for bot, _ in versions]
    bots = list(dict.fromkeys(owners))
    owns = np.array(bots)[:, None] == np.array(owners)
    return _SeasonRatings(
        version_numbers={version: number for number, version in enumerate(versions)},
        version_ratings=ratings,
        bot_numbers={bot: number for number, bot in enumerate(bots)},
        bot_ratings=_mean_of_versions(ratings, games, owns),
        bot_games=owns @ games,
    )


def _mean_of_versions(ratings: Ratings, games: Array, owns: Array) -> Ratings:
    """Rate each bot as the mean of its versions' `ratings`, weighted by their `games`.

    `owns[bot, version]` says whose each version is. Rating the versions as one bot would misjudge
    all who met just one of them. A bot has a tier only if all its versions are in the same one.
    """
    weights = owns * np.maximum(games, 1)
    weights /= weights.sum(axis=1, keepdims=True)
    tiers = []
    for is_own in owns:
        own_tiers = ratings.tiers[is_own]
        tiers.append(own_tiers[0] if len(set(own_tiers)) == 1 else -1)
    return Ratings(
        values=weights @ ratings.values,
        covariance=weights @ ratings.covariance @ weights.T,
        anchor=owns @ ratings.anchor,
        tiers=np.array(tiers),
    )


def _rate_versions(
    versions: list[Version], matches: list[_RatedMatch], adjusted: bool, anchored: int
) -> tuple[Ratings, Array]:
    """Return each version's rating and games.

    The main field of the first `anchored` versions averages 1500.
    """
    numbers = {version: number for number, version in enumerate(versions)}
    tables = [[numbers[version] for version in table] for table, _ in matches]
    tallies = [tally for _, tally in matches]
    prior = _prior_linking_versions(numbers)
    unsound = unsound_bots(len(versions), tables, tallies)
    raw = Estimator(len(versions), tables, [tally.raw for tally in tallies], RAW_SWING)
    ratings = raw.ratings(unsound, prior, among=np.arange(len(versions)) < anchored)
    if adjusted:
        # An edition without analysis has only its real wins to give.
        moments = [tally.adjusted if tally.analysed else tally.raw for tally in tallies]
        swing = ADJUSTED_SWING if all(tally.analysed for tally in tallies) else RAW_SWING
        without_luck = Estimator(len(versions), tables, moments, swing)
        ratings = without_luck.ratings(unsound, prior, like=ratings)
    players = len(tables[0])
    return ratings, raw.deals * players


def _prior_linking_versions(numbers: dict[Version, int]) -> Array:
    """Return the precision matrix of a prior that holds each version near its bot's previous one.

    `numbers` has the versions in the order in which they first played.
    """
    prior = WEAK_PRIOR * np.eye(len(numbers))
    link = (ELO / _ELO_PER_EDIT) ** 2 * np.array([[1, -1], [-1, 1]])
    previous: dict[str, int] = {}
    for (bot, _), number in numbers.items():
        if bot in previous:
            pair = [previous[bot], number]
            prior[np.ix_(pair, pair)] += link
        previous[bot] = number
    return prior
