"""Noticing that a tournament file, its roster or its bots have been saved."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from arena.config.marks import IMPORTS
from arena.config.settings import Settings
from arena.files import is_clutter


def stamps_of(settings: Settings, with_bots: bool) -> dict[Path, object]:
    """They differ after a save."""
    paths = [settings.path, settings.course.roster, settings.submissions_dir / IMPORTS]
    paths += _files_in(settings.submissions_dir, settings.hidden_paths) if with_bots else ()
    return {path: _stamp(path) for path in paths if path}


def _files_in(folder: Path, hidden: list[Path]) -> Iterator[Path]:
    for home, folders, names in os.walk(folder):
        inside = (Path(home, name) for name in (*folders, *names))
        kept = [path for path in inside if not is_clutter(path) and path not in hidden]
        folders[:] = [path.name for path in kept if path.name in folders]
        yield from (path for path in kept if path.name not in folders)


def _stamp(path: Path) -> object:
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size, status.st_mode
    return None
