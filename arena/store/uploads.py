"""This module stores what people have uploaded to the site, and what its check found."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from msgspec import Struct

from arena.errors import TooMany
from arena.store.database import Database
from arena.store.models import RunFault, pack, unpack
from arena.text import count

MAX_AN_HOUR = 20
"""Each person may upload this many times in an hour."""
KEPT_BYTES = 100_000_000
"""This much of each person's latest versions is kept, so that they can go back to one."""
FROM_THE_EDITOR = "from the editor"
"""A version that was handed in from the editor has this name.

It was a draft, so the link's holder could read it already.
"""

_COLUMNS = "season, person, version, name, received, state"
_KEY = "season = ? AND person = ? AND version = ?"


class Report(Struct):
    """A report says what the check of an upload found. It is for the uploader's eyes only."""

    summary: str
    remarks: list[str] = []
    traceback: str = ""
    """An upload that did not load has a traceback."""
    faults: list[RunFault] = []
    log: str = ""
    choices: list[str] = []
    """If the upload is held, these are the files that could have the bot."""
    files: str = ""
    """If the upload is accepted, this is the `own_hash` of what then lay in the bots folder."""
    names_returns: bool = False
    """Whether an illegal move's line is that of its `return`. Older reports have its method's."""


@dataclass(frozen=True)
class StoredUpload:
    season: str
    person: str
    """This is the person's folded id."""
    version: int
    """Each person's versions are counted from 1."""
    name: str
    received: str
    state: Literal["waiting", "accepted", "failed", "held", "replaced"]

    @property
    def key(self) -> tuple[str, str, int]:
        return self.season, self.person, self.version


def allowance(uploads: Sequence[StoredUpload]) -> tuple[int, datetime]:
    """Return how many more uploads a person may make now, and when there is room for one more.

    `uploads` are that person's, oldest first. Each counts against the limit for an hour.
    """
    now = datetime.now(UTC)
    hour = timedelta(hours=1)
    latest = uploads[-MAX_AN_HOUR:]
    expiries = [datetime.fromisoformat(upload.received) + hour for upload in latest]
    still_counting = [expiry for expiry in expiries if expiry > now]
    return MAX_AN_HOUR - len(still_counting), min(still_counting, default=now)


class Uploads:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, season: str, person: str, name: str, data: bytes) -> StoredUpload:
        """Store a new version, in place of any that waits for its check. Raises `TooMany`.

        Once this has returned, the upload is on disk.
        """
        now = datetime.now(UTC)
        with self._db.transaction():
            earlier = self.of(season, person)
            left, more_at = allowance(earlier)
            if not left:
                minutes = count(math.ceil((more_at - now).total_seconds() / 60), "minute")
                raise TooMany(
                    f"The limit is {MAX_AN_HOUR} hand-ins an hour. Try again in {minutes}."
                )
            query = (
                "UPDATE uploads SET state = 'replaced', report = NULL"
                " WHERE season = ? AND person = ? AND state = 'waiting'"
            )
            self._db.rows(query, season, person)
            received = now.isoformat(timespec="seconds")
            upload = StoredUpload(season, person, len(earlier) + 1, name, received, "waiting")
            query = f"INSERT INTO uploads ({_COLUMNS}, data) VALUES (?, ?, ?, ?, ?, ?, ?)"
            self._db.rows(query, *vars(upload).values(), data)
            self._drop_oldest_files(season, person)
        return upload

    def add_once(self, season: str, person: str, name: str, data: bytes) -> None:
        """Add a version, unless this same one already waits, as it does after a double click."""
        with self._db.transaction():
            waiting = self._uploads(
                "season = ? AND person = ? AND state = 'waiting'", season, person
            )
            if not any(upload.name == name and self.data(upload) == data for upload in waiting):
                self.add(season, person, name, data)

    def of(self, season: str, person: str) -> list[StoredUpload]:
        """Return a person's uploads, oldest first."""
        return self._uploads("season = ? AND person = ?", season, person)

    def waiting(self, season: str) -> list[StoredUpload]:
        """Return the uploads that wait for their check, oldest first."""
        return self._uploads("season = ? AND state = 'waiting'", season)

    def accepted(self, season: str) -> list[StoredUpload]:
        """Return the accepted uploads whose files are kept, the latest first."""
        return self._uploads("season = ? AND state = 'accepted' AND data NOTNULL", season)[::-1]

    def with_files(self, season: str, person: str) -> set[int]:
        """Return the numbers of the person's versions whose files are kept."""
        uploads = self._uploads("season = ? AND person = ? AND data NOTNULL", season, person)
        return {upload.version for upload in uploads}

    def data(self, upload: StoredUpload) -> bytes:
        """Return the zip of an upload's files, or no bytes if they are no longer kept."""
        rows = self._db.rows(f"SELECT data FROM uploads WHERE {_KEY}", *upload.key)
        return bytes(rows[0][0] or b"")

    def report(self, upload: StoredUpload) -> Report | None:
        """Return what an upload's check found. While the upload waits, that is an early word."""
        ((packed,),) = self._db.rows(f"SELECT report FROM uploads WHERE {_KEY}", *upload.key)
        return unpack(packed, Report) if packed else None

    def report_early(self, upload: StoredUpload, report: Report) -> None:
        """Store what a check has found so far. The upload still waits."""
        query = f"UPDATE uploads SET report = ? WHERE {_KEY} AND state = 'waiting'"
        self._db.rows(query, pack(report), *upload.key)

    def conclude(self, upload: StoredUpload, accepted: bool, report: Report) -> None:
        """Store what an upload's check found, and drop the files of uploads that were not accepted.

        An accepted upload's files must be in the bots folder by now, even if it is replaced. A held
        one keeps its files until the person's next upload has been checked. One from the editor
        keeps them even if it failed, since its author may have no other copy.
        """
        if accepted:
            state = "accepted"
        elif report.choices:
            state = "held"
        else:
            state = "failed"
        last_to_drop = upload.version - 1 if state == "held" else upload.version
        with self._db.transaction():
            query = (
                f"UPDATE uploads SET state = ?, report = ? WHERE {_KEY}"
                " AND state IN ('waiting', 'replaced')"
            )
            self._db.rows(query, state, pack(report), *upload.key)
            query = (
                "UPDATE uploads SET data = NULL WHERE season = ? AND person = ?"
                " AND state IN ('failed', 'held') AND version <= ? AND name != ?"
            )
            self._db.rows(query, upload.season, upload.person, last_to_drop, FROM_THE_EDITOR)

    def _drop_oldest_files(self, season: str, person: str) -> None:
        """Drop the files of a person's oldest versions, until the rest fit in `KEPT_BYTES`."""
        query = (
            "UPDATE uploads SET data = NULL WHERE rowid IN (SELECT rowid FROM"
            " (SELECT rowid, sum(length(data)) OVER (ORDER BY version DESC) AS later"
            " FROM uploads WHERE season = ? AND person = ? AND data NOTNULL) WHERE later > ?)"
        )
        self._db.rows(query, season, person, KEPT_BYTES)

    def _uploads(self, condition: str, *values: object) -> list[StoredUpload]:
        query = f"SELECT {_COLUMNS} FROM uploads WHERE {condition} ORDER BY rowid"
        return [StoredUpload(*row) for row in self._db.rows(query, *values)]
