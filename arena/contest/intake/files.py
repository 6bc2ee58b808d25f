"""This module lists the files of a download or an upload unread, and checks their limits."""

import os
import re
import stat
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from arena.files import is_clutter
from arena.text import from_file_name, shorten

MAX_FILES = 2000
MAX_BYTES = 200_000_000
MAX_DEPTH = 30
MAX_ENTRIES = 200_000
"""A whole download or one archive may have so many entries, hidden files and the like included."""

MAX_UPLOAD_BYTES = 20_000_000
"""An upload to the site may have this size, as it is sent."""
TOO_LARGE = f"An upload can be at most {MAX_UPLOAD_BYTES // 10**6} MB."

_MAX_PATH = 700
_LISTED_DEPTH = 2 * MAX_DEPTH
"""What lies deeper is refused anyway."""


class Refused(Exception):
    """One person's submission cannot be taken. The message says why."""


class NeedsChoice(Refused):
    """A submission is held until someone has said which of the `choices` has the bot."""

    def __init__(self, why: str, choices: Iterable[str]) -> None:
        super().__init__(why)
        self.choices = list(choices)


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]
    """These are the parts of its path, as it was given."""
    size: int
    read: Callable[[], bytes]
    runnable: bool = False
    is_link: bool = False
    canvas_number: int = 0
    """Canvas numbers all the files that are uploaded to it, in order. Other files have 0."""

    @classmethod
    def of(cls, parts: tuple[str, ...], data: bytes, runnable: bool = False) -> "File":
        """Make a file of bytes that are in memory. `parts` are the parts of its path."""
        return cls(parts, len(data), lambda: data, runnable)

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(*self.parts)

    @property
    def suffix(self) -> str:
        return os.path.splitext(self.parts[-1])[1].lower()  # noqa: PTH122


def in_folder(folder: Path) -> list[File]:
    """List the files in a folder and its subfolders. Links are listed, and never followed."""
    files = []
    waiting: list[tuple[Path, tuple[str, ...]]] = [(folder, ())]
    for path, parts in waiting:
        if len(waiting) > MAX_ENTRIES:
            raise Refused(f"it holds more than {MAX_ENTRIES:,} files")
        try:
            if not parts or (stat.S_ISDIR(path.lstat().st_mode) and len(parts) < _LISTED_DEPTH):
                inside = (each for each in sorted(path.iterdir()) if not is_clutter(each))
                waiting += [(each, (*parts, each.name)) for each in inside]
            else:
                files.append(on_disk(path, parts))
        except OSError:  # Whoever reads it is told why.
            if not parts:
                raise
            files.append(File(parts, 0, partial(_read, path)))
    return without_clutter(sorted(files, key=lambda file: file.parts))


def on_disk(path: Path, parts: tuple[str, ...]) -> File:
    """Describe the file at `path` without reading it. In the submission, its path is `parts`."""
    status = path.lstat()
    return File(
        parts=tuple(composed(from_file_name(part)) for part in parts),
        size=status.st_size,
        read=partial(_read, path),
        runnable=bool(status.st_mode & stat.S_IXUSR),
        is_link=not stat.S_ISREG(status.st_mode),
    )


def parts_of(name: str) -> tuple[str, ...]:
    """Split a path from an archive, whichever system wrote it. A full path begins with `/`."""
    first, *rest = re.split(r"[/\\]", composed(from_file_name(name)))
    parts = (part for part in (first or "/", *filter(None, rest)) if part != ".")
    return tuple(parts)[:_LISTED_DEPTH]


def without_clutter(files: Sequence[File]) -> list[File]:
    """Leave out hidden files, what editors and systems leave behind, and virtual environments.

    A path that leads out of its folder is kept, so that `check_safe` refuses it.
    """
    environments = {file.parts[:-1] for file in files if file.parts[-1] == "pyvenv.cfg"} - {()}

    def is_kept(parts: tuple[str, ...]) -> bool:
        hidden = any(is_clutter(PurePosixPath(part)) for part in parts)
        return not (hidden or any(parts[:depth] in environments for depth in range(len(parts))))

    return [file for file in files if escapes(file.parts) or is_kept(file.parts)]


def escapes(parts: tuple[str, ...]) -> bool:
    """Whether a path could lead out of its folder, on any system."""
    return any(part in ("", ".", "..") or re.search(r"^[A-Za-z]:|[\0/\\]", part) for part in parts)


def check_safe(files: Sequence[File]) -> None:
    """Raise `Refused` if the files pass a limit or cannot be written safely. None is read."""
    if len(files) > MAX_FILES:
        raise Refused(f"it holds {len(files):,} files, and the limit is {MAX_FILES:,}")
    for file in files:
        path = "/".join(file.parts).replace("//", "/")
        if escapes(file.parts) or not file.parts:
            raise Refused(f"{shorten(path, 100)} leads out of its folder")
        if len(file.parts) > MAX_DEPTH or len(path) > _MAX_PATH:
            limits = f"over {MAX_DEPTH} folders deep, or {_MAX_PATH} characters long"
            raise Refused(f"{shorten(path, 60)} is {limits}")
        if file.is_link:
            raise Refused(f"{path} is a link, and only ordinary files can be handed in")
    size = sum(file.size for file in files)
    if size > MAX_BYTES:
        raise Refused(
            f"it unpacks to {size / 1e6:,.0f} MB, and the limit is {MAX_BYTES // 10**6} MB"
        )


def composed(name: str) -> str:
    """Write each accented letter of a name as one character, where macOS may have used two."""
    return unicodedata.normalize("NFC", name)


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise Refused(f"{from_file_name(path.name)} cannot be read: {error.strerror}") from None
