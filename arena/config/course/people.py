"""This module knows the people of a roster, and those whose submissions were imported."""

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
    """A person who may enter a bot. A team counts as one person."""

    id: str
    name: str
    alias: str = ""
    canvas_id: str = ""
    moodle_id: str = ""
    deadline: datetime | None = None
    """This deadline takes the place of the tournament's."""


@dataclass(frozen=True)
class People:
    roster: tuple[Person, ...] | None = None
    imported: dict[str, Imported] = field(default_factory=dict)
    """This has what each person has handed in, by folded id."""
    downloads: Sequence[Download] = ()
    """These are the whole downloads that were not old when they were imported, the latest last."""

    @classmethod
    def of(cls, roster: tuple[Person, ...] | None, imports: Imports) -> "People":
        """Join a roster, if there is one, with the bots folder's list of hand-ins."""
        imported = by_todays_ids(roster, imports)
        if roster is None:  # Only a roster makes a file in the bots folder some person's.
            imported = {id_: record for id_, record in imported.items() if _was_imported(record)}
        return cls(roster, imported, tuple(imports.downloads))

    @property
    def latest_download(self) -> Download | None:
        return self.downloads[-1] if self.downloads else None

    def with_name_for_id(self, id_: str) -> Person | None:
        """Return the only person on the roster whose name is `id_`, unless that is someone's id.

        Before there was a roster, a person's name may have served as the id.
        """
        if fold(id_) in self.by_id:
            return None
        namesakes = [person for person in self.roster or () if fold(person.name) == fold(id_)]
        return namesakes[0] if len(namesakes) == 1 else None

    @cached_property
    def by_id(self) -> dict[str, Person]:
        """Return everyone who may enter, by folded id."""
        if self.roster is not None:
            return {fold(person.id): person for person in self.roster}
        everyone = [Person(record.id, record.name) for record in self.imported.values()]
        return {fold(person.id): person for person in everyone}

    @cached_property
    def labels(self) -> dict[str, str]:
        """Return each person's name in the standings, by folded id. No two are the same."""
        taken = set(map(fold, strategies.__all__))
        labels = {}
        for id_, person in self.by_id.items():
            labels[id_] = unused_name(person.alias or person.name, taken)
        return labels

    def label(self, person: Person) -> str:
        return self.labels[fold(person.id)]

    def names_of(self, person: Person) -> Names:
        """Return the id, the label and the name by which someone may refer to a person."""
        return Names(ids=(person.id,), labels=(self.label(person),), owners=(person.name,))

    def lasting_names_of(self, person: Person) -> Names:
        """Return the names that can mean a person, however the roster is ordered.

        Which of two Annas is `Anna (2)` depends on the order, so that label can mean either.
        """
        labels = self._labels_by_name[_folded_alias_or_name(person)]
        return Names(ids=(person.id,), owners=(person.name, *labels))

    def named(self, text: str, lasting: bool = False) -> Person | None:
        """Return the person whom a text names, if any. Raises `InputError` if it names several.

        `lasting` is for a name in a file, which must go on meaning the same person.
        """
        names_of = self.lasting_names_of if lasting else self.names_of
        return only_person(text, called(text, self.by_id.values(), names_of))

    @cached_property
    def _labels_by_name(self) -> dict[str, list[str]]:
        """Group the aliases and labels of the people who would be shown under the same name."""
        labels = defaultdict[str, list[str]](list)
        for person in self.by_id.values():
            labels[_folded_alias_or_name(person)] += [person.alias, self.label(person)]
        return labels

    def imported_of(self, id_: str) -> Imported:
        """Return the record of what a person has handed in. It is empty if there is nothing."""
        return self.imported.get(fold(id_)) or Imported(id_, "")

    def hand_ins_of(self, id_: str) -> list[HandIn]:
        return self.imported_of(id_).hand_ins

    def owner(self, location: str) -> Person | None:
        """Return the person who owns a file or folder in the bots folder, if anyone does.

        One that was put there by hand is named after its owner's id.
        """
        place = fold(from_file_name(location))
        return self._owners_by_place.get(place) or self._owners_by_place.get(
            place.removesuffix(".py")
        )

    def is_entry(self, location: str) -> bool:
        """Whether a file or folder is some person's, even if that person has left the roster."""
        return bool(self.owner(location)) or from_file_name(location) in self._folders

    @cached_property
    def _folders(self) -> set[str]:
        """Return the names of the subfolders in which Arena has put people's code."""
        return {record.folder for record in self.imported.values()}

    @cached_property
    def _owners_by_place(self) -> dict[str, Person]:
        """Return the owner of each folded name that a submission can have in the bots folder."""
        owners = dict(self.by_id) if self.roster is not None else {}
        for id_, record in self.imported.items():
            if record.folder and id_ in self.by_id:
                owners[fold(record.folder)] = self.by_id[id_]
        return owners


def by_todays_ids(roster: tuple[Person, ...] | None, imports: Imports) -> dict[str, Imported]:
    """Return what each person has handed in, by the folded id that the person has today.

    What was imported under a name, before there was a roster, belongs to the person of that name.
    """
    people = People(roster)
    imported = {fold(record.id): record for record in imports.people}
    for id_ in list(imported):
        person = people.with_name_for_id(id_)
        if person and fold(person.id) not in imported:
            imported[fold(person.id)] = replace(imported.pop(id_), id=person.id)
    return imported


def _was_imported(record: Imported) -> bool:
    """Whether a person has a folder that Arena made, or a hand-in from `arena import`."""
    if record.folder:
        return True
    return any(hand_in.route in (Route.DOWNLOAD, Route.FILE) for hand_in in record.hand_ins)


def only_person(text: str, candidates: Sequence[Person]) -> Person | None:
    """Return the one person whom a text can mean, if any. Raises `InputError` at several."""
    if len(candidates) > 1:
        ids = " or ".join(person.id for person in candidates[:5])
        raise InputError(f"Several people are or have been called {text}. Give the id: {ids}.")
    return candidates[0] if candidates else None


def _folded_alias_or_name(person: Person) -> str:
    return fold(person.alias or person.name)


def key_of(id_: str, secret: str = "") -> str:
    """Return the key for a person's dice. Stored games depend on it, so the formula stays as it is.
    Without the store's secret anyone can try ids until one fits. That will do where no keys and no
    seed are shown to participants, as on the ladder and in a duel.
    """
    parts = [fold(id_)]
    if secret:
        parts.append(secret)
    digest = one_way("person", *parts)
    return f"p-{digest.hex()[:16]}"


def folder_for(person: Person) -> str:
    """Return the name of a person's folder in the bots folder.

    It never begins with an underscore, since such a folder is shared with everyone.
    """
    name = from_file_name(slug(person.id))
    if name.startswith("_") or is_reserved(name):
        return f"id{name}"
    return name


def is_reserved(name: str) -> bool:
    """Whether Windows takes a file of this name for a device."""
    return bool(_RESERVED.fullmatch(name))
