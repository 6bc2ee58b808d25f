"""The tournament file of a running site, which the organiser may edit at any time."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from arena.catalog.folder import is_clutter
from arena.catalog.people import IMPORTS
from arena.config.file import TournamentFile, read_tournament
from arena.game.limits import Isolation


@dataclass(frozen=True)
class Served:
    """What `arena serve` was asked to serve. It holds for as long as the site runs."""

    path: Path | None
    store: Path | None = None
    workers: int | None = None

    def read(self) -> TournamentFile:
        """Raises `InputError`, also at settings that a ladder cannot have."""
        file = read_tournament(self.path)
        if file.settings.same_dice:
            raise file.written["same_dice"].mistake(
                "A ladder cannot have same_dice: a new version would meet dice that anyone can "
                "have watched."
            )
        if file.settings.isolation is Isolation.NONE:
            raise file.written["isolation"].mistake(
                "A ladder needs isolation process or sandbox, or one bot could stop it."
            )
        settings = replace(file.settings, store=self.store, workers=self.workers, seed=None)
        return replace(file, settings=settings)


class WatchedFile:
    """It is read again when it, its roster or the record of imports has changed."""

    def __init__(self, served: Served) -> None:
        self.file = served.read()
        self._served = replace(served, store=self.file.settings.store_path)
        self._stamps: object = None

    def refresh(self, with_bots: bool = False) -> bool:
        """Whether anything changed. After an `InputError`, `file` is the last good one."""
        settings = self.file.settings
        paths = [settings.path, settings.roster, settings.submissions_dir / IMPORTS]
        paths += _files_in(settings.submissions_dir, settings.hidden_paths) if with_bots else ()
        stamps = {path: _stamp(path) for path in paths if path}
        if stamps == self._stamps:
            return False
        self._stamps = stamps
        self.file = self._served.read()
        return True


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
