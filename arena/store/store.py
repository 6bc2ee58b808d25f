"""Runs, matches and batches on disk. A batch is stored whole or not at all."""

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
"""Of checks, duels, reviews and people's games, only the latest are kept."""

_RUN = "id, kind, season, name, edition, plan, seed, owner, started, finished, games"


class Store:
    """One SQLite file, for one thread. With no path, nothing is kept once it closes."""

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
        """No other process writes to the store within the block."""
        return self._db.transaction()

    @property
    def secret(self) -> str:
        """It is never shown. A store that has not been upgraded yet has an empty one."""
        return str(self._db.rows("SELECT * FROM secret")[0][0]) if self._db.has_secret else ""

    def runs(self) -> list[Run]:
        """Oldest first, but for those of ladders, which are many."""
        return self._runs("kind != 'ladder'")

    def interrupted_ladder_runs(self) -> list[Run]:
        unfinished = self._runs("kind = 'ladder' AND finished ISNULL")
        return [run for run in unfinished if run.state == "interrupted"]

    def tournament_runs(self) -> list[int]:
        """The numbers of the finished ones. It is quick, so it can tell when there is news."""
        query = "SELECT id FROM runs WHERE kind = 'run' AND finished NOTNULL ORDER BY id"
        return [row[0] for row in self._db.rows(query)]

    def runs_of(self, season: str) -> list[Run]:
        """Its finished tournaments, oldest first."""
        return self._runs("season = ? AND kind = 'run' AND finished NOTNULL", season)

    def run(self, number: int | None = None) -> Run:
        """That run, or else the latest finished tournament."""
        if number is None:
            found, lack = self._runs("kind = 'run' AND finished NOTNULL"), "no finished tournament"
        else:
            found, lack = self._runs("id = ?", min(number, 2**62)), f"no run {number}"
        if not found:
            raise InputError(f"There is {lack} in {self.path}. See `arena runs`.")
        return found[-1]

    def outcome(self, run: Run) -> Outcome:
        ((packed,),) = self._db.rows("SELECT outcome FROM runs WHERE id = ?", run.id)
        if packed is None:
            raise InputError(f"Run {run.id} is not finished. Run its file again to resume it.")
        try:
            return unpack(packed, Outcome)
        except DamagedData as error:
            raise run.damaged(error) from None

    def results(self, run: Run, outcome: Outcome) -> PlainResults:
        """The results within a run's outcome."""
        if outcome.results is None:
            raise InputError(
                f"Run {run.id} is one game. See it with `arena replay {run.id}.1.1 --html`."
            )
        return replace(outcome.results, run=run.id, by_elo=outcome.by_elo)

    def earlier_like(self, new: Run) -> list[Run]:
        """Those of its season and its edition, finished or not, and oldest first."""
        same = (
            self._runs("season = ? AND kind = ?", new.season, new.kind) if new.kind == "run" else []
        )
        return [run for run in same if fold(run.edition or "") == fold(new.edition or "")]

    def begin(self, run: Run) -> Run:
        """Start a new run, or take over the interrupted one whose id it has."""
        fields = (run.kind, run.season, run.name, run.edition, run.plan, run.seed, this_process())
        ((number,),) = self._db.rows(
            "INSERT INTO runs"
            " (id, kind, season, name, edition, plan, seed, owner, started, setup)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
            " ON CONFLICT (id) DO UPDATE"
            " SET owner = excluded.owner, seed = excluded.seed, setup = excluded.setup"
            " RETURNING id",
            *(run.id or None, *fields, timestamp(), run.setup_json.decode()),
        )
        return self.run(number)

    def release(self, run: Run) -> None:
        """Let a later run in this same process resume this one."""
        self._db.rows("UPDATE runs SET owner = '' WHERE id = ?", run.id)

    def schedule(
        self, run: Run, wanted: Sequence[tuple[str, StoredMatch]], reuse: bool
    ) -> list[tuple[int, bool]]:
        """Give each keyed match an id: this run's own, a reusable one, or a new one.

        Returns the ids, each with whether the match is already finished and reusable.
        """
        with self._db.transaction():
            return [self._schedule(run, key, match, reuse) for key, match in wanted]

    def stored_batches(self, match: int) -> set[tuple[int, int]]:
        query = "SELECT first_deal, rotation FROM batches WHERE match = ?"
        return {(first, rotation) for first, rotation in self._db.rows(query, match)}

    def add_batch(self, match: int, batch: StoredBatch, of: int) -> None:
        """`of` is how many batches finish the match."""
        self._hashes.pop(match, None)
        with self._db.transaction():
            values = vars(batch).values()
            self._db.rows("INSERT OR IGNORE INTO batches VALUES (?, ?, ?, ?, ?, ?)", match, *values)
            self._db.rows(
                "UPDATE matches SET reusable ="
                " (SELECT count(*) = ? AND NOT max(chancy) FROM batches WHERE match = matches.id)"
                " WHERE id = ?",
                *(of, match),
            )

    def rotations(self, match: int, deal: int) -> list[StoredBatch]:
        """The batches that hold this deal, if any can."""
        rows = self._db.rows(
            "SELECT first_deal, rotation, chancy, CAST(notes AS BLOB), CAST(records AS BLOB)"
            " FROM batches WHERE match = ? AND first_deal ="
            " (SELECT max(first_deal) FROM batches WHERE match = ? AND first_deal <= ?)"
            " ORDER BY rotation",
            *(match, match, deal),
        )
        return [StoredBatch(*row) for row in rows]

    def batches(self, match: int) -> Iterator[list[StoredBatch]]:
        for first_deal in sorted({first for first, _ in self.stored_batches(match)}):
            yield self.rotations(match, first_deal)

    def without_records(self, match: int) -> list[StoredBatch]:
        """Its batches, by first deal and then by rotation, with only their notes."""
        rows = self._db.rows(
            "SELECT first_deal, rotation, chancy, CAST(notes AS BLOB), x'' FROM batches"
            " WHERE match = ? ORDER BY first_deal, rotation",
            match,
        )
        return [StoredBatch(*row) for row in rows]

    def record_hashes(self, match: int) -> list[str]:
        """The SHA-256 of each batch's records, in the same order."""
        query = (
            "SELECT sha256(CAST(records AS BLOB)) FROM batches WHERE match = ?"
            " ORDER BY first_deal, rotation"
        )
        if match not in self._hashes:
            self._hashes[match] = [row[0] for row in self._db.rows(query, match)]
        return self._hashes[match]

    def matches(self, run: Run, number: int | None = None) -> list[StoredMatch]:
        rows = self._db.rows(
            "SELECT id, number, CAST(bots AS BLOB), stage, deals"
            " FROM schedule JOIN matches ON match = id"
            " WHERE run = ? AND number BETWEEN ? AND ? ORDER BY number",
            *(run.id, number or 0, 2**62 if number is None else number),
        )
        try:
            tables = [from_json(row[2], tuple[str, ...]) for row in rows]
        except DamagedData as error:
            raise run.damaged(error) from None
        return [
            StoredMatch(row[0], row[1], keys, row[3], row[4]) for row, keys in zip(rows, tables)
        ]

    def tallies(self, run: Run) -> dict[int, tuple[str, Tally | None]]:
        """By each match's number: its meeting, and its tally if that has been kept."""
        rows = self._db.rows("SELECT number, meeting, tally FROM schedule WHERE run = ?", run.id)
        try:
            return {
                number: (meeting, tally and unpack_tally(tally)) for number, meeting, tally in rows
            }
        except DamagedData as error:
            raise run.damaged(error) from None

    def has_unreusable_match(self, run: Run) -> bool:
        """In a finished run, that is one with a fault that depends on the machine, or damage."""
        query = "SELECT 1 FROM schedule JOIN matches ON match = id WHERE run = ? AND NOT reusable"
        return bool(self._db.rows(query, run.id))

    def give_up_match(self, run: Run, match: int) -> None:
        """Have a damaged match played anew. Earlier runs keep what is left of it."""
        with self._db.transaction():
            self._db.rows("UPDATE matches SET reusable = 0 WHERE id = ?", match)
            self._db.rows("DELETE FROM schedule WHERE run = ? AND match = ?", run.id, match)

    def finish(
        self, run: Run, tallies: Sequence[tuple[str, Tally | None]], games: int, outcome: Outcome
    ) -> None:
        """`tallies` are its matches' in order, each with the match's meeting."""
        with self._db.transaction():
            self._db.rows("DELETE FROM schedule WHERE run = ? AND number > ?", run.id, len(tallies))
            for number, (meeting, tally) in enumerate(tallies, start=1):
                self._db.rows(
                    "UPDATE schedule SET meeting = ?, tally = ? WHERE run = ? AND number = ?",
                    *(meeting, tally and pack(tally.stored()), run.id, number),
                )
            if run.edition:
                self.seasons.add_edition(run.season, run.edition)
            self._db.rows(
                "UPDATE runs SET finished = ?, games = ?, outcome = ? WHERE id = ?",
                *(timestamp(), games, pack(outcome), run.id),
            )
            side_runs = self._runs("kind NOT IN ('run', 'ladder')")[:-KEPT_SIDE_RUNS]
            self._delete([old for old in side_runs if old.state != "running"])

    def delete(self, runs: Sequence[Run]) -> None:
        """Matches that other runs use are kept."""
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
        for run in runs:
            self._db.rows("DELETE FROM runs WHERE id = ?", run.id)
            if run.edition and not any(each.finished for each in self.earlier_like(run)):
                self.seasons.drop_edition(run.season, run.edition)
        self._db.rows("DELETE FROM matches WHERE id NOT IN (SELECT match FROM schedule)")
        self.code.drop_unused()

    def _schedule(self, run: Run, key: str, match: StoredMatch, reuse: bool) -> tuple[int, bool]:
        found = self._db.rows(
            "SELECT id, reusable FROM (SELECT id, reusable,"
            "  EXISTS (SELECT 1 FROM schedule WHERE match = id AND run = ?) AS ours"
            "  FROM matches WHERE key = ? AND bots = ?)"
            " WHERE ours OR (reusable AND ?) ORDER BY ours DESC, id DESC LIMIT 1",
            *(run.id, key, json.dumps(match.bots), reuse),
        ) or self._db.rows(
            "INSERT INTO matches (key, bots, stage, deals) VALUES (?, ?, ?, ?) RETURNING id, 0",
            *(key, json.dumps(match.bots), match.stage, match.deals),
        )
        place = (run.id, match.number, found[0][0])
        self._db.rows(
            "INSERT OR REPLACE INTO schedule (run, number, match) VALUES (?, ?, ?)", *place
        )
        return found[0][0], bool(found[0][1])

    def _runs(self, condition: str, *values: object) -> list[Run]:
        columns = f"{_RUN}, CAST(setup AS BLOB) AS setup_json"
        rows = self._db.rows(f"SELECT {columns} FROM runs WHERE {condition} ORDER BY id", *values)
        return [Run(**row) for row in rows]


def nearest_store() -> Path:
    """The one in this directory's results, or in those of a directory above."""
    near = [folder / "results" / "arena.db" for folder in (Path.cwd(), *Path.cwd().parents[:2])]
    return next((each for each in near if each.exists()), near[0])


def timestamp() -> str:
    """Now, as text that sorts by time."""
    return datetime.now(UTC).isoformat(timespec="seconds")
