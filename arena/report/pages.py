"""Gathering from the store what a page shows, and writing it."""

from pathlib import Path

from arena.errors import DamagedData, InputError
from arena.history.digests import digest_of, schedule_of
from arena.history.history import History
from arena.history.seasons import edition_views, load_season
from arena.news import note
from arena.report.choosing import choose_games
from arena.report.held import HeldGames
from arena.report.report import report_page
from arena.report.saving import write_page
from arena.solver.cache import solution_for
from arena.stats.season import Season
from arena.store.models import Run
from arena.store.store import Store
from arena.text import file_name, fold, slug


def page_name(store: Store, run: Run) -> str:
    stem = (
        file_name(store.seasons.page_stem(run.season))
        if run.kind == "run"
        else f"{run.kind}-{run.id}"
    )
    return f"{stem}-{slug(fold(run.edition))}.html" if run.edition else f"{stem}.html"


def write_report(history: History, run: Run, path: Path) -> None:
    """An edition's page has the season as it stood after that run."""
    season = None
    if run.edition:
        try:
            season = load_season(history, edition_views(history, until=run.id))
        except InputError as error:
            note(f"The page shows no season. {error}")
    write_page(path, run_page(history, run, season))


def run_page(
    history: History, run: Run, season: Season | None, home: str = "", *, site: str = ""
) -> str:
    """`home` is the address of the season's page, if it has one of its own.

    On the live site, where every game has an address, `site` is that of its front page.
    """
    store, view = history.store, history.view(run)
    solution = solution_for(run.setup.rules) if view.results.analysed else None
    digest = ""
    try:
        digest = digest_of(run, schedule_of(store, view.matches))
    except DamagedData as error:
        note(f"The page lacks its digest. {error}")
    is_public = run.setup.has_roster or history.has_roster
    own = () if is_public else None
    held = HeldGames(view, solution, own=own, site=site)
    choose_games(held, view, is_public)
    kept_in = store.path.name if store.path and not (home or is_public) else ""
    return report_page(view, held, solution, season, digest, is_public, kept_in, home)
