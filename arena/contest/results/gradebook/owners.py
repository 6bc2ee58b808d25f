"""This module finds whose each row of a gradebook is.

A row is nobody's if its id or its name contradicts that.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from arena.config.course.people import People, Person
from arena.config.course.roster import ClassListRow
from arena.contest.intake.matching import RosterMatcher, is_blind, names_agree, word_and_number
from arena.contest.intake.senders import Reading
from arena.text import fold

_ID_COLUMNS = ("id", "number", "email", "sis", "login")


@dataclass(frozen=True)
class Claim:
    """A row, and the people to whom something in it points."""

    entry: ClassListRow
    people: frozenset[Person]
    doubt: str = ""
    """This says why the row cannot be taken for theirs, and what would settle that."""

    @property
    def owner(self) -> Person | None:
        """Return the person whose row it is, or None unless there is just one and no doubt."""
        return next(iter(self.people)) if len(self.people) == 1 and not self.doubt else None


def claims_of(entries: Sequence[ClassListRow], graded: Sequence[Person]) -> list[Claim]:
    """Find the people to whom each row points.

    A row points to someone by the rules of an import, or by an email or a student number.
    """
    everyone = People(tuple(map(_with_an_id, graded)))
    real = dict(zip(everyone.by_id.values(), graded))
    readings = [[_reading(entry)] for entry in entries]
    roster = RosterMatcher(everyone, readings)
    columns = _columns_with_ids(entries, everyone)
    claims = []
    for entry, reading in zip(entries, readings):
        evidence = roster.weigh(reading)
        by_id = _by_id(entry, everyone, reading[0])
        if len(by_id) == 1 and (not evidence.by_name or by_id <= evidence.by_name):
            people = by_id
        elif evidence.person and not by_id:
            people = {evidence.person}
        else:
            people = by_id | evidence.choices
        doubt = _doubt(entry, people, columns, is_clear=bool(by_id or evidence.person))
        claims.append(Claim(entry, frozenset(real[each] for each in people), doubt))
    return _without_double_rows(claims)


def _with_an_id(person: Person) -> Person:
    """Return the person with an id or a number that a gradebook's row can match.

    Without a roster, a bot is known by its name, and a blind sender by Moodle's number.
    """
    word, number = word_and_number(person.id)
    if number and is_blind(word) and not person.moodle_id:
        return replace(person, moodle_id=number)
    return replace(person, id=person.id or person.name)


def _reading(entry: ClassListRow) -> Reading:
    """Put a row's name and number in the form of a name in a download, to match it likewise."""
    person = entry.person
    if person.canvas_id:
        return Reading("canvas", person.name, person.canvas_id)
    if entry.known["identifier"]:
        word, number = word_and_number(entry.known["identifier"])
        return Reading("moodle", person.name if _has_a_name(entry) else word, number)
    return Reading("plain", person.name)


def _has_a_name(entry: ClassListRow) -> bool:
    """Whether a row has a person's name. Under blind marking, Moodle's worksheet has none."""
    name = entry.person.name
    return bool(name) and name != entry.known["identifier"]


def _by_id(entry: ClassListRow, everyone: People, reading: Reading) -> set[Person]:
    """Find the people whose ids are in a row.

    Canvas's own number is left to the rules of an import, since any roster may have it.
    """
    ids = _ids_in(entry)
    if reading.platform == "canvas":
        del ids["id"]
    return {everyone.by_id[id_] for id_ in ids.values() if id_ in everyone.by_id}


def _ids_in(entry: ClassListRow) -> dict[str, str]:
    """List the row's folded ids by their columns. Its main one is as a roster would read it."""
    ids = {column: fold(entry.known[column]) for column in _ID_COLUMNS}
    main = next((column for column in ("id", "number") if ids[column]), None)
    if main:
        ids[main] = fold(entry.person.id)
    return ids


def _columns_with_ids(entries: Sequence[ClassListRow], everyone: People) -> set[str]:
    """Find the columns that have the roster's ids, as some row with a fitting name shows."""
    columns = set()
    for entry in entries:
        for column, id_ in _ids_in(entry).items():
            person = everyone.by_id.get(id_)
            if person and _name_fits(entry, person):
                columns.add(column)
    return columns


def _name_fits(entry: ClassListRow, person: Person) -> bool:
    """Whether a row's name can be this person's. A missing name, or a mere id, always fits."""
    if not _has_a_name(entry) or person.name == person.id:
        return True
    names = filter(None, (person.name, person.alias))
    return any(names_agree(entry.person.name, name) for name in names)


def _doubt(entry: ClassListRow, people: set[Person], id_columns: set[str], is_clear: bool) -> str:
    """Say why a row cannot be taken for these people's. It is empty if there is no doubt."""
    row = f"line {entry.line}"
    if len(people) > 1:
        return f"{row} could be another person's too. Correct its id or its name"
    if not people:
        return ""
    (person,) = people
    if not _name_fits(entry, person):
        return (
            f"{row} has their id, but the name {entry.person.name}. If that is the same person, "
            "give the roster that name"
        )
    ids = _ids_in(entry)
    if fold(person.id) not in ids.values():
        for column in sorted(id_columns):
            # A roster may have an email as the id of only those who have no number.
            if ids[column] and ("@" in ids[column]) == ("@" in person.id):
                return (
                    f"{row} has their name, but the id {entry.known[column]}. If that is the same "
                    "person, give them one id in both the sheet and the roster"
                )
    if not is_clear:
        return (
            f"{row} may be theirs, but its number does not show that. Put the sheet's number in "
            "the roster's column `canvas_id` or `moodle_id`"
        )
    return ""


def _without_double_rows(claims: Sequence[Claim]) -> list[Claim]:
    """Cast doubt on all the rows of anyone who has more than one."""
    lines = defaultdict[Person, list[int]](list)
    for claim in claims:
        if claim.owner:
            lines[claim.owner].append(claim.entry.line)
    checked = []
    for claim in claims:
        if claim.owner and len(lines[claim.owner]) > 1:
            numbers = " and ".join(map(str, lines[claim.owner]))
            claim = replace(claim, doubt=f"lines {numbers} all seem to be theirs. Keep only one")
        checked.append(claim)
    return checked
