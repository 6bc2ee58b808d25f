"""Who the entrants are: the people of a roster, and those whose submissions were imported."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path

import msgspec

from arena import strategies
from arena.errors import InputError
from arena.files import write_file
from arena.game.dice import one_way
from arena.naming import Names, called
from arena.text import fold, from_file_name, slug, unused_name

IMPORTS = ".imported.json"
OWNER = ".roster.json"
"""Both lie in the bots folder. They are hidden, so no bot gets them."""
MOVING = ".moving"
"""There, a submission waits in this folder for the instant that another takes its place."""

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


class Imported(msgspec.Struct, omit_defaults=True):
    """What `arena import` remembers of a person."""

    id: str
    name: str
    folder: str = ""
    """In the bots folder; empty until a submission has been accepted."""
    refused: str = ""
    """Why the latest one was not."""
    uploaded: bool = False
    """Whether what is in the folder came through the site."""
    is_held: bool = False
    """Whether the latest one waits for the organiser's decision, and is not refused for good."""
    late: bool = False
    plays: str = ""
    """The class and the file."""
    senders: list[str] = []
    main: str = ""
    skipped: list[str] = []
    """The organiser's decisions: whose uploads are this person's, the file that has the bot, and a
    hash of each cell that is not to run.
    """
    moodle: str = ""
    """`Name_number`, as in the last download from Moodle, if this person was in it."""
    downloads: list[str] = []
    upload: str = ""
    """A hash of each download with this person in it, and of the last upload that was taken."""
    changed: str = ""
    """When an import or an upload last changed what is in the folder."""


@dataclass(frozen=True)
class People:
    roster: tuple[Person, ...] | None = None
    imported: dict[str, Imported] = field(default_factory=dict)
    """By folded id."""

    @classmethod
    def of(cls, roster: tuple[Person, ...] | None, imported: dict[str, Imported]) -> "People":
        """What was imported under a name, before there was a roster, is that person's."""
        people, own = cls(roster), dict(imported)
        for id_ in imported:
            person = people.with_name_for_id(id_)
            if person and fold(person.id) not in own:
                own[fold(person.id)] = msgspec.structs.replace(own.pop(id_), id=person.id)
        return cls(roster, own)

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


@contextmanager
def importing_lock(bots_dir: Path | None, to_write: bool = False) -> Iterator[None]:
    """Keeps an upload, an import and a run from changing or copying the folder at one time."""
    with ExitStack() as held:
        if bots_dir and (to_write or (bots_dir / IMPORTS).exists()):
            from filelock import FileLock

            with suppress(OSError):  # Nobody imports to a folder that cannot be written.
                held.enter_context(FileLock(bots_dir / ".importing.lock"))
                for left in (bots_dir / MOVING).glob("*"):  # By an import that was killed.
                    if not (bots_dir / left.name).exists():
                        left.rename(bots_dir / left.name)
        yield


def read_imports(bots_dir: Path | None) -> dict[str, Imported]:
    if not (bots_dir and (bots_dir / IMPORTS).exists()):
        return {}
    try:
        listed = msgspec.convert(json.loads((bots_dir / IMPORTS).read_bytes()), list[Imported])
        if any(Path(each.folder).name != each.folder or each.folder == ".." for each in listed):
            raise ValueError("it names a folder elsewhere")
    except (ValueError, msgspec.ValidationError) as error:
        raise InputError(
            f"{bots_dir / IMPORTS} is damaged: {error}. Remove it and the folders that were "
            "imported, and import them again."
        ) from None
    return {fold(each.id): each for each in listed}


def write_imports(bots_dir: Path, imported: dict[str, Imported]) -> None:
    listed = msgspec.to_builtins(list(imported.values()))
    write_file(bots_dir / IMPORTS, json.dumps(listed, indent=1) + "\n", private=True)
