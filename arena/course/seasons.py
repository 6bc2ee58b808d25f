"""This module gathers a season's editions from the store."""

from collections.abc import Sequence
from dataclasses import dataclass

from arena.course.history import History
from arena.errors import DamagedData, InputError
from arena.history.view import RunView
from arena.news import note
from arena.stats.season import Edition, Season, season_of
from arena.stats.tally import Tally
from arena.store.models import Run


@dataclass(frozen=True)
class Overview:
    """An overview is what the front page of a tournament's site lists."""

    season: Season | None
    own: list[RunView]
    """These are the editions. If there are none, there is no season, and this is the latest run."""
    finals: list[RunView]

    @property
    def runs(self) -> list[RunView]:
        return self.own + self.finals


def overview_of(history: History, finals: Sequence[History]) -> Overview:
    """Gather a site's front page: the season or else the latest run, and the finals' runs."""
    final_views = []
    for final in finals:
        for run in final.published():
            try:
                final_views.append(final.view(run))
            except DamagedData as error:
                note(f"The final {run.name} is left out. {error}")
    if not history.editions():
        latest = [history.view(run) for run in history.published()]
        return Overview(None, latest, final_views)
    editions = edition_views(history)
    return Overview(load_season(history, editions), editions, final_views)


def edition_views(history: History, until: int | None = None) -> list[RunView]:
    """Return a view of each edition that can be read, as it stood after the run `until`."""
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
    """Work out a season from its editions.

    The ratings pool the editions that have the rules and the number of players of the last one,
    and follow that one's `rank_by`.
    """
    # The same files are the same version, and the latest edition says which.
    season_versions = {}
    for view in views:
        for entrant in view.run.setup.entrants:
            season_versions[entrant.version] = entrant.season_version
    last = views[-1]
    editions = [_edition_of(view, last, season_versions) for view in views]
    if not any(edition.ranks for edition in editions):
        raise InputError("Every entrant of the season is disqualified.")
    disqualified = [label for view in views for label in view.ranking.disqualified]
    disqualified += [label for id_, label in history.disqualified.items() if id_.is_person]
    best_editions = history.settings.course.best_editions
    return season_of(
        last.run.name,
        editions,
        best_editions,
        tuple(dict.fromkeys(disqualified)),
        is_ranked_by_all_points([view.run for view in views]),
    )


def is_ranked_by_all_points(editions: Sequence[Run]) -> bool:
    """Whether a season's rules or table size have changed, so that no one rating covers it."""
    last = editions[-1]
    is_mixed = not all(_is_the_same_game(edition, last) for edition in editions)
    return is_mixed and last.setup.counts_every_edition


def _is_the_same_game(one: Run, other: Run) -> bool:
    return one.setup.rules == other.setup.rules and one.setup.players == other.setup.players


def _edition_of(view: RunView, last: RunView, season_versions: dict[str, str]) -> Edition:
    """Return what the season needs to know of one edition. `last` is the season's last one."""
    rows = view.ranking.standings
    ranks = {row.bot: row.rank for row in rows}
    versions = {
        label: season_versions[entrant.version]
        for label, entrant in view.entrants.items()
        if label in ranks
    }
    is_adjusted = last.ranking.rank_by != "win_rate" and view.ranking.analysed
    matches: dict[str, tuple[Sequence[str], Tally]] = {}
    for meeting, tally in view.meetings(is_adjusted):
        labels = [view.labels[key] for key in tally.bots]
        matches[meeting] = (labels, tally)
    return Edition(
        name=str(view.run.edition),
        versions=versions,
        ranks=ranks,
        close=frozenset(row.bot for row in rows if row.close_to_next),
        matches=matches,
        adjusted=is_adjusted,
        rated=_is_the_same_game(view.run, last.run),
        stand_ins=frozenset(row.bot for row in rows if row.stand_in),
    )
