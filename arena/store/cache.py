"""The cache keeps what has been worked out from stored games. It may be deleted at any time."""

import hashlib
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from arena.game.packed import Array
from arena.version import engine

MAX_ENTRIES = 20_000
"""This many entries are kept besides the latest command's. The least recently used go first."""

_TABLE = "CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, used INTEGER, data BLOB)"
_CHECKSUM_BYTES = 4
_WRITTEN_TOGETHER = 500
_SECONDS_A_DAY = 86_400
_SIGNS_OF_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


def cache_path(store: Path) -> Path:
    return store.parent / "cache" / f"{store.name}.cache"


def cache_key(terms: object, *data: bytes) -> bytes:
    """Return the key of a result that follows from `terms` and `data` alone.

    The key holds only for this very Arena and this version of NumPy.
    """
    lengths = [len(part) for part in data]
    header = ascii((engine(), np.__version__, terms, lengths))
    digest = hashlib.sha256(header.encode())
    for part in data:
        digest.update(part)
    return digest.digest()


class Cache:
    """This keeps bytes under keys, in a file beside the store.

    Whatever is wrong with that file only makes the cache miss. With no store, it keeps nothing.
    """

    def __init__(self, store: Path | None) -> None:
        self._path = cache_path(store) if store else None
        self._db: sqlite3.Connection | None = None
        self._unwritten: dict[bytes, bytes] = {}
        self._used: list[bytes] = []
        self._began = int(time.time())

    @property
    def keeps(self) -> bool:
        """Whether the cache has a file to keep things in."""
        return self._path is not None

    def get(self, key: bytes) -> bytes | None:
        """Return what is kept under a key, or None if it is missing or damaged."""
        entry = self._unwritten.get(key) or self._read(key)
        if not entry:
            return None
        checksum, data = entry[:_CHECKSUM_BYTES], entry[_CHECKSUM_BYTES:]
        if checksum != _checksum(key, data):
            return None
        self._used.append(key)
        return data

    def put(self, key: bytes, data: bytes) -> None:
        """Keep data under a key. It is written with many others, or when the cache is closed."""
        if self._path:
            self._unwritten[key] = _checksum(key, data) + data
            if len(self._unwritten) >= _WRITTEN_TOGETHER:
                self._write()

    def arrays(
        self, key: bytes, kinds: Sequence[Any], make: Callable[[], Sequence[Array]]
    ) -> Sequence[Array]:
        """Return flat arrays of the dtypes in `kinds`, from the cache or else from `make`."""
        if cached := self.get(key):
            buffers = msgspec.msgpack.decode(cached)
            return [np.frombuffer(buffer, kind) for buffer, kind in zip(buffers, kinds)]
        arrays = make()
        self.put(key, msgspec.msgpack.encode([array.tobytes() for array in arrays]))
        return [array.ravel() for array in arrays]

    def close(self) -> None:
        """Write the entries that are still waiting, note which were used, and close the file."""
        if self._unwritten or self._used:
            self._write()
        self._disconnect()

    def _read(self, key: bytes) -> bytes | None:
        """Return a key's checksum and data from the file. A missing file is not created."""
        row = None
        with self._surviving_failure():
            if self._path and (self._db or self._path.exists()):
                query = "SELECT CAST(data AS BLOB) FROM entries WHERE key = ?"
                row = self._connection().execute(query, [key]).fetchone()
        return row[0] if row else None

    def _write(self) -> None:
        """Write the new entries, note which were used, and drop the oldest beyond the limit."""
        new = self._unwritten
        used = self._used
        self._unwritten = {}
        self._used = []
        now = self._began
        with self._surviving_failure(), self._connection() as db:
            db.executemany(f"REPLACE INTO entries VALUES (?, {now}, ?)", new.items())
            # Once a day will do, and spares writing each row again.
            yesterday = now - _SECONDS_A_DAY
            query = f"UPDATE entries SET used = {now} WHERE key = ? AND used < {yesterday}"
            db.executemany(query, [(key,) for key in used])
            if new and db.execute("SELECT count(*) FROM entries").fetchone()[0] > MAX_ENTRIES:
                db.execute(
                    "DELETE FROM entries WHERE rowid IN (SELECT rowid FROM entries WHERE used < ?"
                    " ORDER BY used DESC LIMIT -1 OFFSET ?)",
                    (now, MAX_ENTRIES),
                )

    def _connection(self) -> sqlite3.Connection:
        """Return the connection to the file, which is opened or created on first use."""
        if self._db is None:
            assert self._path
            self._path.parent.mkdir(0o700, exist_ok=True)
            self._db = sqlite3.connect(self._path, timeout=1)
            self._db.executescript(f"PRAGMA synchronous = OFF; {_TABLE}")
        return self._db

    def _disconnect(self) -> None:
        db = self._db
        self._db = None
        if db is not None:
            db.close()

    @contextmanager
    def _surviving_failure(self) -> Iterator[None]:
        """Catch any failure of the cache's file within the block, so that the caller can go on.

        A damaged file is deleted, so that the cache starts afresh. After any other failure, the
        cache does without its file.
        """
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self._disconnect()
            code = getattr(error, "sqlite_errorname", "")
            if self._path and code.startswith(_SIGNS_OF_DAMAGE):
                with suppress(OSError):
                    self._path.unlink()
                    return
            self._path = None


def _checksum(key: bytes, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(key)).to_bytes(_CHECKSUM_BYTES)
