"""Who the entrants are: the people of a roster, and those whose submissions were imported."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from msgspec.structs import replace

from arena import strategies
from arena.config.course.hand_ins.records import Download, HandIn, Imported, Imports, Route
from arena.errors import InputError
from arena.game.dice import one_way
from arena.naming import Names, called
from arena.text import fold, from_file_name, slug, unused_name

_RESERVED = re.compile(r"(?i)(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³]) *(\..*)?")


@dataclass(frozen=True)
class Person:
    """Or a team."""

    id: str
    name: str
    alias: str = ""
    canvas_id: str = ""
    moodle_id: str = ""
    deadline: datetime | None = None
    """In place of the tournament's."""


@dataclass(frozen=True)
class People:
    roster: tuple[Person, ...] | None = None
    imported: dict[str, Imported] = field(default_factory=dict)
    """By folded id."""
    latest_download: Download | None = None

    @classmethod
    def of(cls, roster: tuple[Person, ...] | None, imports: Imports) -> "People":
        imported = by_todays_ids(roster, imports)
        if roster is None:  # Only a roster makes a file in the bots folder some person's.
            imported = {id_: each for id_, each in imported.items() if _was_imported(each)}
        return cls(roster, imported, imports.downloads[-1] if imports.downloads else None)

    def with_name_for_id(self, id_: str) -> Person | None:
        """The one person of the roster whose name this is, if it is nobody's id."""
        if fold(id_) in self.by_id:
            return None
        found = [each for each in self.roster or () if fold(each.name) == fold(id_)]
        return found[0] if len(found) == 1 else None

    @cached_property
    def by_id(self) -> dict[str, Person]:
        """Everyone who may enter, by folded id."""
        known = (Person(each.id, each.name) for each in self.imported.values())
        return {fold(each.id): each for each in (known if self.roster is None else self.roster)}

    @cached_property
    def labels(self) -> dict[str, str]:
        """Each person's name in the standings, by folded id. No two are the same."""
        taken, labels = set(map(fold, strategies.__all__)), {}
        for id_, person in self.by_id.items():
            labels[id_] = unused_name(person.alias or person.name, taken)
        return labels

    def label(self, person: Person) -> str:
        return self.labels[fold(person.id)]

    def names_of(self, person: Person) -> Names:
        return Names(ids=(person.id,), labels=(self.label(person),), owners=(person.name,))

    def lasting_names_of(self, person: Person) -> Names:
        """Which of two Annas is `Anna (2)` depends on the roster's order, so either may be."""
        return Names(ids=(person.id,), owners=(person.name, *self._labels_by_name[_shown(person)]))

    def named(self, text: str, lasting: bool = False) -> Person | None:
        """`lasting` is for a name in a file, which must go on meaning the same person."""
        names_of = self.lasting_names_of if lasting else self.names_of
        return only_person(text, called(text, self.by_id.values(), names_of))

    @cached_property
    def _labels_by_name(self) -> dict[str, list[str]]:
        labels = defaultdict[str, list[str]](list)
        for person in self.by_id.values():
            labels[_shown(person)] += [person.alias, self.label(person)]
        return labels

    def imported_of(self, id_: str) -> Imported:
        """An empty one, if nothing is remembered."""
        return self.imported.get(fold(id_)) or Imported(id_, "")

    def hand_ins_of(self, id_: str) -> list[HandIn]:
        return self.imported_of(id_).hand_ins

    def owner(self, location: str) -> Person | None:
        """Whose a file or folder of the bots folder is. By hand, it is named after the id."""
        place = fold(from_file_name(location))
        return self._by_place.get(place) or self._by_place.get(place.removesuffix(".py"))

    def is_entry(self, location: str) -> bool:
        """Whether it is some person's, even if that person has left the roster."""
        return bool(self.owner(location)) or from_file_name(location) in self._folders

    @cached_property
    def _folders(self) -> set[str]:
        return {each.folder for each in self.imported.values()}

    @cached_property
    def _by_place(self) -> dict[str, Person]:
        places = dict(self.by_id) if self.roster is not None else {}
        return places | {
            fold(each.folder): self.by_id[id_]
            for id_, each in self.imported.items()
            if each.folder and id_ in self.by_id
        }


def by_todays_ids(roster: tuple[Person, ...] | None, imports: Imports) -> dict[str, Imported]:
    """What was imported under a name, before there was a roster, is that person's."""
    people = People(roster)
    imported = {fold(each.id): each for each in imports.people}
    for id_ in list(imported):
        person = people.with_name_for_id(id_)
        if person and fold(person.id) not in imported:
            imported[fold(person.id)] = replace(imported.pop(id_), id=person.id)
    return imported


def _was_imported(person: Imported) -> bool:
    if person.folder:
        return True
    return any(each.route in (Route.DOWNLOAD, Route.FILE) for each in person.hand_ins)


def only_person(text: str, found: Sequence[Person]) -> Person | None:
    """Of those whom a text can mean."""
    if len(found) > 1:
        ids = " or ".join(each.id for each in found[:5])
        raise InputError(f"Several people are or have been called {text}. Give the id: {ids}.")
    return found[0] if found else None


def _shown(person: Person) -> str:
    return fold(person.alias or person.name)


def key_of(id_: str, secret: str = "") -> str:
    """What a person's dice are keyed on. Stored games depend on it, so the formula stays as it is.

    Without the store's secret anyone can try ids until one fits. That will do where no keys and no
    seed are shown to participants, as on the ladder and in a duel.
    """
    return f"p-{one_way('person', fold(id_), *filter(None, [secret])).hex()[:16]}"


def folder_for(person: Person) -> str:
    """A name in the bots folder. With an underscore first, it would be shared with everyone."""
    name = from_file_name(slug(person.id))
    return f"id{name}" if name.startswith("_") or is_reserved(name) else name


def is_reserved(name: str) -> bool:
    """Windows takes these for devices."""
    return bool(_RESERVED.fullmatch(name))
