"""Seasons: which tournament file each belongs to, the order of its editions, and its finals."""

import os
from dataclasses import dataclass
from pathlib import Path

from arena.files import relative
from arena.store.database import Database
from arena.text import file_name, fold, from_file_name

_OF_A_SEASON = ("runs", "editions", "links", "uploads", "ladders", "hosts", "finals")


@dataclass(frozen=True)
class Place:
    """Where a tournament file lies. Its project is the folder that holds its bots and results."""

    file: Path
    project: Path

    @property
    def stem(self) -> str:
        return from_file_name(self.file.stem)

    @property
    def within(self) -> str:
        return from_file_name(relative(self.file, self.project))


class Seasons:
    """Every tournament file that has been played or served has a season, editions or not."""

    def __init__(self, database: Database) -> None:
        self._db = database

    @property
    def _home(self) -> Path | None:
        """The store's folder. It is found only when needed, since the site opens a store often."""
        return self._db.path and self._db.path.absolute().parent.resolve()

    def find(self, place: Place) -> str | None:
        """The season that the file had where it lies, or in a project that has since moved."""
        files = self.files()
        rows = self._db.rows(
            "SELECT name, place FROM seasons WHERE stem = ? ORDER BY rowid", place.stem
        )
        here = [name for name, _ in rows if files.get(name) == place.file]
        moved = [n for n, within in rows if within == place.within and not os.path.exists(files[n])]  # noqa: PTH110
        only = [name for name, within in rows if within is None and len(rows) == 1]
        return next(iter(here or moved or only), None)

    def enter(self, place: Place) -> str:
        """As `find`, but it notes where the file lies now, and begins a season if there is none."""
        with self._db.transaction():
            name = self.find(place) or self._new_name(place.stem)
            self.move(name, place)
        return name

    def move(self, name: str, place: Place) -> None:
        project = "" if self._home == place.project / "results" else str(place.project)
        self._db.rows(
            "INSERT INTO seasons VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE"
            " SET stem = excluded.stem, place = excluded.place, project = excluded.project",
            *(name, place.stem, place.within, project),
        )

    def join(self, name: str, into: str) -> None:
        """Where both have one, `into` keeps its own link, upload or ladder."""
        for table in _OF_A_SEASON:
            self._db.rows(f"UPDATE OR IGNORE {table} SET season = ? WHERE season = ?", into, name)
            self._db.rows(f"DELETE FROM {table} WHERE season = ?", name)
        self._db.rows("UPDATE OR REPLACE finals SET source = ? WHERE source = ?", into, name)
        self._db.rows("DELETE FROM seasons WHERE name = ?", name)

    def files(self) -> dict[str, Path]:
        """By season, oldest first: where its file last lay."""
        own = self._home.parent if self._home else Path()
        rows = self._db.rows(
            "SELECT name, place, project FROM seasons WHERE place NOTNULL ORDER BY rowid"
        )
        return {
            name: Path(os.path.normpath(own / file_name(project) / file_name(within)))
            for name, within, project in rows
        }

    def unclaimed(self) -> dict[str, str]:
        """By stem, the seasons of which it is not known which file they belong to."""
        return dict(map(tuple, self._db.rows("SELECT stem, name FROM seasons WHERE place ISNULL")))

    def page_stem(self, name: str) -> str:
        """Its file's, unless that is taken by the file of an older season."""
        files = self.files()
        if name not in files:
            return name
        alike = (n for n, file in files.items() if file.stem == files[name].stem)
        first = next(n for n in alike if n == name or os.path.exists(files[n]))  # noqa: PTH110
        return from_file_name(files[name].stem) if first == name else name

    def editions(self, name: str) -> list[str]:
        """Folded, and in the order in which they were first finished."""
        query = "SELECT name FROM editions WHERE season = ? ORDER BY position"
        return [row[0] for row in self._db.rows(query, name)]

    def add_edition(self, name: str, edition: str) -> None:
        query = "INSERT OR IGNORE INTO editions (season, name) VALUES (?, ?)"
        self._db.rows(query, name, fold(edition))

    def drop_edition(self, name: str, edition: str) -> None:
        self._db.rows("DELETE FROM editions WHERE season = ? AND name = ?", name, fold(edition))

    def sources(self) -> dict[str, list[str]]:
        """For each final, the seasons that it last took its field from."""
        found: dict[str, list[str]] = {}
        for name, source in self._db.rows("SELECT * FROM finals ORDER BY rowid"):
            found.setdefault(name, []).append(source)
        return found

    def set_sources(self, name: str, sources: list[str]) -> None:
        with self._db.transaction():
            self._db.rows("DELETE FROM finals WHERE season = ?", name)
            for source in sources:
                self._db.rows("INSERT OR IGNORE INTO finals VALUES (?, ?)", name, source)

    def _new_name(self, stem: str) -> str:
        taken = {fold(row[0]) for row in self._db.rows("SELECT name FROM seasons")}
        names = (stem, *(f"{stem}-{copy}" for copy in range(2, len(taken) + 3)))
        return next(name for name in names if fold(name) not in taken)
