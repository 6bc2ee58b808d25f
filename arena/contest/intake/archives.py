"""Listing what zip and tar archives hold. Nothing is unpacked to the disk."""

import bz2
import gzip
import io
import lzma
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import IO, Any

from arena.contest.intake import files as limits
from arena.contest.intake.files import MAX_ENTRIES, File, Refused, parts_of, without_clutter
from arena.text import from_file_name

SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.xz", ".txz", ".tar.bz2", ".tbz2")

_DAMAGED = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, struct.error),
    *(NotImplementedError, EOFError, ValueError, OSError, OverflowError, RecursionError),
    *(IndexError, MemoryError),
)
_PACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    b"BZh": bz2.open,
}


def is_archive(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def unpacked(file: File) -> list[File]:
    """The files of an archive, in the folder that it lay in."""
    data, name = file.read(), file.parts[-1]
    if data.count(b"PK\x01\x02") > MAX_ENTRIES:  # Listing so many would take long.
        raise Refused(f"{name} holds more than {MAX_ENTRIES:,} files")
    inside = in_archive(io.BytesIO(data), name, limits.MAX_BYTES)
    return [replace(each, parts=file.parts[:-1] + each.parts) for each in inside]


def in_archive(data: IO[bytes], name: str, most_bytes: int) -> list[File]:
    """A tar archive must be unpacked to be listed, and may then have `most_bytes`."""
    is_tar = is_archive(name) and not name.lower().endswith(".zip")
    try:
        found = _in_tar(data, most_bytes) if is_tar else _in_zip(zipfile.ZipFile(data))
    except _DAMAGED:
        raise Refused(
            f"{name} is damaged, or is not a {'tar' if is_tar else 'zip'} archive"
        ) from None
    if len(found) > MAX_ENTRIES:
        raise Refused(f"{name} holds more than {MAX_ENTRIES:,} files")
    return without_clutter([file for file in found if file.parts])


def zipped(files: Sequence[File], main: str = "") -> bytes:
    """An upload, as it is sent and stored. `main` has the bot, if its author has said so."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for file in files:
            entry = zipfile.ZipInfo("/".join(file.parts))
            entry.external_attr = (0o755 if file.runnable else 0o644) << 16
            archive.writestr(entry, file.read(), zipfile.ZIP_DEFLATED, compresslevel=1)
    return with_main(data.getvalue(), main)


def with_main(upload: bytes, main: str) -> bytes:
    data = io.BytesIO(upload)
    with zipfile.ZipFile(data, "a") as archive:
        archive.comment = f"main={main}".encode() if main else b""
    return data.getvalue()


def main_of(upload: bytes) -> str:
    with suppress(*_DAMAGED):
        key, _, main = zipfile.ZipFile(io.BytesIO(upload)).comment.decode().partition("=")
        return main if key == "main" else ""
    return ""


def _in_zip(archive: zipfile.ZipFile) -> list[File]:
    files = []
    for entry in archive.infolist()[: MAX_ENTRIES + 1]:
        name, mode = entry.orig_filename, entry.external_attr >> 16
        if not entry.flag_bits & 0x800:
            written = name.encode("cp437")
            name = written.decode("cp850")  # As Windows writes it in western Europe.
            with suppress(UnicodeError):
                name = written.decode()  # macOS writes UTF-8, but does not set the flag for it.
        if not name.endswith(("/", "\\")):
            read, runnable = partial(_read_zipped, archive, entry), bool(mode & 0o100)
            files.append(File(parts_of(name), entry.file_size, read, runnable, stat.S_ISLNK(mode)))
    return files


def _read_zipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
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


def _in_tar(packed: IO[bytes], most_bytes: int) -> list[File]:
    start = packed.read(6)
    packed.seek(0)
    opened = next(
        (each(packed) for mark, each in _PACKERS.items() if start.startswith(mark)), packed
    )
    whole = io.BytesIO()
    while part := opened.read(1_000_000):
        whole.write(part)
        if whole.tell() > most_bytes:
            raise Refused(f"it unpacks to too much, since the limit is {most_bytes // 10**6:,} MB")
    whole.seek(0)
    archive, files, end = tarfile.TarFile(fileobj=whole, encoding="utf-8"), [], -1
    for entry in islice(archive, MAX_ENTRIES + 1):
        if entry.offset <= end or entry.size < 0:  # It would be listed for ever.
            raise tarfile.ReadError
        end = entry.offset
        if not entry.isdir():
            read, runnable = partial(_read_tarred, archive, entry), bool(entry.mode & 0o100)
            files.append(File(parts_of(entry.name), entry.size, read, runnable, not entry.isfile()))
    return files


def _read_tarred(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> bytes:
    with suppress(*_DAMAGED):
        if file := archive.extractfile(entry):
            return file.read()
    raise Refused(f"{from_file_name(entry.name)[:100]} is damaged in its archive")
