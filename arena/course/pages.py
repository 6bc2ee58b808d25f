"""This module makes a season's pages, under today's names and without the disqualified."""

from collections.abc import Mapping
from pathlib import Path

from arena.course.editions import correction_in, last_edition_in
from arena.course.history import History
from arena.course.seasons import Overview, edition_views, load_season
from arena.errors import InputError
from arena.news import note
from arena.report.pages import page_of
from arena.report.saving import write_page
from arena.report.templates import render
from arena.stats.season import Season
from arena.store.models import Run
from arena.tournament.joins import PageContents


def page_contents_in(history: History, run: Run) -> PageContents:
    """Return what a run's page shows. For an edition, that includes the season up to that run."""
    season = None
    if run.edition:
        try:
            season = load_season(history, edition_views(history, until=run.id))
        except InputError as error:
            note(f"The page shows no season. {error}")
    return _page_contents(history, run, season)


def write_report(history: History, run: Run, path: Path) -> None:
    """Write a run's page to a file, with the season so far if the run is an edition."""
    write_page(path, page_of(page_contents_in(history, run)))


def run_page(
    history: History, run: Run, season: Season | None, home: str = "", *, site: str = ""
) -> str:
    """Make a run's page for a site. `page_of` explains `home` and `site`."""
    return page_of(_page_contents(history, run, season), home, site)


def season_page(overview: Overview, pages: Mapping[int, str]) -> str:
    """Make the front page of a tournament's site. `pages` has the address of each run's page."""
    title = overview.season.name if overview.season else overview.runs[0].run.name
    return render("index.html", **vars(overview), title=title, pages=pages, games=[])


def _page_contents(history: History, run: Run, season: Season | None) -> PageContents:
    """Return what a run's page shows. With a roster, the page is one for the public."""
    is_public = run.setup.has_roster or history.has_roster
    view = history.view(run)
    last_edition = last_edition_in(history, run)
    return PageContents(view, is_public, season, last_edition, correction_in(history, view))
