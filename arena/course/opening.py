"""From a tournament file, or from a run, to its season."""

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
    """The file's stored runs, as they count under its present settings."""
    return History(store, find_season(settings, store), settings, bool(settings.course.roster))


@contextmanager
def earlier_runs(settings: Settings, stored: bool = True) -> Iterator[History]:
    """As `history_of` the file's own store. If there is none yet, none is made."""
    path = settings.store_path
    with Store(path if stored and os.path.isfile(path) else None, create=True) as store:  # noqa: PTH113
        yield history_of(settings, store)


def note_sources(settings: Settings, store: Store, season: str) -> None:
    """Note which seasons a final has taken its field from."""
    by_file = {file: name for name, file in store.seasons.files().items()}
    paths = (path.parent.resolve() / path.name for path in settings.course.final_of)
    store.seasons.set_sources(season, [by_file[path] for path in paths if path in by_file])


def history_around(store: Store, run: Run) -> History:
    """That of a run's season: by its file as it is today, or else as it last was."""
    later = store.runs_of(run.season) if run.season else []
    newest = next((each for each in reversed(later) if each.is_readable), run)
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
    """Those of the tournaments that take their field from this one, or from one of its finals.

    They are a part of its season, so they have its roster's names and lose its disqualified.
    """
    store, sources, seasons = history.store, history.store.seasons.sources(), [history.season]
    for season in seasons:
        seasons += [each for each in sources if season in sources[each] and each not in seasons]
    finals = []
    for season in seasons[1:]:
        for run in [run for run in store.runs_of(str(season)) if run.is_readable][-1:]:
            final = history_around(store, run)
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


def refuse_unclear_disqualified(history: History) -> None:
    """With a roster, an unknown name may be an edited alias. Nobody gets off by that."""
    settings = history.settings
    for text in (
        history.unknown_disqualified()
        if settings.course.roster and not settings.course.final_of
        else ()
    ):
        raise InputError(
            f"'{text}' is disqualified in {shown(settings.path or Path())}, but nobody has that id "
            "or name, or has played under it. Write the person's id there."
        )


def warn_of_unknown_names(history: History) -> None:
    """Without running the bots folder, a slip cannot be told from a bot that has yet to play."""
    for text in history.unknown_disqualified():
        note(f"Warning: '{text}' is disqualified, but nobody with that id or name has played.")
    warn_of_unknown_aliases(history)


def warn_of_unknown_aliases(history: History) -> None:
    """A misspelt old name would split a bot's season in two."""
    aliases = {} if history.settings.course.final_of else history.settings.course.aliases
    entrants = [each for run in history.readable_runs if aliases for each in run.setup.entrants]
    played = [name for each in entrants for name in (each.name, each.person) if name]
    known = set(map(fold, (*played, *aliases.values())))
    for old in aliases:
        if played and fold(old) not in known:
            note(f"Warning: '{old}' has an alias, but has never played.{suggest(old, played)}")


def usual_tournament(store: Path) -> Path | None:
    """The file that has links; else the one last played; else `weekly.yaml` or the only one."""
    found = tournament_files()
    if store.is_file():
        with Store(store) as stored:
            files = stored.seasons.files()
            linked = stored.links.seasons()
            unclaimed = stored.seasons.unclaimed()
            played = [run.season for run in reversed(stored.runs()) if run.season in files]
        for stem in (stem for stem, season in unclaimed.items() if season in linked):
            sharing = [str(shown(file)) for file in files.values() if file.stem == stem]
            if sharing:
                raise InputError(f"Name the tournament whose links are to work: {listed(sharing)}.")
        with_links = [files[season] for season in (*played, *files) if season in linked]
        with_links += [path for path in found if unclaimed.get(from_file_name(path.stem)) in linked]
        for path in (*with_links, *(files[season] for season in played)):
            if path.is_file():
                return path
    if Path("tournaments/weekly.yaml") in found and not any(p.parent == Path() for p in found):
        return Path("tournaments/weekly.yaml")
    if len(found) > 1:
        raise InputError(f"Name the tournament: {listed(map(str, found))}.")
    return found[0] if found else None
