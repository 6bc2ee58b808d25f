"""This module stores the secrets that people's private links end with."""

import secrets
from collections.abc import Collection, Iterable

from arena.store.database import Database


class Links:
    """Each season has links of its own. A person is given as a folded id."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def secrets(
        self, season: str, people: Iterable[str], replace: Collection[str]
    ) -> dict[str, str]:
        """Return the secret of everyone in the season who has one.

        First, each of `people` who has none, or who is in `replace`, gets a new one.
        """
        with self._db.transaction():
            for person in people:
                verb = "REPLACE" if person in replace else "INSERT OR IGNORE"
                secret = secrets.token_hex(16)
                self._db.rows(f"{verb} INTO links VALUES (?, ?, ?)", season, person, secret)
            rows = self._db.rows("SELECT person, secret FROM links WHERE season = ?", season)
        return {row["person"]: row["secret"] for row in rows}

    def seasons(self) -> set[str]:
        """Return the seasons that have links."""
        return {row[0] for row in self._db.rows("SELECT DISTINCT season FROM links")}

    def owner(self, season: str, secret: str) -> str | None:
        """Return the person whose link ends with this secret, if there is one."""
        rows = self._db.rows(
            "SELECT person FROM links WHERE season = ? AND secret = ?", season, secret
        )
        return str(rows[0][0]) if rows else None

    def add_address(self, season: str, host: str, address: str) -> None:
        """Note that links were made for an address, so that the site answers to its host."""
        self._db.rows("REPLACE INTO hosts VALUES (?, ?, ?)", season, host, address)

    def last_address(self, season: str) -> str | None:
        """Return the address that links were last made for, if any."""
        rows = self._db.rows("SELECT address FROM hosts WHERE season = ? ORDER BY rowid", season)
        return rows[-1][0] if rows else None

    def has_host(self, season: str, host: str) -> bool:
        """Whether links have been made for this host."""
        return bool(
            self._db.rows("SELECT 1 FROM hosts WHERE season = ? AND host = ?", season, host)
        )
