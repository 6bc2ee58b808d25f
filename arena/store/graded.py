"""How each version of a bot did against `Optimal`, and the grades that have been given."""

from collections.abc import Mapping
from contextlib import suppress

from msgspec import Struct

from arena.errors import DamagedData
from arena.stats.grading import Anchor, GradingScale, Points
from arena.store.database import Database
from arena.store.models import pack, unpack


class Measure(Struct):
    """All that is kept of those games. A bot could tell of their dice in anything more."""

    games: int
    win_rate: float
    """With the luck out, where that is possible."""
    error: float
    """Half the width of its 95% interval."""
    faults: dict[str, int]
    """How many games each kind of fault cost."""


class Grade(Struct):
    anchors: list[tuple[str, float, float, float]]
    measure: Measure

    @property
    def scale(self) -> GradingScale:
        return GradingScale([Anchor(*each) for each in self.anchors])

    @property
    def points(self) -> Points:
        return self.scale.points(self.measure.win_rate, self.measure.error)


class Graded:
    def __init__(self, database: Database) -> None:
        self._db = database

    def get(self, key: str) -> Measure | None:
        """A damaged one is played again, on the same dice."""
        for (packed,) in self._db.rows("SELECT result FROM graded WHERE key = ?", key):
            with suppress(DamagedData):
                return unpack(packed, Measure)
        return None

    def add(self, key: str, measure: Measure) -> Measure:
        """Gives the one that counts: another process may have been first."""
        with self._db.transaction():
            if not (first := self.get(key)):
                self._db.rows("REPLACE INTO graded VALUES (?, ?)", key, pack(measure))
        return first or measure

    def give(self, run: int, grades: Mapping[str, Grade]) -> None:
        """By the entrants' keys. From now on, their people can see them."""
        with self._db.transaction():
            self._db.rows("DELETE FROM given_grades WHERE run = ?", run)
            for key, grade in grades.items():
                self._db.rows("INSERT INTO given_grades VALUES (?, ?, ?)", run, key, pack(grade))

    def has_given(self, run: int) -> bool:
        """Whether anyone has been given a grade for this run."""
        return bool(self._db.rows("SELECT 1 FROM given_grades WHERE run = ? LIMIT 1", run))

    def given(self, run: int, key: str) -> Grade | None:
        rows = self._db.rows(
            "SELECT grade FROM given_grades WHERE run = ? AND entrant = ?", run, key
        )
        return unpack(rows[0][0], Grade) if rows else None
