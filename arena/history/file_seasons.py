"""This module finds a tournament file's season: the name that the store keeps its runs under."""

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
    """Return the file's season, and begin one if there is none. Without a file, the name is empty.

    `with_links` gives the season any private links that it shared with a file of the same name.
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
    """Tell of each season whose file is gone, since this file may be that one renamed or moved."""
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
    """Return the file's season, or None if it has none.

    If the file says where it lay `formerly`, the season of that place is moved to the new one.
    """
    if settings.path is None:
        return None
    seasons = store.seasons
    place = _place_of(settings, settings.path)
    season = seasons.find(place)
    former_file = settings.course.formerly
    if not former_file:
        return season
    former_season = seasons.find(_place_of(settings, former_file))
    if not former_season and not season and seasons.files():
        known = [relative(file, place.file.parent) for file in seasons.files().values()]
        typed = relative(former_file, place.file.parent)
        raise InputError(f"formerly: No season was played from {typed}.{suggest(typed, known)}")
    if not former_season or former_season == season:
        return season
    with store.transaction():
        if season:
            seasons.join(season, into=former_season)
        seasons.move(former_season, place)
    return former_season


def _place_of(settings: Settings, file: Path) -> Place:
    """Return where a tournament file lies: its full path, and the folder of its project."""
    return Place(file.parent.resolve() / file.name, settings.results_dir.parent.resolve())
