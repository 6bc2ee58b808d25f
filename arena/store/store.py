"""Runs, matches and batches on disk. A batch is stored whole or not at all."""

import json
import zlib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from arena.errors import ArenaError, InputError
from arena.store.database import Database
from arena.store.models import Run, StoredBatch, StoredMatch
from arena.store.owner import this_process
from arena.text import fold

KEPT_SIDE_RUNS = 20
"""Of checks, duels, reviews and people's games, only the latest are kept."""

_RUN = "id, kind, file, name, edition, plan, seed, owner, started, finished, games, setup"


class Store:
    def __init__(self, path: Path | None, create: bool = False) -> None:
        """With no path, the data lives in memory."""
        self._db = Database(path, create)

    @property
    def path(self) -> Path:
        assert self._db.path, "This store lives in memory."
        return self._db.path

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def runs(self) -> list[Run]:
        """Oldest first."""
        return self._runs("1")

    def run(self, number: int | None = None) -> Run:
        """That run, or else the latest finished tournament."""
        if number is None:
            found, lack = self._runs("kind = 'run' AND finished NOTNULL"), "no finished tournament"
        else:
            found, lack = self._runs("id = ?", min(number, 2**62)), f"no run {number}"
        if not found:
            raise InputError(f"There is {lack} in {self.path}. See `arena runs`.")
        return found[-1]

    def outcome(self, run: Run) -> dict[str, Any]:
        ((packed,),) = self._db.rows("SELECT outcome FROM runs WHERE id = ?", run.id)
        if packed is None:
            raise InputError(f"Run {run.id} is not finished. Run its file again to resume it.")
        return _unpack(packed)

    def begin(self, new: Run, resume: bool, seed_is_drawn: bool) -> tuple[Run, bool]:
        """Take over the interrupted run of this plan, or start `new`. Says which it was."""
        with self._db.transaction():
            edition = fold(new.edition or "")
            same_file = self._runs("file = ?", new.file)
            earlier = [run for run in same_file if fold(run.edition or "") == edition]
            alike = [run for run in earlier if run.plan == new.plan]
            last = [run for run in alike if run.state != "running"][-1:]
            resumed = bool(resume and last and not last[0].finished)
            number, seed = (last[0].id, last[0].seed) if resumed else (None, new.seed)
            if edition and earlier and seed_is_drawn and not resumed:
                seed = earlier[-1].seed
            fields = (new.kind, new.file, new.name, new.edition, new.plan, seed, this_process())
            ((number,),) = self._db.rows(
                "INSERT INTO runs"
                " (id, kind, file, name, edition, plan, seed, owner, started, setup)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
                " ON CONFLICT (id) DO UPDATE SET owner = excluded.owner, setup = excluded.setup"
                " RETURNING id",
                *(number, *fields, _now(), json.dumps(new.setup)),
            )
        return self.run(number), resumed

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

    def add_batch(self, match: int, batch: StoredBatch, chancy: bool, of: int) -> None:
        """`of` is how many batches finish the match."""
        with self._db.transaction():
            values = (batch.first_deal, batch.rotation, chancy, _pack(batch.notes), batch.records)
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
            "SELECT first_deal, rotation, records, notes FROM batches WHERE match = ? AND"
            " first_deal ="
            " (SELECT max(first_deal) FROM batches WHERE match = ? AND first_deal <= ?)"
            " ORDER BY rotation",
            *(match, match, deal),
        )
        return [StoredBatch(row[0], row[1], row[2], _unpack(row[3])) for row in rows]

    def batches(self, match: int) -> Iterator[list[StoredBatch]]:
        for first_deal in sorted({first for first, _ in self.stored_batches(match)}):
            yield self.rotations(match, first_deal)

    def matches(self, run: Run, number: int | None = None) -> list[StoredMatch]:
        rows = self._db.rows(
            "SELECT id, number, bots, stage, deals FROM schedule JOIN matches ON match = id"
            " WHERE run = ? AND number BETWEEN ? AND ? ORDER BY number",
            *(run.id, number or 0, 2**62 if number is None else number),
        )
        return [StoredMatch(row[0], row[1], tuple(json.loads(row[2])), *row[3:]) for row in rows]

    def finish(self, run: Run, matches: int, games: int, outcome: dict[str, Any]) -> None:
        with self._db.transaction():
            self._db.rows("DELETE FROM schedule WHERE run = ? AND number > ?", run.id, matches)
            self._db.rows(
                "UPDATE runs SET finished = ?, games = ?, outcome = ? WHERE id = ?",
                *(_now(), games, _pack(outcome), run.id),
            )
            side_runs = self._runs("kind != 'run'")[:-KEPT_SIDE_RUNS]
            self._delete([old for old in side_runs if old.state != "running"])

    def delete(self, runs: Sequence[Run]) -> None:
        """Matches that other runs use are kept."""
        with self._db.transaction():
            for run in runs:
                if self.run(run.id).state == "running":
                    raise ArenaError(f"Run {run.id} is being played. Stop it first.")
            self._delete(runs)
        self._db.rows("PRAGMA incremental_vacuum")

    def _delete(self, runs: Sequence[Run]) -> None:
        for run in runs:
            self._db.rows("DELETE FROM runs WHERE id = ?", run.id)
        self._db.rows("DELETE FROM matches WHERE id NOT IN (SELECT match FROM schedule)")

    def _schedule(self, run: Run, key: str, match: StoredMatch, reuse: bool) -> tuple[int, bool]:
        found = self._db.rows(
            "SELECT id, reusable FROM (SELECT id, reusable,"
            "  EXISTS (SELECT 1 FROM schedule WHERE match = id AND run = ?) AS ours"
            "  FROM matches WHERE key = ?)"
            " WHERE ours OR (reusable AND ?) ORDER BY ours DESC, id DESC LIMIT 1",
            *(run.id, key, reuse),
        ) or self._db.rows(
            "INSERT INTO matches (key, bots, stage, deals) VALUES (?, ?, ?, ?) RETURNING id, 0",
            *(key, json.dumps(match.bots), match.stage, match.deals),
        )
        place = (run.id, match.number, found[0][0])
        self._db.rows("INSERT OR REPLACE INTO schedule VALUES (?, ?, ?)", *place)
        return found[0][0], bool(found[0][1])

    def _runs(self, condition: str, *values: object) -> list[Run]:
        rows = self._db.rows(f"SELECT {_RUN} FROM runs WHERE {condition} ORDER BY id", *values)
        return [Run(**dict(row) | {"setup": json.loads(row["setup"])}) for row in rows]


def _pack(data: dict[str, Any]) -> bytes:
    return zlib.compress(json.dumps(data, separators=(",", ":")).encode(), 1)


def _unpack(packed: bytes) -> dict[str, Any]:
    try:
        return dict(json.loads(zlib.decompress(packed)))
    except (zlib.error, ValueError):
        raise ArenaError("The store is damaged. Run with --fresh, or use --store.") from None


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
