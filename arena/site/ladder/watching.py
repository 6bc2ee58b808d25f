"""The tournament file of a running site, which the organiser may edit at any time."""

import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from arena.config.file import TournamentFile, read_tournament
from arena.config.settings import Settings
from arena.course.opening import earlier_runs, refuse_unclear_disqualified
from arena.course.ownership import claim_folder
from arena.entrants.handed_in import holds_handed_in
from arena.entrants.saves import stamps_of
from arena.errors import InputError
from arena.game.limits import Isolation
from arena.history.file_seasons import enter_season
from arena.hosting.isolator import default_sandbox
from arena.store.store import Store


@dataclass(frozen=True)
class Served:
    """What `arena serve` was asked to serve. It holds for as long as the site runs."""

    path: Path | None
    store: Path | None = None
    workers: int | None = None
    isolation: str | None = None
    has_keys: bool = False
    has_sandbox: bool = False
    has_people: bool = False
    """The three `has_` fields say what the file has had since the site started, and must keep."""

    def read(self) -> TournamentFile:
        """Read the file. Raises `InputError` at a mistake, or a setting that no ladder can have."""
        overrides = {"isolation": self.isolation} if self.isolation else {}
        file = read_tournament(self.path, overrides)
        if file.settings.same_dice:
            raise file.written["same_dice"].mistake(
                "A ladder cannot have same_dice: a new version would meet dice that anyone can "
                "have watched."
            )
        if file.settings.isolation is Isolation.NONE:
            raise file.written["isolation"].mistake(
                "A ladder needs isolation process, sandbox or wasm, or one bot could stop it."
            )
        settings = replace(file.settings, store=self.store, workers=self.workers, seed=None)
        if not settings.isolation_is_chosen and holds_handed_in(settings):
            settings = settings.with_default(default_sandbox())
        file = replace(file, settings=settings)
        self._refuse_weaker(file)
        claim_folder(settings, write=False)
        with earlier_runs(settings) as history:
            refuse_unclear_disqualified(history)
        return file

    def bound_to(self, file: TournamentFile) -> "Served":
        """Return a copy that has this file's paths, and notes what the file must go on having."""
        return replace(
            self,
            path=file.settings.path,
            store=file.settings.store_path,
            has_keys=bool(file.written),
            has_sandbox=file.settings.isolation.is_sandbox,
            has_people=bool(file.settings.course.people.roster),
        )

    def _refuse_weaker(self, file: TournamentFile) -> None:
        """Raise `InputError` if the file has lost all its keys, its sandbox or its people.

        A failed save can leave the file empty or cut short, and yet without a mistake.
        """
        now = self.bound_to(file)
        if self.has_keys and not now.has_keys:
            loss = "is empty"
        elif self.has_sandbox and not now.has_sandbox:
            loss = "no longer has the sandbox"
        elif self.has_people and not now.has_people:
            loss = "no longer has a roster with people"
        else:
            return
        raise InputError(f"{file.top.label} {loss}. If you meant that, start `arena serve` again.")


class WatchedFile:
    """A tournament file that is read again when it, its roster or the record of imports changes."""

    def __init__(self, served: Served) -> None:
        self.file = served.read()
        self.served = served.bound_to(self.file)
        with Store(self.file.settings.store_path, create=True) as store:
            self.season = enter_season(self.file.settings, store, with_links=True)
        self._stamps: object = None
        self._edits = 0
        self._lock = threading.Lock()

    def refresh(self, with_bots: bool = False) -> bool:
        """Read the file again if anything has changed, and return whether it had.

        After an `InputError`, `file` is still the last good one.
        """
        stamps = stamps_of(self.file.settings, with_bots)
        if stamps == self._stamps:
            return False
        self._stamps = stamps
        self.file = self.served.read()
        self.served = self.served.bound_to(self.file)
        return True

    def latest(self) -> tuple[Settings, int]:
        """Return the last good settings, and a number that changes when they may have.

        Any thread may call this.
        """
        with self._lock:
            with suppress(InputError):  # The ladder's process tells the organiser.
                if self.refresh():
                    self._edits += 1
            return self.file.settings, self._edits
