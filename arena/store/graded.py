"""This module stores how each version of a bot did against `Optimal`, and the grades given."""

from collections.abc import Mapping

from msgspec import Struct

from arena.errors import DamagedData
from arena.stats.grading import Anchor, GradingScale, Points
from arena.store.database import Database
from arena.store.models import pack, unpack


class Measure(Struct):
    """A measure is all that is kept of a bot's games against `Optimal`.

    If anything more were kept, a bot could use it to give away the dice.
    """

    games: int
    win_rate: float
    """The luck is taken out of this rate, where that is possible."""
    error: float
    """This is half the width of the win rate's 95% interval."""
    faults: dict[str, int]
    """This says how many games each kind of fault cost."""


class Grade(Struct):
    anchors: list[tuple[str, float, float, float]]
    measure: Measure

    @property
    def scale(self) -> GradingScale:
        """Return the scale that turns a win rate into points, as it was for this grade."""
        return GradingScale([Anchor(*anchor) for anchor in self.anchors])

    @property
    def points(self) -> Points:
        """Return the points that the measured win rate earns on the grade's scale."""
        return self.scale.points(self.measure.win_rate, self.measure.error)


class Graded:
    def __init__(self, database: Database) -> None:
        self._db = database

    def get(self, key: str) -> Measure | None:
        """Return the measure that is stored under a key, or None.

        A damaged one counts as missing, so that it is played again, on the same dice.
        """
        rows = self._db.rows("SELECT result FROM graded WHERE key = ?", key)
        if not rows:
            return None
        try:
            return unpack(rows[0][0], Measure)
        except DamagedData:
            return None

    def add(self, key: str, measure: Measure) -> Measure:
        """Store a measure, unless another process was first. Return the one that counts."""
        with self._db.transaction():
            if earlier := self.get(key):
                return earlier
            self._db.rows("REPLACE INTO graded VALUES (?, ?)", key, pack(measure))
        return measure

    def give(self, run: int, grades: Mapping[str, Grade]) -> None:
        """Store the grades of a run's entrants, by key, in place of any earlier ones.

        From now on, each person can see their grade.
        """
        with self._db.transaction():
            self._db.rows("DELETE FROM given_grades WHERE run = ?", run)
            for key, grade in grades.items():
                self._db.rows("INSERT INTO given_grades VALUES (?, ?, ?)", run, key, pack(grade))

    def has_given(self, run: int) -> bool:
        """Whether anyone has been given a grade for this run."""
        return bool(self._db.rows("SELECT 1 FROM given_grades WHERE run = ? LIMIT 1", run))

    def given(self, run: int, key: str) -> Grade | None:
        """Return the grade that the entrant with this key was given for a run, if any."""
        rows = self._db.rows(
            "SELECT grade FROM given_grades WHERE run = ? AND entrant = ?", run, key
        )
        return unpack(rows[0][0], Grade) if rows else None
