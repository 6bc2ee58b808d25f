"""This module stores each season's tournament file, the order of its editions, and its finals."""

import os
from dataclasses import dataclass
from pathlib import Path

from arena.files import relative
from arena.store.database import Database
from arena.text import file_name, fold, from_file_name

_TABLES_BY_SEASON = (
    *("runs", "editions", "links", "uploads", "ladders", "hosts", "finals"),
    *("drafts", "earlier_drafts", "trials", "receipts"),
)


@dataclass(frozen=True)
class Place:
    """A place says where a tournament file lies. Its project's folder has its bots and results."""

    file: Path
    project: Path

    @property
    def stem(self) -> str:
        return from_file_name(self.file.stem)

    @property
    def within(self) -> str:
        """Return the file's path from its project."""
        return from_file_name(relative(self.file, self.project))


class Seasons:
    """Every tournament file that has been played or served has a season, editions or not."""

    def __init__(self, database: Database) -> None:
        self._db = database

    @property
    def _store_folder(self) -> Path | None:
        """Return the store's folder.

        It is found only when needed, since the site opens a store often.
        """
        if self._db.path is None:
            return None
        return self._db.path.absolute().parent.resolve()

    def find(self, place: Place) -> str | None:
        """Return the name of a tournament file's season, or None if it has none yet."""
        files = self.files()
        query = "SELECT name, place FROM seasons WHERE stem = ? ORDER BY rowid"
        namesakes = self._db.rows(query, place.stem)
        for name, _ in namesakes:
            if files.get(name) == place.file:
                return str(name)
        # The file may have moved with its whole project.
        for name, within in namesakes:
            if within == place.within and not os.path.exists(files[name]):  # noqa: PTH110
                return str(name)
        # If there is only one season of that name, and no file has claimed it, it is this file's.
        if len(namesakes) == 1 and namesakes[0]["place"] is None:
            return str(namesakes[0]["name"])
        return None

    def enter(self, place: Place) -> str:
        """Return a file's season, and note where the file lies now. Begin one if it has none."""
        with self._db.transaction():
            name = self.find(place) or self._new_name(place.stem)
            self.move(name, place)
        return name

    def move(self, name: str, place: Place) -> None:
        """Note where a season's file now lies. The season is added if it is new."""
        # A store in its project's own results notes no project, so that they can move together.
        is_in_project = self._store_folder == place.project / "results"
        project = "" if is_in_project else str(place.project)
        query = (
            "INSERT INTO seasons VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE"
            " SET stem = excluded.stem, place = excluded.place, project = excluded.project"
        )
        self._db.rows(query, name, place.stem, place.within, project)

    def join(self, name: str, into: str) -> None:
        """Merge the season `name` into another, and delete it.

        Where both have a link, an upload or a ladder, `into` keeps its own. Where someone
        has a draft in both, the other one becomes an earlier draft.
        """
        self._db.rows(
            "INSERT INTO earlier_drafts (season, person, reason, kept, code)"
            " SELECT kept.season, kept.person, 'replaced', strftime('%Y-%m-%dT%H:%M:%S+00:00'),"
            " other.code FROM drafts AS kept JOIN drafts AS other USING (person)"
            " WHERE kept.season = ? AND other.season = ? AND kept.code != other.code",
            into,
            name,
        )
        for table in _TABLES_BY_SEASON:
            self._db.rows(f"UPDATE OR IGNORE {table} SET season = ? WHERE season = ?", into, name)
            self._db.rows(f"DELETE FROM {table} WHERE season = ?", name)
        self._db.rows("UPDATE OR REPLACE finals SET source = ? WHERE source = ?", into, name)
        self._db.rows("DELETE FROM seasons WHERE name = ?", name)

    def files(self) -> dict[str, Path]:
        """Return where each season's file last lay, with the oldest season first."""
        folder = self._store_folder
        home_project = folder.parent if folder else Path()
        rows = self._db.rows(
            "SELECT name, place, project FROM seasons WHERE place NOTNULL ORDER BY rowid"
        )
        return {
            name: Path(os.path.normpath(home_project / file_name(project) / file_name(within)))
            for name, within, project in rows
        }

    def unclaimed(self) -> dict[str, str]:
        """Return the names of the seasons whose file is not known, by their stems."""
        rows = self._db.rows("SELECT stem, name FROM seasons WHERE place ISNULL")
        return {row["stem"]: row["name"] for row in rows}

    def page_stem(self, name: str) -> str:
        """Return the file name, without its suffix, from which a season's pages are named.

        That is the stem of its file, unless an older season has a file with that stem which still
        exists. Then it is the season's name.
        """
        files = self.files()
        if name not in files:
            return name
        stem = files[name].stem
        for older, file in files.items():
            if older == name:
                break
            if file.stem == stem and os.path.exists(file):  # noqa: PTH110
                return name
        return from_file_name(stem)

    def editions(self, name: str) -> list[str]:
        """Return a season's editions, folded, in the order in which they were first finished."""
        query = "SELECT name FROM editions WHERE season = ? ORDER BY position"
        return [row[0] for row in self._db.rows(query, name)]

    def add_edition(self, name: str, edition: str) -> None:
        """Add an edition at the end of the season `name`, unless the season has it already."""
        query = "INSERT OR IGNORE INTO editions (season, name) VALUES (?, ?)"
        self._db.rows(query, name, fold(edition))

    def drop_edition(self, name: str, edition: str) -> None:
        """Take an edition off the list of the season `name`."""
        self._db.rows("DELETE FROM editions WHERE season = ? AND name = ?", name, fold(edition))

    def sources(self) -> dict[str, list[str]]:
        """Return, for each final, the seasons that it last took its field from."""
        sources_of: dict[str, list[str]] = {}
        for name, source in self._db.rows("SELECT * FROM finals ORDER BY rowid"):
            sources_of.setdefault(name, []).append(source)
        return sources_of

    def set_sources(self, name: str, sources: list[str]) -> None:
        """Note which seasons a final takes its field from."""
        with self._db.transaction():
            self._db.rows("DELETE FROM finals WHERE season = ?", name)
            for source in sources:
                self._db.rows("INSERT OR IGNORE INTO finals VALUES (?, ?)", name, source)

    def _new_name(self, stem: str) -> str:
        """Return the first of `stem`, `stem-2`, `stem-3` and so on that no season is called."""
        taken = {fold(row[0]) for row in self._db.rows("SELECT name FROM seasons")}
        name = stem
        copy = 1
        while fold(name) in taken:
            copy += 1
            name = f"{stem}-{copy}"
        return name
