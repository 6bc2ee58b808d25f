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
    """This takes the place to begin at, and the most bytes to return."""

    @classmethod
    def of(cls, data: bytes) -> "File":
        return cls(len(data), lambda at, count: data[at : at + count])


class Files:
    """Holds files by their paths in the guest. No path from there reaches this machine's disk."""

    def __init__(self, files: Mapping[str, File]) -> None:
        self.files = files
        self.folders: dict[str, set[str]] = defaultdict(set)
        """This maps each folder to the names in it."""
        for path in files:
            while path:
                path, _, name = path.rpartition("/")
                self.folders[path or "/"].add(name)


def library_in(folder: Path) -> Files:
    """Return the standard library of the guest that is built in this folder."""
    with zipfile.ZipFile(folder / LIBRARY) as archive:
        entries = archive.infolist()

    def read(name: str, at: int, count: int) -> bytes:
        return unpacked(name)[at : at + count]

    @lru_cache(maxsize=128)
    def unpacked(name: str) -> bytes:
        with zipfile.ZipFile(folder / LIBRARY) as archive:
            return archive.read(name)

    files = {}
    for entry in entries:
        files[f"/python/{entry.filename}"] = File(entry.file_size, partial(read, entry.filename))
    return Files(files)


def files_of(snapshot: Snapshot, digest: str) -> Files:
    """Return the files of the bot that has this digest."""
    files = {}
    for name, file_hash in snapshot.manifest(digest).items():
        name_in_guest = os.fsencode(name).decode(errors="surrogateescape")
        path = snapshot.path(file_hash)
        files[f"{FOLDER}/{name_in_guest}"] = File(path.stat().st_size, partial(_read, path))
    return Files(files)


def _read(path: Path, at: int, count: int) -> bytes:
    """Return up to `count` bytes of a file, from the place `at` on."""
    with path.open("rb") as file:
        file.seek(at)
        return file.read(count)
