"""Gathering a season's editions from the store."""

from collections.abc import Sequence
from dataclasses import dataclass

from arena.course.history import History
from arena.errors import DamagedData, InputError
from arena.history.view import RunView
from arena.news import note
from arena.stats.season import Edition, Season, season_of


@dataclass(frozen=True)
class Overview:
    """What the front page of a tournament's site lists."""

    season: Season | None
    own: list[RunView]
    """Its editions. If it has none, there is no season, and this is its latest run."""
    finals: list[RunView]

    @property
    def runs(self) -> list[RunView]:
        return self.own + self.finals


def overview_of(history: History, finals: Sequence[History]) -> Overview:
    played = []
    for final, run in ((each, run) for each in finals for run in each.published()):
        try:
            played.append(final.view(run))
        except DamagedData as error:
            note(f"The final {run.name} is left out. {error}")
    if not history.editions():
        return Overview(None, list(map(history.view, history.published())), played)
    editions = edition_views(history)
    return Overview(load_season(history, editions), editions, played)


def edition_views(history: History, until: int | None = None) -> list[RunView]:
    """Those that can be read, as they stood after the run `until`."""
    views = []
    for run in history.editions(until):
        try:
            views.append(history.view(run, follow_aliases=True))
        except DamagedData as error:
            note(f"The edition {run.edition} is left out. {error}")
    if not views:
        raise DamagedData("No edition can be read.")
    return views


def load_season(history: History, views: list[RunView]) -> Season:
    """It pools the editions with the rules and the table of the last, and has its `rank_by`."""
    last, is_adjusted = views[-1].run, views[-1].ranking.rank_by != "win_rate"
    # The same files are the same version, and the latest edition says which.
    versions = {e.version: e.season_version for view in views for e in view.run.setup.entrants}
    editions = []
    for view in views:
        rows, setup = view.ranking.standings, view.run.setup
        adjusted, ranks = is_adjusted and view.ranking.analysed, {row.bot: row.rank for row in rows}
        editions.append(
            Edition(
                name=str(view.run.edition),
                versions={n: versions[e.version] for n, e in view.entrants.items() if n in ranks},
                ranks=ranks,
                close=frozenset(row.bot for row in rows if row.close_to_next),
                matches={
                    meeting: ([view.labels[key] for key in tally.bots], tally)
                    for meeting, tally in view.meetings(adjusted)
                },
                adjusted=adjusted,
                rated=(setup.rules, setup.players) == (last.setup.rules, last.setup.players),
            )
        )
    if not any(edition.ranks for edition in editions):
        raise InputError("Every entrant of the season is disqualified.")
    barred = dict.fromkeys(name for view in views for name in view.ranking.disqualified)
    barred |= {label: None for id_, label in history.disqualified.items() if id_.is_person}
    return season_of(last.name, editions, history.settings.course.best_editions, tuple(barred))
