"""What people have uploaded to the site, and what its check found."""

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
KEPT_BYTES = 100_000_000
"""Both are for each person. The files of the latest versions are kept, to go back to."""
FROM_THE_EDITOR = "from the editor"
"""The name of such a version. It was a draft, so the link's holder could read it already."""

_COLUMNS = "season, person, version, name, received, state"
_KEY = "season = ? AND person = ? AND version = ?"


class Report(Struct):
    """What the check of an upload found. It is for the uploader's eyes only."""

    summary: str
    remarks: list[str] = []
    traceback: str = ""
    """If it did not load."""
    faults: list[RunFault] = []
    log: str = ""
    choices: list[str] = []
    """If it is held, the files that could have the bot."""
    files: str = ""
    """If it is accepted, the `own_hash` of what then lay in the bots folder."""


@dataclass(frozen=True)
class StoredUpload:
    season: str
    person: str
    """The folded id."""
    version: int
    """Each person's are counted from 1."""
    name: str
    received: str
    state: Literal["waiting", "accepted", "failed", "held", "replaced"]

    @property
    def key(self) -> tuple[str, str, int]:
        return self.season, self.person, self.version


def allowance(uploads: Sequence[StoredUpload]) -> tuple[int, datetime]:
    """How many more their person can hand in now, and when there will be room for one more."""
    now, hour = datetime.now(UTC), timedelta(hours=1)
    ends = [datetime.fromisoformat(each.received) + hour for each in uploads[-MAX_AN_HOUR:]]
    counting = [each for each in ends if each > now]
    return MAX_AN_HOUR - len(counting), min(counting, default=now)


class Uploads:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, season: str, person: str, name: str, data: bytes) -> StoredUpload:
        """It replaces any that waits. Once this has returned, it is on disk. Raises `TooMany`."""
        now = datetime.now(UTC)
        with self._db.transaction():
            earlier = self.of(season, person)
            left, more_at = allowance(earlier)
            if not left:
                minutes = count(math.ceil((more_at - now).total_seconds() / 60), "minute")
                raise TooMany(
                    f"The limit is {MAX_AN_HOUR} hand-ins an hour. Try again in {minutes}."
                )
            self._db.rows(
                "UPDATE uploads SET state = 'replaced' WHERE season = ? AND person = ?"
                " AND state = 'waiting'",
                *(season, person),
            )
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
            if not any(each.name == name and self.data(each) == data for each in waiting):
                self.add(season, person, name, data)

    def of(self, season: str, person: str) -> list[StoredUpload]:
        """Oldest first."""
        return self._uploads("season = ? AND person = ?", season, person)

    def waiting(self, season: str) -> list[StoredUpload]:
        """Oldest first."""
        return self._uploads("season = ? AND state = 'waiting'", season)

    def accepted(self, season: str) -> list[StoredUpload]:
        """Those whose files are kept, the latest first."""
        return self._uploads("season = ? AND state = 'accepted' AND data NOTNULL", season)[::-1]

    def with_files(self, season: str, person: str) -> set[int]:
        """The versions whose files are kept."""
        return {
            each.version
            for each in self._uploads("season = ? AND person = ? AND data NOTNULL", season, person)
        }

    def data(self, upload: StoredUpload) -> bytes:
        """Empty if its files are no longer kept."""
        return bytes(
            self._db.rows(f"SELECT data FROM uploads WHERE {_KEY}", *upload.key)[0][0] or b""
        )

    def report(self, upload: StoredUpload) -> Report | None:
        ((packed,),) = self._db.rows(f"SELECT report FROM uploads WHERE {_KEY}", *upload.key)
        return unpack(packed, Report) if packed else None

    def conclude(self, upload: StoredUpload, accepted: bool, report: Report) -> None:
        """An accepted upload's files must be in the bots folder by now, even if it is replaced.

        A held one keeps its files until the person's next upload has been checked. One from
        the editor keeps them even if it failed, since its author may have no other copy.
        """
        state = "accepted" if accepted else "held" if report.choices else "failed"
        with self._db.transaction():
            self._db.rows(
                f"UPDATE uploads SET state = ?, report = ? WHERE {_KEY}"
                " AND state IN ('waiting', 'replaced')",
                *(state, pack(report), *upload.key),
            )
            self._db.rows(
                "UPDATE uploads SET data = NULL WHERE season = ? AND person = ?"
                " AND state IN ('failed', 'held') AND version <= ? - ? AND name != ?",
                *(*upload.key, state == "held", FROM_THE_EDITOR),
            )

    def _drop_oldest_files(self, season: str, person: str) -> None:
        self._db.rows(
            "UPDATE uploads SET data = NULL WHERE rowid IN (SELECT rowid FROM"
            " (SELECT rowid, sum(length(data)) OVER (ORDER BY version DESC) AS later"
            " FROM uploads WHERE season = ? AND person = ? AND data NOTNULL) WHERE later > ?)",
            *(season, person, KEPT_BYTES),
        )

    def _uploads(self, condition: str, *values: object) -> list[StoredUpload]:
        query = f"SELECT {_COLUMNS} FROM uploads WHERE {condition} ORDER BY rowid"
        return [StoredUpload(*row) for row in self._db.rows(query, *values)]
