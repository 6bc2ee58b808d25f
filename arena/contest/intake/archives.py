"""This module lists what zip and tar archives hold. Nothing is unpacked to the disk."""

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
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    struct.error,
    NotImplementedError,
    EOFError,
    ValueError,
    OSError,
    OverflowError,
    RecursionError,
    IndexError,
    MemoryError,
)
_ENCRYPTED_FLAG = 0x1
_UTF8_FLAG = 0x800
_OPENERS_BY_START: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    b"BZh": bz2.open,
}


def is_archive(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def unpacked(file: File) -> list[File]:
    """List the files of an archive, as if it were unpacked in the folder that it lies in."""
    data = file.read()
    name = file.parts[-1]
    # A zip's directory has these four bytes once for each of its entries.
    if data.count(b"PK\x01\x02") > MAX_ENTRIES:  # Listing so many would take long.
        raise Refused(f"{name} holds more than {MAX_ENTRIES:,} files")
    inside = in_archive(io.BytesIO(data), name, limits.MAX_BYTES)
    return [replace(each, parts=file.parts[:-1] + each.parts) for each in inside]


def in_archive(data: IO[bytes], name: str, most_bytes: int) -> list[File]:
    """List an archive's files. A tar archive is unpacked in memory for that, up to `most_bytes`."""
    is_tar = is_archive(name) and not name.lower().endswith(".zip")
    try:
        files = _in_tar(data, most_bytes) if is_tar else _in_zip(zipfile.ZipFile(data))
    except _DAMAGED:
        raise Refused(
            f"{name} is damaged, or is not a {'tar' if is_tar else 'zip'} archive"
        ) from None
    if len(files) > MAX_ENTRIES:
        raise Refused(f"{name} holds more than {MAX_ENTRIES:,} files")
    return without_clutter([file for file in files if file.parts])


def zipped(files: Sequence[File], main: str = "") -> bytes:
    """Pack an upload as it is sent and stored. `main` names the bot's file, if that is known."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for file in files:
            entry = zipfile.ZipInfo("/".join(file.parts))
            entry.external_attr = (0o755 if file.runnable else 0o644) << 16
            archive.writestr(entry, file.read(), zipfile.ZIP_DEFLATED, compresslevel=1)
    return with_main(data.getvalue(), main)


def with_main(upload: bytes, main: str) -> bytes:
    """Note in an upload's zip comment which of its files has the bot."""
    data = io.BytesIO(upload)
    with zipfile.ZipFile(data, "a") as archive:
        archive.comment = f"main={main}".encode() if main else b""
    return data.getvalue()


def main_of(upload: bytes) -> str:
    """Return the name that `with_main` noted in an upload. It is empty if there is none."""
    with suppress(*_DAMAGED):
        key, _, main = zipfile.ZipFile(io.BytesIO(upload)).comment.decode().partition("=")
        return main if key == "main" else ""
    return ""


def _in_zip(archive: zipfile.ZipFile) -> list[File]:
    """List a zip's files without reading them. It stops once there are too many entries."""
    files = []
    for entry in archive.infolist()[: MAX_ENTRIES + 1]:
        name = entry.orig_filename
        # A zip keeps a file's Unix mode in the upper 16 bits.
        mode = entry.external_attr >> 16
        if not entry.flag_bits & _UTF8_FLAG:
            written = name.encode("cp437")
            name = written.decode("cp850")  # As Windows writes it in western Europe.
            with suppress(UnicodeError):
                name = written.decode()  # macOS writes UTF-8, but does not set the flag for it.
        if not name.endswith(("/", "\\")):
            read = partial(_read_zipped, archive, entry)
            runnable = bool(mode & stat.S_IXUSR)
            files.append(File(parts_of(name), entry.file_size, read, runnable, stat.S_ISLNK(mode)))
    return files


def _read_zipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """Read a file of a zip, but no more than the size that the archive states for it."""
    if entry.flag_bits & _ENCRYPTED_FLAG:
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
    """List a tar archive's files, after unpacking at most `most_bytes` of it in memory."""
    archive = tarfile.TarFile(fileobj=_decompressed(packed, most_bytes), encoding="utf-8")
    files = []
    last_offset = -1
    for entry in islice(archive, MAX_ENTRIES + 1):
        if entry.offset <= last_offset or entry.size < 0:  # It would be listed for ever.
            raise tarfile.ReadError
        last_offset = entry.offset
        if not entry.isdir():
            read = partial(_read_tarred, archive, entry)
            runnable = bool(entry.mode & stat.S_IXUSR)
            files.append(File(parts_of(entry.name), entry.size, read, runnable, not entry.isfile()))
    return files


def _decompressed(packed: IO[bytes], most_bytes: int) -> io.BytesIO:
    """Read a tar archive into memory. Its first bytes tell how it is compressed, if it is."""
    start = packed.read(6)
    packed.seek(0)
    stream = packed
    for mark, opener in _OPENERS_BY_START.items():
        if start.startswith(mark):
            stream = opener(packed)
    whole = io.BytesIO()
    while part := stream.read(1_000_000):
        whole.write(part)
        if whole.tell() > most_bytes:
            raise Refused(f"it unpacks to too much, since the limit is {most_bytes // 10**6:,} MB")
    whole.seek(0)
    return whole


def _read_tarred(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> bytes:
    with suppress(*_DAMAGED):
        if file := archive.extractfile(entry):
            return file.read()
    raise Refused(f"{from_file_name(entry.name)[:100]} is damaged in its archive")
