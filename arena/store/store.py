"""The store keeps runs, matches and batches on disk. A batch is stored whole or not at all."""

import json
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from arena.errors import ArenaError, DamagedData, InputError
from arena.stats.results import PlainResults
from arena.stats.tally import Tally
from arena.store.cache import Cache
from arena.store.code import Code
from arena.store.database import Database
from arena.store.models import (
    Outcome,
    Run,
    StoredBatch,
    StoredMatch,
    from_json,
    pack,
    unpack,
    unpack_tally,
)
from arena.store.owner import this_process
from arena.store.seasons import Seasons
from arena.text import fold

if TYPE_CHECKING:
    from arena.store.browser_games import BrowserGames
    from arena.store.drafts import Drafts
    from arena.store.graded import Graded
    from arena.store.ladders import Ladders
    from arena.store.links import Links
    from arena.store.uploads import Uploads

KEPT_SIDE_RUNS = 20
"""Side runs are checks, duels, reviews and people's games. Only the latest so many are kept."""

_HIGHEST_NUMBER = 2**62
"""No run or match has a higher number, and SQLite's integers can still hold this one."""

_RUN_COLUMNS = "id, kind, season, name, edition, plan, seed, owner, started, finished, games"


class Store:
    """A store is one SQLite file, for one thread. With no path, nothing is kept once it closes."""

    def __init__(self, path: Path | None, create: bool = False, write: bool = False) -> None:
        self.path = path
        self._db = Database(path, create, write)
        self.code = Code(self._db)
        self.seasons = Seasons(self._db)
        self.cache = Cache(path)
        self._hashes: dict[int, list[str]] = {}

    # Only the site and the grades use the tables below, so a plain run imports none of their code.

    @cached_property
    def browser_games(self) -> "BrowserGames":
        from arena.store.browser_games import BrowserGames

        return BrowserGames(self._db)

    @cached_property
    def drafts(self) -> "Drafts":
        from arena.store.drafts import Drafts

        return Drafts(self._db)

    @cached_property
    def graded(self) -> "Graded":
        from arena.store.graded import Graded

        return Graded(self._db)

    @cached_property
    def ladders(self) -> "Ladders":
        from arena.store.ladders import Ladders

        return Ladders(self._db)

    @cached_property
    def links(self) -> "Links":
        from arena.store.links import Links

        return Links(self._db)

    @cached_property
    def uploads(self) -> "Uploads":
        from arena.store.uploads import Uploads

        return Uploads(self._db)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.cache.close()
        self._db.close()

    def transaction(self) -> AbstractContextManager[None]:
        """Return a context in which no other process writes to the store."""
        return self._db.transaction()

    @property
    def secret(self) -> str:
        """Return the store's secret, which is never shown.

        It is empty if the store is too old to have one, and has not been upgraded yet.
        """
        if not self._db.has_secret:
            return ""
        return str(self._db.rows("SELECT * FROM secret")[0][0])

    def runs(self) -> list[Run]:
        """Return the runs, oldest first. Those of ladders are left out, since they are many."""
        return self._runs("kind != 'ladder'")

    def interrupted_ladder_runs(self) -> list[Run]:
        unfinished = self._runs("kind = 'ladder' AND finished ISNULL")
        return [run for run in unfinished if run.state == "interrupted"]

    def tournament_runs(self) -> list[int]:
        """Return the numbers of the finished tournaments. It is quick enough to poll for news."""
        query = "SELECT id FROM runs WHERE kind = 'run' AND finished NOTNULL ORDER BY id"
        return [row[0] for row in self._db.rows(query)]

    def runs_of(self, season: str) -> list[Run]:
        """Return a season's finished tournaments, oldest first."""
        return self._runs("season = ? AND kind = 'run' AND finished NOTNULL", season)

    def run(self, number: int | None = None) -> Run:
        """Return the run with this number or, without a number, the latest finished tournament."""
        if number is None:
            runs = self._runs("kind = 'run' AND finished NOTNULL")
            wanted = "finished tournament"
        else:
            runs = self._runs("id = ?", min(number, _HIGHEST_NUMBER))
            wanted = f"run {number}"
        if not runs:
            raise InputError(f"There is no {wanted} in {self.path}. See `arena runs`.")
        return runs[-1]

    def outcome(self, run: Run) -> Outcome:
        """Return what a finished run found: its results, profiles, faults and highlights."""
        ((packed,),) = self._db.rows("SELECT outcome FROM runs WHERE id = ?", run.id)
        if packed is None:
            raise InputError(f"Run {run.id} is not finished. Run its file again to resume it.")
        try:
            return unpack(packed, Outcome)
        except DamagedData as error:
            raise run.damaged(error) from None

    def results(self, run: Run, outcome: Outcome) -> PlainResults:
        """Return the results within a run's outcome. A game at the keyboard is refused."""
        if outcome.results is None:
            raise InputError(
                f"Run {run.id} is one game. See it with `arena replay {run.id}.1.1 --html`."
            )
        return replace(outcome.results, run=run.id, by_elo=outcome.by_elo, edition=run.edition)

    def runs_of_same_edition(self, new: Run) -> list[Run]:
        """Return the tournaments of a run's season and edition, finished or not, oldest first."""
        if new.kind != "run":
            return []
        edition = fold(new.edition or "")
        in_season = self._runs("season = ? AND kind = ?", new.season, new.kind)
        return [run for run in in_season if fold(run.edition or "") == edition]

    def begin(self, run: Run) -> Run:
        """Start a new run, or take over the interrupted one whose id it has."""
        query = (
            "INSERT INTO runs"
            " (id, kind, season, name, edition, plan, seed, owner, started, setup)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
            " ON CONFLICT (id) DO UPDATE"
            " SET owner = excluded.owner, seed = excluded.seed, setup = excluded.setup"
            " RETURNING id"
        )
        ((number,),) = self._db.rows(
            query,
            run.id or None,
            run.kind,
            run.season,
            run.name,
            run.edition,
            run.plan,
            run.seed,
            this_process(),
            timestamp(),
            run.setup_json.decode(),
        )
        return self.run(number)

    def release(self, run: Run) -> None:
        """Mark an unfinished run as interrupted, so that even this same process can resume it."""
        self._db.rows("UPDATE runs SET owner = '' WHERE id = ?", run.id)

    def schedule(
        self, run: Run, wanted: Sequence[tuple[str, StoredMatch]], reuse: bool
    ) -> list[tuple[int, bool]]:
        """Put matches on a run's schedule. Return each one's id, and whether it is reusable.

        `wanted` pairs each match with its key, a hash of all that decides it. A match gets the id
        that this run gave it before it was interrupted. Failing that, and if `reuse` is set, it
        gets the id of a reusable match with the same key. Otherwise it gets a new id.
        """
        with self._db.transaction():
            return [self._schedule(run, key, match, reuse) for key, match in wanted]

    def stored_batches(self, match: int) -> set[tuple[int, int]]:
        """Return the first deal and the rotation of each stored batch of a match."""
        query = "SELECT first_deal, rotation FROM batches WHERE match = ?"
        return {(first, rotation) for first, rotation in self._db.rows(query, match)}

    def add_batch(self, match: int, batch: StoredBatch, of: int) -> None:
        """Store one batch of a match that has `of` batches in all.

        The match becomes reusable once it has them all, unless one has a fault that depends on the
        machine, such as a timeout. The column `chancy` marks such a batch.
        """
        self._hashes.pop(match, None)
        with self._db.transaction():
            values = vars(batch).values()
            self._db.rows("INSERT OR IGNORE INTO batches VALUES (?, ?, ?, ?, ?, ?)", match, *values)
            query = (
                "UPDATE matches SET reusable ="
                " (SELECT count(*) = ? AND NOT max(chancy) FROM batches WHERE match = matches.id)"
                " WHERE id = ?"
            )
            self._db.rows(query, of, match)

    def rotations(self, match: int, deal: int) -> list[StoredBatch]:
        """Return the batches, one for each rotation, that hold this deal if the match has it."""
        query = (
            "SELECT first_deal, rotation, chancy, CAST(notes AS BLOB), CAST(records AS BLOB)"
            " FROM batches WHERE match = ? AND first_deal ="
            " (SELECT max(first_deal) FROM batches WHERE match = ? AND first_deal <= ?)"
            " ORDER BY rotation"
        )
        return [StoredBatch(*row) for row in self._db.rows(query, match, match, deal)]

    def batches(self, match: int) -> Iterator[list[StoredBatch]]:
        """Yield a match's batches in order, with all the rotations of the same deals together."""
        for first_deal in sorted({first for first, _ in self.stored_batches(match)}):
            yield self.rotations(match, first_deal)

    def without_records(self, match: int) -> list[StoredBatch]:
        """Return a match's batches with only their notes, by first deal and then by rotation."""
        rows = self._db.rows(
            "SELECT first_deal, rotation, chancy, CAST(notes AS BLOB), x'' FROM batches"
            " WHERE match = ? ORDER BY first_deal, rotation",
            match,
        )
        return [StoredBatch(*row) for row in rows]

    def record_hashes(self, match: int) -> list[str]:
        """Return the SHA-256 of each batch's records, by first deal and then by rotation."""
        query = (
            "SELECT sha256(CAST(records AS BLOB)) FROM batches WHERE match = ?"
            " ORDER BY first_deal, rotation"
        )
        if match not in self._hashes:
            self._hashes[match] = [row[0] for row in self._db.rows(query, match)]
        return self._hashes[match]

    def matches(self, run: Run, number: int | None = None) -> list[StoredMatch]:
        """Return a run's matches in order or, given a number, only the match that has it."""
        first = 0 if number is None else number
        last = _HIGHEST_NUMBER if number is None else number
        query = (
            "SELECT id, number, CAST(bots AS BLOB), stage, deals"
            " FROM schedule JOIN matches ON match = id"
            " WHERE run = ? AND number BETWEEN ? AND ? ORDER BY number"
        )
        rows = self._db.rows(query, run.id, first, last)
        try:
            return [
                StoredMatch(match_id, match_number, from_json(bots, tuple[str, ...]), stage, deals)
                for match_id, match_number, bots, stage, deals in rows
            ]
        except DamagedData as error:
            raise run.damaged(error) from None

    def tallies(self, run: Run) -> dict[int, tuple[str, Tally | None]]:
        """Return the meeting and the tally of each of a run's matches, by the match's number.

        A meeting is a hash of the match's bots and dice. The tally is None if it was not stored.
        """
        rows = self._db.rows("SELECT number, meeting, tally FROM schedule WHERE run = ?", run.id)
        try:
            return {
                number: (meeting, unpack_tally(packed) if packed else None)
                for number, meeting, packed in rows
            }
        except DamagedData as error:
            raise run.damaged(error) from None

    def meetings(self, run: Run) -> dict[int, str]:
        """Return the hash of each match's bots and dice, by the match's number."""
        rows = self._db.rows("SELECT number, meeting FROM schedule WHERE run = ?", run.id)
        return {row["number"]: row["meeting"] for row in rows}

    def has_unreusable_match(self, run: Run) -> bool:
        """Whether a run has a match that cannot be reused.

        In a finished run, such a match is damaged, or has a fault that depends on the machine.
        """
        query = "SELECT 1 FROM schedule JOIN matches ON match = id WHERE run = ? AND NOT reusable"
        return bool(self._db.rows(query, run.id))

    def give_up_match(self, run: Run, match: int) -> None:
        """Take a damaged match off a run's schedule and bar its reuse, so that it is played anew.

        Earlier runs keep what is left of it.
        """
        with self._db.transaction():
            self._db.rows("UPDATE matches SET reusable = 0 WHERE id = ?", match)
            self._db.rows("DELETE FROM schedule WHERE run = ? AND match = ?", run.id, match)

    def finish(
        self, run: Run, tallies: Sequence[tuple[str, Tally | None]], games: int, outcome: Outcome
    ) -> None:
        """Store a run's outcome, mark it finished, and delete the oldest side runs.

        `tallies` has a pair for each of its matches, in order: the meeting, which is a hash of the
        match's bots and dice, and the tally. Side runs are all but tournaments and ladders' runs.
        """
        with self._db.transaction():
            self._db.rows("DELETE FROM schedule WHERE run = ? AND number > ?", run.id, len(tallies))
            query = "UPDATE schedule SET meeting = ?, tally = ? WHERE run = ? AND number = ?"
            for number, (meeting, tally) in enumerate(tallies, start=1):
                packed = pack(tally.stored()) if tally else None
                self._db.rows(query, meeting, packed, run.id, number)
            if run.edition:
                self.seasons.add_edition(run.season, run.edition)
            query = "UPDATE runs SET finished = ?, games = ?, outcome = ? WHERE id = ?"
            self._db.rows(query, timestamp(), games, pack(outcome), run.id)
            old_side_runs = self._runs("kind NOT IN ('run', 'ladder')")[:-KEPT_SIDE_RUNS]
            self._delete([old for old in old_side_runs if old.state != "running"])

    def delete(self, runs: Sequence[Run]) -> None:
        """Delete runs, unless one is being played or counts on a ladder.

        Matches that other runs use are kept.
        """
        with self._db.transaction():
            for run in runs:
                if self.run(run.id).state == "running":
                    raise ArenaError(f"Run {run.id} is being played. Stop it first.")
                if run.kind == "ladder" and run.is_readable and self.ladders.counts(run):
                    raise InputError(
                        f"Run {run.id} has matches that count on the ladder of {run.season}, so "
                        "nothing is deleted. The ladder removes its own runs once they no longer "
                        "count. To take a bot off it, `exclude` that bot."
                    )
            self._delete(runs)
        self._db.rows("PRAGMA incremental_vacuum")

    def _delete(self, runs: Sequence[Run]) -> None:
        """Delete runs, and the editions, matches and files that nothing else has."""
        for run in runs:
            self._db.rows("DELETE FROM runs WHERE id = ?", run.id)
            if run.edition and not any(other.finished for other in self.runs_of_same_edition(run)):
                self.seasons.drop_edition(run.season, run.edition)
        self._db.rows("DELETE FROM matches WHERE id NOT IN (SELECT match FROM schedule)")
        self.code.drop_unused()

    def _schedule(self, run: Run, key: str, match: StoredMatch, reuse: bool) -> tuple[int, bool]:
        """Put one match on a run's schedule. Return its id, and whether it is reusable."""
        bots = json.dumps(match.bots)
        query = (
            "SELECT id, reusable FROM (SELECT id, reusable,"
            "  EXISTS (SELECT 1 FROM schedule WHERE match = id AND run = ?) AS ours"
            "  FROM matches WHERE key = ? AND bots = ?)"
            " WHERE ours OR (reusable AND ?) ORDER BY ours DESC, id DESC LIMIT 1"
        )
        rows = self._db.rows(query, run.id, key, bots, reuse)
        if not rows:
            query = (
                "INSERT INTO matches (key, bots, stage, deals) VALUES (?, ?, ?, ?) RETURNING id, 0"
            )
            rows = self._db.rows(query, key, bots, match.stage, match.deals)
        match_id, is_reusable = rows[0]
        query = "INSERT OR REPLACE INTO schedule (run, number, match) VALUES (?, ?, ?)"
        self._db.rows(query, run.id, match.number, match_id)
        return match_id, bool(is_reusable)

    def _runs(self, condition: str, *values: object) -> list[Run]:
        """Return the runs that meet an SQL condition, oldest first."""
        columns = f"{_RUN_COLUMNS}, CAST(setup AS BLOB) AS setup_json"
        rows = self._db.rows(f"SELECT {columns} FROM runs WHERE {condition} ORDER BY id", *values)
        return [Run(**row) for row in rows]


def nearest_store() -> Path:
    """Return the store in the results of this directory, or of one of the two above it.

    If none of them has one, return the path that it would have here.
    """
    here = Path.cwd()
    paths = [folder / "results" / "arena.db" for folder in (here, *here.parents[:2])]
    return next((path for path in paths if path.exists()), paths[0])


def timestamp() -> str:
    """Return the present time, as text that sorts by time."""
    return datetime.now(UTC).isoformat(timespec="seconds")
