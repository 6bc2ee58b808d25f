"""All that an instance can read: the bot's files, and the standard library."""

import os
import zipfile
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from arena.hosting.inside.guest.serving import FOLDER
from arena.hosting.snapshot import Snapshot

LIBRARY = "library.zip"


class File(NamedTuple):
    size: int
    read: Callable[[int, int], bytes]
    """Takes where to begin, and how much at most."""

    @classmethod
    def of(cls, data: bytes) -> "File":
        return cls(len(data), lambda at, count: data[at : at + count])


class Files:
    """By their paths in the guest. No path from the guest ever reaches this machine's disk."""

    def __init__(self, files: Mapping[str, File]) -> None:
        self.files, self.folders = files, defaultdict[str, set[str]](set)
        for path in files:
            while path:
                path, _, name = path.rpartition("/")
                self.folders[path or "/"].add(name)


def library_in(folder: Path) -> Files:
    with zipfile.ZipFile(folder / LIBRARY) as archive:
        entries = archive.infolist()

    def read(name: str, at: int, count: int) -> bytes:
        return unpacked(name)[at : at + count]

    @lru_cache(maxsize=128)
    def unpacked(name: str) -> bytes:
        with zipfile.ZipFile(folder / LIBRARY) as archive:
            return archive.read(name)

    return Files(
        {f"/python/{e.filename}": File(e.file_size, partial(read, e.filename)) for e in entries}
    )


def files_of(snapshot: Snapshot, digest: str) -> Files:
    paths = {
        os.fsencode(name).decode(errors="surrogateescape"): snapshot.path(each)
        for name, each in snapshot.manifest(digest).items()
    }
    return Files(
        {
            f"{FOLDER}/{name}": File(path.stat().st_size, partial(_read, path))
            for name, path in paths.items()
        }
    )


def _read(path: Path, at: int, count: int) -> bytes:
    with path.open("rb") as file:
        file.seek(at)
        return file.read(count)
