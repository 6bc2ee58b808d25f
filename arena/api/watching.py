"""Playing a tournament file again at each save, in a process that stays warm."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, NoReturn

from arena.api.finding import open_finder
from arena.api.running import RunRequest, joins_for, plan, play_and_show
from arena.config.file import read_tournament
from arena.config.settings import Settings
from arena.entrants.discovery import Finder
from arena.entrants.field import Field
from arena.entrants.folder import NotLoaded
from arena.entrants.handed_in import holds_handed_in
from arena.entrants.saves import stamps_of
from arena.errors import ArenaError, InputError
from arena.history.changes import broken_bots
from arena.news import note
from arena.report import summary
from arena.report.logs import delete_logs
from arena.store.store import Store

_PAUSE_SECONDS = 0.02
_SAVES_A_LAUNCHER = 25
"""After this many saves the launcher is replaced, which removes its copies of earlier versions."""


def watch(request: RunRequest) -> NoReturn:
    """Play the file at each save, until interrupted. The store keeps only the latest such run."""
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
    """A run that the watcher has stored, with the bots that were broken in it."""

    store: Path
    run: int
    broken: set[str]


class _Watcher:
    def __init__(self, request: RunRequest) -> None:
        self._request = request
        self._drawn_seed: str | None = None
        """The last run's seed, if it was drawn. The next run plays on the same dice."""
        self._settings = replace(read_tournament(None).settings, path=request.path.absolute())
        with suppress(InputError):  # Playing will say so.
            self._settings = request.read().settings
        self._saves = 0
        self._finder: Finder
        self._finder_resources = ExitStack()
        self._finder_terms: object = None
        """The terms on which the finder was opened. When they change, a new one is opened."""
        self._played: list[_Played] = []
        self._last_field: Field | None = None

    def stamps(self) -> dict[Path, object]:
        """Return a stamp for each watched file, which changes when that file is saved."""
        return stamps_of(self._settings, with_bots=True)

    def wait_for_a_save(self, stamps: dict[Path, object]) -> dict[Path, object]:
        """Wait until the files differ from `stamps`, and return their new stamps.

        An editor may save in several steps, so the files must also have stopped changing.
        """
        previous = stamps
        while True:
            began = time.monotonic()
            current = self.stamps()
            if current != stamps and current == previous:
                return current
            previous = current
            seconds_taken = time.monotonic() - began
            # With many files, this keeps the looking to about a twentieth of the time.
            time.sleep(max(_PAUSE_SECONDS, 20 * seconds_taken))

    def play(self) -> None:
        """Read the file again and play it, unless all that has changed is that a bot broke."""
        request = self._request
        file = request.read()
        settings = file.settings
        self._settings = settings
        if settings.seed is None and not holds_handed_in(settings):
            file = replace(file, settings=replace(settings, seed=self._drawn_seed))
        joins = joins_for(request, file, is_watched=True)
        file = joins.amend(file)
        with self._warm_finder(file.settings) as finder:
            field = joins.field_of(file, finder)
            spec = plan(request, file, field, joins)
            broken = self._only_newly_broken(field)
            if broken:
                note(*summary.not_loaded_lines(broken))
                for submission in broken:
                    note(*submission.traceback.splitlines())
                note("Nothing was played.")
                return
            results = play_and_show(request, spec, finder)
        self._last_field = field
        self._drawn_seed = results.seed if settings.seed is None else None
        self._keep(_Played(settings.store_path, int(results.run or 0), broken_bots(results)))

    def _only_newly_broken(self, field: Field) -> list[NotLoaded]:
        """Return the files that have stopped loading since the last run.

        The list is empty if any bot that loads is new or changed, since there is then something to
        play.
        """
        last = self._last_field
        if last is None:
            return []
        last_versions = {bot.version for bot in last.entrants}
        if any(bot.version not in last_versions for bot in field.entrants):
            return []
        broken_before = {submission.file for submission in last.not_loaded}
        return [
            submission for submission in field.not_loaded if submission.file not in broken_before
        ]

    def _keep(self, new: _Played) -> None:
        """Keep the new run, and delete the watcher's earlier ones from the store.

        After a save that breaks a bot, the run before it is kept too, to compare with.
        """
        kept = []
        if self._played and new.broken - self._played[0].broken:
            kept.append(self._played[0])
        for old in self._played[len(kept) :]:
            with suppress(InputError), Store(old.store, write=True) as store:  # It may be gone.
                store.delete([store.run(old.run)])
                delete_logs(old.store, old.run)
        self._played = [*kept, new]

    def close(self) -> None:
        self._finder_resources.close()

    @contextmanager
    def _warm_finder(self, settings: Settings) -> Iterator[Finder]:
        """Yield a finder that keeps the last one's launcher, and what it knows of unchanged files.

        A wholly new one is opened when the settings change, and after many saves.
        """
        terms = (
            replace(settings, seed=None),
            # Comparing two settings leaves this limit out.
            settings.limits.size_kb,
            holds_handed_in(settings),
            self._saves // _SAVES_A_LAUNCHER,
        )
        self._saves += 1
        if terms != self._finder_terms:
            self._finder_resources.close()
            self._finder_terms = None  # In case the new one cannot be opened.
            self._finder = self._finder_resources.enter_context(open_finder(settings))
            self._finder_terms = terms
        self._finder = self._finder.anew()
        try:
            yield self._finder
        except BaseException:
            self._finder_terms = None  # Its launcher may have been stopped.
            raise
