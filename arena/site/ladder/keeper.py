"""Keeping the ladder going: watching the files, running its jobs and publishing its standings."""

import time
from collections import Counter
from collections.abc import Hashable
from contextlib import closing
from functools import partial
from multiprocessing.connection import wait

from arena.contest.intake.uploads import check_upload
from arena.contest.results.trying import measure_version, try_draft, version_key
from arena.entrants.folder import NotLoaded
from arena.errors import ArenaError, InputError, Interrupted
from arena.game.entrant import Source
from arena.hosting.snapshot import Snapshot
from arena.news import note
from arena.report.summary import not_loaded_lines
from arena.site.ladder.choosing import MAX_TRIAL_SECONDS, Pool, State, Stop, Work, next_step
from arena.site.ladder.jobs import Job, list_bots, play_turn
from arena.site.ladder.match_log import MatchLog
from arena.site.ladder.scanning import FolderScan, LadderField
from arena.site.ladder.standings import ladder_standings
from arena.site.ladder.watching import WatchedFile
from arena.store.drafts import Trial, Tried
from arena.store.store import Store
from arena.store.uploads import Report, StoredUpload

_TRIES = 3
"""For a job whose process dies."""
_POLL_SECONDS = 1.0


class Keeper:
    """It has one thread, and opens the store only briefly, so that it can fork its jobs."""

    def __init__(self, watched: WatchedFile, snapshot: Snapshot) -> None:
        self._watched, self._scan, self._season = watched, FolderScan(snapshot), watched.season
        self._jobs: dict[Work, Job] = {}
        with self._store() as store:
            self._log = MatchLog(store, self._season)
        self._field: LadderField | None = None
        self._first_versions: set[str] = set()
        self._last_turns: dict[str, float] = {}
        self._unmeasured: dict[StoredUpload, str] = {}
        """Each with its `version_key`."""
        self._measured: set[str] = set()
        self._told: set[str] = set()
        self._mistake = ""
        self._deaths = Counter[Hashable]()
        self._next_poll = 0.0
        self._must_scan = self._must_publish = False

    def step(self) -> None:
        """Do what can be done now, and wait a moment for a job to finish."""
        for work in [work for work, job in self._jobs.items() if job.is_done]:
            with closing(self._jobs.pop(work)) as job:
                self._conclude(work, job)
        if time.monotonic() >= self._next_poll:
            self._poll_files()
        self._act()
        if self._must_scan and not self._state().awaits_listing:
            self._scan_folder()
            self._act()
        if self._field and self._must_publish:
            self._publish(self._field)
        wait([job.answer for job in self._jobs.values()], timeout=0.25)

    def close(self) -> None:
        while self._jobs:
            self._jobs.popitem()[1].close()

    def _store(self) -> Store:
        return Store(self._watched.file.settings.store_path)

    def _state(self) -> State:
        with self._store() as store:
            uploads, trials = (
                store.uploads.waiting(self._season),
                store.drafts.waiting(self._season),
            )
        field, pool = self._field, None
        if field and not self._must_scan:
            played = {table: match.seconds for table, match in self._log.among(field).items()}
            turns = {v: self._last_turns.get(bot.key, 0) for v, bot in field.bots.items()}
            pool = Pool(
                list(field.bots), field.settings.players, played, self._first_versions, turns
            )
        running = {work: job.seconds for work, job in self._jobs.items()}
        return State(
            running, uploads, trials, list(self._unmeasured), list(self._scan.unknown), pool
        )

    def _act(self) -> None:
        while step := next_step(self._state()):
            if isinstance(step, Stop):
                self._jobs.pop(step.work).close()
                if step.work.kind == "trial":
                    self._give_up(step.work, f"it took more than {MAX_TRIAL_SECONDS} seconds")
            else:
                self._jobs[step] = self._start(step)

    def _start(self, work: Work) -> Job:
        file, files, subject = self._watched.file, self._scan.snapshot, work.subject
        if isinstance(subject, Trial):
            return Job(partial(try_draft, file.settings, subject), files, (), is_urgent=False)
        if isinstance(subject, StoredUpload) and work.kind == "measure":
            self._measured.add(key := self._unmeasured.pop(subject))
            return Job(
                partial(measure_version, file.settings, subject, key), files, (), is_urgent=False
            )
        if isinstance(subject, StoredUpload):
            return Job(partial(check_upload, file, subject), files, ())
        if isinstance(subject, Source):
            outline = self._scan.unknown[subject]
            return Job(partial(list_bots, file.settings, subject, outline), files, [subject])
        assert self._field
        bots = self._field.bots
        self._last_turns[bots[str(subject)].key] = time.monotonic()
        tables = [[bots[version] for version in table] for table in work.tables]
        sources = {bot.source for table in tables for bot in table}
        return Job(partial(play_turn, self._field.settings, tables), files, sources)

    def _poll_files(self) -> None:
        self._next_poll = time.monotonic() + _POLL_SECONDS
        try:
            if self._watched.refresh(with_bots=True):
                if self._mistake:
                    note("The tournament file is in use again.")
                self._must_scan, self._mistake = True, ""
                self._find_unmeasured()
        except InputError as error:
            if str(error) != self._mistake:
                note(f"Warning: the site keeps its last settings. {error}")
            self._mistake = str(error)

    def _find_unmeasured(self) -> None:
        """Each is tried once for as long as this process lives."""
        settings, self._unmeasured = self._watched.file.settings, {}
        with self._store() as store:
            for upload in (
                store.uploads.accepted(self._season) if settings.isolation.is_sandbox else ()
            ):
                report = store.uploads.report(upload)
                key = version_key(settings, self._season, report.files if report else "")
                if key not in self._measured and not store.graded.get(key):
                    self._unmeasured[upload] = key

    def _scan_folder(self) -> None:
        self._field = None
        try:
            field = self._scan.field(self._watched.file)
        except InputError as error:
            self._must_scan = False
            if not self._scan.unknown:
                note(f"Warning: the ladder is paused. {error}")
            return
        self._must_scan = self._state().awaits_listing
        if not self._must_scan:
            lines = not_loaded_lines(field.field.not_loaded)
            note(*(line for line in lines if line not in self._told))
            self._field, self._told, self._must_publish = field, set(lines), True
            self._first_versions = self._first_versions or set(field.bots)

    def _publish(self, field: LadderField) -> None:
        with self._store() as store:
            self._log.forget_deleted(store)
            store.ladders.publish(self._season, ladder_standings(field, self._log.among(field)))
            self._must_publish = False
            self._log.prune(store, field)

    def _conclude(self, work: Work, job: Job) -> None:
        subject = work.subject
        try:
            result = job.result()
        except Interrupted:
            self._deaths[subject] += 1
            if self._deaths[subject] < _TRIES or work.tables:
                raise
            result = self._give_up(work, "the process that was to run it died each time")
        except ArenaError as error:
            if work.kind not in ("trial", "measure"):
                raise
            note(f"Warning: a {work.kind} failed. {error}")
            result = self._give_up(work, "something went wrong on the server")
        if isinstance(subject, Source):
            self._scan.learn(subject, result, job.snapshot)
            self._must_scan = True
        elif isinstance(subject, StoredUpload):
            self._next_poll = 0.0
            self._find_unmeasured()
        elif work.tables:
            with self._store() as store:
                self._log.add(store, result)
            self._must_publish = True

    def _give_up(self, work: Work, why: str) -> list[NotLoaded]:
        subject = work.subject
        with self._store() as store:
            if isinstance(subject, Trial):
                early = store.drafts.last_trial(subject.season, subject.person)[1] or Tried()
                found = Tried(f"It could not be tried: {why}.", early.line, log=early.log)
                store.drafts.conclude(subject, found)
            elif isinstance(subject, StoredUpload) and work.kind == "check":
                store.uploads.conclude(subject, False, Report(f"It could not be checked: {why}."))
        return [NotLoaded(subject.location, why)] if isinstance(subject, Source) else []
