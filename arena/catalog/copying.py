"""Deciding which files each submission gets, and copying them into the snapshot."""

import re
import sys
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path, PurePosixPath

from arena.catalog.folder import MANIFEST, Contents, Names, is_clutter, read_names
from arena.hosting.entrant import Source
from arena.hosting.launchers import Launcher
from arena.hosting.snapshot import Manifest, digest_of

MAX_FILES = 20_000
MAX_BYTES = 4 * 10**9

_DOCUMENT = re.compile(
    r"(readme|licen[cs]e|changelog)(\.txt)?"
    r"|.*\.(md|markdown|rst|pdf|docx?|odt|rtf|pptx?|tex|html?|png|jpe?g|gif|svg)",
    re.IGNORECASE,
)
_LISTS_A_FOLDER = re.compile(rb"\b(listdir|scandir|iterdir|[ri]?glob|walk)\(")
_SEARCHED_BYTES = 2_000_000


class Unreadable(Exception):
    """A submission cannot be copied. The message says why."""


class Copier:
    """Each submission gets its own files, the shared ones and the bots that it imports."""

    def __init__(self, launcher: Launcher, hidden: Collection[Path], mentions: str | None) -> None:
        """With `mentions`, a bot gets only the documents that its files or that text point to."""
        self._snapshot, self._confined = launcher.hosting.snapshot, launcher.own_files_only
        self._hidden, self._mentions = hidden, mentions
        self.copy, self.names_in = cache(self._copy), cache(self._names_in)
        self._points_to = cache(self._file_points_to)

    def source_of(self, submission: Path, contents: Contents) -> Source:
        """Raises `Unreadable`."""
        entries = [submission]
        is_program = f"{submission.name}/{MANIFEST}" in self.copy(submission)
        if not is_program:
            entries += contents.shared
            if not self._confined:
                self._add_imported(entries, {path.stem: path for path in contents.submissions})
        files = {name: sha for entry in entries for name, sha in self.copy(entry).items()}
        used = files if is_program else self._without_unused_documents(files)
        whole = digest_of(files) if used != files else ""
        digest = self._snapshot.add_manifest(used)
        return Source("file", submission.name, digest, digest_with_documents=whole)

    def _without_unused_documents(self, files: Manifest) -> Manifest:
        """Adding a README must not change any bot. What is left out cannot decide a match."""
        if self._mentions is None:
            return files
        paths = {name: PurePosixPath(name) for name in files}
        documents = {name for name, path in paths.items() if _DOCUMENT.fullmatch(path.name)}
        others = {name: sha for name, sha in files.items() if name not in documents}
        return others | {
            name: files[name]
            for name in documents
            if paths[name].name in self._mentions
            or any(self._points_to(sha, paths[name]) for sha in others.values())
        }

    def _file_points_to(self, file_hash: str, document: PurePosixPath) -> bool:
        """In doubt it does: by the name, by the suffix alone, or by listing a folder."""
        with self._snapshot.path(file_hash).open("rb") as file:
            text = file.read(_SEARCHED_BYTES)
        if b"\0" in text:  # Weights and the like hold any three letters by chance.
            return False
        # Much data is in .txt files, so that suffix alone does not point to README.txt.
        suffix = document.suffix[1:] if document.suffix != ".txt" else ""
        name, stem, suffix = map(re.escape, (document.name, document.stem, suffix))
        signs = f"{name}|['\"]{stem}" + (f"|[.'\"]{suffix}['\"]" if suffix else "")
        named = re.search(signs.encode(errors="surrogateescape"), text)
        return bool(named or _LISTS_A_FOLDER.search(text))

    def _copy(self, entry: Path) -> Manifest:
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
                    name = file.relative_to(entry.parent).as_posix()
                    hashes[name] = self._snapshot.add_file(original, bool(status.st_mode & 0o100))
        except OSError as error:
            raise Unreadable(f"it cannot be read: {error.strerror}") from None
        return hashes

    def _names_in(self, entry: Path) -> Names:
        code = (sha for name, sha in self.copy(entry).items() if name.lower().endswith(".py"))
        found = [read_names(self._snapshot.path(sha).read_bytes()) for sha in code]
        return (
            {name for imported, _ in found for name in imported},
            {name for _, classes in found for name in classes},
        )

    def _add_imported(self, entries: list[Path], others: dict[str, Path]) -> None:
        for entry in entries:
            for name in sorted(self.names_in(entry)[0] - sys.stdlib_module_names):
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
