"""Finding a tournament file's season, which is the name that the store keeps its runs under."""

import os
from pathlib import Path

from arena.config.settings import Settings
from arena.errors import InputError
from arena.files import relative, shown
from arena.news import note
from arena.store.seasons import Place
from arena.store.store import Store
from arena.text import suggest


def enter_season(settings: Settings, store: Store, with_links: bool = False) -> str:
    """The file's season, which is begun if there is none. Without a file, its name is empty.

    `with_links` gives it any private links that it had to share with a file of the same name.
    """
    if settings.path is None:
        return ""
    if find_season(settings, store) is None:
        tell_of_left_seasons(settings, store)
    season = store.seasons.enter(_place_of(settings, settings.path))
    shared = store.seasons.unclaimed().get(settings.stem)
    if with_links and shared:
        with store.transaction():
            store.seasons.join(shared, into=season)
        note(f"The links that it shared with another file are now those of {shown(settings.path)}.")
    return season


def tell_of_left_seasons(settings: Settings, store: Store) -> None:
    """A file with no season may be one that is gone, under a new name or in a new place."""
    home = (settings.path or Path()).parent.resolve()
    for name, file in store.seasons.files().items():
        if os.path.exists(file):  # noqa: PTH110
            continue
        if store.seasons.editions(name) or name in store.links.seasons():
            note(
                f"{shown(file)} is gone. If this file is to go on with its season and its links, "
                f"add `formerly: {relative(file, home)}`."
            )


def find_season(settings: Settings, store: Store) -> str | None:
    """A season that the file had `formerly` follows it to where it lies now."""
    if settings.path is None:
        return None
    place, seasons = _place_of(settings, settings.path), store.seasons
    own = seasons.find(place)
    former = settings.course.formerly and seasons.find(
        _place_of(settings, settings.course.formerly)
    )
    if settings.course.formerly and not (former or own) and seasons.files():
        known = [relative(file, place.file.parent) for file in seasons.files().values()]
        typed = relative(settings.course.formerly, place.file.parent)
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
