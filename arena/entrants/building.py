"""Building a program in another language, once for each version of its files."""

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
from arena.solver.cache import cache_dir
from arena.text import fingerprint

MAX_BYTES = 200_000_000
_CACHE_BYTES = 1_000_000_000


def built(launcher: Launcher, source: Source, command: list[str]) -> Source:
    """The source with the files that its build leaves. Raises `BotProcessFailed`."""
    key = fingerprint(source.digest, launcher.hosting.isolation.value, platform.platform())
    kept = cache_dir() / "builds" / f"{key}.zip"
    try:
        digest = _add_files(launcher, source, kept.read_bytes())
        kept.touch()
    except (OSError, BotProcessFailed):
        packed = _build(launcher, source, command)
        digest = _add_files(launcher, source, packed)
        with suppress(OSError):  # It is then built again next time.
            _keep(kept, packed)
    return replace(source, digest=digest, unbuilt_digest=source.digest)


def _build(launcher: Launcher, source: Source, command: list[str]) -> bytes:
    words = (*python_command("hosting.inside.builder"), *command)
    channel, answer = launcher.start_program(replace(source, command=words)), bytearray()

    def take(received: bytes) -> tuple[bool | None, bytes]:
        answer.extend(received)
        if len(answer) < HEAD.size:
            return None, b""
        size = HEAD.unpack_from(answer)[1]
        if size > MAX_BYTES:
            raise BotProcessFailed(_too_large())
        return len(answer) >= HEAD.size + size or None, b""

    try:
        channel.exchange(b"", take, channel.limits.load_seconds)
    except BotProcessFailed as failure:
        fault = failure.fault
        raise BotProcessFailed(replace(fault, message=f"its build {fault.message}")) from None
    finally:
        channel.close()
    status = HEAD.unpack_from(answer)[0]
    if status:
        lines = channel.log.strip().splitlines() or [""]
        cause = next((line for line in lines if "error" in line.lower()), lines[-1])[:200]
        message = f"its build failed with status {status}: {cause}".removesuffix(": ")
        raise BotProcessFailed(Fault(EXCEPTION, message, traceback=channel.log[:MAX_TRACEBACK]))
    return bytes(answer[HEAD.size :])


def _add_files(launcher: Launcher, source: Source, packed: bytes) -> str:
    """The archive comes from the bot's own process, so nothing in it is taken on trust."""
    snapshot, manifest = launcher.hosting.snapshot, {}
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise BotProcessFailed(_too_large())
            for entry in archive.infolist():
                path = PurePosixPath(source.location, entry.filename)
                is_inside = path.parts[0] == source.location and ".." not in path.parts
                if not is_inside or entry.compress_type or "\\" in entry.filename:
                    raise ValueError
                data = io.BytesIO(archive.read(entry))
                manifest[str(path)] = snapshot.add_file(
                    data, bool(entry.external_attr >> 16 & 0o100)
                )
            folders = {str(up) for name in manifest for up in PurePosixPath(name).parents}
            if folders & manifest.keys() or not manifest:
                raise ValueError
    except (zipfile.BadZipFile, ValueError, EOFError, RuntimeError):
        raise BotProcessFailed(
            Fault(EXCEPTION, "its build left files that cannot be read")
        ) from None
    return snapshot.add_manifest(manifest)


def _too_large() -> Fault:
    return Fault(EXCEPTION, f"its build left more than {MAX_BYTES // 10**6} MB")


def _keep(path: Path, packed: bytes) -> None:
    """A half-written file is found out when it is read. The least recently used go first."""
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    path.write_bytes(packed)
    size = 0
    for each in sorted(path.parent.glob("*.zip"), key=lambda file: -file.stat().st_mtime):
        size += each.stat().st_size
        if size > _CACHE_BYTES:
            each.unlink()
