"""The secrets that people's private links end with."""

import secrets
from collections.abc import Collection, Iterable

from arena.store.database import Database


class Links:
    """A person is a folded id. Each tournament file has links of its own."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def secrets(self, file: str, people: Iterable[str], replace: Collection[str]) -> dict[str, str]:
        """Each person's. Whoever has none, or is to have it replaced, gets a new one."""
        with self._db.transaction():
            for person in people:
                verb = "REPLACE" if person in replace else "INSERT OR IGNORE"
                row = file, person, secrets.token_hex(16)
                self._db.rows(f"{verb} INTO links VALUES (?, ?, ?)", *row)
            rows = self._db.rows("SELECT person, secret FROM links WHERE file = ?", file)
        return {row["person"]: row["secret"] for row in rows}

    def files(self) -> set[str]:
        """The tournament files that have links."""
        return {row[0] for row in self._db.rows("SELECT DISTINCT file FROM links")}

    def owner(self, file: str, secret: str) -> str | None:
        rows = self._db.rows("SELECT person FROM links WHERE file = ? AND secret = ?", file, secret)
        return str(rows[0][0]) if rows else None
