"""An older store knew a season only by the stem of its file, so two files could share one."""

import json
import os
from contextlib import suppress
from pathlib import Path

from arena.config.file import sources_of
from arena.errors import ArenaError
from arena.files import relative
from arena.news import note
from arena.store.upgrading.runs import DAMAGED, Rows
from arena.text import fold, listed

_Place = tuple[str, str]
"""The table has a place as two texts: the file's path from its project, and the project."""

_OF_THE_SITE = ("links", "uploads", "hosts")


def split_seasons(rows: Rows, results: Path) -> None:
    """Give each tournament file a season of its own. `results` is the store's folder."""
    rows("UPDATE runs SET season = '' WHERE kind NOT IN ('run', 'ladder')")
    runs: dict[str, dict[int, _Place | None]] = {}
    for run, stem, setup in rows(
        "SELECT id, season, CAST(setup AS BLOB) FROM runs WHERE season != '' ORDER BY id"
    ):
        runs.setdefault(stem, {})[run] = _place_of(setup, results)
    for table in (*_OF_THE_SITE, "ladders"):
        for (stem,) in rows(f"SELECT DISTINCT season FROM {table} WHERE season != ''"):
            runs.setdefault(stem, {})
    taken = set(map(fold, runs))
    files: dict[Path, str] = {}
    for stem, own in runs.items():
        files |= _split(rows, stem, _followed_through_moves(own), taken, results)
    query = (
        "SELECT season, edition FROM runs WHERE edition NOTNULL AND finished NOTNULL ORDER BY id"
    )
    for season, edition in rows(query):
        rows("INSERT OR IGNORE INTO editions (season, name) VALUES (?, ?)", season, fold(edition))
    for file, season in files.items():
        with suppress(ArenaError):
            for path in sources_of(file):
                if source := files.get(path.resolve()):
                    rows("INSERT OR IGNORE INTO finals VALUES (?, ?)", season, source)


def _place_of(setup: bytes, results: Path) -> _Place | None:
    """Return where a run's tournament file lay, or None if its setup does not say.

    A run was stored with absolute paths, which stayed when its project was moved or copied.
    """
    with suppress(*DAMAGED):
        old = json.loads(setup)
        file = Path(old["path"]).parent.resolve() / Path(old["path"]).name
        beside = file.parent.parent if file.parent.name == "tournaments" else file.parent
        project = Path(old["bots_dir"]).parent.resolve() if old["bots_dir"] else beside
        has_own_store = os.path.exists(project / "results" / "arena.db")  # noqa: PTH110
        is_guest = os.path.exists(file) and not has_own_store  # noqa: PTH110
        is_home = results.name == "results" and not is_guest
        return relative(file, project), "" if is_home else str(project)
    return None


def _followed_through_moves(runs: dict[int, _Place | None]) -> dict[int, _Place | None]:
    """Return, for each run, where its tournament file lies after any moves of its project.

    `runs` has the place that each run was played from. A file that is gone from another project
    than the store's is taken to be the one at the same path in the next project.
    """
    places = list(dict.fromkeys(filter(None, runs.values())))
    latest: dict[_Place | None, _Place | None] = {}
    for at, place in reversed(list(enumerate(places))):
        within, project = place
        is_gone = project and not os.path.exists(Path(project, within))  # noqa: PTH110
        later = next((other for other in places[at + 1 :] if other[0] == within), None)
        latest[place] = latest[later] if is_gone and later else place
    latest[None] = latest[places[0]] if places else None  # The oldest runs have no path.
    return {run: latest[place] for run, place in runs.items()}


def _split(
    rows: Rows, stem: str, runs: dict[int, _Place | None], taken: set[str], results: Path
) -> dict[Path, str]:
    """Make a season for each file that has this stem, and return each file's season.

    Links that several files shared wait for one of them to claim them.
    """
    places = list(dict.fromkeys(runs.values())) or [None]
    names = {place: _unused(stem, taken) if at else stem for at, place in enumerate(places)}
    for place, name in names.items():
        rows("INSERT INTO seasons VALUES (?, ?, ?, ?)", name, stem, *(place or (None, "")))
    for run, place in runs.items():
        rows("UPDATE runs SET season = ? WHERE id = ?", names[place], run)
    if len(places) > 1:
        note(f"{listed(place[0] for place in places if place)} no longer share a season.")
        rows("DELETE FROM ladders WHERE season = ?", stem)
        if rows("SELECT 1 FROM links WHERE season = ?", stem):
            shared = _unused(stem, taken)
            rows("INSERT INTO seasons VALUES (?, ?, NULL, '')", shared, stem)
            for table in _OF_THE_SITE:
                rows(f"UPDATE {table} SET season = ? WHERE season = ?", shared, stem)
    return {
        Path(os.path.normpath(results.parent / place[1] / place[0])): name
        for place, name in names.items()
        if place
    }


def _unused(stem: str, taken: set[str]) -> str:
    """Return the first of `stem-2`, `stem-3` and so on that is free, and add it to `taken`."""
    names = (f"{stem}-{copy}" for copy in range(2, len(taken) + 3))
    name = next(each for each in names if fold(each) not in taken)
    taken.add(fold(name))
    return name
