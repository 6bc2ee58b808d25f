"""Who the entrants are: the people of a roster, and those whose submissions were imported."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import msgspec

from arena import strategies
from arena.errors import InputError
from arena.files import write_file
from arena.game.dice import one_way
from arena.text import fold, from_file_name, slug

IMPORTS = ".imported.json"
"""In the bots folder. It is hidden, so no bot gets it."""


@dataclass(frozen=True)
class Person:
    """Or a team."""

    id: str
    name: str
    alias: str = ""
    other_ids: tuple[str, ...] = ()
    """Those that Canvas or Moodle has for this person."""

    @property
    def key(self) -> str:
        """What the dice are keyed on. Stored games depend on it, so the formula stays as it is."""
        return f"p-{one_way('person', fold(self.id)).hex()[:16]}"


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
            person = people.formerly(id_)
            if person and fold(person.id) not in own:
                own[fold(person.id)] = msgspec.structs.replace(own.pop(id_), id=person.id)
        return cls(roster, own)

    def formerly(self, id_: str) -> Person | None:
        """The one person of the roster whose name this is, if it is nobody's id."""
        found = [each for each in self.roster or () if fold(each.name) == fold(id_)]
        return found[0] if len(found) == 1 and fold(id_) not in self.by_id else None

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

    def named(self, text: str) -> Person | None:
        """By id, by the name in the standings, or by the name on the roster."""
        wanted, everyone = fold(text), self.by_id.values()
        if wanted in self.by_id:
            return self.by_id[wanted]
        found = [each for each in everyone if fold(self.label(each)) == wanted]
        found = found or [each for each in everyone if fold(each.name) == wanted]
        if len(found) > 1:
            ids = " or ".join(each.id for each in found[:5])
            raise InputError(f"Several people are called {text}. Give the id: {ids}.")
        return found[0] if found else None

    def refusal(self, id_: str) -> str:
        """Why a person's latest upload was refused, if it was."""
        return self.imported[fold(id_)].refused if fold(id_) in self.imported else ""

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


def unused_name(name: str, taken: set[str]) -> str:
    """`Anna`, or else `Anna (2)` and so on. Its folded form joins `taken`."""
    unused, copy = name, 1
    while fold(unused) in taken:
        copy += 1
        unused = f"{name} ({copy})"
    taken.add(fold(unused))
    return unused


def folder_for(person: Person) -> str:
    """A name in the bots folder. With an underscore first, it would be shared with everyone."""
    name = from_file_name(slug(person.id))
    return f"id{name}" if name.startswith("_") else name


@contextmanager
def importing_lock(bots_dir: Path | None, to_write: bool = False) -> Iterator[None]:
    """Keeps an upload, an import and a run from changing or copying the folder at one time."""
    with ExitStack() as held:
        if bots_dir and (to_write or (bots_dir / IMPORTS).exists()):
            from filelock import FileLock

            with suppress(OSError):  # Nobody imports to a folder that cannot be written.
                held.enter_context(FileLock(bots_dir / ".importing.lock"))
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
    write_file(bots_dir / IMPORTS, json.dumps(listed, indent=1) + "\n")
