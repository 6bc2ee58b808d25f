"""A ladder's matches, and its standings as the site shows them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from arena.stats.results import Match, Standing
from arena.stats.tally import StoredTally, Tally
from arena.store.database import Database
from arena.store.models import from_json, pack, to_json, unpack


@dataclass(frozen=True)
class LadderMatch:
    run: int
    number: int
    seconds: float
    """How long it took, by the clock."""
    tally: Tally
    """Its bots are versions, and not names."""


class Board(Struct):
    """A ladder at one moment. It holds ids, so it is not published as it is."""

    standings: list[Standing] = []
    provisional: list[str] = []
    """Those of the standings that have matches still to play."""
    waiting: list[str] = []
    """Entrants that have yet to finish a match."""
    matches: list[tuple[int, Match]] = []
    """Each with its run."""
    names: dict[str, str] = {}
    """Of the people who play, by folded id."""
    absent: dict[str, str] = {}
    """By folded id, why a person does not."""
    descriptions: dict[str, str] = {}
    """Of the bots whose description is no secret."""
    disqualified: list[str] = []
    estimated: bool = False


class Ladders:
    """There is one for each tournament file. Its games are in runs of the kind `ladder`."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, matches: Iterable[LadderMatch]) -> None:
        with self._db.transaction():
            for each in matches:
                row = each.run, each.number, each.seconds, to_json(each.tally.stored()).encode()
                self._db.rows("INSERT INTO ladder_matches VALUES (?, ?, ?, ?)", *row)

    def runs(self, file: str) -> list[int]:
        """The finished ones, oldest first."""
        query = "SELECT id FROM runs WHERE file = ? AND kind = 'ladder' AND finished NOTNULL"
        return sorted(row[0] for row in self._db.rows(query, file))

    def matches(self, run: int) -> list[LadderMatch]:
        rows = self._db.rows("SELECT * FROM ladder_matches WHERE run = ? ORDER BY number", run)
        stored: Any = StoredTally
        return [
            LadderMatch(run, number, seconds, Tally.from_stored(from_json(tally, stored)))
            for _, number, seconds, tally in rows
        ]

    def publish(self, file: str, board: Board) -> None:
        self._db.rows(
            "INSERT INTO ladders VALUES (?, 1, ?)"
            " ON CONFLICT DO UPDATE SET revision = revision + 1, board = excluded.board",
            *(file, pack(board)),
        )

    def revision(self, file: str) -> int:
        """It grows with each `publish`."""
        rows = self._db.rows("SELECT revision FROM ladders WHERE file = ?", file)
        return int(rows[0][0]) if rows else 0

    def board(self, file: str) -> Board:
        rows = self._db.rows("SELECT board FROM ladders WHERE file = ?", file)
        return unpack(rows[0][0], Board) if rows else Board()
