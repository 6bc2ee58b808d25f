"""What the organiser has decided by `--assign`, `--main`, `--skip` and `--again`."""

import re
import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from arena.config.course.people import People, Person, folder_for
from arena.contest.intake.submission import Submission
from arena.errors import InputError
from arena.text import fold, suggest

_EVERYONE = "all"


@dataclass
class Decisions:
    assigned: dict[str, Person] = field(default_factory=dict)
    """By the name of a file or a folder in the download."""
    main: dict[str, str] = field(default_factory=dict)
    skip: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    again: set[str] = field(default_factory=set)
    """These three have the ids as they were typed, until `for_people` has folded them."""
    is_all_again: bool = False

    @classmethod
    def read(
        cls,
        people: People,
        assign: Sequence[str],
        main: Sequence[str],
        skip: Sequence[str],
        again: Sequence[str],
    ) -> "Decisions":
        """Without a roster, `--assign` may give a new id."""
        found = cls()
        found.again = {id_ for id_ in again if fold(id_) != _EVERYONE}
        found.is_all_again = _EVERYONE in map(fold, again)
        for text in assign:
            name, _, id_ = text.rpartition("=")
            _check("--assign", "UPLOAD=ID", text, name, id_, len(id_) <= 100)
            person = people.named(id_) or (Person(id_, id_) if people.roster is None else None)
            if person is None:
                known = (each.id for each in people.by_id.values())
                raise InputError(
                    f"--assign: Nobody on the roster has the id '{id_}'.{suggest(id_, known)}"
                )
            if found.assigned.setdefault(name, person) != person:
                raise InputError(f"--assign gives {name} to two people.")
        for text in main:
            id_, _, file = text.partition("=")
            _check("--main", "ID=FILE", text, id_, file)
            if found.main.setdefault(id_, file) != file:
                raise InputError(f"--main gives {id_} two files.")
        for text in skip:
            id_, _, cell = text.partition("=")
            _check(
                "--skip",
                "ID=CELL",
                text,
                id_,
                re.fullmatch(r"(.+:)?[0-9]{1,9}(,[0-9]{1,9})*", cell),
            )
            found.skip[id_].append(cell)
        return found

    def for_people(self, senders: Sequence[Person], people: People) -> "Decisions":
        """By folded id. A person's folder will do for the id, since errors know only that."""
        known = {fold(people.imported_of(p.id).folder or folder_for(p)): p for p in senders}
        known |= {fold(person.id): person for person in senders}
        found = Decisions(self.assigned, is_all_again=self.is_all_again)
        for flag, typed in (("--main", self.main), ("--skip", self.skip), ("--again", self.again)):
            for id_ in typed:
                if fold(id_) not in known:
                    raise InputError(f"{flag}: The download has nothing that is {id_}'s.")
        found.main = {fold(known[fold(id_)].id): file for id_, file in self.main.items()}
        found.again = {fold(known[fold(id_)].id) for id_ in self.again}
        for id_, cells in self.skip.items():
            found.skip[fold(known[fold(id_)].id)] += cells
        return found


def hashes_of_cells(cells: Sequence[str], submission: Submission, id_: str) -> list[str]:
    """Each is a number in the bot's own notebook, or `NOTEBOOK:NUMBER`."""
    found = []
    for cell in cells:
        name, _, numbers = cell.rpartition(":")
        hashes = submission.cells.get(name or next(iter(submission.cells), ""))
        if hashes is None:
            raise InputError(f"--skip: No notebook{f' called {name}' * bool(name)} runs for {id_}.")
        for number in map(int, numbers.split(",")):
            if not 0 < number <= len(hashes):
                raise InputError(
                    f"--skip: {id_}'s notebook has the code cells 1 to {len(hashes)}, not {number}."
                )
            found.append(hashes[number - 1])
    return found


def flags(flag: str, values: Sequence[str]) -> str:
    """The choices, ready to paste."""
    return " or ".join(f"{flag} {shlex.quote(value)}" for value in values[:10])


def _check(flag: str, form: str, text: str, *parts: object) -> None:
    if not all(parts):
        raise InputError(f"{flag} takes {form}, and not '{text}'.")
