"""What people have uploaded to the site, and what its check found."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from msgspec import Struct

from arena.errors import TooMany
from arena.store.database import Database
from arena.store.models import RunFault, pack, unpack

MAX_WAITING = 3
MAX_AN_HOUR = 20
"""Both are for each person."""

_COLUMNS = "file, person, version, name, received, state"
_KEY = "file = ? AND person = ? AND version = ?"


class Report(Struct):
    """What the check of an upload found. It is for the uploader's eyes only."""

    summary: str
    remarks: list[str] = []
    traceback: str = ""
    """If it did not load."""
    faults: list[RunFault] = []
    log: str = ""


@dataclass(frozen=True)
class Upload:
    file: str
    person: str
    """The folded id."""
    version: int
    """Each person's are counted from 1."""
    name: str
    received: str
    state: Literal["waiting", "accepted", "failed"]

    @property
    def key(self) -> tuple[str, str, int]:
        return self.file, self.person, self.version


class Uploads:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, file: str, person: str, name: str, data: bytes) -> Upload:
        """Once this has returned, the upload is on disk. Raises `TooMany`."""
        now = datetime.now(UTC)
        with self._db.transaction():
            earlier = self.of(file, person)
            hour_ago = now - timedelta(hours=1)
            if sum(datetime.fromisoformat(e.received) > hour_ago for e in earlier) >= MAX_AN_HOUR:
                raise TooMany(f"The limit is {MAX_AN_HOUR} uploads an hour. Try again later.")
            if sum(each.state == "waiting" for each in earlier) >= MAX_WAITING:
                raise TooMany(f"{MAX_WAITING} of your uploads are still waiting for their check.")
            received = now.isoformat(timespec="seconds")
            upload = Upload(file, person, len(earlier) + 1, name, received, "waiting")
            query = f"INSERT INTO uploads ({_COLUMNS}, data) VALUES (?, ?, ?, ?, ?, ?, ?)"
            self._db.rows(query, *vars(upload).values(), data)
        return upload

    def of(self, file: str, person: str) -> list[Upload]:
        """Oldest first."""
        return self._uploads("file = ? AND person = ?", file, person)

    def waiting(self, file: str) -> list[Upload]:
        """Oldest first."""
        return self._uploads("file = ? AND state = 'waiting'", file)

    def data(self, upload: Upload) -> bytes:
        return bytes(self._db.rows(f"SELECT data FROM uploads WHERE {_KEY}", *upload.key)[0][0])

    def report(self, upload: Upload) -> Report | None:
        ((packed,),) = self._db.rows(f"SELECT report FROM uploads WHERE {_KEY}", *upload.key)
        return unpack(packed, Report) if packed else None

    def conclude(self, upload: Upload, accepted: bool, report: Report) -> None:
        """An accepted upload's files must be in the bots folder by now."""
        self._db.rows(
            "UPDATE uploads SET state = ?, report = ?, data = NULL"
            f" WHERE {_KEY} AND state = 'waiting'",
            *("accepted" if accepted else "failed", pack(report), *upload.key),
        )

    def _uploads(self, condition: str, *values: object) -> list[Upload]:
        query = f"SELECT {_COLUMNS} FROM uploads WHERE {condition} ORDER BY rowid"
        return [Upload(*row) for row in self._db.rows(query, *values)]
