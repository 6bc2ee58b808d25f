"""Opening the store's SQLite file, and turning its failures into sentences."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from arena.arguments import argument
from arena.errors import ArenaError, InputError
from arena.store.drives import is_on_network, uri_of
from arena.text import from_file_name

APPLICATION_ID = 0x41313030

_FIRST = """
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,        -- run, check, duel, review or play
    file TEXT NOT NULL,        -- the tournament file's stem
    name TEXT NOT NULL,
    edition TEXT,
    plan TEXT NOT NULL,        -- a hash of the settings, by which a killed run is found again
    seed TEXT NOT NULL,
    owner TEXT NOT NULL,       -- the process that plays it
    started TEXT NOT NULL,
    finished TEXT,
    games INTEGER,
    setup TEXT NOT NULL,       -- JSON: rules, limits, isolation, and a hash for each bot
    outcome BLOB               -- zlib JSON: the results, and what the report and the league need
);
CREATE TABLE matches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL,         -- a hash of everything that decides the match
    bots TEXT NOT NULL,        -- JSON, in the seats of rotation 0
    stage INTEGER NOT NULL,
    deals INTEGER NOT NULL,
    reusable INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX matches_by_key ON matches (key);
CREATE TABLE schedule (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    number INTEGER NOT NULL,
    match INTEGER NOT NULL REFERENCES matches,
    PRIMARY KEY (run, number)
) WITHOUT ROWID;
CREATE INDEX schedule_by_match ON schedule (match);
CREATE TABLE batches (
    match INTEGER NOT NULL REFERENCES matches ON DELETE CASCADE,
    first_deal INTEGER NOT NULL,
    rotation INTEGER NOT NULL,
    chancy INTEGER NOT NULL,   -- it has a fault that depends on the machine
    notes BLOB NOT NULL,       -- zlib JSON: faults, thinking time and logs
    records BLOB NOT NULL,
    PRIMARY KEY (match, first_deal, rotation)
)
"""
_CODE = """
CREATE TABLE files (
    hash TEXT NOT NULL,        -- of a bot's file, or of the list of a bot's files
    part INTEGER NOT NULL,
    data BLOB NOT NULL,        -- zlib
    PRIMARY KEY (hash, part)
);
CREATE TABLE run_files (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    hash TEXT NOT NULL,
    PRIMARY KEY (run, hash)
) WITHOUT ROWID
"""
_SITE = """
CREATE TABLE links (
    file TEXT NOT NULL,
    person TEXT NOT NULL,      -- the folded id, here and in uploads
    secret TEXT NOT NULL UNIQUE,
    PRIMARY KEY (file, person)
);
CREATE TABLE uploads (
    file TEXT NOT NULL,
    person TEXT NOT NULL,
    version INTEGER NOT NULL,
    name TEXT NOT NULL,
    received TEXT NOT NULL,
    state TEXT NOT NULL,       -- waiting, accepted or failed
    report BLOB,               -- zlib JSON: what the check found
    data BLOB,                 -- a zip of the files, for as long as it waits
    PRIMARY KEY (file, person, version)
);
CREATE INDEX waiting_uploads ON uploads (file) WHERE state = 'waiting';
CREATE TABLE ladder_matches (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    number INTEGER NOT NULL,
    seconds REAL NOT NULL,
    tally BLOB NOT NULL,       -- JSON, with the bots' versions for their names
    PRIMARY KEY (run, number)
);
CREATE TABLE ladders (
    file TEXT PRIMARY KEY,
    revision INTEGER NOT NULL,
    board BLOB NOT NULL        -- zlib JSON: the ladder as the site shows it
);
CREATE TABLE browser_games (
    token TEXT PRIMARY KEY,
    touched REAL NOT NULL,
    finished INTEGER NOT NULL,
    game BLOB NOT NULL         -- zlib JSON
)
"""
_MIGRATIONS = (_FIRST, _CODE, _SITE)
"""Each leads to the next version of the schema. One that has been released never changes."""

SCHEMA_VERSION = len(_MIGRATIONS)
_WAIT_SECONDS = 120


class Database:
    """A connection for one thread. With no path, the data is gone when it closes."""

    def __init__(self, path: Path | None, create: bool) -> None:
        self.path = path
        with self._explained():
            if path and not create and not path.exists():
                raise InputError(f"There are no results in {path}. Play some with `arena run`.")
            if path and create:
                path.parent.mkdir(parents=True, exist_ok=True)
            self._on_network = path is not None and is_on_network(path)
            self._db = sqlite3.connect(self._address(create), timeout=_WAIT_SECONDS, uri=True)
            self._db.isolation_level, self._db.row_factory = None, sqlite3.Row
            self._db.text_factory = lambda data: data.decode(errors="replace")
            try:
                self._prepare(create)
            except BaseException:
                self._db.close()
                raise

    def close(self) -> None:
        self._db.close()

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        # A file's name or a flag may hold bytes that the locale could not decode.
        values = tuple(from_file_name(v) if isinstance(v, str) else v for v in values)
        with self._explained(), closing(self._db.execute(query, values)) as cursor:
            return cursor.fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.rows("BEGIN IMMEDIATE")
        try:
            yield
            self.rows("COMMIT")
        finally:
            if self._db.in_transaction:
                self._db.rollback()

    def _address(self, create: bool) -> str:
        if self.path is None:
            return ""  # SQLite keeps it in memory, or in a nameless file once it grows.
        address = uri_of(self.path.absolute())
        # Where SQLite cannot make the log's side files, it reads only if told to do without.
        frozen = f"{address}?immutable=1"
        pending = (Path(f"{self.path}{end}").exists() for end in ("-wal", "-journal"))
        may_freeze = not create and not any(pending)
        if not self._on_network:
            return frozen if may_freeze and not os.access(self.path.parent, os.W_OK) else address
        try:
            _retry_while_busy(lambda: _use_rollback_journal(address))
        except sqlite3.OperationalError as error:
            if not may_freeze or _is_busy(error):
                raise
            return frozen
        return address

    def _prepare(self, create: bool) -> None:
        """A store is migrated only by a command that plays, and then all at once or not at all."""
        self.version = self._stored_version()
        if not (self.version or create):
            raise InputError(f"There are no results in {self.path}.")
        if create and self.version < SCHEMA_VERSION:
            if not self.version:
                self.rows("PRAGMA auto_vacuum = INCREMENTAL")
            with self.transaction():
                for migration in _MIGRATIONS[self._stored_version() :]:  # Another run may be first.
                    for statement in migration.split(";"):
                        self.rows(statement)
                self.rows(f"PRAGMA application_id = {APPLICATION_ID}")
                self.rows(f"PRAGMA user_version = {SCHEMA_VERSION}")
            self.version = SCHEMA_VERSION
        self.rows("PRAGMA foreign_keys = ON")
        if create and not self._on_network:
            self._use_write_ahead_log()

    def _stored_version(self) -> int:
        """0 if it is empty. Refuses, before anything is written, a file not ours or too new."""
        ((ours, version, tables),) = self.rows(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        )
        if (ours, version, tables) == (0, 0, 0):
            if self.path and self.path.stat().st_size == 1:  # SQLite takes one byte for none.
                raise self._foreign()
            return 0
        if ours != APPLICATION_ID:
            raise self._foreign()
        if version > SCHEMA_VERSION:
            raise ArenaError(
                f"{self.path} was written by a newer Arena (store version {version}; this one "
                f"reads up to {SCHEMA_VERSION}) and is left untouched. Upgrade, or use "
                f"{argument('store')} to name another."
            )
        return int(version)

    def _use_write_ahead_log(self) -> None:
        """A commit then survives a kill without waiting for the disk, and readers never block."""
        # This pragma does not wait by itself.
        _retry_while_busy(lambda: self._db.execute("PRAGMA journal_mode = WAL").fetchall())
        self.rows("PRAGMA synchronous = NORMAL")

    def _foreign(self) -> ArenaError:
        return ArenaError(
            f"{self.path} is not an Arena store, and is left untouched. "
            f"Use {argument('store')} to name another."
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            code = getattr(error, "sqlite_errorname", "")
            if code == "SQLITE_NOTADB":
                raise self._foreign() from None
            cause, store = getattr(error, "strerror", None) or error, argument("store")
            if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                advice = "Is the disk full? Free some space and run again; nothing stored is lost."
            elif code.startswith("SQLITE_CORRUPT"):
                advice = f"The file is damaged; move it away, or use {store} to name another."
            else:
                advice = f"Is it a file in a folder that you may write to? {store} names another."
            raise ArenaError(f"The store {self.path} cannot be used: {cause}. {advice}") from None


def _use_rollback_journal(address: str) -> None:
    """A write-ahead log is indexed in shared memory, which machines on a network cannot share.

    A store that was copied from a local disk still has one. With exclusive locking, SQLite reads it
    without shared memory. Two such connections would wait for each other, so this one never waits.
    """
    with closing(sqlite3.connect(address, timeout=0, uri=True)) as db:
        db.execute("PRAGMA locking_mode = EXCLUSIVE").fetchall()
        query = "SELECT * FROM pragma_application_id, pragma_user_version"
        ((ours, version),) = db.execute(query).fetchall()
        if ours == APPLICATION_ID and version <= SCHEMA_VERSION:
            db.execute("PRAGMA journal_mode = DELETE").fetchall()


def _retry_while_busy(attempt: Callable[[], object]) -> None:
    deadline = time.monotonic() + _WAIT_SECONDS
    while True:
        try:
            attempt()
            return
        except sqlite3.OperationalError as error:
            if not _is_busy(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _is_busy(error: sqlite3.OperationalError) -> bool:
    return error.sqlite_errorname.startswith("SQLITE_BUSY")
