"""This module gathers from the store what a run's page shows, and names the page's file."""

from arena.errors import DamagedData
from arena.history.digests import schedule_of, stored_run_digest
from arena.news import note
from arena.report.choosing import choose_games
from arena.report.page_games import PageGames
from arena.report.report import report_page
from arena.solver.cache import solution_to_show
from arena.store.models import Run
from arena.store.store import Store
from arena.text import file_name, fold, slug
from arena.tournament.joins import PageContents


def page_name(store: Store, run: Run) -> str:
    """Return the name of the file that a run's page is written to."""
    if run.kind == "run":
        stem = file_name(store.seasons.page_stem(run.season))
    else:
        stem = f"{run.kind}-{run.id}"
    if run.edition:
        stem += f"-{slug(fold(run.edition))}"
    return f"{stem}.html"


def page_of(contents: PageContents, home: str = "", site: str = "") -> str:
    """Make a run's page. `home` is the address of the season's page, if it has one of its own.

    On the live site, where every game has an address, `site` is that of its front page.
    """
    view = contents.view
    is_public = contents.is_public
    store = view.store
    run = view.run
    solution = solution_to_show(run.setup.rules) if view.results.analysed else None
    digest = ""
    try:
        digest = stored_run_digest(run, schedule_of(store, view.matches))
    except DamagedData as error:
        note(f"The page lacks its digest. {error}")
    # A public page tells nobody's faults in full.
    page_games = PageGames(view, solution, own=() if is_public else None, site=site)
    choose_games(page_games, view, is_public)
    store_name = ""
    if store.path and not home and not is_public:
        store_name = store.path.name
    return report_page(contents, page_games, solution, digest, store_name, home)
