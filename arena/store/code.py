"""The files that bots played with are stored once each, for as long as some run has them."""

import tempfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import IO

from arena.store.database import Database

_PART_BYTES = 8_000_000


class Code:
    """This keeps the bots' files. A file's name here is a hash of its contents."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def keep(self, run: int, files: Mapping[str, Path]) -> None:
        """Store the files that a run's bots play with, in place of any that the run had.

        `files` maps each file's hash to its path. Either all of them are stored, or none.
        """
        with self._db.transaction():
            self._db.rows("DELETE FROM run_files WHERE run = ?", run)
            for name, path in files.items():
                self._db.rows("INSERT INTO run_files VALUES (?, ?)", run, name)
                if not self._db.rows("SELECT 1 FROM files WHERE hash = ? AND part = 0", name):
                    self._add(name, path)

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        """Yield a temporary copy of the stored file whose hash is `name`.

        The copy of a damaged or missing file is cut short, so the caller must check it against the
        hash.
        """
        query = "SELECT CAST(data AS BLOB) FROM files WHERE hash = ? AND part = ?"
        with tempfile.SpooledTemporaryFile(_PART_BYTES) as file:
            with suppress(zlib.error):
                for part in count():
                    rows = self._db.rows(query, name, part)
                    if not rows:
                        break
                    file.write(zlib.decompress(rows[0][0]))
            file.seek(0)
            yield file

    def drop_unused(self) -> None:
        """Delete the files that no run has."""
        self._db.rows("DELETE FROM files WHERE hash NOT IN (SELECT hash FROM run_files)")

    def _add(self, name: str, path: Path) -> None:
        """Store a file in compressed parts."""
        with path.open("rb") as file:
            for part in range(1 + path.stat().st_size // _PART_BYTES):
                data = zlib.compress(file.read(_PART_BYTES), 1)
                self._db.rows("INSERT INTO files VALUES (?, ?, ?)", name, part, data)
