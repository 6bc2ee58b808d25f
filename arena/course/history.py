"""The stored runs of one season, as they count today."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from arena.config.course.people import People, Person
from arena.config.settings import Settings
from arena.course.ids import Ids
from arena.errors import InputError
from arena.files import shown
from arena.game.entrant import EntrantId
from arena.history.view import GamesView, RunView
from arena.store.entrants import Absence, Reason
from arena.store.models import Run
from arena.store.store import Store
from arena.text import fold


@dataclass(frozen=True)
class History:
    store: Store
    season: str | None
    """Its name in the store. None if nothing has been stored for the file."""
    settings: Settings
    """For the people, the aliases, the disqualified and `best_editions`."""
    has_roster: bool
    also_disqualified: tuple[tuple[EntrantId, str], ...] = ()
    """Each with its label."""

    @classmethod
    def as_of(cls, store: Store, run: Run) -> "History":
        """With what the file said when this run was played."""
        setup = run.setup
        known = [Person(e.person, e.name) for e in setup.entrants if e.person]
        known += [Person(each.person, each.name) for each in setup.absent]
        settings = Settings().with_course(
            people=People(tuple(known)), aliases=setup.aliases, best_editions=setup.best_editions
        )
        return cls(store, run.season, settings, setup.has_roster, tuple(setup.disqualified))

    @property
    def people(self) -> People:
        return self.settings.course.people

    @cached_property
    def runs(self) -> list[Run]:
        """The finished ones, oldest first."""
        return self.store.runs_of(self.season) if self.season else []

    @cached_property
    def readable_runs(self) -> list[Run]:
        return [run for run in self.runs if run.is_readable]

    @cached_property
    def ids(self) -> Ids:
        return Ids(self.people, self.settings.course.aliases, self.readable_runs)

    @cached_property
    def disqualified(self) -> dict[EntrantId, str]:
        """Each with its label. Raises `InputError` if it is not clear who is meant."""
        ids = self.ids
        found = {id_: text for text, id_ in self._typed_disqualified.items()}
        found |= {ids.today(id_): label for id_, label in self.also_disqualified}
        for run in self.readable_runs if found else ():
            played = {ids.today(each.id): each.name for each in run.setup.entrants}
            found |= {id_: played[id_] for id_ in found.keys() & played}
        return {id_: ids.label(id_, ids.latest(name)) for id_, name in found.items()}

    @cached_property
    def _typed_disqualified(self) -> dict[str, EntrantId]:
        try:
            return {text: self.ids.typed(text) for text in self.settings.course.disqualified}
        except InputError as error:
            raise InputError(
                f"{shown(self.settings.path or Path())}, disqualified: {error}"
            ) from None

    def unknown_disqualified(self, known: Iterable[EntrantId] = ()) -> list[str]:
        """The file's entries that are no person, no entrant of a stored run, and none of these."""
        typed = self._typed_disqualified
        played = (each.id for run in self.readable_runs if typed for each in run.setup.entrants)
        everyone = set(map(self.ids.today, (*known, *played)))
        return [text for text, id_ in typed.items() if not id_.is_person and id_ not in everyone]

    def editions(self, until: int | None = None) -> list[Run]:
        """The latest run of each, in the season's order. Runs after `until` are passed over."""
        runs = (run for run in self.runs if run.edition and run.id <= (until or run.id))
        latest = {fold(str(run.edition)): run for run in runs}
        order = self.store.seasons.editions(self.season) if self.season else []
        return [latest[name] for name in order if name in latest]

    def published(self) -> list[Run]:
        """The runs that have a page on its site: its editions, or else its latest run."""
        return self.editions() or self.runs[-1:]

    def chosen(self, edition: str | None) -> Run:
        """That edition; by default the last, or the latest run if there are none."""
        title = self.settings.stem or self.season
        if not self.runs:
            raise InputError(f"{title} has not been played yet. Play it with `arena run`.")
        for run in reversed(self.published()):
            if edition is None or fold(run.edition or "") == fold(edition):
                return run
        known = ", ".join(str(run.edition) for run in self.editions()) or "none"
        raise InputError(f"{title} has no edition '{edition}'. It has: {known}.")

    def games_of(self, run: Run) -> GamesView:
        """Return a run's games under today's labels. The run need not have results."""
        return GamesView(self.store, run, self.ids.labels(run))

    def view(self, run: Run, follow_aliases: bool = False) -> RunView:
        """Under today's labels, and without the disqualified."""
        ids, labels = self.ids, self.ids.labels(run, follow_aliases)
        out = [key for key, each in run.entrants.items() if ids.today(each.id) in self.disqualified]
        barred = (self.disqualified.get(ids.today(id_)) for id_, _ in run.setup.disqualified)
        listed = [
            *filter(None, barred),
            *(labels[key] for key in sorted(out, key=run.labels.__getitem__)),
        ]
        return RunView(self.store, run, labels, out, tuple(dict.fromkeys(listed)))

    def absence(self, run: Run, person: Person) -> Absence:
        """Why someone is not in a run's standings today."""
        id_ = self.ids.today(EntrantId.of(person.name, person.id))
        if id_ in self.disqualified:
            return Absence(person.id, person.name, Reason.DISQUALIFIED)
        own = (e for e in run.setup.absent if self.ids.today(EntrantId.of(e.name, e.person)) == id_)
        then = next(own, None)
        if then and then.reason is Reason.DISQUALIFIED:
            return Absence(person.id, person.name, Reason.WAS_DISQUALIFIED)
        if then and then.reason not in (Reason.MISSING, Reason.WAITING):
            return then
        reason, detail = self.without_a_submission(person)
        if reason is not Reason.NOT_ACCEPTED:
            had_people = run.setup.absent or any(each.person for each in run.setup.entrants)
            reason = Reason.JOINED_LATER if had_people and person.id else Reason.MISSING
            reason = then.reason if then else reason
        return Absence(person.id, person.name, reason, detail)

    def without_a_submission(self, person: Person) -> tuple[Reason, str]:
        """Why someone has nothing in the bots folder, as far as the site's uploads tell."""
        uploads = self.store.uploads.of(self.season or "", fold(person.id))
        if any(each.state == "waiting" for each in uploads):
            return Reason.WAITING, ""
        if uploads and all(each.state != "accepted" for each in uploads):
            report = self.store.uploads.report(uploads[-1])
            last = f" The last: {report.summary}" if report else ""
            return Reason.NOT_ACCEPTED, f"{len(uploads):,} failed.{last}"
        if not uploads and self.store.drafts.of(self.season or "", fold(person.id)):
            return Reason.MISSING, "there is a draft on the site, but it was never handed in"
        return Reason.MISSING, ""
