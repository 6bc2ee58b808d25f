"""This module builds a program in another language, once for each version of its files."""

import io
import platform
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from arena.game.entrant import Source
from arena.game.faults import EXCEPTION, MAX_TRACEBACK, Fault
from arena.hosting.failures import BotProcessFailed
from arena.hosting.inside.builder import HEAD
from arena.hosting.launchers import Launcher
from arena.hosting.process import python_command
from arena.hosting.snapshot import Manifest, Snapshot
from arena.solver.cache import cache_dir
from arena.text import fingerprint

MAX_BYTES = 200_000_000
_CACHE_BYTES = 1_000_000_000


def built(launcher: Launcher, source: Source, command: list[str]) -> Source:
    """Build a program or take its build from the cache, and return a source with the result.

    Raises `BotProcessFailed`.
    """
    key = fingerprint(source.digest, launcher.hosting.isolation.value, platform.platform())
    cached = cache_dir() / "builds" / f"{key}.zip"
    try:
        digest = _add_files(launcher, source, cached.read_bytes())
        cached.touch()
    except (OSError, BotProcessFailed):
        packed = _build(launcher, source, command)
        digest = _add_files(launcher, source, packed)
        with suppress(OSError):  # It is then built again next time.
            _save_in_cache(cached, packed)
    return replace(source, digest=digest, unbuilt_digest=source.digest)


def _build(launcher: Launcher, source: Source, command: list[str]) -> bytes:
    """Run the build in a bot's process, and return a zip archive of the files that it leaves."""
    words = (*python_command("hosting.inside.builder"), *command)
    channel = launcher.start_program(replace(source, command=words))
    answer = bytearray()

    def take(received: bytes) -> tuple[bool | None, bytes]:
        """Add to the answer. The first value is True once it is whole, and None until then."""
        answer.extend(received)
        if len(answer) < HEAD.size:
            return None, b""
        size = HEAD.unpack_from(answer)[1]
        if size > MAX_BYTES:
            raise BotProcessFailed(_too_large())
        if len(answer) < HEAD.size + size:
            return None, b""
        return True, b""

    try:
        channel.exchange(b"", take, channel.limits.load_seconds)
    except BotProcessFailed as failure:
        fault = failure.fault
        raise BotProcessFailed(replace(fault, message=f"its build {fault.message}")) from None
    finally:
        channel.close()
    status = HEAD.unpack_from(answer)[0]
    if status:
        cause = _likely_cause(channel.log)[:200]
        message = f"its build failed with status {status}: {cause}".removesuffix(": ")
        raise BotProcessFailed(Fault(EXCEPTION, message, traceback=channel.log[:MAX_TRACEBACK]))
    return bytes(answer[HEAD.size :])


def _likely_cause(log: str) -> str:
    """Return the first line of a build's log that mentions an error, or else its last line."""
    lines = log.strip().splitlines()
    for line in lines:
        if "error" in line.lower():
            return line
    return lines[-1] if lines else ""


def _add_files(launcher: Launcher, source: Source, packed: bytes) -> str:
    """Add the files of a build's archive to the snapshot, and return their manifest's digest.

    The archive comes from the bot's own process, so nothing in it is taken on trust.
    """
    snapshot = launcher.hosting.snapshot
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            manifest = _unpack(archive, source.location, snapshot)
    except (zipfile.BadZipFile, ValueError, EOFError, RuntimeError):
        fault = Fault(EXCEPTION, "its build left files that cannot be read")
        raise BotProcessFailed(fault) from None
    return snapshot.add_manifest(manifest)


def _unpack(archive: zipfile.ZipFile, location: str, snapshot: Snapshot) -> Manifest:
    """Copy the files of a build's archive into the snapshot, and return their manifest.

    Raises `ValueError` at an archive that Arena's builder would not have written.
    """
    if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
        raise BotProcessFailed(_too_large())
    manifest = {}
    for entry in archive.infolist():
        path = PurePosixPath(location, entry.filename)
        is_inside = path.parts[0] == location and ".." not in path.parts
        if not is_inside or entry.compress_type or "\\" in entry.filename:
            raise ValueError
        # A zip keeps a file's Unix mode in the upper 16 bits.
        mode = entry.external_attr >> 16
        is_runnable = bool(mode & 0o100)
        manifest[str(path)] = snapshot.add_file(io.BytesIO(archive.read(entry)), is_runnable)
    folders = {str(folder) for name in manifest for folder in PurePosixPath(name).parents}
    has_file_that_is_a_folder = not folders.isdisjoint(manifest)
    if has_file_that_is_a_folder or not manifest:
        raise ValueError
    return manifest


def _too_large() -> Fault:
    return Fault(EXCEPTION, f"its build left more than {MAX_BYTES // 10**6} MB")


def _save_in_cache(path: Path, packed: bytes) -> None:
    """Save a build, and delete the least recently used ones if the cache is then too large.

    A half-written file does no harm, since it is found out when it is read.
    """
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    path.write_bytes(packed)
    newest_first = sorted(path.parent.glob("*.zip"), key=lambda file: -file.stat().st_mtime)
    size = 0
    for build in newest_first:
        size += build.stat().st_size
        if size > _CACHE_BYTES:
            build.unlink()
