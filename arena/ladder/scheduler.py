"""Starting the ladder's jobs in turn, and publishing the standings to the store."""

import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import wait
from typing import Any, Literal

from arena.catalog.folder import NotLoaded
from arena.contest.uploads import check_upload
from arena.errors import InputError, Interrupted
from arena.events import note
from arena.hosting.entrant import Source
from arena.hosting.snapshot import Snapshot
from arena.ladder.board import board_of
from arena.ladder.field import Field, FolderScan
from arena.ladder.jobs import Job, list_bots, play_turn
from arena.ladder.match_log import MatchLog
from arena.ladder.pairing import Pairing, Table
from arena.ladder.watching import WatchedFile
from arena.store.store import Store
from arena.store.uploads import Report, Upload

Kind = Literal["check", "listing", "turn", "slow turn"]

_AT_ONCE: dict[Kind, int] = {"check": 2, "listing": 2, "turn": 1, "slow turn": 1}
_OVERDUE_SECONDS: dict[Kind, float] = {"check": 3, "listing": 2, "turn": 10, "slow turn": 1e9}
"""A job that has run for longer no longer keeps the next one of its kind waiting."""
_MAX_OF_A_KIND = 8
_SUPERSEDED_SECONDS = 10
"""With the check of an upload whose author has sent another since."""
_TRIES = 3
"""For a job whose process dies."""
_POLL_SECONDS = 1.0


@dataclass(eq=False)
class _Running:
    kind: Kind
    subject: Hashable
    """An upload, a source or a version."""
    job: Job
    tables: Iterable[Table] = ()

    @property
    def is_overdue(self) -> bool:
        return self.job.seconds > _OVERDUE_SECONDS[self.kind]


class Scheduler:
    """It has one thread, and opens the store only briefly, so that it can fork its jobs."""

    def __init__(self, watched: WatchedFile, snapshot: Snapshot) -> None:
        self._watched, self._scan = watched, FolderScan(snapshot)
        self._file, self._running = watched.file.settings.stem, list[_Running]()
        with self._store() as store:
            self._log = MatchLog(store, self._file)
        self._field: Field | None = None
        self._first_versions: set[str] = set()
        self._last_turns: dict[str, float] = {}
        self._postponed: set[Hashable] = set()
        self._told: set[str] = set()
        self._deaths = Counter[Hashable]()
        self._next_poll = 0.0
        self._must_scan = self._must_publish = self._has_mistake = False

    def step(self) -> None:
        """Do what can be done now, and wait a moment for a job to finish."""
        for running in [each for each in self._running if each.job.is_done]:
            self._running.remove(running)
            with closing(running.job):
                self._conclude(running)
        if time.monotonic() >= self._next_poll:
            self._poll_files()
        self._start_checks()
        self._start_listings()
        if self._must_scan and not self._is_listing():
            self._scan_folder()
        if self._field and self._must_publish:
            self._publish(self._field)
        if self._field and not self._must_scan:
            self._start_turn(self._field)
        wait([each.job.answer for each in self._running], timeout=0.25)

    def close(self) -> None:
        while self._running:
            self._running.pop().job.close()

    def _store(self) -> Store:
        return Store(self._watched.file.settings.store_path)

    def _poll_files(self) -> None:
        self._next_poll = time.monotonic() + _POLL_SECONDS
        try:
            if self._watched.refresh(with_bots=True):
                if self._has_mistake:
                    note("The tournament file is in use again.")
                self._must_scan, self._has_mistake = True, False
        except InputError as error:
            self._has_mistake = True
            note(f"Warning: the site keeps its last settings. {error}")

    def _scan_folder(self) -> None:
        """It counts only if no submission is about to be examined, or its owner would drop out."""
        self._field = None
        try:
            field = self._scan.field(self._watched.file)
        except InputError as error:
            self._must_scan = False
            if not self._scan.unknown:
                note(f"Warning: the ladder is paused. {error}")
            return
        self._must_scan = self._is_listing()
        if not self._must_scan:
            self._field = field
            note(*(line for line in field.notes if line not in self._told))
            self._told = set(field.notes)
            self._first_versions = self._first_versions or set(field.bots)
            self._must_publish = True
            for running in [each for each in self._running if each.tables]:
                if running.subject not in field.bots:
                    self._stop(running)

    def _is_listing(self) -> bool:
        overdue = {each.subject for each in self._running if each.is_overdue}
        can_start = len(self._of_kind("listing")) < _MAX_OF_A_KIND
        return can_start and not overdue.issuperset(self._scan.unknown)

    def _publish(self, field: Field) -> None:
        with self._store() as store:
            store.ladders.publish(self._file, board_of(field, self._log.among(field)))
            self._must_publish = False
            self._log.prune(store, field)

    def _start_checks(self) -> None:
        """Each person's uploads in order, one at a time, but a slow one makes way for a later."""
        by_person: dict[str, list[Upload]] = {}
        with self._store() as store:
            for upload in store.uploads.waiting(self._file):
                by_person.setdefault(upload.person, []).append(upload)
        for uploads in by_person.values():
            for running in [each for each in self._running if each.subject in uploads]:
                is_slow = running.job.seconds > _SUPERSEDED_SECONDS
                if is_slow and set(uploads) - self._postponed - {running.subject}:
                    self._postponed.add(running.subject)
                    self._stop(running)
            if not any(each.subject in uploads for each in self._running):
                upload = next((e for e in uploads if e not in self._postponed), uploads[-1])
                self._start("check", upload, partial(check_upload, self._watched.file, upload))

    def _start_listings(self) -> None:
        for source, names in self._scan.unknown.items():
            work = partial(list_bots, self._watched.file.settings, source, names)
            self._start("listing", source, work, [source])

    def _start_turn(self, field: Field) -> None:
        """New versions go before those that the ladder began with, and then who has waited most."""
        if not self._has_room("turn"):
            return
        turns = [each for each in self._running if each.tables]
        under_way = [t for each in turns for t in each.tables if field.bots.keys() >= set(t)]
        played = {table: match.seconds for table, match in self._log.among(field).items()}
        queue = sorted(
            field.bots.keys() - {each.subject for each in turns},
            key=lambda bot: (
                bot in self._first_versions,
                self._last_turns.get(field.bots[bot].key, 0),
                bot,
            ),
        )
        pairing = Pairing(list(field.bots), field.settings.players, played, under_way)
        turn = pairing.next_turn(queue, is_idle=not turns, allow_slow=self._has_room("slow turn"))
        if turn:
            self._last_turns[field.bots[turn.bot].key] = time.monotonic()
            tables = [[field.bots[bot] for bot in table] for table in turn.tables]
            sources = {bot.source for table in tables for bot in table}
            work = partial(play_turn, field.settings, tables)
            self._start(
                "slow turn" if turn.is_slow else "turn", turn.bot, work, sources, turn.tables
            )

    def _start(
        self,
        kind: Kind,
        subject: Hashable,
        work: Callable[[Snapshot], Any],
        sources: Iterable[Source] = (),
        tables: Iterable[Table] = (),
    ) -> None:
        """Unless it is running already, or there is no room for it."""
        if self._has_room(kind) and all(each.subject != subject for each in self._running):
            job = Job(work, self._scan.snapshot, sources)
            self._running.append(_Running(kind, subject, job, tables))

    def _stop(self, running: _Running) -> None:
        self._running.remove(running)
        running.job.close()

    def _of_kind(self, kind: Kind) -> list[_Running]:
        return [each for each in self._running if each.kind == kind]

    def _has_room(self, kind: Kind) -> bool:
        running = self._of_kind(kind)
        on_time = sum(not each.is_overdue for each in running)
        return on_time < _AT_ONCE[kind] and len(running) < _MAX_OF_A_KIND

    def _conclude(self, running: _Running) -> None:
        subject = running.subject
        try:
            result = running.job.result()
        except Interrupted:
            self._deaths[subject] += 1
            if self._deaths[subject] < _TRIES or running.tables:
                raise
            result = self._give_up(subject)
        if isinstance(subject, Source):
            self._scan.learn(subject, result, running.job.snapshot)
            self._must_scan = True
        elif isinstance(subject, Upload):
            self._next_poll = 0.0
        else:
            with self._store() as store:
                self._log.add(store, result)
            self._must_publish = True

    def _give_up(self, subject: Hashable) -> list[NotLoaded]:
        why = "the process that was to run it died each time"
        if isinstance(subject, Upload):
            with self._store() as store:
                store.uploads.conclude(subject, False, Report(f"It could not be checked: {why}."))
        return [NotLoaded(subject.location, why)] if isinstance(subject, Source) else []
