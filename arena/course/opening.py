"""This module opens the history of a season, given its tournament file or one of its runs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from arena.config.file import read_tournament, tournament_files
from arena.config.settings import Settings
from arena.course.history import History
from arena.errors import InputError
from arena.files import shown
from arena.history.file_seasons import find_season
from arena.news import note
from arena.store.models import Run
from arena.store.store import Store
from arena.text import fold, from_file_name, listed, suggest


def history_of(settings: Settings, store: Store) -> History:
    """Return the file's stored runs, as they count under its present settings."""
    return History(store, find_season(settings, store), settings, bool(settings.course.roster))


@contextmanager
def earlier_runs(settings: Settings, stored: bool = True) -> Iterator[History]:
    """Open the history in the file's own store.

    It is empty if `stored` is false or there is no store yet, and then no file is made.
    """
    path = settings.store_path
    has_store = stored and os.path.isfile(path)  # noqa: PTH113
    with Store(path if has_store else None, create=True) as store:
        yield history_of(settings, store)


def note_sources(settings: Settings, store: Store, season: str) -> None:
    """Note in the store which seasons a final has taken its field from."""
    by_file = {file: name for name, file in store.seasons.files().items()}
    paths = (path.parent.resolve() / path.name for path in settings.course.final_of)
    store.seasons.set_sources(season, [by_file[path] for path in paths if path in by_file])


def history_of_run(store: Store, run: Run) -> History:
    """Return the history of a run's season, under its file as it is today.

    If the file is gone or cannot be read, what it said at the latest run counts.
    """
    newest = _newest_readable_run(store, run.season) if run.season else None
    if newest is None:
        newest = run
    path = store.seasons.files().get(run.season)
    if path and os.path.isfile(path):  # noqa: PTH113
        try:
            settings = read_tournament(path).settings
        except InputError as error:
            note(f"Warning: names and disqualifications are those of run {newest.id}. {error}")
        else:
            history = History(store, run.season, settings, bool(settings.course.roster))
            refuse_unclear_disqualified(history)
            return history
    return History.as_of(store, newest)


def finals_of(history: History) -> list[History]:
    """List the histories of the finals that take their field from this season, or from its finals.

    They are a part of the season, so they have its roster's names and lose its disqualified.
    """
    finals = []
    for season in _seasons_of_finals(history):
        run = _newest_readable_run(history.store, season)
        if run is None:
            continue
        final = history_of_run(history.store, run)
        people = history.people if history.has_roster else final.people
        aliases = history.settings.course.aliases | final.settings.course.aliases
        finals.append(
            replace(
                final,
                settings=final.settings.with_course(people=people, aliases=aliases),
                has_roster=history.has_roster or final.has_roster,
                also_disqualified=(*final.also_disqualified, *history.disqualified.items()),
            )
        )
    return finals


def _seasons_of_finals(history: History) -> list[str]:
    """Name the seasons that take their field from this one, directly or through another final."""
    if history.season is None:
        return []
    sources_by_final = history.store.seasons.sources()
    seasons = [history.season]
    for season in seasons:  # The list grows while we go through it.
        for final, sources in sources_by_final.items():
            if season in sources and final not in seasons:
                seasons.append(final)
    return seasons[1:]


def _newest_readable_run(store: Store, season: str) -> Run | None:
    for run in reversed(store.runs_of(season)):
        if run.is_readable:
            return run
    return None


def refuse_unclear_disqualified(history: History) -> None:
    """Raise if a file with a roster disqualifies an unknown name, unless the file is a final.

    The name may be an alias that has since been edited, and nobody must get off by that.
    """
    settings = history.settings
    if not settings.course.roster or settings.course.final_of:
        return
    unknown = history.unknown_disqualified()
    if unknown:
        raise InputError(
            f"'{unknown[0]}' is disqualified in {shown(settings.path or Path())}, but nobody has "
            "that id or name, or has played under it. Write the person's id there."
        )


def warn_of_unknown_names(history: History) -> None:
    """Warn of the names under `disqualified` and `aliases` that have never played.

    It only warns, since without running the bots folder a slip cannot be told from a bot that has
    yet to play.
    """
    for text in history.unknown_disqualified():
        note(f"Warning: '{text}' is disqualified, but nobody with that id or name has played.")
    warn_of_unknown_aliases(history)


def warn_of_unknown_aliases(history: History) -> None:
    """Warn of an old name that has never played. A misspelt one splits a bot's season in two."""
    course = history.settings.course
    if course.final_of or not course.aliases:
        return
    played: list[str] = []
    for run in history.readable_runs:
        for entrant in run.setup.entrants:
            played += filter(None, (entrant.name, entrant.season_name, entrant.person))
    if not played:
        return
    known = set(map(fold, (*played, *course.aliases.values())))
    for old in course.aliases:
        if fold(old) not in known:
            note(f"Warning: '{old}' has an alias, but has never played.{suggest(old, played)}")


def usual_tournament(store: Path) -> Path | None:
    """Choose the tournament file to use when none is named.

    The first choice is the file that has private links, and the next is the one last played.
    After those come `tournaments/weekly.yaml`, and the only file that there is.
    """
    files_here = tournament_files()
    if store.is_file():
        for path in _files_in_use(store, files_here):
            if path.is_file():
                return path
    weekly = Path("tournaments/weekly.yaml")
    has_file_in_top_folder = any(path.parent == Path() for path in files_here)
    if weekly in files_here and not has_file_in_top_folder:
        return weekly
    if len(files_here) > 1:
        raise InputError(f"Name the tournament: {listed(map(str, files_here))}.")
    return files_here[0] if files_here else None


def _files_in_use(store_path: Path, files_here: list[Path]) -> list[Path]:
    """List the files that have private links, and then those that were played, the latest first.

    Raises `InputError` if it is not clear which file some links belong to.
    """
    with Store(store_path) as store:
        files = store.seasons.files()
        linked = store.links.seasons()
        unclaimed = store.seasons.unclaimed()
        played = [run.season for run in reversed(store.runs()) if run.season in files]
    stems_with_links = [stem for stem, season in unclaimed.items() if season in linked]
    for stem in stems_with_links:
        sharing = [str(shown(file)) for file in files.values() if file.stem == stem]
        if sharing:
            raise InputError(f"Name the tournament whose links are to work: {listed(sharing)}.")
    with_links = [files[season] for season in (*played, *files) if season in linked]
    with_links += [path for path in files_here if from_file_name(path.stem) in stems_with_links]
    return with_links + [files[season] for season in played]
