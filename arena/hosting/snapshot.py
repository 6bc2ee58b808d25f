"""The bots' files as they were at the start of a run, so that what is hashed is what plays."""

import hashlib
import io
import json
import os
import shutil
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil

from arena.errors import ArenaError

Manifest = Mapping[str, str]
"""A manifest maps paths in the bots folder to their files' hashes. A program's ends in `x`."""


@dataclass(frozen=True)
class Snapshot:
    """Keeps each file once in a temporary folder, under its hash, with a manifest for each bot."""

    root: Path

    def path(self, file_hash: str) -> Path:
        return self.root / file_hash

    def add_file(self, original: IO[bytes], runnable: bool) -> str:
        """Copy a file in, and return its hash."""
        try:
            with tempfile.NamedTemporaryFile(dir=self.root, delete=False) as copy:
                shutil.copyfileobj(original, copy)
            file_hash = hash_of(Path(copy.name))
            if runnable:
                file_hash += "x"
            Path(copy.name).replace(self.path(file_hash))
        except OSError as error:  # Our trouble, and no reason to leave a bot out.
            raise ArenaError(f"The bots cannot be copied to {self.root}: {error}.") from None
        stamp(self.path(file_hash), file_hash, writable=sys.platform == "win32")
        return file_hash

    def add_manifest(self, manifest: Manifest) -> str:
        """Keep a list of files that are already here, and return its digest."""
        digest = digest_of(manifest)
        (self.root / f"{digest}.json").write_text(json.dumps(manifest), encoding="ascii")
        return digest

    def manifest(self, digest: str) -> Manifest:
        """Return the paths and hashes of the files of the bot that has this digest."""
        return dict(json.loads((self.root / f"{digest}.json").read_bytes()))

    def take(self, other: "Snapshot", digest: str) -> None:
        """Add a bot's files from another snapshot on this machine."""
        manifest = other.manifest(digest)
        for file_hash in manifest.values():
            if not self.path(file_hash).exists():
                shutil.copy2(other.path(file_hash), self.path(file_hash))
        self.add_manifest(manifest)

    def keep_only(self, digests: Iterable[str]) -> None:
        """Remove every file but these bots'."""
        wanted: set[str] = set()
        for digest in digests:
            for part in self.parts_of(digest):
                wanted.update(part)
        for path in self.root.iterdir():
            if path.name not in wanted:
                path.unlink()

    def parts_of(self, digest: str) -> list[tuple[str, ...]]:
        """Group a bot's files for sending. A large file goes alone, so it is sent only once."""
        manifest_and_small = [f"{digest}.json"]
        large_parts: list[tuple[str, ...]] = []
        for file_hash in sorted(set(self.manifest(digest).values())):
            if self.path(file_hash).stat().st_size > 100_000:
                large_parts.append((file_hash,))
            else:
                manifest_and_small.append(file_hash)
        return [tuple(manifest_and_small), *large_parts]

    def pack(self, names: Iterable[str]) -> bytes:
        """Return these files of the snapshot as a zip archive, for `unpack` on another machine."""
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name in names:
                archive.write(self.root / name, name)
        return packed.getvalue()

    def unpack(self, packed: bytes) -> None:
        """Add what another machine's snapshot packed."""
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            for name in archive.namelist():
                if not self.path(name).exists():
                    file = Path(archive.extract(name, self.root))
                    stamp(file, name, writable=sys.platform == "win32")


def digest_of(manifest: Manifest) -> str:
    """Return a manifest's digest. Seasons know a bot's version by it, so the formula must stay."""
    return hashlib.sha256(ascii(sorted(manifest.items())).encode()).hexdigest()[:32]


def hash_of(file: Path) -> str:
    with file.open("rb") as contents:
        return hashlib.file_digest(contents, "sha256").hexdigest()


def stamp(file: Path, file_hash: str, writable: bool) -> None:
    """Give a file its mode, and a time in the past, so that any writing to it shows."""
    mode = 0o555 if file_hash.endswith("x") else 0o444
    if writable:
        mode |= 0o200
    file.chmod(mode)
    past = _time_of(file_hash)
    os.utime(file, (past, past))


def has_stamp(file: Path, file_hash: str) -> bool:
    """Whether a read-only file is as `stamp` left it."""
    status = file.stat()
    return status.st_mtime == _time_of(file_hash) and not status.st_mode & 0o222


def _time_of(file_hash: str) -> int:
    """Return the time that `stamp` gives a file. It is long past, and follows from the hash."""
    # It is even, since some file systems keep times only to two seconds.
    return 10**9 + 2 * int(file_hash[:7], 16)


@contextmanager
def temporary_snapshot() -> Iterator[Snapshot]:
    """Make an empty snapshot, and afterwards remove it with all that was made in its folder."""
    _clear_abandoned_folders()
    with tempfile.TemporaryDirectory(
        prefix=f"arena-run-{os.getpid()}-", ignore_cleanup_errors=True
    ) as folder:
        yield Snapshot(Path(folder).resolve())


def _clear_abandoned_folders() -> None:
    """Remove the folders of runs that were killed, and so could not remove their own."""
    for folder in Path(tempfile.gettempdir()).glob("arena-run-*-*"):
        with suppress(OSError, ValueError, OverflowError):
            owner = int(folder.name.split("-")[2])
            # A run in another container may share this folder, but not our process ids.
            if not psutil.pid_exists(owner) and folder.stat().st_mtime < time.time() - 3600:
                shutil.rmtree(folder)
