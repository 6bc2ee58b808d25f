"""This module notices that a tournament file, its roster or its bots have been saved."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from arena.config.marks import IMPORTS
from arena.config.settings import Settings
from arena.files import is_clutter


def stamps_of(settings: Settings, with_bots: bool) -> dict[Path, object]:
    """Return a stamp for each of a tournament's files, which changes when the file is saved."""
    paths = [settings.path, settings.course.roster, settings.submissions_dir / IMPORTS]
    if with_bots:
        paths += _files_in(settings.submissions_dir, settings.hidden_paths)
    return {path: _stamp(path) for path in paths if path}


def _files_in(folder: Path, hidden: list[Path]) -> Iterator[Path]:
    """Yield all the files below a folder, except for clutter and the `hidden` paths."""

    def is_watched(path: Path) -> bool:
        return not is_clutter(path) and path not in hidden

    for parent, folders, files in os.walk(folder):
        # os.walk only enters the folders that are left in this list.
        folders[:] = [name for name in folders if is_watched(Path(parent, name))]
        for name in files:
            path = Path(parent, name)
            if is_watched(path):
                yield path


def _stamp(path: Path) -> object:
    """Return a file's time of change, size and mode, or None if they cannot be read."""
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size, status.st_mode
    return None
