"""Copying the bots' files at the start of a run, so that what is hashed is what plays."""

import hashlib
import os
import shutil
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from arena.catalog.folder import MANIFEST, is_clutter, read_names
from arena.errors import ArenaError
from arena.hosting.launchers import Host

MAX_FILES = 20_000
MAX_BYTES = 4 * 10**9

_LINKED_FROM_BYTES = 2**20


class Unreadable(Exception):
    """A submission cannot be copied. The message says why."""


class Snapshots:
    """Gives each submission a folder with its own files, the shared ones and what it imports."""

    def __init__(self, host: Host, folder: Path, hidden: Collection[Path]) -> None:
        self._host, self._folder, self._hidden = host, folder, hidden
        self._staging = host.snapshot(f"staging-{os.urandom(4).hex()}")
        self._copied: dict[Path, dict[str, str]] = {}
        self._names: dict[Path, tuple[set[str], set[str]]] = {}

    def copy(self, entry: Path) -> dict[str, str]:
        """Stage one entry of the bots folder, once. Returns its files with their hashes."""
        if entry not in self._copied:
            hashes: dict[str, str] = {}
            size = 0
            try:
                for file in self._files(entry, entry):
                    size += file.stat().st_size
                    if len(hashes) >= MAX_FILES or size > MAX_BYTES:
                        raise Unreadable(f"it holds more than {MAX_FILES:,} files or 4 GB")
                    name = file.relative_to(self._folder).as_posix()
                    hashes[name] = self._stage(file, name)
            except OSError as error:
                raise Unreadable(f"it cannot be read: {error.strerror}") from None
            self._copied[entry] = hashes
        return self._copied[entry]

    def names_in(self, entry: Path) -> tuple[set[str], set[str]]:
        """The modules that an entry imports and the classes that it defines."""
        if entry not in self._names:
            files = (name for name in self.copy(entry) if name.lower().endswith(".py"))
            found = [read_names((self._staging / name).read_bytes()) for name in files]
            self._names[entry] = (
                {name for imported, _ in found for name in imported},
                {name for _, classes in found for name in classes},
            )
        return self._names[entry]

    def take(self, submission: Path, shared: list[Path], others: Iterable[Path]) -> str:
        """Build the submission's snapshot and return its digest."""
        entries = [submission]
        if f"{submission.name}/{MANIFEST}" not in self.copy(submission):
            entries += shared
            if self._host.isolation != "sandbox":
                self._add_imported(entries, {path.stem: path for path in others})
        hashes = {name: sha for entry in entries for name, sha in self.copy(entry).items()}
        digest = hashlib.sha256(ascii(sorted(hashes.items())).encode()).hexdigest()[:32]
        if not (snapshot := self._host.snapshot(digest)).exists():
            for name in hashes:
                _share(self._staging / name, place(snapshot, name))
        return digest

    def _add_imported(self, entries: list[Path], others: dict[str, Path]) -> None:
        for entry in entries:
            for name in sorted(self.names_in(entry)[0] - sys.stdlib_module_names):
                if name in others and others[name] not in entries:
                    entries.append(others[name])

    def _files(self, path: Path, entry: Path) -> Iterator[Path]:
        real = path.resolve()
        if real in self._hidden:
            return
        if self._host.isolation == "sandbox" and not real.is_relative_to(entry):
            link = path.relative_to(self._folder).as_posix()
            raise Unreadable(f"{link} is a link that leads out of it; the sandbox needs a copy")
        if path.is_dir() and not path.parent.resolve().is_relative_to(real):  # Or it is a loop.
            for inner in sorted(path.iterdir()):
                if not is_clutter(inner):
                    yield from self._files(inner, entry)
        elif path.is_file() or path == entry:
            yield path

    def _stage(self, file: Path, name: str) -> str:
        if not file.is_file():
            raise Unreadable("it is not an ordinary file")
        copy, runnable = self._staging / name, bool(file.stat().st_mode & 0o100)
        with file.open("rb") as original:
            try:
                copy.parent.mkdir(parents=True, exist_ok=True)
                with copy.open("wb") as duplicate:
                    shutil.copyfileobj(original, duplicate)
            except OSError as error:  # Our trouble, and no reason to leave a bot out.
                raise ArenaError(
                    f"The bots cannot be copied to {copy}: {error.strerror}."
                ) from None
        if sys.platform != "win32":  # Windows could not delete it afterwards.
            copy.chmod(0o555 if runnable else 0o444)
        with copy.open("rb") as duplicate:
            return hashlib.file_digest(duplicate, "sha256").hexdigest() + ("x" if runnable else "")


def place(snapshot: Path, name: str) -> Path:
    """The path for a file, in folders that the sandbox's user can enter whatever the umask."""
    file = snapshot / name
    file.parent.mkdir(parents=True, exist_ok=True)
    for folder in file.parents[: len(Path(name).parts)]:
        folder.chmod(0o755)
    return file


def _share(staged: Path, file: Path) -> None:
    if staged.stat().st_size >= _LINKED_FROM_BYTES:  # 500 bots need not mean 500 copies of a table.
        with suppress(OSError):
            file.hardlink_to(staged)
            return
    shutil.copy(staged, file)
