"""Setting up for play: a host for the bots, and the roster of those that could play."""

from functools import cached_property
from pathlib import Path
from typing import Self

from arena.catalog.catalog import Roster, call_roll
from arena.config.file import Tournament
from arena.errors import InputError
from arena.hosting.cores import usable_cores
from arena.hosting.launchers import Host
from arena.solver.cache import cache_dir

MAX_WORKERS = 256


class Venue:
    """Everything about a run that comes before knowing who plays."""

    def __init__(
        self, tournament: Tournament, workers: int | None = None, store: Path | None = None
    ) -> None:
        if workers is not None and not 1 <= workers <= MAX_WORKERS:
            raise InputError(f"workers must be from 1 to {MAX_WORKERS}, not {workers}.")
        self.tournament = tournament
        store = store or tournament.store_path
        store_files = [Path(f"{store}{end}") for end in ("", "-wal", "-shm")]
        self.hidden = [tournament.results_dir, *store_files, store.parent / "logs"]
        """No bot gets these, even if they lie in the bots folder."""
        if tournament.path:
            self.hidden.append(tournament.path)
        secrets = [*self.hidden, *filter(None, [tournament.bots_dir])]
        self.host = Host(
            tournament.rules,
            tournament.limits,
            tournament.isolation,
            workers or min(len(usable_cores()), MAX_WORKERS),
            cache_dir(),
            secrets,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.host.close()

    @cached_property
    def roster(self) -> Roster:
        tournament = self.tournament
        return call_roll(self.host, tournament.bots_dir, tournament.name_by, self.hidden)
