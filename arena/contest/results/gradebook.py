"""The way back to the course platform: grades into its own export, and feedback under its names."""

import codecs
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from arena.config.parsing.document import read_encoded
from arena.config.people import People, Person
from arena.config.roster import ClassList, Entry, refuse_spreadsheet
from arena.contest.intake.matching import Roster
from arena.contest.intake.senders import Reading
from arena.errors import InputError
from arena.news import note
from arena.text import fold, listed, name_and_id

_EMPTY = ("", "-")
"""Moodle's gradebook writes a dash."""
_NOT_IN_A_NAME = r"[_/\\\x00-\x1f]"
_NUMBER = re.compile(r"-?\d+([.,])\d{1,2}(?: ?%)?|-?\d+([.,])\d{4,5}")


class Sheet:
    """Every character but those of the cells that are filled stays as it is."""

    def __init__(self, path: Path, column: str, top: float) -> None:
        """`top` is the highest grade that there can be."""
        self._label = str(path)
        refuse_spreadsheet(path, self._label)
        data, self._encoding = read_encoded(path, self._label)
        for mark, order in ((codecs.BOM_UTF16_LE, "le"), (codecs.BOM_UTF16_BE, "be")):
            self._encoding = f"utf-16-{order}" if data.startswith(mark) else self._encoding
        self._encoding = self._encoding.lower().removesuffix("-sig")  # A mark is kept as text.
        self._text = data.decode(self._encoding, "surrogateescape")
        self._table = ClassList(self._text.replace("\ufeff", "", 1), self._label)
        self._entries, self._at = list(self._table.entries(need_ids=False)), self._place_of(column)
        self._refuse_lower_maximum(top)

    def filled(self, grades: Mapping[Person, float | None]) -> bytes:
        """Notes whoever is left without a grade, and why."""
        owners = _owners(self._entries, list(grades))
        starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", self._text))]
        parts, done, kept, mark = [], 0, [], self._decimal_mark()
        for entry in (each for each in self._entries if each.line in owners):
            person, old = owners[entry.line], self._cell(entry.cells)
            if (grade := grades[person]) is None:
                continue
            new = f"{grade:.2f}".replace(".", mark)
            if old not in _EMPTY:
                kept += [f"{_who(person)} has {old}, and would get {new}"] * (_number(old) != grade)
                continue
            start, end, missing = self._span(starts[entry.line - 1])
            is_quoted = self._table.separator in new or self._text[start:end].startswith('"')
            parts += [self._text[done:start], missing, f'"{new}"' if is_quoted else new]
            done = end
        placed = set(owners.values())
        note(*(f"Kept, since the cell is filled: {each}." for each in kept))
        for title, names in {
            "No grade for": [
                _who(each) for each in grades if each in placed and grades[each] is None
            ],
            f"Not found in {self._label}:": [_who(each) for each in grades if each not in placed],
            "Rows that are not clearly anyone's:": [
                f"{each.person.name} (line {each.line})"
                for each in self._entries
                if each.line not in owners
            ],
        }.items():
            note(*[f"{title} {listed(names, len(names))}."] * bool(names))
        return "".join([*parts, self._text[done:]]).encode(self._encoding, "surrogateescape")

    def _place_of(self, column: str) -> int:
        """Canvas adds an assignment's number to its name, and Moodle its kind and its scale."""
        headings = self._table.headings
        bare = [re.sub(r"^[^:]{1,20}: (?=.*\(\w+\)$)| \(\w+\)$", "", each) for each in headings]
        for names in (headings, bare):
            found = [at for at, name in enumerate(names) if fold(name) == fold(column)]
            if len(found) > 1:
                both = " or ".join(f"'{headings[at]}'" for at in found)
                raise InputError(f"--column: In {self._label}, '{column}' can mean {both}.")
            if found and self._table.columns[found[0]]:
                raise InputError(f"--column: '{column}' is not a column for grades.")
            if found:
                return found[0]
        free = [name for name, known in zip(headings, self._table.columns) if name and not known]
        known = listed(free, 30) or "none for grades"
        raise InputError(f"--column: {self._label} has no column '{column}'. It has: {known}.")

    def _refuse_lower_maximum(self, top: float) -> None:
        """Moodle gives up or skips a row at a grade that is out of range."""
        for entry in self._entries:
            most = _number(entry.known["maximum"])
            if most is not None and most < top:
                raise InputError(
                    f"{self._label} allows {most:g} points, but `grading` goes up to {top:g}."
                )

    def _cell(self, cells: Sequence[str]) -> str:
        return cells[self._at] if self._at < len(cells) else ""

    def _decimal_mark(self) -> str:
        """That of its numbers. If it has none, a comma goes with semicolons."""
        cells = (
            c
            for _, row in self._table.rows
            for c, known in zip(row, self._table.columns)
            if known in ("", "maximum")
        )
        marks = Counter(found[1] or found[2] for found in map(_NUMBER.fullmatch, cells) if found)
        return marks.most_common()[0][0] if marks else "," if self._table.separator == ";" else "."

    def _span(self, at: int) -> tuple[int, int, str]:
        """Of the cell in the row that begins there, and the separators that a short row lacks."""
        separator = self._table.separator
        cell = re.compile(rf' *"(?:[^"]|"")*" *|[^{separator}\r\n]*')
        left = self._at
        while True:
            end = next(cell.finditer(self._text, at)).end()
            if not left:
                return at, end, ""
            if not self._text.startswith(separator, end):
                return end, end, separator * left
            at, left = end + 1, left - 1


def _owners(entries: Sequence[Entry], graded: Sequence[Person]) -> dict[int, Person]:
    """By line. A row is someone's by the rules of an import, or by an email or a student number."""
    everyone = People(tuple(replace(each, id=each.id or each.name) for each in graded))
    real = dict(zip(everyone.by_id.values(), graded))
    readings = [[_reading(entry)] for entry in entries]
    roster, found = Roster(everyone, readings), {}
    for entry, reading in zip(entries, readings):
        ids = [entry.known[column] for column in ("number", "email", "sis", "login")]
        ids += [entry.person.id] * (reading[0].platform == "plain")
        by_id = {everyone.by_id[fold(each)] for each in ids if fold(each) in everyone.by_id}
        evidence = roster.weigh(reading)
        if by_id:
            is_clear = len(by_id) == 1 and (not evidence.by_name or by_id <= evidence.by_name)
            person = by_id.pop() if is_clear else None
        else:
            person = evidence.person
        if person:
            found[entry.line] = real[person]
    rows = Counter(found.values())
    return {line: person for line, person in found.items() if rows[person] == 1}


def _reading(entry: Entry) -> Reading:
    person = entry.person
    if person.canvas_id:
        return Reading("canvas", person.name, person.canvas_id)
    if entry.known["identifier"]:
        word, _, number = entry.known["identifier"].rpartition(" ")
        return Reading(
            "moodle", word if person.name == entry.known["identifier"] else person.name, number
        )
    return Reading("plain", person.name)


def moodle_folders(people: People, everyone: Sequence[Person]) -> dict[Person, str]:
    """Where each one's feedback goes in the zip. Notes those whose number is not known."""
    sent = {each: people.imported_of(each.id).moodle for each in everyone}
    if not any(sent.values()):  # The roster may be the assignment's grading worksheet.
        numbers = {each: re.search(r"\d+$", each.moodle_id) for each in everyone}
        sent = {each: f"{each.name}_{found[0]}" for each, found in numbers.items() if found}
    if not sent:
        raise InputError(
            "Moodle takes feedback under its numbers for one assignment, and Arena knows none. "
            "Import that assignment's download, or give --to a folder."
        )
    if unknown := [_who(each) for each in everyone if not sent.get(each)]:
        note(f"Left out, as their numbers in Moodle are not known: {listed(unknown, 2000)}.")
    return {each: _moodle_folder(own) for each, own in sent.items() if own}


def _moodle_folder(sender: str) -> str:
    """Moodle splits it at the underscores."""
    name, _, number = sender.rpartition("_")
    name = re.sub(_NOT_IN_A_NAME, " ", name).strip(" .") or "Participant"
    return f"{name}_{number}_assignsubmission_file/"


def _number(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", cell) else None


def _who(person: Person) -> str:
    return name_and_id(person.name, person.id)
