"""The code that people write on the site, and what trying it found. Each has one of both."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from msgspec import Struct

from arena.errors import DamagedData
from arena.store.database import Database
from arena.store.graded import Grade, Measure
from arena.store.models import pack, unpack

_OWN = "season = ? AND person = ?"


class Draft(NamedTuple):
    revision: int
    code: str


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


class Drafts:
    """A person is a folded id."""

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

    def add_trial(self, season: str, person: str, draft: Draft) -> None:
        """In place of the person's last one, whether that has been played or not."""
        query = "REPLACE INTO trials (season, person, revision, code) VALUES (?, ?, ?, ?)"
        self._db.rows(query, season, person, *draft)

    def waiting(self, season: str) -> list[Trial]:
        """Oldest first."""
        return self._trials("season = ? AND result ISNULL", season)

    def last_trial(self, season: str, person: str) -> tuple[Trial | None, Tried | None]:
        for trial in self._trials(_OWN, season, person):
            for (packed,) in self._db.rows(
                "SELECT result FROM trials WHERE number = ?", trial.number
            ):
                with suppress(DamagedData):
                    return trial, unpack(packed, Tried) if packed else None
        return None, None

    def code_of(self, trial: Trial) -> str | None:
        """None if a later one has taken its place."""
        rows = self._db.rows("SELECT code FROM trials WHERE number = ?", trial.number)
        return rows[0][0] if rows else None

    def conclude(self, trial: Trial, found: Tried) -> None:
        self._db.rows("UPDATE trials SET result = ? WHERE number = ?", pack(found), trial.number)

    def _trials(self, condition: str, *values: object) -> list[Trial]:
        query = (
            f"SELECT number, season, person, revision FROM trials WHERE {condition} ORDER BY number"
        )
        return [Trial(*row) for row in self._db.rows(query, *values)]
