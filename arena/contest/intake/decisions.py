"""The organiser decides about an import with `--assign`, `--main`, `--skip` and `--again`."""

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
    """This maps the name of a file or a folder in the download to its person."""
    main: dict[str, str] = field(default_factory=dict)
    skip: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    again: set[str] = field(default_factory=set)
    """`main`, `skip` and `again` have the ids as typed, until `for_people` has folded them."""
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
        """Read the values of the flags. Without a roster, `--assign` may give a new id."""
        decisions = cls()
        decisions.again = {id_ for id_ in again if fold(id_) != _EVERYONE}
        decisions.is_all_again = _EVERYONE in map(fold, again)
        for text in assign:
            name, _, id_ = text.rpartition("=")
            if not name or not id_ or len(id_) > 100:
                raise _wrong_form("--assign", "UPLOAD=ID", text)
            person = people.named(id_)
            if person is None and people.roster is None:
                person = Person(id_, id_)
            if person is None:
                known = (each.id for each in people.by_id.values())
                raise InputError(
                    f"--assign: Nobody on the roster has the id '{id_}'.{suggest(id_, known)}"
                )
            if decisions.assigned.setdefault(name, person) != person:
                raise InputError(f"--assign gives {name} to two people.")
        for text in main:
            id_, _, file = text.partition("=")
            if not id_ or not file:
                raise _wrong_form("--main", "ID=FILE", text)
            if decisions.main.setdefault(id_, file) != file:
                raise InputError(f"--main gives {id_} two files.")
        for text in skip:
            id_, _, cell = text.partition("=")
            if not id_ or not re.fullmatch(r"(.+:)?[0-9]{1,9}(,[0-9]{1,9})*", cell):
                raise _wrong_form("--skip", "ID=CELL", text)
            decisions.skip[id_].append(cell)
        return decisions

    def for_people(self, senders: Sequence[Person], people: People) -> "Decisions":
        """Return the decisions with each typed id replaced by the folded id of the sender it means.

        A person's folder may be typed for the id, since errors in loading name only the folder.
        """
        known = {fold(people.imported_of(p.id).folder or folder_for(p)): p for p in senders}
        known |= {fold(person.id): person for person in senders}
        decisions = Decisions(self.assigned, is_all_again=self.is_all_again)
        for flag, typed in (("--main", self.main), ("--skip", self.skip), ("--again", self.again)):
            for id_ in typed:
                if fold(id_) not in known:
                    raise InputError(f"{flag}: The download has nothing that is {id_}'s.")
        decisions.main = {fold(known[fold(id_)].id): file for id_, file in self.main.items()}
        decisions.again = {fold(known[fold(id_)].id) for id_ in self.again}
        for id_, cells in self.skip.items():
            decisions.skip[fold(known[fold(id_)].id)] += cells
        return decisions


def hashes_of_cells(cells: Sequence[str], submission: Submission, id_: str) -> list[str]:
    """Find the hashes of the cells that `--skip` names.

    Each of `cells` has numbers in the bot's own notebook, or is `NOTEBOOK:NUMBERS`.
    """
    skipped = []
    bots_notebook = next(iter(submission.cells), "")
    for cell in cells:
        name, _, numbers = cell.rpartition(":")
        hashes = submission.cells.get(name or bots_notebook)
        if hashes is None:
            notebook = f"notebook called {name}" if name else "notebook"
            raise InputError(f"--skip: No {notebook} runs for {id_}.")
        for number in map(int, numbers.split(",")):
            if not 0 < number <= len(hashes):
                raise InputError(
                    f"--skip: {id_}'s notebook has the code cells 1 to {len(hashes)}, not {number}."
                )
            skipped.append(hashes[number - 1])
    return skipped


def flags(flag: str, values: Sequence[str]) -> str:
    """Write a flag with each of its first ten values, as alternatives that are ready to paste."""
    return " or ".join(f"{flag} {shlex.quote(value)}" for value in values[:10])


def _wrong_form(flag: str, form: str, text: str) -> InputError:
    return InputError(f"{flag} takes {form}, and not '{text}'.")
