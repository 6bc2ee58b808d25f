"""Gathering from the store what a page shows, and writing it."""

from pathlib import Path

from arena.errors import DamagedData, InputError
from arena.events import note
from arena.files import write_page
from arena.history.digests import digest_of, schedule_of
from arena.history.history import History
from arena.history.seasons import counted_editions, load_season
from arena.report.choosing import choose_games
from arena.report.held import HeldGames
from arena.report.report import report_page
from arena.solver.cache import solution_for
from arena.stats.season import Season
from arena.store.models import Run, StoredMatch
from arena.text import file_name, fold, slug


def page_name(run: Run) -> str:
    stem = file_name(run.file) if run.kind == "run" else f"{run.kind}-{run.id}"
    return f"{stem}-{slug(fold(run.edition))}.html" if run.edition else f"{stem}.html"


def write_report(history: History, run: Run, path: Path) -> None:
    """An edition's page has the season as it stood after that run."""
    season = None
    if run.edition:
        try:
            season = load_season(history, counted_editions(history, until=run.id))
        except InputError as error:
            note(f"The page shows no season. {error}")
    write_page(path, run_page(history, run, season))


def run_page(
    history: History, run: Run, season: Season | None, home: str = "", *, games_at: str = ""
) -> str:
    """`home` is the address of the season's page, if it has one of its own.

    If every game has an address, `games_at` is what comes before its id, such as `/games/`.
    """
    store, counted = history.store, history.counted(run)
    solution = solution_for(run.setup.rules) if counted.results.analysed else None
    matches, digest = list[StoredMatch](), ""
    try:
        matches = store.matches(run)
        digest = digest_of(run, schedule_of(store, matches))
    except DamagedData as error:
        note(f"The page lacks its digest. {error}")
    is_public = run.setup.has_roster or history.has_roster
    own = () if is_public else None
    held = HeldGames(store, counted, matches, solution, own=own, games_at=games_at)
    choose_games(held, counted, is_public)
    kept_in = store.path.name if store.path and not (home or is_public) else ""
    return report_page(counted, held, solution, season, digest, is_public, kept_in, home)
