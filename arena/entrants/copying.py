"""This module decides which files each submission gets, and copies them into the snapshot."""

import sys
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path

from arena.entrants.folder import MANIFEST, Contents, Outline, outline_of
from arena.entrants.size import is_document, to_leave_out
from arena.entrants.starter import authors_bytes, is_starter
from arena.files import is_clutter
from arena.game.entrant import Source
from arena.hosting.launchers import Launcher
from arena.hosting.snapshot import Manifest, Snapshot, digest_of

MAX_FILES = 20_000
MAX_BYTES = 4 * 10**9


class Unreadable(Exception):
    """A submission cannot be copied. The message says why."""


def own_files(snapshot: Snapshot, source: Source) -> dict[str, Path]:
    """Return the files that a submission's author wrote, by their paths in the bots folder.

    The starter that an import added is not among them.
    """
    files = {
        name: snapshot.path(file_hash)
        for name, file_hash in snapshot.manifest(source.written_digest).items()
        if name.split("/")[0] == source.location
    }
    init = f"{source.location}/__init__.py"
    if init in files and is_starter(files[init].read_bytes()):
        del files[init]
    return files


def own_hash(manifest: Manifest, location: str) -> str:
    """Hash a submission's own files, whatever its folder is called. An upload stores this hash."""
    return digest_of(own_manifest(manifest, location))


def own_manifest(manifest: Manifest, location: str) -> dict[str, str]:
    """Return the hash of each of a submission's own files, by its path inside the submission."""
    files = {}
    for name, file_hash in manifest.items():
        top, _, path_inside = name.partition("/")
        if top == location:
            files[path_inside] = file_hash
    return files


def within_size(snapshot: Snapshot, source: Source, size_kb: int, with_shared: bool) -> Source:
    """Return the source without the files that `size_kb` leaves out. Raises `TooLarge`.

    With `with_shared`, the helpers and data from outside the submission count too.
    """
    manifest = snapshot.manifest(source.digest)
    names = {}
    sizes = {}
    for name, file_hash in manifest.items():
        own_name = name.removeprefix(f"{source.location}/")
        if with_shared or name.split("/")[0] == source.location:
            file = snapshot.path(file_hash)
            names[own_name] = name
            sizes[own_name] = file.stat().st_size
            if own_name == "__init__.py":
                sizes[own_name] = authors_bytes(file.read_bytes())
    left_out = {names[own_name] for own_name in to_leave_out(sizes, size_kb)}
    if not left_out:
        return source
    kept = {name: file_hash for name, file_hash in manifest.items() if name not in left_out}
    return _source_with(snapshot, source.location, kept)


def _source_with(snapshot: Snapshot, location: str, files: Manifest) -> Source:
    """Add a manifest of these files to the snapshot, and return the source that has them."""
    rest = {name: file_hash for name, file_hash in files.items() if not is_document(name)}
    without_documents = digest_of(rest) if rest != files else ""
    digest = snapshot.add_manifest(files)
    return Source("file", location, digest, digest_without_documents=without_documents)


class Copier:
    """A copier copies submissions into the snapshot, and reads each file or folder only once."""

    def __init__(self, launcher: Launcher, hidden: Collection[Path]) -> None:
        self._snapshot = launcher.hosting.snapshot
        self._confined = launcher.own_files_only
        self._hidden = hidden
        self.copy = cache(self._copy)
        self.outline = cache(self._outline)

    def source_of(self, submission: Path, contents: Contents) -> Source:
        """Copy a submission with all that it needs, and return its source. Raises `Unreadable`.

        A Python bot gets the shared files too. Outside the sandbox, it also gets the bots that it
        imports.
        """
        files = dict(self.copy(submission, submission.parent))
        is_program = f"{submission.name}/{MANIFEST}" in files
        if not is_program:
            entries = [submission, *contents.shared]
            if not self._confined:
                self._add_imported(entries, contents)
            for entry in entries[1:]:
                files |= self.copy(entry, contents.folder)
        return _source_with(self._snapshot, submission.name, files)

    def _copy(self, entry: Path, home: Path) -> Manifest:
        """Copy a file or a folder, and return each file's hash by its path from `home`."""
        hashes: dict[str, str] = {}
        size = 0
        try:
            for file in self._files(entry, entry):
                status = file.stat()
                size += status.st_size
                if len(hashes) >= MAX_FILES or size > MAX_BYTES:
                    raise Unreadable(f"it holds more than {MAX_FILES:,} files or 4 GB")
                if not file.is_file():
                    raise Unreadable("it is not an ordinary file")
                with file.open("rb") as original:
                    name = file.relative_to(home).as_posix()
                    is_runnable = bool(status.st_mode & 0o100)
                    hashes[name] = self._snapshot.add_file(original, is_runnable)
        except OSError as error:
            raise Unreadable(f"it cannot be read: {error.strerror}") from None
        return hashes

    def _outline(self, entry: Path, home: Path) -> Outline:
        """Gather the imports and the classes of all the Python files in a file or a folder."""
        whole = Outline(set(), set(), set())
        for name, file_hash in self.copy(entry, home).items():
            if name.lower().endswith(".py"):
                part = outline_of(self._snapshot.path(file_hash).read_bytes())
                whole.imports.update(part.imports)
                whole.classes.update(part.classes)
        return whole

    def _add_imported(self, entries: list[Path], contents: Contents) -> None:
        """Append the submissions that `entries` import, and those that these import in turn."""
        others = {path.stem: path for path in contents.submissions}
        for entry in entries:
            home = entry.parent if entry is entries[0] else contents.folder
            imports = self.outline(entry, home).imports
            for name in sorted(imports - sys.stdlib_module_names):
                if name in others and others[name] not in entries:
                    entries.append(others[name])

    def _files(self, path: Path, entry: Path) -> Iterator[Path]:
        """Yield the files at or below `path`, which is a part of `entry`.

        Hidden paths and clutter are passed over, and so is a link back to a folder above it.
        """
        real = path.resolve()
        if real in self._hidden:
            return
        if self._confined and not real.is_relative_to(entry):
            link = path.relative_to(entry.parent).as_posix()
            raise Unreadable(f"{link} is a link that leads out of it; the sandbox needs a copy")
        if path.is_dir() and not path.parent.resolve().is_relative_to(real):
            for inner in sorted(path.iterdir()):
                if not is_clutter(inner):
                    yield from self._files(inner, entry)
        elif path.is_file() or path == entry:
            yield path
