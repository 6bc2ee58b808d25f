"""The season as linked static pages."""

from contextlib import suppress
from pathlib import Path

from arena.catalog.people import unused_name
from arena.errors import InputError
from arena.files import shown, write_file
from arena.history.history import History
from arena.history.seasons import counted_editions, load_season
from arena.report.pages import run_page
from arena.report.report import season_page
from arena.text import fold, slug

INDEX = "index.html"

_MARK = b'<meta name="generator" content="Arena">'


def write_site(history: History, folder: Path) -> Path:
    """Returns the front page. Without editions, that is the latest run's."""
    if not history.editions():
        _check_ours(folder / INDEX)
        write_file(folder / INDEX, run_page(history, history.chosen(None), season=None))
        return folder / INDEX
    counted, taken = counted_editions(history), {"index"}
    pages = [f"{unused_name(slug(fold(str(each.run.edition))), taken)}.html" for each in counted]
    for page in (INDEX, *pages):
        _check_ours(folder / page)
    for each, page in zip(counted, pages):
        write_file(folder / page, run_page(history, each.run, season=None, home=INDEX))
    write_file(folder / INDEX, season_page(load_season(history, counted), counted, pages))
    return folder / INDEX


def _check_ours(page: Path) -> None:
    """The folder may hold the club's own site, and the person did not choose these files' names."""
    with suppress(OSError):
        if _MARK not in page.read_bytes():
            raise InputError(
                f"{shown(page)} is not a page of Arena's, so it is not replaced. "
                "Move it, or choose another folder with --to."
            )
