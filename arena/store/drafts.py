"""The code that people write on the site, and what trying it found."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from msgspec import Struct

from arena.errors import DamagedData, TooMany
from arena.store.database import Database
from arena.store.graded import Grade, Measure
from arena.store.models import pack, unpack

MAX_EARLIER_DRAFTS = 100
_MAX_RECEIPTS = 200
"""Both are for each person."""
_OPENING_CHARACTERS = 2000

_OWN = "season = ? AND person = ?"


class Draft(NamedTuple):
    revision: int
    code: str


class EarlierDraft(NamedTuple):
    """A text that had to make way for another. It is kept until its author drops it."""

    number: int
    reason: str
    kept: str
    opening: str
    """The start of its code, or all of it if it is short."""
    is_whole: bool


class Receipt(NamedTuple):
    """What tells one request of the editor from all others. A sender counts its own upwards."""

    sender: str
    number: int


@dataclass(frozen=True)
class Trial:
    number: int
    season: str
    person: str
    revision: int
    """That of the draft when it was sent."""


class Tried(Struct):
    """What a trial found: a `problem`, or else the rest."""

    problem: str = ""
    line: int = 0
    traceback: str = ""
    position: str = ""
    log: str = ""
    own: Measure | None = None
    current: Measure | None = None
    """Of the person's code in the bots folder, on the same dice."""
    gain: tuple[float, tuple[float, float]] | None = None
    grade: Grade | None = None
    warnings: list[str] = []
    habits: list[dict[str, Any]] = []
    game: dict[str, Any] = {}
    """As the viewer takes it."""
    throw: int = 1
    """Where that game shows the costliest habit."""
    is_early: bool = False
    """Whether the trial goes on, so that another result may take this one's place."""


class Drafts:
    """A person is a folded id, and has one draft and one trial."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def of(self, season: str, person: str) -> Draft | None:
        rows = self._db.rows(f"SELECT revision, code FROM drafts WHERE {_OWN}", season, person)
        return Draft(*rows[0]) if rows else None

    def save(self, season: str, person: str, new: Draft) -> Draft | None:
        """`new` has the revision that it was edited from. None if that is no longer the latest."""
        with self._db.transaction():
            old = self.of(season, person) or Draft(0, "")
            if old.code == new.code and old.revision:
                return old
            if old.revision != new.revision:
                return None
            saved = Draft(old.revision + 1, new.code)
            self._db.rows("REPLACE INTO drafts VALUES (?, ?, ?, ?)", season, person, *saved)
        return saved

    def has_receipt(self, season: str, person: str, receipt: Receipt) -> bool:
        """Whether this request, or a later one from its sender, has been carried out."""
        query = f"SELECT 1 FROM receipts WHERE {_OWN} AND sender = ? AND number >= ?"
        return bool(self._db.rows(query, season, person, *receipt))

    def add_receipt(self, season: str, person: str, receipt: Receipt) -> None:
        """Note that a request has been carried out. Only the latest senders are remembered."""
        self._db.rows("REPLACE INTO receipts VALUES (?, ?, ?, ?)", season, person, *receipt)
        self._db.rows(
            "DELETE FROM receipts WHERE rowid IN"
            f" (SELECT rowid FROM receipts WHERE {_OWN} ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
            *(season, person, _MAX_RECEIPTS),
        )

    def set_aside(self, season: str, person: str, code: str, reason: str) -> None:
        """Keep a text as an earlier draft, unless it is one already. Raises `TooMany`."""
        with self._db.transaction():
            query = f"SELECT code = ? FROM earlier_drafts WHERE {_OWN}"
            matches = [row[0] for row in self._db.rows(query, code, season, person)]
            if any(matches):
                return
            if len(matches) >= MAX_EARLIER_DRAFTS:
                raise TooMany(f"The site keeps at most {MAX_EARLIER_DRAFTS} earlier drafts.")
            now = datetime.now(UTC).isoformat(timespec="seconds")
            self._db.rows(
                "INSERT INTO earlier_drafts VALUES (NULL, ?, ?, ?, ?, ?)",
                *(season, person, reason, now, code),
            )

    def earlier(self, season: str, person: str) -> list[EarlierDraft]:
        """List the person's earlier drafts, the latest first."""
        rows = self._db.rows(
            "SELECT number, reason, kept, substr(code, 1, ?), length(code) <= ?"
            f" FROM earlier_drafts WHERE {_OWN} ORDER BY number DESC",
            *(_OPENING_CHARACTERS, _OPENING_CHARACTERS, season, person),
        )
        return [EarlierDraft(*row) for row in rows]

    def earlier_code(self, season: str, person: str, number: int) -> str | None:
        """Return the whole of an earlier draft, or None if the person has no such one."""
        query = f"SELECT code FROM earlier_drafts WHERE {_OWN} AND number = ?"
        rows = self._db.rows(query, season, person, number)
        return rows[0][0] if rows else None

    def drop_earlier(self, season: str, person: str, number: int) -> None:
        query = f"DELETE FROM earlier_drafts WHERE {_OWN} AND number = ?"
        self._db.rows(query, season, person, number)

    def add_trial(self, season: str, person: str, draft: Draft) -> None:
        """In place of the person's last one, whether that has been played or not."""
        query = "REPLACE INTO trials (season, person, revision, code) VALUES (?, ?, ?, ?)"
        self._db.rows(query, season, person, *draft)

    def waiting(self, season: str) -> list[Trial]:
        """Oldest first."""
        return self._trials("season = ? AND result ISNULL", season)

    def last_trial(self, season: str, person: str) -> tuple[Trial | None, Tried | None]:
        for trial in self._trials(_OWN, season, person):
            query = "SELECT coalesce(result, early_result) FROM trials WHERE number = ?"
            for (packed,) in self._db.rows(query, trial.number):
                with suppress(DamagedData):
                    return trial, unpack(packed, Tried) if packed else None
        return None, None

    def code_of(self, trial: Trial) -> str | None:
        """None if a later one has taken its place."""
        rows = self._db.rows("SELECT code FROM trials WHERE number = ?", trial.number)
        return rows[0][0] if rows else None

    def conclude(self, trial: Trial, found: Tried) -> None:
        """Store what a trial found. After an early result, the trial still waits."""
        column = "early_result" if found.is_early else "result"
        self._db.rows(f"UPDATE trials SET {column} = ? WHERE number = ?", pack(found), trial.number)

    def _trials(self, condition: str, *values: object) -> list[Trial]:
        query = (
            f"SELECT number, season, person, revision FROM trials WHERE {condition} ORDER BY number"
        )
        return [Trial(*row) for row in self._db.rows(query, *values)]
