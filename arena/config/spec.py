"""The description of a run. Nothing in it is left to parse."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Literal

from arena.arguments import argument
from arena.catalog.discovery import Finder
from arena.catalog.folder import NotLoaded
from arena.catalog.people import People
from arena.cores import usable_cores
from arena.formats import Format, RoundRobin
from arena.formats.round_robin import GivenTables
from arena.game.limits import Isolation, Limits
from arena.game.rules import Rules
from arena.history.versions import stored_version
from arena.hosting.entrant import Entrant
from arena.hosting.launchers import open_launcher
from arena.hosting.snapshot import Snapshot
from arena.parsing import Value
from arena.text import from_file_name

MAX_WORKERS = 256

Kind = Literal["run", "check", "duel", "review", "play", "evaluate", "ladder"]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What is known before the bots are. docs/tournament-file.md explains the keys."""

    path: Path | None = None
    """Of the tournament file, if there is one."""
    name: str = "Arena"
    rules: Rules = field(default_factory=Rules)
    bots_dir: Path | None = None
    name_by: str = "class"
    players: int = 2
    games: int = 1000
    seed: str | None = None
    isolation: Isolation = Isolation.PROCESS
    limits: Limits = field(default_factory=Limits)
    same_dice: bool = False
    analysis: bool = True
    rank_by: str = "win_rate"
    aliases: dict[str, str] = field(default_factory=dict)
    roster: Path | None = None
    people: People = field(default_factory=People)
    disqualified: tuple[str, ...] = ()
    best_editions: int | None = None
    deadline: datetime | None = None
    workers: int | None = None
    store: Path | None = None
    """If it is not the usual one."""

    def __post_init__(self) -> None:
        if self.workers is not None:
            workers = Value.of(self.workers, argument("workers")).whole(1, MAX_WORKERS)
            object.__setattr__(self, "workers", workers)

    @property
    def stem(self) -> str:
        return from_file_name(self.path.stem) if self.path else ""

    @property
    def results_dir(self) -> Path:
        if self.bots_dir:
            return self.bots_dir.parent / "results"
        home = self.path.parent if self.path else Path.cwd()
        return (home.parent if home.name == "tournaments" else home) / "results"

    @property
    def submissions_dir(self) -> Path:
        """The bots folder, or where it will be once something is handed in."""
        return self.bots_dir or self.results_dir.parent / "bots"

    @property
    def hidden_paths(self) -> list[Path]:
        """What no bot may read."""
        store = self.store_path
        hidden = [self.results_dir, store.parent / "logs"]
        hidden += [Path(f"{store}{end}") for end in ("", "-wal", "-shm", "-journal")]
        return hidden + [path for path in (self.path, self.roster) if path]

    @property
    def store_path(self) -> Path:
        return self.store.absolute() if self.store else self.results_dir / "arena.db"

    @property
    def worker_count(self) -> int:
        return self.workers or min(usable_cores(), MAX_WORKERS)


@dataclass(frozen=True, kw_only=True)
class RunSpec(Settings):
    """The settings, with who plays and how. A check, a duel and a review are runs too."""

    kind: Kind
    entrants: Sequence[Entrant]
    format_name: str
    make_format: Callable[[random.Random], Format]
    options: Mapping[str, object] = field(default_factory=dict)
    """The format's."""
    format_keys: dict[str, str] | None = None
    """See `TournamentFile.format_keys`."""
    not_loaded: Sequence[NotLoaded] = ()
    barred: Sequence[Entrant] = ()
    """The disqualified who have a bot. Their code is kept, in case they are let in again."""
    barred_names: tuple[str, ...] = ()
    """All the disqualified, as the standings would call them."""
    absent: dict[str, str] = field(default_factory=dict)
    """By id, why a person does not play."""
    refused: dict[str, str] = field(default_factory=dict)
    """See `Setup.refused`."""
    edition: str | None = None
    fresh: bool = False
    cluster: str | None = None
    reviewed: str | None = None
    """The entrant whose mistakes are sorted into habits."""
    quiet: bool = False
    """It is one of many, so it gives no warnings and begins no task of its own."""

    @classmethod
    def one_table(cls, settings: Settings, kind: Kind, entrants: Sequence[Entrant]) -> "RunSpec":
        """One match between these entrants, played anew."""
        names = [bot.key for bot in entrants]
        return cls(
            **vars(replace(settings, players=len(names), same_dice=False)),
            kind=kind,
            entrants=entrants,
            format_name="round-robin",
            make_format=partial(RoundRobin, names, len(names), {}),
            fresh=True,
        )

    @classmethod
    def at_tables(
        cls, settings: Settings, kind: Kind, tables: Sequence[Sequence[Entrant]]
    ) -> "RunSpec":
        """One match at each of these tables, played anew."""
        keys = [tuple(bot.key for bot in table) for table in tables]
        bots = {bot.key: bot for table in tables for bot in table}
        return replace(
            cls.one_table(settings, kind, tables[0]),
            entrants=list(bots.values()),
            format_name="gauntlet",
            make_format=partial(GivenTables, list(bots), len(keys[0]), {"tables": keys}),
        )


@contextmanager
def open_finder(
    settings: Settings, mentions: str | None = None, snapshot: Snapshot | None = None
) -> Iterator[Finder]:
    """A way to find bots under these settings, with the launcher that can then play them.

    Their files are copied to `snapshot`, or else to one that is removed afterwards.
    """
    folder, hidden = settings.bots_dir, settings.hidden_paths
    terms = settings.rules, settings.limits, settings.isolation
    with open_launcher(*terms, [*hidden, folder] if folder else hidden, snapshot) as launcher:
        workers, people = settings.worker_count, settings.people
        store, snapshot = settings.store_path, launcher.hosting.snapshot
        stored = partial(stored_version, store, settings.stem, snapshot)
        yield Finder(launcher, folder, settings.name_by, hidden, workers, mentions, people, stored)
