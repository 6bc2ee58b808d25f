"""This module holds a tournament's settings. Nothing in them is left to parse."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from arena.arguments import argument
from arena.config.course.settings import CourseSettings
from arena.config.parsing import Value
from arena.config.terms import Terms
from arena.cores import usable_cores
from arena.game.limits import Isolation, Limits
from arena.game.rules import Rules
from arena.text import from_file_name

MAX_WORKERS = 256


@dataclass(frozen=True, kw_only=True)
class Settings:
    """This is all that is known before the bots are. docs/tournament-file.md explains the keys."""

    path: Path | None = None
    """This is the tournament file, if there is one."""
    name: str = "Arena"
    rules: Rules = field(default_factory=Rules)
    bots_dir: Path | None = None
    name_by: str = "class"
    players: int = 2
    games: int = 1000
    seed: str | None = None
    isolation: Isolation = Isolation.PROCESS
    isolation_is_chosen: bool = False
    """Whether someone chose the isolation. If nobody did, other people's code gets the sandbox."""
    expects_handed_in: bool = False
    """Whether every submission counts as other people's code, wherever it lies."""
    limits: Limits = field(default_factory=Limits)
    closed_book: bool = False
    same_dice: bool = False
    analysis: bool = True
    rank_by: str = "win_rate"
    course: CourseSettings = field(default_factory=CourseSettings)
    """This part has all that is about people, seasons and grades."""
    workers: int | None = None
    store: Path | None = None
    """This is the store's path, if it is not the usual one."""

    def __post_init__(self) -> None:
        """Make `workers` a whole number. Raises `InputError` if it is out of range."""
        if self.workers is not None:
            workers = Value.of(self.workers, argument("workers")).whole(1, MAX_WORKERS)
            object.__setattr__(self, "workers", workers)

    def with_default(self, isolation: Isolation) -> "Settings":
        """Return the settings with this isolation for an author's own code, if none is chosen."""
        if self.isolation_is_chosen:
            return self
        return replace(self, isolation=isolation)

    def with_course(self, **changes: Any) -> "Settings":
        """Return the settings with these fields of their `course` part replaced."""
        return replace(self, course=replace(self.course, **changes))

    @property
    def terms(self) -> Terms:
        """Return the terms of play, which are the settings that a bot is held to."""
        return Terms(self.rules, self.players, self.limits, self.isolation, self.closed_book)

    def under(self, terms: Terms) -> "Settings":
        """Return the same settings, but with these terms in place of the file's."""
        return replace(self, **vars(terms), isolation_is_chosen=True)

    @property
    def stem(self) -> str:
        """Return the tournament file's name without its ending, or "" if there is no file."""
        return from_file_name(self.path.stem) if self.path else ""

    @property
    def results_dir(self) -> Path:
        """Return the folder `results`: beside the bots folder, or else in the project's folder."""
        if self.bots_dir:
            return self.bots_dir.parent / "results"
        home = self.path.parent if self.path else Path.cwd()
        if home.name == "tournaments":
            return home.parent / "results"
        return home / "results"

    @property
    def submissions_dir(self) -> Path:
        """Return the bots folder, or where it will be once something is handed in."""
        return self.bots_dir or self.results_dir.parent / "bots"

    @property
    def hidden_paths(self) -> list[Path]:
        """List the files and folders that no bot may read."""
        store = self.store_path
        hidden = [self.results_dir, store.parent / "logs", store.parent / "cache"]
        hidden += [Path(f"{store}{end}") for end in ("", "-wal", "-shm", "-journal")]
        return hidden + [path for path in (self.path, self.course.roster) if path]

    @property
    def store_path(self) -> Path:
        return self.store.absolute() if self.store else self.results_dir / "arena.db"

    @property
    def worker_count(self) -> int:
        return self.workers or min(usable_cores(), MAX_WORKERS)
