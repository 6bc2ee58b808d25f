"""The season as linked static pages."""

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
    """Returns the front page. A final joins its season, if the folder has that season's site."""
    history = _season_in(path, history) or history
    folder, finals = SiteFolder(path, history), finals_of(history)
    histories = {each.season: each for each in (history, *finals)}
    overview = overview_of(history, finals)
    names = _page_names(overview, history.store)
    folder.check({INDEX, *names.values()}, finals)
    for run in (each.run for each in overview.runs):
        home = "" if names[run.id] == INDEX else INDEX
        folder.write(names[run.id], run_page(histories[run.season], run, season=None, home=home))
    if names and INDEX not in names.values():
        folder.write(INDEX, season_page(overview, names))
    for page in folder.remove_all_but([INDEX, *names.values()] if names else []):
        note(f"Removed {shown(page)}, whose run no longer counts.")
    if not names:
        history.chosen(None)  # It says that there is nothing to publish.
    return path / INDEX


def _season_in(path: Path, history: History) -> History | None:
    """Of the tournaments that a final comes from, the one whose site is in the folder."""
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
    """By run. Without editions and finals, the one run's page is the front page."""
    runs, taken = [each.run for each in overview.runs], {"index"}
    if len(runs) == 1 and not overview.season:
        return {runs[0].id: INDEX}
    own = {each.run.id for each in overview.own}
    titles = {
        run.id: run.edition
        if run.id in own and run.edition
        else " ".join(filter(None, [store.seasons.page_stem(run.season), run.edition]))
        for run in runs
    }
    return {run: f"{unused_name(slug(fold(title)), taken)}.html" for run, title in titles.items()}
