"""The files of a download or an upload, listed without being read, and unpacked within limits."""

import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from arena.catalog.folder import is_clutter
from arena.text import from_file_name

MAX_FILES = 2000
MAX_BYTES = 200_000_000
MAX_ENTRIES = 200_000
"""In a whole download or one archive, with hidden files and the like."""

MAX_UPLOAD_BYTES = 20_000_000
"""To the site, as it is sent."""
TOO_LARGE = f"An upload can be at most {MAX_UPLOAD_BYTES // 10**6} MB."

_DAMAGED = (zipfile.BadZipFile, zlib.error, NotImplementedError, EOFError, ValueError, OSError)


class Refused(Exception):
    """One person's submission cannot be taken. The message says why."""


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]
    """Its path, as it was given."""
    size: int
    read: Callable[[], bytes]
    runnable: bool = False
    is_link: bool = False

    @classmethod
    def of(cls, parts: tuple[str, ...], data: bytes, runnable: bool = False) -> "File":
        return cls(parts, len(data), lambda: data, runnable)

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(*self.parts)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()


def in_folder(folder: Path) -> list[File]:
    """Links are listed, and never followed."""
    files = []
    for at, entry in enumerate(_walk(folder)):
        if at == MAX_ENTRIES:
            raise Refused(f"it holds more than {MAX_ENTRIES:,} files")
        files.append(on_disk(entry, entry.relative_to(folder).parts))
    return without_clutter(files)


def on_disk(path: Path, parts: tuple[str, ...]) -> File:
    status, parts = path.lstat(), tuple(_composed(from_file_name(part)) for part in parts)
    is_special = not stat.S_ISREG(status.st_mode)
    return File(parts, status.st_size, path.read_bytes, bool(status.st_mode & 0o100), is_special)


def in_zip(archive: zipfile.ZipFile, under: tuple[str, ...] = ()) -> list[File]:
    if len(archive.infolist()) > MAX_ENTRIES:
        raise Refused(f"an archive holds more than {MAX_ENTRIES:,} files")
    files = []
    for entry in archive.infolist():
        name, mode = entry.orig_filename, entry.external_attr >> 16
        if not entry.flag_bits & 0x800:  # macOS writes UTF-8, but does not set the flag for it.
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        first, *rest = re.split(r"[/\\]", _composed(name))
        parts = tuple(part for part in (first or "/", *filter(None, rest)) if part != ".")
        if parts and not name.endswith(("/", "\\")):
            read = partial(_read_entry, archive, entry)
            files.append(
                File(under + parts, entry.file_size, read, bool(mode & 0o100), stat.S_ISLNK(mode))
            )
    return without_clutter(files)


def unzipped(file: File) -> list[File]:
    """The files of an archive, in the folder that it lay in."""
    data = file.read()
    try:
        if data.count(b"PK\x01\x02") > MAX_ENTRIES:  # Listing so many would take long.
            raise Refused(f"{file.path.name} holds more than {MAX_ENTRIES:,} files")
        return in_zip(zipfile.ZipFile(io.BytesIO(data)), file.parts[:-1])
    except _DAMAGED:
        raise Refused(f"{file.path.name} is damaged, or is not a zip archive") from None


def zipped(files: Sequence[File]) -> bytes:
    """The reverse of `unzipped`."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for file in files:
            entry = zipfile.ZipInfo("/".join(file.parts))
            entry.external_attr = (0o755 if file.runnable else 0o644) << 16
            archive.writestr(entry, file.read(), zipfile.ZIP_DEFLATED, compresslevel=1)
    return data.getvalue()


def without_clutter(files: Sequence[File]) -> list[File]:
    """Hidden files, what editors and systems leave behind, and virtual environments."""
    environments = {file.parts[:-1] for file in files if file.parts[-1] == "pyvenv.cfg"} - {()}

    def is_kept(parts: tuple[str, ...]) -> bool:
        hidden = any(is_clutter(Path(part)) for part in parts)
        return not (hidden or any(parts[:depth] in environments for depth in range(len(parts))))

    return [file for file in files if escapes(file) or is_kept(file.parts)]


def escapes(file: File) -> bool:
    """Whether its path could lead out of the folder, on any system."""
    return any(part in ("..", "/") or re.match(r"[A-Za-z]:|.*\0", part) for part in file.parts)


def check_safe(files: Sequence[File]) -> None:
    """Raises `Refused`, having read nothing."""
    for file in files:
        if escapes(file):
            raise Refused(
                f"{'/'.join(file.parts)[:100].replace('//', '/')} leads out of its folder"
            )
        if file.is_link:
            raise Refused(f"{file.path} is a link, and only ordinary files can be handed in")
    if len(files) > MAX_FILES:
        raise Refused(f"it holds {len(files):,} files, and the limit is {MAX_FILES:,}")
    size = sum(file.size for file in files)
    if size > MAX_BYTES:
        raise Refused(
            f"it unpacks to {size / 1e6:,.0f} MB, and the limit is {MAX_BYTES // 10**6} MB"
        )


def _walk(folder: Path) -> Iterator[Path]:
    for home, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not is_clutter(Path(name)))
        links = [name for name in folders if Path(home, name).is_symlink()]
        yield from (Path(home, name) for name in sorted(names + links))


def _read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """No more than the size that the archive states, whatever it holds."""
    if entry.flag_bits & 1:
        raise Refused("its archive is locked with a password")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # The other methods cannot be stopped at that size.
        raise Refused("its archive is packed by an unusual method. Make an ordinary zip")
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size + 1)
    except _DAMAGED:
        raise Refused(f"{entry.filename[:100]} is damaged in its archive") from None


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)
