"""What has been worked out from stored games. The file can be deleted at any time."""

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
"""Besides those of the latest command. The least recently used go first."""

_TABLE = "CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, used INTEGER, data BLOB)"
_CHECKSUM_BYTES = 4
_WRITTEN_TOGETHER = 500


def cache_path(store: Path) -> Path:
    return store.parent / "cache" / f"{store.name}.cache"


def cache_key(terms: object, *data: bytes) -> bytes:
    """Of something that follows from these alone, under this very Arena and NumPy."""
    digest = hashlib.sha256(ascii((engine(), np.__version__, terms, list(map(len, data)))).encode())
    for each in data:
        digest.update(each)
    return digest.digest()


class Cache:
    """Whatever is wrong with its file only makes it miss. With no store, it keeps nothing."""

    def __init__(self, store: Path | None) -> None:
        self._path, self._db = store and cache_path(store), list[sqlite3.Connection]()
        self._new: dict[bytes, bytes] = {}
        self._used: list[bytes] = []
        self._began = int(time.time())

    @property
    def keeps(self) -> bool:
        return self._path is not None

    def get(self, key: bytes) -> bytes | None:
        found = self._new.get(key)
        with self._trying():
            query = "SELECT CAST(data AS BLOB) FROM entries WHERE key = ?"
            if found is None and self._path and (self._db or self._path.exists()):
                (found,) = self._connection().execute(query, [key]).fetchone() or [None]
        if not found or found[:_CHECKSUM_BYTES] != _checksum(key, found[_CHECKSUM_BYTES:]):
            return None
        self._used.append(key)
        return found[_CHECKSUM_BYTES:]

    def put(self, key: bytes, data: bytes) -> None:
        if self._path:
            self._new[key] = _checksum(key, data) + data
            if len(self._new) >= _WRITTEN_TOGETHER:
                self._write()

    def arrays(
        self, key: bytes, kinds: Sequence[Any], make: Callable[[], Sequence[Array]]
    ) -> Sequence[Array]:
        """Flat arrays of these dtypes, from the cache or else from `make`."""
        if found := self.get(key):
            return list(map(np.frombuffer, msgspec.msgpack.decode(found), kinds))
        made = make()
        self.put(key, msgspec.msgpack.encode([each.tobytes() for each in made]))
        return [each.ravel() for each in made]

    def close(self) -> None:
        if self._new or self._used:
            self._write()
        while self._db:
            self._db.pop().close()

    def _write(self) -> None:
        new, used, now = self._new, self._used, self._began
        self._new, self._used = {}, []
        with self._trying(), self._connection() as db:
            db.executemany(f"REPLACE INTO entries VALUES (?, {now}, ?)", new.items())
            # Once a day will do, and spares writing each row again.
            query = f"UPDATE entries SET used = {now} WHERE key = ? AND used < {now - 86_400}"
            db.executemany(query, zip(used))
            if new and db.execute("SELECT count(*) FROM entries").fetchone()[0] > MAX_ENTRIES:
                db.execute(
                    "DELETE FROM entries WHERE rowid IN (SELECT rowid FROM entries WHERE used < ?"
                    " ORDER BY used DESC LIMIT -1 OFFSET ?)",
                    (now, MAX_ENTRIES),
                )

    def _connection(self) -> sqlite3.Connection:
        if not self._db:
            assert self._path
            self._path.parent.mkdir(0o700, exist_ok=True)
            self._db.append(sqlite3.connect(self._path, timeout=1))
            self._db[0].executescript(f"PRAGMA synchronous = OFF; {_TABLE}")
        return self._db[0]

    @contextmanager
    def _trying(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            while self._db:
                self._db.pop().close()
            code = getattr(error, "sqlite_errorname", "")
            if self._path and code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
                with suppress(OSError):
                    self._path.unlink()
                    return
            self._path = None


def _checksum(key: bytes, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(key)).to_bytes(_CHECKSUM_BYTES)
