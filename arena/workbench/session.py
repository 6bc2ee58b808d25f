"""What the workbench's commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from arena.catalog.discovery import Finder
from arena.config.spec import RunSpec, Settings, open_finder
from arena.store.store import Store
from arena.tournament.runner import FinishedRun, play


@dataclass(frozen=True)
class Session:
    settings: Settings
    finder: Finder
    store: Store

    def play(self, spec: RunSpec) -> FinishedRun:
        return play(spec, self.store, self.finder.launcher)


@contextmanager
def open_session(
    settings: Settings, stored: bool = True, mentions: str | None = None
) -> Iterator[Session]:
    """If `stored`, its runs are kept, so that the games that they point to can be replayed."""
    path = settings.store_path if stored else None
    with open_finder(settings, mentions) as finder, Store(path, create=True) as store:
        yield Session(settings, finder, store)
