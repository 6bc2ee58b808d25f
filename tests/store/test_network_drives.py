import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import PureWindowsPath
from types import SimpleNamespace

import psutil
import pytest

from arena.errors import ArenaError
from arena.store import database, drives
from arena.store.database import Database

LINK = "INSERT INTO links VALUES ('cup', ?, ?)"


@pytest.fixture
def share(tmp_path, monkeypatch):
    """A folder that counts as a network drive."""
    (tmp_path / "share").mkdir()
    monkeypatch.setattr(database, "is_on_network", lambda file: file.parent.name == "share")
    return tmp_path / "share"


def has_log(path):
    return path.read_bytes()[18] == 2


def test_a_store_has_a_log_only_on_a_local_disk(share):
    for folder in (share, share.parent):
        Database(folder / "arena.db", create=True).close()
    assert not has_log(share / "arena.db") and has_log(share.parent / "arena.db")


@pytest.mark.parametrize("create", [True, False])
def test_a_copied_store_gives_up_its_log_and_loses_nothing(share, create):
    with closing(Database(share.parent / "arena.db", create=True)) as local:
        local.rows(LINK, "kim", "still in the log")
        for name in ("arena.db", "arena.db-wal"):
            shutil.copy(share.parent / name, share)
    (share / "arena.db-shm").mkdir()  # Shared memory cannot be had.
    with closing(Database(share / "arena.db", create)) as copy:
        assert copy.rows("SELECT secret FROM links")[0][0] == "still in the log"
    assert not has_log(share / "arena.db")


def test_several_may_open_a_copied_store_at_once(share):
    Database(share.parent / "arena.db", create=True).close()
    shutil.copy(share.parent / "arena.db", share)

    def add(person):
        with closing(Database(share / "arena.db", create=True)) as db:
            db.rows(LINK, person, person)

    with closing(Database(share / "arena.db", create=False)) as reader:
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(add, "abcd"))
        assert len(reader.rows("SELECT * FROM links")) == 4


def test_a_copied_store_is_read_from_a_read_only_share(share, monkeypatch):
    Database(share.parent / "arena.db", create=True).close()
    shutil.copy(share.parent / "arena.db", share)
    convert = database._use_rollback_journal
    monkeypatch.setattr(database, "_use_rollback_journal", lambda uri: convert(f"{uri}?mode=ro"))
    with closing(Database(share / "arena.db", create=False)) as db:
        assert db.rows("SELECT * FROM links") == []
        assert [path.name for path in share.iterdir()] == ["arena.db"]


def test_another_programs_database_keeps_its_log(share):
    with closing(sqlite3.connect(share / "other.db")) as other:
        other.executescript("PRAGMA journal_mode = WAL; CREATE TABLE theirs (x)")
    before = (share / "other.db").read_bytes()
    with pytest.raises(ArenaError, match="not an Arena store"):
        Database(share / "other.db", create=True)
    assert (share / "other.db").read_bytes() == before


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (r"\\srv\club\a #1?.db", "file:////srv/club/a%20%231%3F.db"),
        (r"C:\club\100%.db", "file:///C:/club/100%25.db"),
    ],
)
def test_a_windows_path_has_no_host(path, uri):
    assert drives.uri_of(PureWindowsPath(path)) == uri


def test_windows_knows_its_network_drives(monkeypatch):
    kernel = SimpleNamespace(GetDriveTypeW={"C:\\": 3, "H:\\": 4}.get)
    monkeypatch.setattr("ctypes.windll", SimpleNamespace(kernel32=kernel), raising=False)
    remote = ["H:", r"\\srv\club", r"\\?\UNC\srv\club", r"\\?\H:"]
    assert list(filter(drives._is_network_drive, ["C:", r"\\?\C:", *remote])) == remote


@pytest.mark.skipif(psutil.WINDOWS, reason="Windows has drives, not mounts")
@pytest.mark.parametrize(
    ("mounts", "expected"),
    [
        ([("{}", "autofs"), ("{}", "nfs4")], True),
        ([("{}", "fuse.sshfs")], True),
        ([("/System/Volumes/Data{}", "smbfs")], True),
        ([("{}", "fuseblk")], False),
        ([("{}/res", "cifs")], False),
        ([("{}/results", "ext4"), ("{}", "nfs")], False),
    ],
)
def test_the_nearest_mount_decides_and_is_looked_up_once(tmp_path, monkeypatch, mounts, expected):
    listed = [
        SimpleNamespace(mountpoint=place.format(tmp_path), fstype=kind)
        for place, kind in [("/", "ext4"), *mounts]
    ]
    answers = iter([listed])
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: next(answers))
    (tmp_path / "results").mkdir()
    assert [drives.is_on_network(tmp_path / "results/arena.db") for _ in range(2)] == [expected] * 2
