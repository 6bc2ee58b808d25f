"""A ladder's matches, and its standings as the site shows them."""

from collections.abc import Iterable
from dataclasses import dataclass

from msgspec import Struct

from arena.stats.results import Match, Standing
from arena.stats.tally import Tally
from arena.store.database import Database
from arena.store.entrants import Absence
from arena.store.models import Run, from_json, pack, to_json, unpack, unpack_tally


@dataclass(frozen=True)
class LadderMatch:
    run: int
    number: int
    seconds: float
    """How long it took, by the clock."""
    versions: tuple[str, ...]
    """Those of the tally's bots."""
    tally: Tally


class LadderStandings(Struct):
    """A ladder at one moment. It holds ids, so it is not published as it is."""

    players: int = 2
    rank_by: str = "win_rate"
    standings: list[Standing] = []
    provisional: list[str] = []
    """Those of the standings that have matches still to play."""
    plays: dict[str, str] = {}
    """By folded id, the class and the file."""
    files: dict[str, str] = {}
    """By folded id, the `own_hash` of what plays."""
    waiting: list[str] = []
    """Entrants that have yet to finish a match."""
    matches: list[tuple[int, Match]] = []
    """Each with its run."""
    names: dict[str, str] = {}
    """Of the people who play, by folded id."""
    absent: dict[str, Absence] = {}
    """By folded id."""
    descriptions: dict[str, str] = {}
    """Of the bots whose description is no secret."""
    disqualified: list[str] = []
    estimated: bool = False

    @property
    def games(self) -> int:
        return sum(match.games for _, match in self.matches)

    @property
    def analysed(self) -> bool:
        return any(row.adjusted_win_rate is not None for row in self.standings)


class Ladders:
    """There is one for each season. Its games are in runs of the kind `ladder`."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, matches: Iterable[LadderMatch]) -> None:
        with self._db.transaction():
            for each in matches:
                row = each.run, each.number, each.seconds, to_json(each.versions).encode()
                self._db.rows("INSERT INTO ladder_matches VALUES (?, ?, ?, ?)", *row)

    def runs(self, season: str) -> list[int]:
        """The finished ones, oldest first."""
        query = "SELECT id FROM runs WHERE season = ? AND kind = 'ladder' AND finished NOTNULL"
        return sorted(row[0] for row in self._db.rows(query, season))

    def matches(self, run: int) -> list[LadderMatch]:
        rows = self._db.rows(
            "SELECT number, seconds, CAST(versions AS BLOB), tally"
            " FROM ladder_matches JOIN schedule USING (run, number) WHERE run = ? ORDER BY number",
            run,
        )
        return [
            LadderMatch(
                run, number, seconds, from_json(versions, tuple[str, ...]), unpack_tally(tally)
            )
            for number, seconds, versions, tally in rows
        ]

    def publish(self, season: str, standings: LadderStandings) -> None:
        self._db.rows(
            "INSERT INTO ladders VALUES (?, 1, ?)"
            " ON CONFLICT DO UPDATE SET revision = revision + 1, board = excluded.board",
            *(season, pack(standings)),
        )

    def revision(self, season: str) -> int:
        """It grows with each `publish`."""
        rows = self._db.rows("SELECT revision FROM ladders WHERE season = ?", season)
        return int(rows[0][0]) if rows else 0

    def standings(self, season: str) -> LadderStandings:
        rows = self._db.rows("SELECT board FROM ladders WHERE season = ?", season)
        return unpack(rows[0][0], LadderStandings) if rows else LadderStandings()

    def counts(self, run: Run) -> bool:
        """Whether the standings that were last published rest on it."""
        return any(number == run.id for number, _ in self.standings(run.season).matches)
