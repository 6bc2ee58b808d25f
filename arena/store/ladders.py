"""This module stores a ladder's matches, and its standings as the site shows them."""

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
    """The match took this long, by the clock."""
    versions: tuple[str, ...]
    """These are the versions of the tally's bots."""
    tally: Tally


class LadderStandings(Struct):
    """This is a ladder at one moment. It holds ids, so it is not published as it is."""

    players: int = 2
    rank_by: str = "win_rate"
    standings: list[Standing] = []
    provisional: list[str] = []
    """These bots of the standings still have matches to play."""
    plays: dict[str, str] = {}
    """This maps a person's folded id to the class and the file that play."""
    files: dict[str, str] = {}
    """This maps a person's folded id to the `own_hash` of what plays."""
    waiting: list[str] = []
    """These entrants have yet to finish a match."""
    matches: list[tuple[int, Match]] = []
    """Each match comes after the number of its run."""
    names: dict[str, str] = {}
    """This maps the folded id of each person who plays to their name."""
    absent: dict[str, Absence] = {}
    """This maps the folded id of each person who does not play to the reason."""
    descriptions: dict[str, str] = {}
    """This has the bots' descriptions, except those that are secret."""
    disqualified: list[str] = []
    estimated: bool = False

    @property
    def games(self) -> int:
        return sum(match.games for _, match in self.matches)

    @property
    def analysed(self) -> bool:
        """Whether the standings have win rates with the luck taken out."""
        return any(row.adjusted_win_rate is not None for row in self.standings)


class Ladders:
    """Each season has one ladder. Its games are in runs of the kind `ladder`."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, matches: Iterable[LadderMatch]) -> None:
        """Store how long each match took and which versions played. The run stores its tally."""
        with self._db.transaction():
            query = "INSERT INTO ladder_matches VALUES (?, ?, ?, ?)"
            for match in matches:
                versions = to_json(match.versions).encode()
                self._db.rows(query, match.run, match.number, match.seconds, versions)

    def runs(self, season: str) -> list[int]:
        """Return the numbers of the ladder's finished runs, oldest first."""
        query = "SELECT id FROM runs WHERE season = ? AND kind = 'ladder' AND finished NOTNULL"
        return sorted(row[0] for row in self._db.rows(query, season))

    def matches(self, run: int) -> list[LadderMatch]:
        """Return the ladder matches of the run with this number, in order, with their tallies."""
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
        """Make these the standings that the site shows."""
        query = (
            "INSERT INTO ladders VALUES (?, 1, ?)"
            " ON CONFLICT DO UPDATE SET revision = revision + 1, board = excluded.board"
        )
        self._db.rows(query, season, pack(standings))

    def revision(self, season: str) -> int:
        """Return a number that grows with each `publish`, and is 0 before the first."""
        rows = self._db.rows("SELECT revision FROM ladders WHERE season = ?", season)
        return int(rows[0][0]) if rows else 0

    def standings(self, season: str) -> LadderStandings:
        """Return the season's last published standings, or empty ones if there are none."""
        rows = self._db.rows("SELECT board FROM ladders WHERE season = ?", season)
        return unpack(rows[0][0], LadderStandings) if rows else LadderStandings()

    def counts(self, run: Run) -> bool:
        """Whether the standings that were last published rest on this run."""
        return any(number == run.id for number, _ in self.standings(run.season).matches)
