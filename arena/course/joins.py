"""This is what a course does at each place where it joins a run. See `tournament/joins.py`."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import msgspec

from arena.config.file import TournamentFile
from arena.config.settings import Settings
from arena.course import corrections
from arena.course.editions import last_edition_in
from arena.course.field import CourseField, field_of, with_secret_keys
from arena.course.opening import earlier_runs, history_of, note_sources, warn_of_unknown_aliases
from arena.course.ownership import claim_folder
from arena.course.pages import page_contents_in
from arena.course.season_names import renaming_lines
from arena.course.seasons import is_ranked_by_all_points
from arena.course.seeds import with_the_editions_seeds
from arena.course.shelf import with_hand_edits
from arena.entrants.discovery import Finder
from arena.entrants.stored import as_stored
from arena.files import shown
from arena.game.entrant import Entrant
from arena.history.editions import LastEdition
from arena.news import note
from arena.report.season import ALL_EDITIONS_COUNT
from arena.report.summary import absence_lines
from arena.report.tables import paragraph
from arena.store.entrants import StoredEntrant
from arena.store.models import Run
from arena.store.store import Store
from arena.text import listed
from arena.tournament.joins import Joins, PageContents


class CourseJoins(Joins):
    """These joins serve one run. The methods are called in the order in which they stand."""

    def __init__(
        self,
        edition: str | None,
        update: Sequence[str],
        given: Collection[str],
        is_stored: bool,
        is_watched: bool,
    ) -> None:
        """Prepare a course's part in one run. `given` are the keys of the file that flags replace.

        A run that `is_watched` is one of many, so the edits before it are not kept as hand-ins.
        """
        self._edition = edition
        self._update = update
        self._given = given
        self._is_stored = is_stored
        self._is_watched = is_watched
        self._corrected: Run | None = None
        self._in_the_file: dict[str, str] = {}
        self._settings = Settings()
        self._field = CourseField([])
        self._remarks: list[str] = []

    def amend(self, file: TournamentFile) -> TournamentFile:
        """Return the file as it is to be played, with any edits by hand noted as hand-ins.

        An edition that is played again gets its own settings back.
        """
        if not self._is_watched:
            file = replace(file, settings=with_hand_edits(file.settings, write=self._is_stored))
        if self._edition:
            corrections.refuse_empty_store(file.settings.store_path)
        self._in_the_file = corrections.in_the_file(file)
        with earlier_runs(file.settings, self._is_stored) as history:
            self._corrected = corrections.edition_to_correct(history, self._edition, self._update)
            earlier = self._corrected
            if not (self._corrected or self._update):
                earlier = corrections.edition_played_again(history, self._edition)
            if earlier:
                file = corrections.corrected_settings(history, earlier, file, self._given)
        self._settings = file.settings
        return file

    def field_of(self, file: TournamentFile, finder: Finder) -> CourseField:
        """Find who plays and why the others do not, and give each person a secret key."""
        settings = file.settings
        with earlier_runs(settings, self._is_stored) as history:
            field = field_of(file, finder, history, self._corrected, self._update, settings.players)
            if any(bot.person for bot in (*field.entrants, *field.barred)):
                if self._is_stored and not self._corrected:
                    claim_folder(settings)
                with Store(settings.store_path if self._is_stored else None, create=True) as store:
                    field = with_secret_keys(field, history, self._edition, store.secret)
            warn_of_unknown_aliases(history)
            if not self._corrected:
                self._remarks += renaming_lines(field, history, self._edition)
            if self._edition and not history.editions():
                note(f"{self._edition} begins a new season in {shown(settings.store_path)}.")
        self._field = field
        return field

    def before_storing(self, run: Run, earlier: Sequence[Run], store: Store) -> Run:
        """Return the run with the people's hand-ins and absences, and with an edition's seeds."""
        field = self._field
        secret = store.secret
        run = run.with_setup(
            entrants=[self._as_stored(bot, secret) for bot in field.entrants],
            barred=[self._as_stored(bot, secret) for bot in field.barred],
            absent=list(field.absent),
            disqualified=list(field.disqualified.items()),
            in_the_file=self._in_the_file,
            counts_every_edition=all(
                old.setup.counts_every_edition for old in earlier if old.is_readable
            ),
        )
        return with_the_editions_seeds(run, earlier) if self._edition else run

    def before_playing(self, run: Run, store: Store) -> None:
        """Warn of uploads that the site has not checked yet, since those do not play."""
        labels = self._settings.course.people.labels
        waiting = store.uploads.waiting(run.season)
        names = dict.fromkeys(labels.get(upload.person, upload.person) for upload in waiting)
        if names:
            note(
                f"Warning: uploads from {listed(names)} are still waiting for `arena serve` to "
                "check them, and are not in this run."
            )

    def after_playing(self, run: Run, store: Store) -> None:
        """Note which seasons a final took its field from, and how an edition's season is ranked."""
        note_sources(self._settings, store, run.season)
        if run.edition:
            history = history_of(self._settings, store)
            editions = [edition for edition in history.editions() if edition.is_readable]
            if is_ranked_by_all_points(editions) and not self._settings.course.best_editions:
                advice = "To forgive missed weeks, set `best_editions`."
                self._remarks += paragraph(f"{ALL_EDITIONS_COUNT} {advice}").splitlines()

    def remarks(self) -> list[str]:
        """Return the lines that say who does not play and why, and what happens to the season."""
        return absence_lines(self._field.absent) + self._remarks

    def last_edition(self, run: Run, store: Store) -> LastEdition | None:
        return last_edition_in(history_of(self._settings, store), run)

    def page_contents(self, run: Run, store: Store) -> PageContents:
        return page_contents_in(history_of(self._settings, store), run)

    def _as_stored(self, bot: Entrant, secret: str) -> StoredEntrant:
        """Return an entrant as the store keeps it, together with the hand-in that it plays with."""
        entry = self._field.entry_of(bot)
        return msgspec.structs.replace(as_stored(bot, secret), **vars(entry))
