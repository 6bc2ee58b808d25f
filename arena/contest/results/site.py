"""This module publishes a season as linked static pages."""

from pathlib import Path

from arena.config.file import read_tournament
from arena.contest.results.folders import INDEX, SiteFolder
from arena.course.history import History
from arena.course.opening import finals_of, history_of
from arena.course.pages import run_page, season_page
from arena.course.seasons import Overview, overview_of
from arena.files import shown
from arena.news import note
from arena.store.store import Store
from arena.text import fold, slug, unused_name


def write_site(history: History, path: Path) -> Path:
    """Write the site in a folder, and return the path of its front page.

    A final joins its season, if the folder has that season's site.
    """
    history = _season_in(path, history) or history
    folder = SiteFolder(path, history)
    finals = finals_of(history)
    histories = {each.season: each for each in (history, *finals)}
    overview = overview_of(history, finals)
    names = _page_names(overview, history.store)
    folder.check({INDEX, *names.values()}, finals)
    for view in overview.runs:
        run = view.run
        home = "" if names[run.id] == INDEX else INDEX
        folder.write(names[run.id], run_page(histories[run.season], run, season=None, home=home))
    if names and INDEX not in names.values():
        folder.write(INDEX, season_page(overview, names))
    current_pages = [INDEX, *names.values()] if names else []
    for page in folder.remove_all_but(current_pages):
        note(f"Removed {shown(page)}, whose run no longer counts.")
    if not names:
        history.chosen(None)  # This raises the error that there is nothing to publish.
    return path / INDEX


def _season_in(path: Path, history: History) -> History | None:
    """Among the tournaments that a final comes from, find the one whose site is in the folder."""
    files = list(history.settings.course.final_of)
    for file in files:
        other = read_tournament(file).settings
        season = history_of(other, history.store)
        if SiteFolder(path, history).has_page_of(season):
            history.chosen(None)  # The final must have been played.
            return season
        files += [each for each in other.course.final_of if each not in files]
    return None


def _page_names(overview: Overview, store: Store) -> dict[int, str]:
    """Name each run's page, by the run's id.

    Without editions and finals, the one run's page is the front page.
    """
    runs = [each.run for each in overview.runs]
    if len(runs) == 1 and not overview.season:
        return {runs[0].id: INDEX}
    of_this_season = {each.run.id for each in overview.own}
    titles = {}
    for run in runs:
        if run.id in of_this_season and run.edition:
            titles[run.id] = run.edition
        else:
            words = [store.seasons.page_stem(run.season), run.edition]
            titles[run.id] = " ".join(word for word in words if word)
    taken = {"index"}
    return {id_: f"{unused_name(slug(fold(title)), taken)}.html" for id_, title in titles.items()}
