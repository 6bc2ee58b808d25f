"""This module stores the code that people write on the site, and what trying it found."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from msgspec import Struct

from arena.errors import DamagedData, TooMany
from arena.store.database import Database
from arena.store.graded import Grade, Measure
from arena.store.models import pack, unpack

MAX_EARLIER_DRAFTS = 100
"""Each person can have this many earlier drafts."""
_MAX_RECEIPTS = 200
"""This many senders are remembered for each person."""
_OPENING_CHARACTERS = 2000

_OF_PERSON = "season = ? AND person = ?"


class Draft(NamedTuple):
    revision: int
    code: str


class EarlierDraft(NamedTuple):
    """An earlier draft had to make way for another text. It is kept until its author drops it."""

    number: int
    reason: str
    kept: str
    opening: str
    """This is the start of its code, or all of it if it is short."""
    is_whole: bool


class RequestReceipt(NamedTuple):
    """A receipt tells one request of the editor from all others. Each sender counts upwards."""

    sender: str
    number: int


@dataclass(frozen=True)
class Trial:
    """A trial is a person's request to have their draft played."""

    number: int
    season: str
    person: str
    revision: int
    """This is the revision that the draft had when it was sent."""


class Tried(Struct):
    """This is what a trial found: either a `problem`, or how the draft played."""

    problem: str = ""
    line: int = 0
    traceback: str = ""
    position: str = ""
    log: str = ""
    own: Measure | None = None
    current: Measure | None = None
    """This is how the person's code in the bots folder did on the same dice."""
    gain: tuple[float, tuple[float, float]] | None = None
    grade: Grade | None = None
    warnings: list[str] = []
    habits: list[dict[str, Any]] = []
    game: dict[str, Any] = {}
    """This is one of its games, in the form that the viewer takes."""
    throw: int = 1
    """The costliest habit shows at this throw of that game."""
    is_early: bool = False
    """Whether the trial goes on, so that another result may take this one's place."""


class Drafts:
    """This keeps one draft and one trial for each person. A person is given as a folded id."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def of(self, season: str, person: str) -> Draft | None:
        """Return the person's draft, or None if there is none."""
        rows = self._db.rows(
            f"SELECT revision, code FROM drafts WHERE {_OF_PERSON}", season, person
        )
        return Draft(*rows[0]) if rows else None

    def save(self, season: str, person: str, new: Draft) -> Draft | None:
        """Save a draft, and return it with the revision that it now has.

        `new` has the revision that it was edited from. If that is no longer the latest, nothing is
        saved and None is returned.
        """
        with self._db.transaction():
            old = self.of(season, person) or Draft(0, "")
            if old.code == new.code and old.revision:
                return old
            if old.revision != new.revision:
                return None
            saved = Draft(old.revision + 1, new.code)
            self._db.rows("REPLACE INTO drafts VALUES (?, ?, ?, ?)", season, person, *saved)
        return saved

    def has_receipt(self, season: str, person: str, receipt: RequestReceipt) -> bool:
        """Whether this request, or a later one from its sender, has been carried out."""
        query = f"SELECT 1 FROM receipts WHERE {_OF_PERSON} AND sender = ? AND number >= ?"
        return bool(self._db.rows(query, season, person, *receipt))

    def add_receipt(self, season: str, person: str, receipt: RequestReceipt) -> None:
        """Note that a request has been carried out. Only the latest senders are remembered."""
        self._db.rows("REPLACE INTO receipts VALUES (?, ?, ?, ?)", season, person, *receipt)
        query = (
            "DELETE FROM receipts WHERE rowid IN (SELECT rowid FROM receipts"
            f" WHERE {_OF_PERSON} ORDER BY rowid DESC LIMIT -1 OFFSET ?)"
        )
        self._db.rows(query, season, person, _MAX_RECEIPTS)

    def set_aside(self, season: str, person: str, code: str, reason: str) -> None:
        """Keep a text as an earlier draft, unless it is one already. Raises `TooMany`."""
        with self._db.transaction():
            query = f"SELECT code = ? FROM earlier_drafts WHERE {_OF_PERSON}"
            is_same_text = [row[0] for row in self._db.rows(query, code, season, person)]
            if any(is_same_text):
                return
            if len(is_same_text) >= MAX_EARLIER_DRAFTS:
                raise TooMany(f"The site keeps at most {MAX_EARLIER_DRAFTS} earlier drafts.")
            now = datetime.now(UTC).isoformat(timespec="seconds")
            query = "INSERT INTO earlier_drafts VALUES (NULL, ?, ?, ?, ?, ?)"
            self._db.rows(query, season, person, reason, now, code)

    def earlier(self, season: str, person: str) -> list[EarlierDraft]:
        """List the person's earlier drafts, the latest first."""
        query = (
            "SELECT number, reason, kept, substr(code, 1, ?), length(code) <= ?"
            f" FROM earlier_drafts WHERE {_OF_PERSON} ORDER BY number DESC"
        )
        rows = self._db.rows(query, _OPENING_CHARACTERS, _OPENING_CHARACTERS, season, person)
        return [EarlierDraft(*row) for row in rows]

    def earlier_code(self, season: str, person: str, number: int) -> str | None:
        """Return the whole of an earlier draft, or None if the person has no such one."""
        query = f"SELECT code FROM earlier_drafts WHERE {_OF_PERSON} AND number = ?"
        rows = self._db.rows(query, season, person, number)
        return rows[0][0] if rows else None

    def drop_earlier(self, season: str, person: str, number: int) -> None:
        query = f"DELETE FROM earlier_drafts WHERE {_OF_PERSON} AND number = ?"
        self._db.rows(query, season, person, number)

    def add_trial(self, season: str, person: str, draft: Draft) -> None:
        """Queue a trial in place of the person's last one, whether that was played or not."""
        query = "REPLACE INTO trials (season, person, revision, code) VALUES (?, ?, ?, ?)"
        self._db.rows(query, season, person, *draft)

    def waiting(self, season: str) -> list[Trial]:
        """Return the trials that have no final result yet, oldest first."""
        return self._trials("season = ? AND result ISNULL", season)

    def last_trial(self, season: str, person: str) -> tuple[Trial | None, Tried | None]:
        """Return the person's trial, and what it has found so far, if anything.

        A trial whose result is damaged counts as no trial.
        """
        trials = self._trials(_OF_PERSON, season, person)
        if not trials:
            return None, None
        trial = trials[0]
        query = "SELECT coalesce(result, early_result) FROM trials WHERE number = ?"
        rows = self._db.rows(query, trial.number)
        if not rows:  # A later trial has just taken its place.
            return None, None
        packed = rows[0][0]
        if not packed:
            return trial, None
        try:
            return trial, unpack(packed, Tried)
        except DamagedData:
            return None, None

    def code_of(self, trial: Trial) -> str | None:
        """Return a trial's code, or None if a later trial has taken its place."""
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
