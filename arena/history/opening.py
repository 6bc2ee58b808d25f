"""From a tournament file, or from a run, to its season."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from arena.config.file import read_tournament, tournament_files
from arena.config.settings import Settings
from arena.errors import InputError
from arena.files import relative, shown
from arena.history.history import History
from arena.news import note
from arena.store.models import Run
from arena.store.seasons import Place
from arena.store.store import Store
from arena.text import fold, from_file_name, listed, suggest


def history_of(settings: Settings, store: Store) -> History:
    """The file's stored runs, as they count under its present settings."""
    return History(store, _find_season(settings, store), settings, bool(settings.roster))


@contextmanager
def earlier_runs(settings: Settings, stored: bool = True) -> Iterator[History]:
    """As `history_of` the file's own store. If there is none yet, none is made."""
    path = settings.store_path
    with Store(path if stored and os.path.isfile(path) else None, create=True) as store:  # noqa: PTH113
        yield history_of(settings, store)


def enter_season(settings: Settings, store: Store, with_links: bool = False) -> str:
    """The file's season, which is begun if there is none. Without a file, its name is empty.

    `with_links` gives it any private links that it had to share with a file of the same name.
    """
    if settings.path is None:
        return ""
    if _find_season(settings, store) is None:
        tell_of_left_seasons(settings, store)
    season = store.seasons.enter(_place_of(settings, settings.path))
    shared = store.seasons.unclaimed().get(settings.stem)
    if with_links and shared:
        with store.transaction():
            store.seasons.join(shared, into=season)
        note(f"The links that it shared with another file are now those of {shown(settings.path)}.")
    return season


def note_sources(settings: Settings, store: Store, season: str) -> None:
    """Note which seasons a final has taken its field from."""
    by_file = {file: name for name, file in store.seasons.files().items()}
    paths = (path.parent.resolve() / path.name for path in settings.final_of)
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
            history = History(store, run.season, settings, bool(settings.roster))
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
            aliases = history.settings.aliases | final.settings.aliases
            finals.append(
                replace(
                    final,
                    settings=replace(final.settings, people=people, aliases=aliases),
                    has_roster=history.has_roster or final.has_roster,
                    also_disqualified=(*final.also_disqualified, *history.disqualified.items()),
                )
            )
    return finals


def refuse_unclear_disqualified(history: History) -> None:
    """With a roster, an unknown name may be an edited alias. Nobody gets off by that."""
    settings = history.settings
    for text in history.unknown_disqualified() if settings.roster and not settings.final_of else ():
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
    aliases = {} if history.settings.final_of else history.settings.aliases
    entrants = [each for run in history.readable_runs if aliases for each in run.setup.entrants]
    played = [name for each in entrants for name in (each.name, each.person) if name]
    known = set(map(fold, (*played, *aliases.values())))
    for old in aliases:
        if played and fold(old) not in known:
            note(f"Warning: '{old}' has an alias, but has never played.{suggest(old, played)}")


def tell_of_left_seasons(settings: Settings, store: Store) -> None:
    """For a file with no season: it may be one that is gone, under a new name or in a new place."""
    linked, home = store.links.seasons(), (settings.path or Path()).parent.resolve()
    for name, file in store.seasons.files().items():
        if (name in linked or store.seasons.editions(name)) and not os.path.exists(file):  # noqa: PTH110
            note(
                f"{shown(file)} is gone. If this file is to go on with its season and its links, "
                f"add `formerly: {relative(file, home)}`."
            )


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


def _find_season(settings: Settings, store: Store) -> str | None:
    """A season that the file had `formerly` follows it to where it lies now."""
    if settings.path is None:
        return None
    place, seasons = _place_of(settings, settings.path), store.seasons
    own = seasons.find(place)
    former = settings.formerly and seasons.find(_place_of(settings, settings.formerly))
    if settings.formerly and not (former or own) and seasons.files():
        known = [relative(file, place.file.parent) for file in seasons.files().values()]
        typed = relative(settings.formerly, place.file.parent)
        raise InputError(f"formerly: No season was played from {typed}.{suggest(typed, known)}")
    if not former or former == own:
        return own
    with store.transaction():
        if own:
            seasons.join(own, into=former)
        seasons.move(former, place)
    return former


def _place_of(settings: Settings, file: Path) -> Place:
    return Place(file.parent.resolve() / file.name, settings.results_dir.parent.resolve())
