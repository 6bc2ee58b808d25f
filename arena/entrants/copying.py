"""Deciding which files each submission gets, and copying them into the snapshot."""

import sys
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path

from arena.entrants.folder import MANIFEST, Contents, Outline, outline_of
from arena.entrants.size import TooLarge, is_document, to_leave_out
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
    """What its author wrote, by their paths in the bots folder. An import's starter is not."""
    manifest, start = snapshot.manifest(source.written_digest), f"{source.location}/__init__.py"
    files = {
        name: snapshot.path(each)
        for name, each in manifest.items()
        if name.split("/")[0] == source.location
    }
    if start in files and is_starter(files[start].read_bytes()):
        del files[start]
    return files


def own_hash(manifest: Manifest, location: str) -> str:
    """Of a submission's own files, whatever its folder is called. It is stored with an upload."""
    parts = ((name.partition("/"), each) for name, each in manifest.items())
    return digest_of({rest: each for (top, _, rest), each in parts if top == location})


def within_size(snapshot: Snapshot, source: Source, size_kb: int, with_shared: bool) -> Source:
    """Return the source without the files that `size_kb` leaves out. Raises `Unreadable`."""
    manifest = snapshot.manifest(source.digest)
    names, sizes = {}, {}
    for name, file_hash in manifest.items():
        own_name = name.removeprefix(f"{source.location}/")
        if with_shared or name.split("/")[0] == source.location:
            file = snapshot.path(file_hash)
            names[own_name] = name
            sizes[own_name] = file.stat().st_size
            if own_name == "__init__.py":
                sizes[own_name] = authors_bytes(file.read_bytes())
    try:
        left_out = {names[own_name] for own_name in to_leave_out(sizes, size_kb)}
    except TooLarge as error:
        raise Unreadable(str(error)) from None
    if not left_out:
        return source
    kept = {name: file_hash for name, file_hash in manifest.items() if name not in left_out}
    return _source_with(snapshot, source.location, kept)


def _source_with(snapshot: Snapshot, location: str, files: Manifest) -> Source:
    rest = {name: file_hash for name, file_hash in files.items() if not is_document(name)}
    without_documents = digest_of(rest) if rest != files else ""
    digest = snapshot.add_manifest(files)
    return Source("file", location, digest, digest_without_documents=without_documents)


class Copier:
    """It copies each file or folder once."""

    def __init__(self, launcher: Launcher, hidden: Collection[Path]) -> None:
        self._snapshot, self._confined = launcher.hosting.snapshot, launcher.own_files_only
        self._hidden = hidden
        self.copy, self.outline = cache(self._copy), cache(self._outline)

    def source_of(self, submission: Path, contents: Contents) -> Source:
        """A Python bot gets the shared files too, and outside the sandbox the bots that it imports.

        Raises `Unreadable`.
        """
        entries, files = [submission], dict(self.copy(submission, submission.parent))
        if f"{submission.name}/{MANIFEST}" not in files:
            entries += contents.shared
            if not self._confined:
                self._add_imported(entries, contents)
            for entry in entries[1:]:
                files |= self.copy(entry, contents.folder)
        return _source_with(self._snapshot, submission.name, files)

    def _copy(self, entry: Path, home: Path) -> Manifest:
        """Its files are named by their paths from `home`."""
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
                    hashes[name] = self._snapshot.add_file(original, bool(status.st_mode & 0o100))
        except OSError as error:
            raise Unreadable(f"it cannot be read: {error.strerror}") from None
        return hashes

    def _outline(self, entry: Path, home: Path) -> Outline:
        whole = Outline(set(), set(), set())
        for name, file_hash in self.copy(entry, home).items():
            if name.lower().endswith(".py"):
                part = outline_of(self._snapshot.path(file_hash).read_bytes())
                whole.imports.update(part.imports)
                whole.classes.update(part.classes)
        return whole

    def _add_imported(self, entries: list[Path], contents: Contents) -> None:
        others = {path.stem: path for path in contents.submissions}
        for entry in entries:
            home = entry.parent if entry is entries[0] else contents.folder
            for name in sorted(self.outline(entry, home).imports - sys.stdlib_module_names):
                if name in others and others[name] not in entries:
                    entries.append(others[name])

    def _files(self, path: Path, entry: Path) -> Iterator[Path]:
        real = path.resolve()
        if real in self._hidden:
            return
        if self._confined and not real.is_relative_to(entry):
            link = path.relative_to(entry.parent).as_posix()
            raise Unreadable(f"{link} is a link that leads out of it; the sandbox needs a copy")
        if path.is_dir() and not path.parent.resolve().is_relative_to(real):  # Or it is a loop.
            for inner in sorted(path.iterdir()):
                if not is_clutter(inner):
                    yield from self._files(inner, entry)
        elif path.is_file() or path == entry:
            yield path
