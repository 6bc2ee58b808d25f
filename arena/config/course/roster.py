"""The roster: a CSV file, as a spreadsheet saves it or a course platform exports it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from arena.config.course.deadline import read_deadline
from arena.config.course.people import Person
from arena.config.parsing import read_text
from arena.errors import InputError
from arena.text import fold

MAX_PEOPLE = 2000

_HEADINGS = {
    "id": "id",
    "name": "name, navn, full name, fulde navn, fuldt navn",
    "alias": "alias",
    "deadline": "deadline, frist",
    "canvas_id": "canvas id",
    "moodle_id": "moodle id",
    "student": "student, student name, studerende, studerendes navn, navn på studerende, elev",
    "login": "sis login id",
    "sis": "sis user id",
    "maximum": "maximum grade, maksimal karakter, højeste karakter",
    "first": "first name, fornavn",
    "last": "last name, surname, efternavn",
    "number": "id number, id nummer, sid",
    "email": "email, email address, e-mailadresse, mailadresse",
    "identifier": "identifier, identifikator, identifikation, identificering",
}
"""What each column may be called, by hand or by Canvas, Moodle or Gradescope."""
_COLUMN_OF = {
    re.sub("[ -]", "", heading): column
    for column, headings in _HEADINGS.items()
    for heading in headings.split(", ")
}
_IDS = ("id", "number", "email", "identifier")
_NAMES = ("name", "student", "last")
_TEST_STUDENT = re.compile("test ?(student|studerende|elev)|(student|studerende|elev) test")
_GARBLED = re.compile(r"\w[¿¾¯�]|[¿¾®¯�]\w|[a-z][ŒŽŠ]|\wŸ|[a-z][³¹†‡ˆ‰]+[a-z]")
"""What Mac Roman and Windows-1250 look like when they are read as Windows-1252."""
_MAX_TITLE_ROWS = 30

Row = tuple[int, list[str]]
"""Its line, and its cells."""


def read_roster(path: Path, label: str) -> tuple[Person, ...]:
    """`label` is what messages call the file."""
    refuse_spreadsheet(path, label)
    people: dict[str, Person] = {}
    lines: dict[str, int] = {}
    for line, _, _, person in ClassList(read_text(path, label), label).entries():
        if lines.setdefault(fold(person.id), line) != line:
            first = lines[fold(person.id)]
            raise InputError(f"{label}, line {line}: The id {person.id} is on line {first} too.")
        if len(lines) > MAX_PEOPLE:
            raise InputError(
                f"{label}, line {line}: A roster can have at most {MAX_PEOPLE:,} people."
            )
        people[person.id] = person
    return tuple(people.values())


def refuse_spreadsheet(path: Path, label: str) -> None:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{label} is a spreadsheet's own file. Save it as CSV.")


class Entry(NamedTuple):
    line: int
    cells: list[str]
    known: dict[str, str]
    """The cells of the columns that Arena knows, such as `email`."""
    person: Person


class ClassList:
    """A table with a row for each person."""

    def __init__(self, text: str, label: str) -> None:
        self._label = label
        self.separator, self.headings, self.rows = _table(text, label)
        self.columns = _headings(self.headings)
        """What Arena calls each, if it knows it."""

    def entries(self, need_ids: bool = True) -> Iterator[Entry]:
        header, is_first = self.columns, True
        for line, cells in self.rows:
            if not any(cells) or cells == ["```"] or _headings(cells) == header:
                continue
            try:
                row = _row(header, cells)
                if _is_canvas(header) and _is_nobody(row, is_first):
                    continue
                if "id" not in header and fold(cells[0]) in ("total", "sum", "i alt"):
                    continue
                entry, is_first = Entry(line, cells, row, _person(header, row, need_ids)), False
            except InputError as error:
                raise InputError(f"{self._label}, line {line}: {error}") from None
            yield entry


def _table(text: str, label: str) -> tuple[str, list[str], list[Row]]:
    """The separator is the one that makes a row with columns for an id and a name."""
    for separator in ",;\t|":
        rows = _rows(text, separator, label)
        with suppress(InputError):  # With the wrong separator, quotes are out of place.
            first_rows = (cells for _, (_, cells) in zip(range(_MAX_TITLE_ROWS), rows))
            headings = next((cells for cells in first_rows if _is_header(_headings(cells))), None)
            if headings:
                break
    else:
        first = next((line.strip() for line in text.splitlines() if line.strip()), "")
        begins = f"It begins: {first[:80]}" if first else "It is empty."
        raise InputError(
            f"{label} needs a row of headings with id and name, or those of a class list from "
            f"Canvas, Moodle or Gradescope. {begins}"
        )
    for column in ("id", "name", "alias", "deadline", "canvas_id", "moodle_id"):
        if _headings(headings).count(column) > 1:
            raise InputError(f"{label} has two columns called {column}.")
    return separator, headings, list(rows)


def _headings(cells: list[str]) -> list[str]:
    """The column of each, if it is one of ours. `name` goes before its other spellings."""
    keys = [re.sub(r"[\W_]", "", fold(cell)) for cell in cells]
    columns = [_COLUMN_OF.get(key, "") for key in keys]
    return [
        "" if column != key and column in keys else column for key, column in zip(keys, columns)
    ]


def _is_header(columns: list[str]) -> bool:
    """Under blind marking, Moodle's worksheet has no names."""
    has_name = "identifier" in columns or not set(columns).isdisjoint(_NAMES)
    return has_name and not set(columns).isdisjoint(_IDS)


def _is_canvas(header: list[str]) -> bool:
    return "id" in header and "name" not in header and bool({"student", "login"} & set(header))


def _rows(text: str, separator: str, label: str) -> Iterator[Row]:
    lines = io.StringIO(re.sub(r'(?m)"[ \t]+(?=[,;]|\r?$)', '"', text.rstrip("\x1a\0")), newline="")
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 1
    try:
        for cells in reader:
            yield line, list(map(_plain, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{label}, line {line}: Check the quotes ({error}).") from None


def _plain(cell: str) -> str:
    """Without what a spreadsheet adds to keep a cell as text, and what no one can see."""
    cell = re.sub("[\0\u200b\ufeff]", "", unicodedata.normalize("NFC", cell))
    cell = " ".join(cell.split())
    return re.sub(r"""^="(.*)"$|^'(\d+)$""", r"\1\2", cell)


def _row(header: list[str], cells: list[str]) -> dict[str, str]:
    if any(cells[len(header) :]):
        raise InputError("This row has more cells than the headings. Quote a name with a comma.")
    return dict.fromkeys(_HEADINGS, "") | dict(reversed(list(zip(header, cells))))


def _is_nobody(row: dict[str, str], is_first: bool) -> bool:
    """Canvas begins with rows such as Points Possible. Its test student's login is a hash."""
    if not row["id"]:
        return is_first
    is_hash = re.fullmatch("[0-9a-f]{40}", row["login"])
    return bool(is_hash or _TEST_STUDENT.fullmatch(fold(_name(row))))


def _name(row: dict[str, str]) -> str:
    last, _, first = row["student"].partition(",")
    spellings = row["name"], f"{first} {last}", f"{row['first']} {row['last']}"
    return next(filter(None, map(str.strip, spellings)), "")


def _person(header: list[str], row: dict[str, str], needs_id: bool) -> Person:
    id_ = row["id"] if "id" in header else next(filter(None, map(row.get, _IDS)), "")
    name, alias = _name(row) or row["identifier"], row["alias"]
    if needs_id and not (id_ and (name or alias)):
        raise InputError(f"{id_ or name or 'This row'} has no {'name' if id_ else 'id'}.")
    if max(map(len, (id_, name, alias))) > 100:
        raise InputError("An id, a name or an alias can have at most 100 characters.")
    if _GARBLED.search(f"{name} {alias}"):
        raise InputError(f"The letters of {name} are garbled. Save the file as CSV UTF-8.")
    try:
        deadline = read_deadline(row["deadline"]) if row["deadline"] else None
    except InputError as error:
        raise InputError(f"{error} In a spreadsheet, format the column as text.") from None
    is_export = _is_canvas(header) or "id" not in header
    return Person(
        _number(_ungrouped(id_) if is_export else id_),
        name or alias,
        alias,
        _number(_ungrouped(row["canvas_id"] or (id_ if _is_canvas(header) else ""))),
        _number(row["moodle_id"] or row["identifier"]),
        deadline,
    )


def _ungrouped(cell: str) -> str:
    """No platform writes an id with separators between its thousands, but a spreadsheet may."""
    return re.sub(r"\D", "", cell) if re.fullmatch(r"[1-9]\d{0,2}([ .,]\d{3})+", cell) else cell


def _number(cell: str) -> str:
    """An id, as it was before a spreadsheet took it for a number."""
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", cell, re.IGNORECASE):
        raise InputError(
            f"The spreadsheet has rounded the id to {cell}. Format the column as text."
        )
    return re.sub(r"^(\d+)[.,]00?$", r"\1", cell)
