"""A bots folder and its list of hand-ins are changed together, or not at all.

One command at a time holds the folder's lock. It writes new code in a scratch folder, and notes
each rename in a journal before it makes it. Replacing the list is the last step. If the command is
killed before that step, the next command undoes the renames.
"""

import itertools
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from arena.config.course.hand_ins.file import as_text
from arena.config.course.hand_ins.records import EDITED, REPLACED, Imports
from arena.config.marks import IMPORTS, SCRATCH
from arena.files import write_file
from arena.text import fingerprint

OWNER_ONLY = 0o700 if os.name == "posix" else 0o777
"""Other users may be classmates. On Windows, 0o700 would shut out the folder's usual readers."""

_LOCK = ".importing.lock"
_JOURNAL = "journal"
_WAITING = ".moving"
"""Release 0.2.0 kept a submission here for the instant that another took its place."""


class Change:
    """One command's change to a bots folder, which has no effect unless it is saved."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._scratch = folder / SCRATCH
        self._numbers = itertools.count()

    def new_folder(self) -> Path:
        """Make an empty folder in which code can be written before it is moved in."""
        path = self._scratch / str(next(self._numbers))
        self._scratch.mkdir(OWNER_ONLY, exist_ok=True)
        path.mkdir(OWNER_ONLY)
        return path

    def move(self, source: Path, target: Path) -> None:
        """Rename a file or a folder, after noting that in the journal so that it can be undone."""
        journal = self._scratch / _JOURNAL
        if not journal.exists():
            # The list's hash comes first. If it differs later, the change was saved.
            write_file(journal, f"{_hash_of_list(self._folder)}\n".encode(), private=True)
        both = [path.relative_to(self._folder).as_posix() for path in (source, target)]
        with journal.open("a", encoding="ascii") as lines:
            lines.write(json.dumps(both) + "\n")
        source.rename(target)

    def keep(self, path: Path) -> Path:
        """Move code to `.replaced`, and return where it now lies."""
        kept = _place_to_keep(self._folder / REPLACED, path.name)
        self.move(path, kept)
        return kept

    def keep_copy(self, path: Path) -> None:
        """Copy a hand edit to `.edited`, so that the next edit cannot lose it."""
        copy = self.new_folder() / path.name
        with suppress(OSError):  # What cannot be read cannot play either.
            if path.is_dir():
                shutil.copytree(path, copy, symlinks=True, ignore=shutil.ignore_patterns(".*"))
            else:
                shutil.copy2(path, copy)
            self.move(copy, _place_to_keep(self._folder / EDITED, path.name))

    def save(self, imports: Imports) -> None:
        """Write the list of hand-ins if it has changed, which makes this change's moves final."""
        text = as_text(imports).encode()
        file = self._folder / IMPORTS
        if not file.exists() or file.read_bytes() != text:
            write_file(self._scratch / IMPORTS, text, private=True)
            (self._scratch / IMPORTS).replace(file)


@contextmanager
def changing(folder: Path) -> Iterator[Change]:
    """Lock a bots folder and yield a `Change`, whose moves are undone unless it is saved.

    Raises `OSError` if the folder cannot be written.
    """
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with _locked(folder):
            try:
                yield Change(folder)
            finally:
                _clear_up(folder)
    finally:
        if not (folder / IMPORTS).exists():  # The folder is left as it was found.
            with suppress(OSError):
                (folder / _LOCK).unlink()


@contextmanager
def unchanging(folder: Path | None) -> Iterator[None]:
    """Keep imports and uploads from changing a bots folder while it is being read."""
    with ExitStack() as held:
        if folder and ((folder / IMPORTS).exists() or (folder / SCRATCH).exists()):
            with suppress(OSError):  # Nobody imports to a folder that cannot be written.
                held.enter_context(_locked(folder))
        yield


def undo_killed_change(folder: Path | None) -> None:
    """Clear up after a command that was killed. One that is still at work is left alone."""
    with suppress(OSError):  # The lock's Timeout is an OSError too.
        if folder and _left_behind(folder):
            with _locked(folder, seconds=0):
                pass  # Taking the lock has cleared up.


@contextmanager
def _locked(folder: Path, seconds: float = -1) -> Iterator[None]:
    """Hold a bots folder's lock, and first clear up after any command that was killed.

    It waits for the lock for `seconds`, or for ever if that is negative.
    """
    from filelock import FileLock

    with FileLock(folder / _LOCK, timeout=seconds):
        _clear_up(folder)
        yield


def _left_behind(folder: Path) -> list[Path]:
    """List the scratch folders that changes have left in a bots folder.

    There may be several, since release 0.2.0 gave each a name of its own.
    """
    patterns = (SCRATCH, f"{SCRATCH}-*", _WAITING)
    return [path for pattern in patterns for path in folder.glob(pattern)]


def _clear_up(folder: Path) -> None:
    """Undo the renames of a change that was not saved, and remove the scratch folders."""
    journal = folder / SCRATCH / _JOURNAL
    if journal.exists():
        list_before, *renames, _unfinished = journal.read_text(encoding="ascii").split("\n")
        if list_before == _hash_of_list(folder):
            for line in reversed(renames):
                _undo_rename(folder, *json.loads(line))
        journal.unlink()
    # Release 0.2.0 may have been killed while a submission was moved aside.
    for waiting in (folder / _WAITING).glob("*"):
        if (folder / waiting.name).exists():
            waiting.rename(_place_to_keep(folder / REPLACED, waiting.name))
        else:
            waiting.rename(folder / waiting.name)
    for scratch in _left_behind(folder):
        shutil.rmtree(scratch, ignore_errors=True)


def _undo_rename(folder: Path, source: str, target: str) -> None:
    """Undo a rename from the journal, unless it was never made or has been undone already."""
    if os.path.lexists(folder / target) and not os.path.lexists(folder / source):
        (folder / target).rename(folder / source)
    if Path(target).parts[0] in (REPLACED, EDITED):
        with suppress(OSError):  # It is removed only if it is empty.
            (folder / target).parent.rmdir()


def _hash_of_list(folder: Path) -> str:
    """Hash the folder's list of hand-ins, to tell later whether a change has replaced it."""
    file = folder / IMPORTS
    return fingerprint(file.read_bytes() if file.exists() else b"")


def _place_to_keep(archive: Path, name: str) -> Path:
    """Find a free place in `.replaced` or `.edited`, in a subfolder named after the time."""
    archive.mkdir(OWNER_ONLY, exist_ok=True)
    now = f"{datetime.now(UTC):%Y%m%d-%H%M%S}"
    place = archive / now
    copies = itertools.count(1)
    while (place / name).exists():
        place = archive / f"{now}-{next(copies)}"
    place.mkdir(exist_ok=True)
    return place / name
