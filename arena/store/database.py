"""This module opens the store's SQLite file, and turns its failures into sentences."""

import hashlib
import os
import secrets
import sqlite3
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from arena.arguments import argument
from arena.errors import ArenaError, InputError
from arena.store.drives import is_on_network, uri_of
from arena.store.schema import SCHEMA_VERSION, STEPS
from arena.text import from_file_name

APPLICATION_ID = 0x41313030

_WAIT_SECONDS = 120


class Database:
    """This is a connection for one thread. With no path, the data is gone when it closes."""

    def __init__(self, path: Path | None, create: bool, write: bool = False) -> None:
        """Open the store.

        An older store is upgraded if it is opened to `create` or to `write`. Otherwise it stays as
        it is, and an upgraded copy is read.
        """
        self.path = path
        self.has_secret = True
        with self._explained():
            if path and not create and not path.exists():
                raise InputError(f"There are no results in {path}. Play some with `arena run`.")
            if path and create:
                path.parent.mkdir(parents=True, exist_ok=True)
                if not path.exists():  # SQLite would let everyone read it, and its side files.
                    path.touch(mode=0o600)
            self._on_network = path is not None and is_on_network(path)
            self._db = _connect(self._address(create))
            try:
                self._prepare(create, write)
            except BaseException:
                self._db.close()
                raise

    def close(self) -> None:
        self._db.close()

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        """Run a query with these values for its question marks, and return all its rows."""
        # A file's name or a flag may hold bytes that the locale could not decode.
        values = tuple(
            from_file_name(value) if isinstance(value, str) else value for value in values
        )
        with self._explained(), closing(self._db.execute(query, values)) as cursor:
            return cursor.fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make a block's writes happen all or not at all. A nested block joins the outer one."""
        if self._db.in_transaction:
            yield
            return
        self.rows("BEGIN IMMEDIATE")
        try:
            yield
            self.rows("COMMIT")
        finally:
            if self._db.in_transaction:
                self._db.rollback()

    def _address(self, create: bool) -> str:
        """Return the URI by which SQLite is to open the store.

        A store on a network drive is first switched from its write-ahead log to a rollback journal.
        """
        if self.path is None:
            return ""  # SQLite keeps it in memory, or in a nameless file once it grows.
        address = uri_of(self.path.absolute())
        # Where SQLite cannot make the log's side files, it reads only if told to do without.
        frozen = f"{address}?immutable=1"
        may_freeze = not create and not _has_pending_writes(self.path)
        if not self._on_network:
            if may_freeze and not os.access(self.path.parent, os.W_OK):
                return frozen
            return address
        try:
            _retry_while_busy(lambda: _use_rollback_journal(address))
        except sqlite3.OperationalError as error:
            if not may_freeze or _is_busy(error):
                raise
            return frozen
        return address

    def _prepare(self, create: bool, write: bool) -> None:
        """Upgrade a store of an older version, and set up the connection for use.

        The file itself is upgraded only if it was opened to `create` or to `write`. Otherwise a
        temporary copy is upgraded and read.
        """
        version = self._stored_version()
        is_empty = version == 0
        if is_empty and not create:
            raise InputError(f"There are no results in {self.path}.")
        if version < SCHEMA_VERSION:
            if create or write:
                self._close_to_others()
            else:
                self._switch_to_copy()
                # Stores have had a secret since version 4. The copy of an older one is given a
                # secret by the upgrade, but that one is lost with the copy and must not be used.
                self.has_secret = version > 3
            self._upgrade(is_new=is_empty)
        self.rows("PRAGMA foreign_keys = ON")
        if create and not self._on_network:
            self._use_write_ahead_log()

    def _switch_to_copy(self) -> None:
        """Go on with a temporary copy of the store, so that its file stays as it is."""
        with closing(self._db) as original:
            self._db = _connect("")
            original.backup(self._db)

    def _upgrade(self, is_new: bool) -> None:
        """Take all the schema's steps that the store lacks, in one transaction."""
        if is_new:
            self.rows("PRAGMA auto_vacuum = INCREMENTAL")
        # The schema calls `drawn()` to make the store's secret.
        self._db.create_function("drawn", 0, lambda: secrets.token_hex(32))
        with self.transaction():
            version = self._stored_version()  # Another run may have been first.
            for step in STEPS[version:]:
                for statement in step.split(";"):
                    self.rows(statement)
            # Version 5 changed the shape of the stored runs, which SQL alone cannot rewrite.
            if 0 < version < 5:
                from arena.store.upgrading import upgrade_runs

                upgrade_runs(self.rows, self.path)
            self.rows(f"PRAGMA application_id = {APPLICATION_ID}")
            self.rows(f"PRAGMA user_version = {SCHEMA_VERSION}")

    def _close_to_others(self) -> None:
        """Make the store private if everyone can read it, as earlier releases left it.

        A store that only a group shares stays as it is.
        """
        if self.path is None:
            return
        for suffix in ("", "-wal", "-shm"):
            file = Path(f"{self.path}{suffix}")
            with suppress(OSError):
                if file.is_file() and file.stat().st_mode & stat.S_IROTH:
                    file.chmod(0o600)

    def _stored_version(self) -> int:
        """Return the store's version, or 0 if it is empty.

        A file that is not Arena's, or is too new, is refused before anything is written.
        """
        ((application_id, version, tables),) = self.rows(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        )
        if (application_id, version, tables) == (0, 0, 0):
            if self.path and self.path.stat().st_size == 1:  # SQLite takes one byte for none.
                raise self._not_a_store_error()
            return 0
        if application_id != APPLICATION_ID:
            raise self._not_a_store_error()
        if version > SCHEMA_VERSION:
            raise ArenaError(
                f"{self.path} was written by a newer Arena (store version {version}; this one "
                f"reads up to {SCHEMA_VERSION}) and is left untouched. Upgrade, or use "
                f"{argument('store')} to name another."
            )
        return int(version)

    def _use_write_ahead_log(self) -> None:
        """Turn on the write-ahead log.

        A commit then survives a kill without waiting for the disk, and readers never block.
        """
        # This pragma does not wait by itself.
        _retry_while_busy(lambda: self._db.execute("PRAGMA journal_mode = WAL").fetchall())
        self.rows("PRAGMA synchronous = NORMAL")

    def _not_a_store_error(self) -> ArenaError:
        return ArenaError(
            f"{self.path} is not an Arena store, and is left untouched. "
            f"Use {argument('store')} to name another."
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turn a failure of SQLite or of the disk into an error that says what to do."""
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            code = getattr(error, "sqlite_errorname", "")
            if code == "SQLITE_NOTADB":
                raise self._not_a_store_error() from None
            cause = getattr(error, "strerror", None) or error
            flag = argument("store")
            if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                advice = "Is the disk full? Free some space and run again; nothing stored is lost."
            elif code.startswith("SQLITE_CORRUPT"):
                advice = f"The file is damaged; move it away, or use {flag} to name another."
            else:
                advice = f"Is it a file in a folder that you may write to? {flag} names another."
            raise ArenaError(f"The store {self.path} cannot be used: {cause}. {advice}") from None


def _connect(address: str) -> sqlite3.Connection:
    """Open an SQLite connection with no implicit transactions, and with `sha256` in its SQL."""
    db = sqlite3.connect(address, timeout=_WAIT_SECONDS, uri=True)
    db.isolation_level = None
    db.row_factory = sqlite3.Row
    db.create_function("sha256", 1, lambda data: hashlib.sha256(data).hexdigest())
    db.text_factory = lambda data: data.decode(errors="replace")
    return db


def _has_pending_writes(store: Path) -> bool:
    """Whether a log or a journal lies beside the store."""
    return any(Path(f"{store}{suffix}").exists() for suffix in ("-wal", "-journal"))


def _use_rollback_journal(address: str) -> None:
    """Make a store use a rollback journal in place of a write-ahead log.

    A write-ahead log is indexed in shared memory, which machines on a network cannot share.
    A store that was copied from a local disk still has one. With exclusive locking, SQLite reads it
    without shared memory. Two such connections would wait for each other, so this one never waits.
    """
    with closing(sqlite3.connect(address, timeout=0, uri=True)) as db:
        db.execute("PRAGMA locking_mode = EXCLUSIVE").fetchall()
        query = "SELECT * FROM pragma_application_id, pragma_user_version"
        ((application_id, version),) = db.execute(query).fetchall()
        if application_id == APPLICATION_ID and version <= SCHEMA_VERSION:
            db.execute("PRAGMA journal_mode = DELETE").fetchall()


def _retry_while_busy(attempt: Callable[[], object]) -> None:
    """Call `attempt` until SQLite no longer finds the store busy, for up to `_WAIT_SECONDS`."""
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
