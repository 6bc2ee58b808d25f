"""In a course's catalog, each person's bot goes by that person's name and id."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby

from arena.config.course.people import People, Person, key_of
from arena.entrants.catalog import Catalog, Found, cannot_play, catalog_of, without_bases
from arena.entrants.folder import NotLoaded
from arena.errors import InputError
from arena.game.entrant import Entrant
from arena.naming import Names, called
from arena.text import fold


@dataclass(frozen=True)
class CourseCatalog(Catalog):
    people: People

    def find(self, name: str) -> list[Entrant]:
        """List the bots with this id or label, or else those whose class or file has this name."""
        self.check_loaded(name)
        if any(isinstance(thing, Person) for thing in self._called(name)):
            raise InputError(f"{name} has handed in nothing that could be imported.")
        return super().find(name)

    def check_loaded(self, name: str) -> None:
        """Raise if the name is that of something that did not load, or of its owner."""
        for thing in self._called(name):
            for failure in self.not_loaded:
                if thing in (failure, self.people.owner(failure.file)) and not failure.stand_in:
                    raise cannot_play(name, failure)

    def is_excused(self, name: str) -> bool:
        """Whether the name is that of a person who has no bot.

        One person's broken or missing submission stops nobody else.
        """
        person = self.people.named(name, lasting=True)
        if person is None:
            return False
        return not any(bot.person == person.id or fold(bot.name) == fold(name) for bot in self.bots)

    def excused_failures(self, names: set[str]) -> list[NotLoaded]:
        """List the files that did not load, and that belong to the people with these names."""
        people = set(filter(None, map(self.people.named, names)))
        return [failure for failure in self.not_loaded if self.people.owner(failure.file) in people]

    def _called(self, name: str) -> list[object]:
        """List what a name can mean, which here includes the people who have no bot."""
        playing = {fold(bot.person) for bot in self.bots}
        absent = [person for id_, person in self.people.by_id.items() if id_ not in playing]
        everything: list[object] = [*self.bots, *absent, *self.not_loaded]
        meant = called(name, everything, self._names_of)
        if len(meant) > 1:
            self.people.named(name)  # This raises if it is the name of two people.
        return meant

    def _names_of(self, thing: object) -> Names:
        """Return the names that can mean a person, a bot or a file. A bot has its owner's too."""
        if isinstance(thing, Person):
            return self.people.names_of(thing)
        if isinstance(thing, Entrant):
            person = self.people.by_id.get(fold(thing.person))
            if person:
                return thing.names._replace(owners=(person.name,))
        return super()._names_of(thing)


def course_catalog_of(found: Found, name_by: str, people: People) -> CourseCatalog:
    """Name each person's bot after that person, and the others after their `class` or `file`."""
    entries: list[Entrant] = []
    others: Found = []
    for thing in found:
        if isinstance(thing, Entrant) and _belongs_to_a_person(thing, people):
            entries.append(thing)
        else:
            others.append(thing)
    catalog = catalog_of(others, name_by, named=_one_for_each_person(entries, people))
    return CourseCatalog(catalog.bots, with_owners(catalog.not_loaded, people), people)


def with_owners(failures: Iterable[NotLoaded], people: People) -> list[NotLoaded]:
    """Add its owner's label to each file that did not load, since the file has only an id."""
    labelled = []
    for failure in failures:
        owner = people.owner(failure.file)
        if owner:
            failure = replace(failure, owner=people.label(owner))
        labelled.append(failure)
    return labelled


def _belongs_to_a_person(bot: Entrant, people: People) -> bool:
    return bot.source.in_folder and people.is_entry(bot.source.location)


def _one_for_each_person(bots: list[Entrant], people: People) -> Found:
    """Name each person's one bot after that person, and say why any other is left out."""
    entered: dict[str, Entrant] = {}
    left_out: Found = []
    for source, group in groupby(bots, key=lambda bot: bot.source):
        person = people.owner(source.location)
        finished = without_bases(list(group))
        if person is None:
            why = "its owner is not on the roster"
        elif len(finished) > 1:
            names = " and ".join(bot.name for bot in finished)
            why = f"it has several bots, {names}. Begin the names of all but one with an underscore"
        elif person.id in entered:
            why = f"its owner has entered {entered[person.id].source.location} already"
        else:
            entered[person.id] = replace(
                finished[0],
                name=people.label(person),
                person=person.id,
                fixed_key=key_of(person.id),
            )
            continue
        left_out.append(NotLoaded(source.location, why))
    return [*entered.values(), *left_out]
