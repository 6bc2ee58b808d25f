"""The files of a download or an upload, listed without being read, and their limits."""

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
"""In a whole download or one archive, with hidden files and the like."""

MAX_UPLOAD_BYTES = 20_000_000
"""To the site, as it is sent."""
TOO_LARGE = f"An upload can be at most {MAX_UPLOAD_BYTES // 10**6} MB."

_MAX_PATH = 700
_LISTED_DEPTH = 2 * MAX_DEPTH
"""What lies deeper is refused anyway."""


class Refused(Exception):
    """One person's submission cannot be taken. The message says why."""


class Held(Refused):
    """It can be taken once someone has said which of the `choices` has the bot."""

    def __init__(self, why: str, choices: Iterable[str]) -> None:
        super().__init__(why)
        self.choices = list(choices)


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]
    """Its path, as it was given."""
    size: int
    read: Callable[[], bytes]
    runnable: bool = False
    is_link: bool = False
    canvas_number: int = 0
    """Canvas counts all the files that are uploaded to it."""

    @classmethod
    def of(cls, parts: tuple[str, ...], data: bytes, runnable: bool = False) -> "File":
        return cls(parts, len(data), lambda: data, runnable)

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(*self.parts)

    @property
    def suffix(self) -> str:
        return os.path.splitext(self.parts[-1])[1].lower()  # noqa: PTH122


def in_folder(folder: Path) -> list[File]:
    """Links are listed, and never followed."""
    files, waiting = [], [(folder, tuple[str, ...]())]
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
    status, parts = path.lstat(), tuple(composed(from_file_name(part)) for part in parts)
    is_special = not stat.S_ISREG(status.st_mode)
    return File(
        parts, status.st_size, partial(_read, path), bool(status.st_mode & 0o100), is_special
    )


def parts_of(name: str) -> tuple[str, ...]:
    """Of a path in an archive, whichever system wrote it."""
    first, *rest = re.split(r"[/\\]", composed(from_file_name(name)))
    parts = (part for part in (first or "/", *filter(None, rest)) if part != ".")
    return tuple(parts)[:_LISTED_DEPTH]


def without_clutter(files: Sequence[File]) -> list[File]:
    """Hidden files, what editors and systems leave behind, and virtual environments."""
    environments = {file.parts[:-1] for file in files if file.parts[-1] == "pyvenv.cfg"} - {()}

    def is_kept(parts: tuple[str, ...]) -> bool:
        hidden = any(is_clutter(PurePosixPath(part)) for part in parts)
        return not (hidden or any(parts[:depth] in environments for depth in range(len(parts))))

    return [file for file in files if escapes(file.parts) or is_kept(file.parts)]


def escapes(parts: tuple[str, ...]) -> bool:
    """Whether a path could lead out of its folder, on any system."""
    return any(part in ("", ".", "..") or re.search(r"^[A-Za-z]:|[\0/\\]", part) for part in parts)


def check_safe(files: Sequence[File]) -> None:
    """Raises `Refused`, having read nothing."""
    if len(files) > MAX_FILES:
        raise Refused(f"it holds {len(files):,} files, and the limit is {MAX_FILES:,}")
    for file in files:
        path = "/".join(file.parts).replace("//", "/")
        if escapes(file.parts) or not file.parts:
            raise Refused(f"{shorten(path, 100)} leads out of its folder")
        if len(file.parts) > MAX_DEPTH or len(path) > _MAX_PATH:
            too = f"over {MAX_DEPTH} folders deep, or {_MAX_PATH} characters long"
            raise Refused(f"{shorten(path, 60)} is {too}")
        if file.is_link:
            raise Refused(f"{path} is a link, and only ordinary files can be handed in")
    size = sum(file.size for file in files)
    if size > MAX_BYTES:
        raise Refused(
            f"it unpacks to {size / 1e6:,.0f} MB, and the limit is {MAX_BYTES // 10**6} MB"
        )


def composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise Refused(f"{from_file_name(path.name)} cannot be read: {error.strerror}") from None
