"""A history has the stored runs of one season, as they count today."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from arena.config.course.people import People, Person
from arena.config.settings import Settings
from arena.course.ids import Ids
from arena.errors import InputError
from arena.files import shown
from arena.game.entrant import Entrant, EntrantId
from arena.history.view import GamesView, RunView
from arena.store.entrants import Absence, Reason
from arena.store.models import Run
from arena.store.store import Store
from arena.text import fold


@dataclass(frozen=True)
class History:
    store: Store
    season: str | None
    """This is the season's name in the store, or None if nothing has been stored for the file."""
    settings: Settings
    """These give the people, the aliases, the disqualified and `best_editions`."""
    has_roster: bool
    also_disqualified: tuple[tuple[EntrantId, str], ...] = ()
    """These are disqualified besides those whom the settings name. Each has its label."""
    expected: Sequence[Entrant] = ()
    """These bots are about to play, so their names are known as well as the stored ones."""

    @classmethod
    def as_of(cls, store: Store, run: Run) -> "History":
        """Return a run's season, under what the file said when that run was played."""
        setup = run.setup
        known = [Person(bot.person, bot.name) for bot in setup.entrants if bot.person]
        known += [Person(absence.person, absence.name) for absence in setup.absent]
        settings = Settings().with_course(
            people=People(tuple(known)), aliases=setup.aliases, best_editions=setup.best_editions
        )
        return cls(store, run.season, settings, setup.has_roster, tuple(setup.disqualified))

    def expecting(self, bots: Sequence[Entrant]) -> "History":
        """Return a history that also knows the names of these bots, which are about to play."""
        history = replace(self, expected=bots)
        vars(history)["runs"] = self.runs  # They need not be read again.
        return history

    @property
    def people(self) -> People:
        return self.settings.course.people

    @cached_property
    def runs(self) -> list[Run]:
        """List the season's finished runs, the oldest first."""
        return self.store.runs_of(self.season) if self.season else []

    @cached_property
    def readable_runs(self) -> list[Run]:
        return [run for run in self.runs if run.is_readable]

    @cached_property
    def ids(self) -> Ids:
        return Ids(self.people, self.settings.course.aliases, self.readable_runs, self.expected)

    @cached_property
    def disqualified(self) -> dict[EntrantId, str]:
        """Return the label of everyone who is disqualified, by id.

        Raises `InputError` if it is not clear who is meant.
        """
        ids = self.ids
        names = {id_: text for text, id_ in self._typed_disqualified.items()}
        for id_, label in self.also_disqualified:
            names[ids.today(id_)] = label
        if not names:
            return {}
        # The name that someone last played under is better than the one that was typed.
        for run in self.readable_runs:
            for entrant in run.setup.entrants:
                id_ = ids.today(entrant.id)
                if id_ in names:
                    names[id_] = entrant.season_name or entrant.name
        return {id_: ids.label(id_, ids.latest(name)) for id_, name in names.items()}

    @cached_property
    def _typed_disqualified(self) -> dict[str, EntrantId]:
        """Return the id that each entry of the file's `disqualified` means."""
        try:
            return {text: self.ids.typed(text) for text in self.settings.course.disqualified}
        except InputError as error:
            raise InputError(
                f"{shown(self.settings.path or Path())}, disqualified: {error}"
            ) from None

    def unknown_disqualified(self, known: Iterable[EntrantId] = ()) -> list[str]:
        """List the entries of `disqualified` that name no person, stored entrant or `known` id."""
        typed = self._typed_disqualified
        if not typed:
            return []
        everyone = set(map(self.ids.today, known))
        for run in self.readable_runs:
            everyone.update(self.ids.today(entrant.id) for entrant in run.setup.entrants)
        return [text for text, id_ in typed.items() if not id_.is_person and id_ not in everyone]

    def editions(self, until: int | None = None) -> list[Run]:
        """List each edition's latest run, in the season's order, ignoring runs after `until`."""
        latest = {}
        for run in self.runs:
            if until and run.id > until:
                continue
            if run.edition:
                latest[fold(run.edition)] = run
        order = self.store.seasons.editions(self.season) if self.season else []
        return [latest[name] for name in order if name in latest]

    def editions_before(self, run: Run) -> list[Run]:
        """List the readable editions that come before a run's own. A trial has none."""
        editions = self.editions()
        for place, edition in enumerate(editions):
            if fold(edition.edition or "") == fold(run.edition or ""):
                return [earlier for earlier in editions[:place] if earlier.is_readable]
        return []

    def runs_of_edition(self, run: Run) -> list[Run]:
        """List all the runs of a run's edition, the oldest first. The later ones corrected it."""
        if not run.edition:
            return []
        return [other for other in self.runs if fold(other.edition or "") == fold(run.edition)]

    def first_number_of(self, run: Run) -> int:
        """Return the number of the first run of a run's edition, or else the run's own number."""
        return self._first_numbers.get(fold(run.edition or ""), run.id)

    @cached_property
    def _first_numbers(self) -> dict[str, int]:
        """Return the number of each edition's first run, by the edition's folded name."""
        return {fold(run.edition): run.id for run in reversed(self.runs) if run.edition}

    def published(self) -> list[Run]:
        """List the runs that have a page on the site: the editions, or else the latest run."""
        return self.editions() or self.runs[-1:]

    def chosen(self, edition: str | None) -> Run:
        """Return an edition's run. The default is the last edition, or else the latest run."""
        title = self.settings.stem or self.season
        if not self.runs:
            raise InputError(f"{title} has not been played yet. Play it with `arena run`.")
        for run in reversed(self.published()):
            if edition is None or fold(run.edition or "") == fold(edition):
                return run
        known = ", ".join(str(run.edition) for run in self.editions()) or "none"
        raise InputError(f"{title} has no edition '{edition}'. It has: {known}.")

    def games_of(self, run: Run) -> GamesView:
        """Return a view of a run's games under today's labels. The run need not have results."""
        return GamesView(self.store, run, self.ids.labels(run))

    def view(self, run: Run, follow_aliases: bool = False) -> RunView:
        """Return a view of a run under today's labels, and without the disqualified."""
        ids = self.ids
        labels = ids.labels(run, follow_aliases)
        out = [key for key, bot in run.entrants.items() if ids.today(bot.id) in self.disqualified]
        # The view lists those who were kept out of the run and are still disqualified, and then
        # those who played and have been disqualified since.
        listed = []
        for id_, _ in run.setup.disqualified:
            label = self.disqualified.get(ids.today(id_))
            if label:
                listed.append(label)
        for key in sorted(out, key=lambda key: run.labels[key]):
            listed.append(labels[key])
        return RunView(self.store, run, labels, out, tuple(dict.fromkeys(listed)))

    def absence(self, run: Run, person: Person) -> Absence:
        """Say why someone is not in a run's standings today."""
        id_ = self.ids.today(EntrantId.of(person.name, person.id))
        if id_ in self.disqualified:
            return Absence(person.id, person.name, Reason.DISQUALIFIED)
        stored = self._stored_absence(run, id_)
        if stored and stored.reason is Reason.DISQUALIFIED:
            return Absence(person.id, person.name, Reason.WAS_DISQUALIFIED)
        if stored and stored.reason not in (Reason.MISSING, Reason.WAITING):
            return stored
        reason_today, detail = self.without_a_submission(person)
        had_people = bool(run.setup.absent) or any(bot.person for bot in run.setup.entrants)
        if reason_today is Reason.NOT_ACCEPTED:
            reason = Reason.NOT_ACCEPTED
        elif stored:
            reason = stored.reason
        elif had_people and person.id:
            reason = Reason.JOINED_LATER
        else:
            reason = Reason.MISSING
        return Absence(person.id, person.name, reason, detail)

    def _stored_absence(self, run: Run, id_: EntrantId) -> Absence | None:
        """Return what a run noted about someone's absence, if it noted anything."""
        for absence in run.setup.absent:
            if self.ids.today(EntrantId.of(absence.name, absence.person)) == id_:
                return absence
        return None

    def without_a_submission(self, person: Person) -> tuple[Reason, str]:
        """Say why someone has nothing in the bots folder, as far as the site's uploads tell."""
        uploads = self.store.uploads.of(self.season or "", fold(person.id))
        if any(upload.state == "waiting" for upload in uploads):
            return Reason.WAITING, ""
        if uploads and all(upload.state != "accepted" for upload in uploads):
            report = self.store.uploads.report(uploads[-1])
            last = f" The last: {report.summary}" if report else ""
            return Reason.NOT_ACCEPTED, f"{len(uploads):,} failed.{last}"
        if not uploads and self.store.drafts.of(self.season or "", fold(person.id)):
            return Reason.MISSING, "there is a draft on the site, but it was never handed in"
        return Reason.MISSING, ""
