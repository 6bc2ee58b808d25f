"""Playing a tournament file again at each save, in a process that stays warm."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from arena.api.finding import open_finder
from arena.api.running import RunRequest, joins_for, plan, play_and_show
from arena.config.file import read_tournament
from arena.config.settings import Settings
from arena.entrants.discovery import Finder
from arena.entrants.field import Field
from arena.entrants.handed_in import holds_handed_in
from arena.entrants.saves import stamps_of
from arena.errors import ArenaError, InputError
from arena.history.changes import broken_in
from arena.news import note
from arena.report import summary
from arena.report.logs import delete_logs
from arena.store.store import Store

_PAUSE_SECONDS = 0.02
_SAVES = 25
"""After so many, the copies of earlier versions are thrown away with the launcher."""


def watch(request: RunRequest) -> NoReturn:
    """Until it is interrupted. Of its runs, the store keeps only the latest."""
    with closing(_Watcher(request)) as watcher:
        stamps = watcher.stamps()
        while True:
            try:
                watcher.play()
            except ArenaError as error:
                note(*f"Error: {error}".splitlines())
            note("Waiting for the next save. Ctrl-C stops.")
            stamps = watcher.wait_for_a_save(stamps)
            note("")


class _Played(NamedTuple):
    store: Path
    run: int
    broken: set[str]


class _Watcher:
    def __init__(self, request: RunRequest) -> None:
        self._request, self._seed = request, dict[str, Any]()
        self._settings = replace(read_tournament(None).settings, path=request.path.absolute())
        with suppress(InputError):  # Playing will say so.
            self._settings = request.read().settings
        self._held, self._saves = ExitStack(), 0
        self._terms: object = None
        self._finder: Finder
        self._played: list[_Played] = []
        self._field: Field | None = None
        """That of the last run."""

    def stamps(self) -> dict[Path, object]:
        return stamps_of(self._settings, with_bots=True)

    def wait_for_a_save(self, stamps: dict[Path, object]) -> dict[Path, object]:
        """An editor may save in several steps, so the files must also have come to rest."""
        last = stamps
        while True:
            began, now = time.monotonic(), self.stamps()
            if now == last != stamps:
                return now
            last = now
            time.sleep(max(_PAUSE_SECONDS, 20 * (time.monotonic() - began)))

    def play(self) -> None:
        request, file = self._request, self._request.read()
        self._settings = settings = file.settings
        if settings.seed is None and not holds_handed_in(settings):
            file = replace(file, settings=replace(settings, **self._seed))
        joins = joins_for(request, file, is_watched=True)
        file = joins.amend(file)
        with self._warm_finder(file.settings) as finder:
            spec = plan(request, file, joins.field_of(file, finder), joins)
            if self._waits_for_repair(spec.field):
                return
            results = play_and_show(request, spec, finder)
        self._field = spec.field
        self._seed = {"seed": results.seed} if settings.seed is None else {}
        self._keep(_Played(settings.store_path, int(results.run or 0), broken_in(results)))

    def _waits_for_repair(self, field: Field) -> bool:
        """It does if a file no longer loads, and no other bot has changed."""
        last = self._field
        if last is None or {b.version for b in field.entrants} - {b.version for b in last.entrants}:
            return False
        broken = [e for e in field.not_loaded if e.file not in {e.file for e in last.not_loaded}]
        note(*summary.not_loaded_lines(broken))
        note(*(line for each in broken for line in each.traceback.splitlines()))
        note(*["Nothing was played."] * bool(broken))
        return bool(broken)

    def _keep(self, new: _Played) -> None:
        """After a save that breaks a bot, the run before it is kept too, to compare with."""
        kept = [each for each in self._played[:1] if new.broken - each.broken]
        for old in self._played[len(kept) :]:
            with suppress(InputError), Store(old.store, write=True) as store:  # It may be gone.
                store.delete([store.run(old.run)])
                delete_logs(old.store, old.run)
        self._played = [*kept, new]

    def close(self) -> None:
        self._held.close()

    @contextmanager
    def _warm_finder(self, settings: Settings) -> Iterator[Finder]:
        """Its launcher, and what it knows of unchanged files, last for as long as the settings."""
        rest = settings.limits.size_kb, holds_handed_in(settings), self._saves // _SAVES
        terms = replace(settings, seed=None), rest
        self._saves += 1
        if terms != self._terms:
            self._held.close()
            self._terms = None
            self._finder, self._terms = self._held.enter_context(open_finder(settings)), terms
        self._finder = self._finder.anew()
        try:
            yield self._finder
        except BaseException:
            self._terms = None  # Its launcher may have been stopped.
            raise
