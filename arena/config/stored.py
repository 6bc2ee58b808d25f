"""A tournament file's stored runs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.config.file import read_tournament
from arena.config.spec import Settings
from arena.errors import InputError
from arena.events import note
from arena.history.history import History
from arena.store.models import Run
from arena.store.store import Store
from arena.text import from_file_name, listed


def history_of(settings: Settings, store: Store) -> History:
    """The file's stored runs, as they count under its present settings."""
    season = settings.aliases, settings.disqualified, settings.best_editions
    return History(store, settings.stem, settings.people, *season, bool(settings.roster))


@contextmanager
def earlier_runs(settings: Settings, stored: bool = True) -> Iterator[History]:
    """As `history_of` the file's own store. If there is none yet, none is made."""
    path = settings.store_path
    with Store(path if stored and os.path.isfile(path) else None, create=True) as store:  # noqa: PTH113
        yield history_of(settings, store)


def history_around(store: Store, run: Run) -> History:
    """That of a run's tournament: by its file as it is today, or else as it last was."""
    later = [
        each for each in store.runs() if each.file == run.file and each.kind == run.kind == "run"
    ]
    newest = next((each for each in reversed(later) if each.finished and each.is_readable), run)
    path = Path(newest.setup.path or "")
    if run.kind == "run" and path.is_file():
        try:
            return history_of(read_tournament(path).settings, store)
        except InputError as error:
            note(f"Warning: names and disqualifications are those of run {newest.id}. {error}")
    return History.as_of(store, newest)


def usual_tournament(store: Path) -> Path | None:
    """The file that has links; else the one last played; else `weekly.yaml` or the only one."""
    found = [path for at in (Path(), Path("tournaments")) for path in sorted(at.glob("[!.]*.y*ml"))]
    if store.is_file():
        with Store(store) as stored:
            runs = [run for run in stored.runs() if run.kind == "run" and run.is_readable]
            linked = stored.links.files()
        played = [Path(run.setup.path or "") for run in reversed(runs)]
        with_links = [path for path in (*played, *found) if from_file_name(path.stem) in linked]
        for path in (*with_links, *played):
            if path.is_file():
                return path
    if Path("tournaments/weekly.yaml") in found and not any(p.parent == Path() for p in found):
        return Path("tournaments/weekly.yaml")
    if len(found) > 1:
        raise InputError(f"Name the tournament: {listed(map(str, found))}.")
    return found[0] if found else None
