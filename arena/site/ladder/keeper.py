"""Keeping the ladder going: watching the files, running its jobs and publishing its standings."""

import time
from collections import Counter
from collections.abc import Hashable
from contextlib import closing
from functools import partial
from multiprocessing.connection import wait
from typing import Any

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
"""A job whose process dies is tried this many times. A turn is tried for as long as it takes."""
_POLL_SECONDS = 1.0


class Keeper:
    """Runs the ladder, one `step` at a time.

    It has one thread, and opens the store only briefly, so that it can fork its jobs.
    """

    def __init__(self, watched: WatchedFile, snapshot: Snapshot) -> None:
        self._watched = watched
        self._scan = FolderScan(snapshot)
        self._season = watched.season
        self._jobs: dict[Work, Job] = {}
        with self._open_store() as store:
            self._log = MatchLog(store, self._season)
        self._field: LadderField | None = None
        self._first_versions: set[str] = set()
        self._last_turns: dict[str, float] = {}
        self._unmeasured: dict[StoredUpload, str] = {}
        """This maps each accepted upload that has no figures to its `version_key`."""
        self._measured_keys: set[str] = set()
        self._noted_lines: set[str] = set()
        self._file_mistake = ""
        self._deaths = Counter[Hashable]()
        self._next_poll = 0.0
        self._must_scan = False
        self._must_publish = False

    def step(self) -> None:
        """Do what can be done now, and wait a moment for a job to finish."""
        done = [work for work, job in self._jobs.items() if job.is_done]
        for work in done:
            with closing(self._jobs.pop(work)) as job:
                self._conclude(work, job)
        if time.monotonic() >= self._next_poll:
            self._poll_files()
        self._start_and_stop_jobs()
        if self._must_scan and not self._state().awaits_listing:
            self._scan_folder()
            self._start_and_stop_jobs()
        if self._field and self._must_publish:
            self._publish(self._field)
        wait([job.answer for job in self._jobs.values()], timeout=0.25)

    def close(self) -> None:
        while self._jobs:
            _, job = self._jobs.popitem()
            job.close()

    def _open_store(self) -> Store:
        return Store(self._watched.file.settings.store_path)

    def _state(self) -> State:
        with self._open_store() as store:
            uploads = store.uploads.waiting(self._season)
            trials = store.drafts.waiting(self._season)
        pool = self._pool()
        return State(
            running={work: job.seconds for work, job in self._jobs.items()},
            uploads=uploads,
            trials=trials,
            unmeasured=list(self._unmeasured),
            unlisted=list(self._scan.unknown),
            pool=pool,
        )

    def _pool(self) -> Pool | None:
        """Return the versions on the ladder, or None if the field is unknown or out of date."""
        field = self._field
        if field is None or self._must_scan:
            return None
        return Pool(
            versions=list(field.bots),
            players=field.settings.players,
            played={table: match.seconds for table, match in self._log.among(field).items()},
            first_versions=self._first_versions,
            last_turns={
                version: self._last_turns.get(bot.key, 0) for version, bot in field.bots.items()
            },
        )

    def _start_and_stop_jobs(self) -> None:
        while step := next_step(self._state()):
            if isinstance(step, Stop):
                self._jobs.pop(step.work).close()
                if step.work.kind == "trial":
                    self._give_up(step.work, f"it took more than {MAX_TRIAL_SECONDS} seconds")
            else:
                self._jobs[step] = self._start(step)

    def _start(self, work: Work) -> Job:
        file = self._watched.file
        snapshot = self._scan.snapshot
        subject = work.subject
        if isinstance(subject, Trial):
            return Job(partial(try_draft, file.settings, subject), snapshot, (), is_urgent=False)
        if isinstance(subject, StoredUpload) and work.kind == "measure":
            key = self._unmeasured.pop(subject)
            self._measured_keys.add(key)
            measure = partial(measure_version, file.settings, subject, key)
            return Job(measure, snapshot, (), is_urgent=False)
        if isinstance(subject, StoredUpload):
            return Job(partial(check_upload, file, subject), snapshot, ())
        if isinstance(subject, Source):
            outline = self._scan.unknown[subject]
            return Job(partial(list_bots, file.settings, subject, outline), snapshot, [subject])
        return self._start_turn(work)

    def _start_turn(self, work: Work) -> Job:
        assert self._field
        bots = self._field.bots
        self._last_turns[bots[str(work.subject)].key] = time.monotonic()
        tables = [[bots[version] for version in table] for table in work.tables]
        sources = {bot.source for table in tables for bot in table}
        return Job(partial(play_turn, self._field.settings, tables), self._scan.snapshot, sources)

    def _poll_files(self) -> None:
        """Take up any change to the tournament file or the bots. A mistake is noted only once."""
        self._next_poll = time.monotonic() + _POLL_SECONDS
        try:
            if self._watched.refresh(with_bots=True):
                if self._file_mistake:
                    note("The tournament file is in use again.")
                self._must_scan = True
                self._file_mistake = ""
                self._find_unmeasured()
        except InputError as error:
            if str(error) != self._file_mistake:
                note(f"Warning: the site keeps its last settings. {error}")
            self._file_mistake = str(error)

    def _find_unmeasured(self) -> None:
        """Find the accepted versions that have no figures. Only a sandbox may measure them.

        Each version is tried only once for as long as this process lives.
        """
        settings = self._watched.file.settings
        self._unmeasured = {}
        with self._open_store() as store:
            if not settings.isolation.is_sandbox:
                return
            for upload in store.uploads.accepted(self._season):
                report = store.uploads.report(upload)
                key = version_key(settings, self._season, report.files if report else "")
                if key not in self._measured_keys and not store.graded.get(key):
                    self._unmeasured[upload] = key

    def _scan_folder(self) -> None:
        """Find out who is on the ladder. The field stays unknown while it awaits a listing."""
        self._field = None
        try:
            field = self._scan.field(self._watched.file)
        except InputError as error:
            self._must_scan = False
            if not self._scan.unknown:
                note(f"Warning: the ladder is paused. {error}")
            return
        self._must_scan = self._state().awaits_listing
        if self._must_scan:
            return
        lines = not_loaded_lines(field.field.not_loaded)
        note(*(line for line in lines if line not in self._noted_lines))
        self._noted_lines = set(lines)
        self._field = field
        self._must_publish = True
        if not self._first_versions:
            self._first_versions = set(field.bots)

    def _publish(self, field: LadderField) -> None:
        with self._open_store() as store:
            self._log.forget_deleted(store)
            store.ladders.publish(self._season, ladder_standings(field, self._log.among(field)))
            self._must_publish = False
            self._log.prune(store, field)

    def _conclude(self, work: Work, job: Job) -> None:
        """Take in the result of a job that is done."""
        result = self._result_of(work, job)
        if isinstance(work.subject, Source):
            self._scan.learn(work.subject, result, job.snapshot)
            self._must_scan = True
        elif isinstance(work.subject, StoredUpload):
            self._next_poll = 0.0  # A check may have changed the bots folder.
            self._find_unmeasured()
        elif work.tables:
            with self._open_store() as store:
                self._log.add(store, result)
            self._must_publish = True

    def _result_of(self, work: Work, job: Job) -> Any:
        """Return a job's result. If it failed, give it up, or raise so that it is tried again."""
        try:
            return job.result()
        except Interrupted:
            self._deaths[work.subject] += 1
            if self._deaths[work.subject] < _TRIES or work.tables:
                raise
            return self._give_up(work, "the process that was to run it died each time")
        except ArenaError as error:
            if work.kind == "trial":
                note(f"Warning: a trial failed. {error}")
            elif work.kind == "measure":
                note(f"Warning: a version could not be measured. {error}")
            else:
                raise
            return self._give_up(work, "something went wrong on the server")

    def _give_up(self, work: Work, why: str) -> list[NotLoaded]:
        """Record why a trial or a check failed. For a listing, return the reason as its result."""
        subject = work.subject
        with self._open_store() as store:
            if isinstance(subject, Trial):
                _, early_result = store.drafts.last_trial(subject.season, subject.person)
                early = early_result or Tried()
                failure = Tried(f"It could not be tried: {why}.", early.line, log=early.log)
                store.drafts.conclude(subject, failure)
            elif isinstance(subject, StoredUpload) and work.kind == "check":
                early_report = store.uploads.report(subject)
                log = early_report.log if early_report else ""
                report = Report(f"It could not be checked: {why}.", log=log)
                store.uploads.conclude(subject, False, report)
        if isinstance(subject, Source):
            return [NotLoaded(subject.location, why)]
        return []
