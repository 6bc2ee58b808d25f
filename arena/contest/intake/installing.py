"""Putting submissions in the bots folder, so that nothing is lost whichever step fails."""

import glob
import itertools
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from arena.config.people import (
    MOVING,
    Imported,
    People,
    Person,
    folder_for,
    importing_lock,
    read_imports,
    write_imports,
)
from arena.contest.intake.files import Refused, in_folder
from arena.contest.intake.submission import Submission
from arena.files import shown
from arena.store.store import timestamp
from arena.text import file_name, fold, unused_name

REPLACED = ".replaced"
"""In the bots folder: all that an import or an upload has taken the place of."""

_OWNER_ONLY = 0o700 if os.name == "posix" else 0o777
"""Other users may be classmates. On Windows, 0o700 would shut out the folder's usual readers."""


class Shelf:
    """The bots folder, while nobody else changes or copies it."""

    def __init__(self, folder: Path, people: People) -> None:
        self.folder, self.imported = folder, People.of(people.roster, read_imports(folder)).imported
        self._taken = {fold(each.folder) for each in self.imported.values()}
        self._saved = msgspec.to_builtins(self.imported)

    def entry(self, person: Person) -> Imported:
        """To be changed in place."""
        found = self.imported.setdefault(fold(person.id), Imported(person.id, person.name))
        found.id, found.name = person.id, person.name
        return found

    def save(self) -> None:
        if self._saved != (now := msgspec.to_builtins(self.imported)):
            write_imports(self.folder, self.imported)
            self._saved = now

    def has(self, entry: Imported) -> bool:
        return bool(entry.folder) and self.path_of(entry).exists()

    def path_of(self, entry: Imported) -> Path:
        return self.folder / file_name(entry.folder)

    def name_folder(self, person: Person) -> None:
        """Save before it is filled, so that after a kill no folder is without its owner."""
        entry = self.entry(person)
        if not entry.folder:
            name = unused_name(folder_for(person), self._taken)
            for path in (self.folder / file_name(name), self.folder / file_name(f"{name}.py")):
                if path.exists():
                    there = f"{self.folder.name}/{path.name}"
                    raise Refused(f"{there} is there already, and was not imported. Move it away")
            entry.folder = name

    def put(self, entry: Imported, staged: Path) -> Path | None:
        """Returns where the earlier submission is kept, if there was one. Raises `Refused`."""
        kept = self._move_in(entry, staged)
        entry.changed = timestamp()
        return kept

    def _move_in(self, entry: Imported, staged: Path) -> Path | None:
        path, waiting = self.path_of(entry), self.folder / MOVING / file_name(entry.folder)
        try:
            if not path.exists():
                staged.rename(path)
                return None
            if waiting.exists():  # An import was killed just as it was to keep it.
                self.set_aside(waiting)
            waiting.parent.mkdir(_OWNER_ONLY, exist_ok=True)
            path.rename(waiting)
            try:
                staged.rename(path)
            except BaseException:
                with suppress(OSError):  # Or else the next command puts it back.
                    waiting.rename(path)
                raise
        except OSError as error:
            raise Refused(f"{shown(path)} cannot be replaced: {error.strerror}") from None
        with suppress(OSError):
            waiting = self.set_aside(waiting)
            (self.folder / MOVING).rmdir()
        return waiting

    def set_aside(self, path: Path) -> Path:
        """Under the time at which it was replaced."""
        (self.folder / REPLACED).mkdir(_OWNER_ONLY, exist_ok=True)
        now = f"{datetime.now(UTC):%Y%m%d-%H%M%S}"
        places = (self.folder / REPLACED / (f"{now}-{n}" if n else now) for n in itertools.count())
        kept = next(each for each in places if not (each / path.name).exists())
        kept.mkdir(exist_ok=True)
        return path.rename(kept / path.name)

    def take_back(self, entry: Imported) -> None:
        """Someone else's upload was taken for this person's. Whatever it replaced plays again."""
        earlier = sorted((self.folder / REPLACED).glob(f"*/{glob.escape(file_name(entry.folder))}"))
        self.set_aside(self.path_of(entry))
        if earlier:
            earlier[-1].rename(self.path_of(entry))
        entry.upload, entry.plays, entry.late, entry.changed = "", "", False, timestamp()


@contextmanager
def open_shelf(folder: Path, people: People) -> Iterator[Shelf]:
    """What is remembered is read anew, since the site may be taking uploads meanwhile."""
    folder.mkdir(parents=True, exist_ok=True)
    with importing_lock(folder, to_write=True):
        shelf = Shelf(folder, people)
        yield shelf
        shelf.save()


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """A hidden place in the bots folder, where submissions are written before they are moved in."""
    path = folder / f".importing-{secrets.token_hex(4)}"
    path.mkdir(parents=True)
    try:
        yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)


def stage(submission: Submission, within: Path) -> Path:
    """Raises `Refused`."""
    path = within / secrets.token_hex(6)
    path.mkdir(_OWNER_ONLY)
    submission.write(path)
    return path


def have_same_files(one: Path, other: Path) -> bool:
    """Links and what cannot be read count as different."""
    with suppress(Refused, OSError):
        files, others = in_folder(one), in_folder(other)
        return len(files) == len(others) and all(
            (a.parts, a.runnable, a.is_link) == (b.parts, b.runnable, False)
            and a.read() == b.read()
            for a, b in zip(files, others)
        )
    return False
