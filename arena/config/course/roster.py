"""This module reads the roster: a CSV file from a spreadsheet or a course platform."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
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
"""This says what each column may be called, by hand or by Canvas, Moodle or Gradescope."""
_COLUMN_OF = {
    re.sub("[ -]", "", heading): column
    for column, headings in _HEADINGS.items()
    for heading in headings.split(", ")
}
_ID_COLUMNS = ("id", "number", "email", "identifier")
_NAME_COLUMNS = ("name", "student", "last")
_TEST_STUDENT = re.compile("test ?(student|studerende|elev)|(student|studerende|elev) test")
_GARBLED = re.compile(r"\w[¿¾¯�]|[¿¾®¯�]\w|[a-z][ŒŽŠ]|\wŸ|[a-z][³¹†‡ˆ‰]+[a-z]")
"""This is what Mac Roman and Windows-1250 look like when they are read as Windows-1252."""
_MAX_TITLE_ROWS = 30

Row = tuple[int, list[str]]
"""A row is its line number and its cells."""


def read_roster(path: Path, label: str) -> tuple[Person, ...]:
    """Read the people of a roster. `label` is what messages call the file."""
    refuse_spreadsheet(path, label)
    people: dict[str, Person] = {}
    lines: dict[str, int] = {}
    class_list = ClassList(read_text(path, label), label)
    for line, _, _, person in class_list.entries():
        first = lines.setdefault(fold(person.id), line)
        if first != line:
            raise InputError(f"{label}, line {line}: The id {person.id} is on line {first} too.")
        if len(lines) > MAX_PEOPLE:
            raise InputError(
                f"{label}, line {line}: A roster can have at most {MAX_PEOPLE:,} people."
            )
        people[person.id] = person
    return tuple(people.values())


def refuse_spreadsheet(path: Path, label: str) -> None:
    """Raise if a file is in a spreadsheet program's own format, and so is not CSV."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{label} is a spreadsheet's own file. Save it as CSV.")


class ClassListRow(NamedTuple):
    """An entry is one person's row of a class list."""

    line: int
    cells: list[str]
    known: dict[str, str]
    """These are the cells of the columns that Arena knows, such as `email`."""
    person: Person


class ClassList:
    """A class list is a table with a row for each person."""

    def __init__(self, text: str, label: str) -> None:
        self._label = label
        self.separator, self.headings, self.rows = _read_table(text, label)
        self.columns = _columns_of(self.headings)
        """This has Arena's name for each column, or "" for a column that it does not know."""

    def entries(self, need_ids: bool = True) -> Iterator[ClassListRow]:
        """Yield each person's row, and pass over empty rows, repeated headings and totals."""
        columns = self.columns
        is_first = True
        for line, cells in self.rows:
            if not any(cells) or cells == ["```"] or _columns_of(cells) == columns:
                continue
            try:
                row = _cells_by_column(columns, cells)
                if _is_canvas(columns) and _is_nobody(row, is_first):
                    continue
                if "id" not in columns and fold(cells[0]) in ("total", "sum", "i alt"):
                    continue
                person = _read_person(columns, row, need_ids)
            except InputError as error:
                raise InputError(f"{self._label}, line {line}: {error}") from None
            is_first = False
            yield ClassListRow(line, cells, row, person)


def _read_table(text: str, label: str) -> tuple[str, list[str], list[Row]]:
    """Return a table's separator, its headings, and the rows below them.

    The separator is the first one that gives a row with headings for an id and a name.
    """
    for separator in ",;\t|":
        rows = _read_rows(text, separator, label)
        headings = _read_to_headings(rows)
        if headings:
            _refuse_repeated_columns(headings, label)
            return separator, headings, list(rows)
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    begins = f"It begins: {lines[0][:80]}" if lines else "It is empty."
    raise InputError(
        f"{label} needs a row of headings with id and name, or those of a class list from "
        f"Canvas, Moodle or Gradescope. {begins}"
    )


def _read_to_headings(rows: Iterator[Row]) -> list[str] | None:
    """Read past any titles, and return the row of headings if there is one."""
    with suppress(InputError):  # With the wrong separator, quotes are out of place.
        for _, cells in islice(rows, _MAX_TITLE_ROWS):
            if _is_header(_columns_of(cells)):
                return cells
    return None


def _refuse_repeated_columns(headings: list[str], label: str) -> None:
    columns = _columns_of(headings)
    for column in ("id", "name", "alias", "deadline", "canvas_id", "moodle_id"):
        if columns.count(column) > 1:
            raise InputError(f"{label} has two columns called {column}.")


def _columns_of(headings: list[str]) -> list[str]:
    """Return Arena's name for the column under each heading, or "" if it has none.

    If one heading is the column's own name, such as `name`, its other spellings are passed over.
    """
    spellings = [re.sub(r"[\W_]", "", fold(heading)) for heading in headings]
    columns = []
    for spelling in spellings:
        column = _COLUMN_OF.get(spelling, "")
        if column != spelling and column in spellings:
            column = ""
        columns.append(column)
    return columns


def _is_header(columns: list[str]) -> bool:
    """Whether these columns give both an id and a name."""
    has_id = any(column in _ID_COLUMNS for column in columns)
    has_name = any(column in _NAME_COLUMNS for column in columns)
    # Under blind marking, Moodle's worksheet has identifiers and no names.
    return has_id and (has_name or "identifier" in columns)


def _is_canvas(columns: list[str]) -> bool:
    """Whether a table with these columns is an export from Canvas."""
    if "id" not in columns or "name" in columns:
        return False
    return "student" in columns or "login" in columns


def _read_rows(text: str, separator: str, label: str) -> Iterator[Row]:
    """Yield each row of a CSV text, as the line that it begins on and its cleaned cells."""
    # Some programs end a file with Ctrl-Z or with zero bytes.
    text = text.rstrip("\x1a\0")
    text = re.sub(r'(?m)"[ \t]+(?=[,;]|\r?$)', '"', text)  # Drop spaces after a closing quote.
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, list(map(_clean_cell, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{label}, line {line}: Check the quotes ({error}).") from None


def _clean_cell(cell: str) -> str:
    """Remove invisible characters, and what a spreadsheet adds to keep a cell as text."""
    cell = re.sub("[\0\u200b\ufeff]", "", unicodedata.normalize("NFC", cell))
    cell = " ".join(cell.split())
    return re.sub(r"""^="(.*)"$|^'(\d+)$""", r"\1\2", cell)


def _cells_by_column(columns: list[str], cells: list[str]) -> dict[str, str]:
    """Return a row's cell for each known column. If a column is repeated, the first counts."""
    if any(cells[len(columns) :]):
        raise InputError("This row has more cells than the headings. Quote a name with a comma.")
    row = dict.fromkeys(_HEADINGS, "")
    for column, cell in reversed(list(zip(columns, cells))):
        row[column] = cell
    return row


def _is_nobody(row: dict[str, str], is_first: bool) -> bool:
    """Whether a row from Canvas is no real person's.

    Canvas begins with rows such as Points Possible. Its test student's login is a hash.
    """
    if not row["id"]:
        return is_first
    is_hash = re.fullmatch("[0-9a-f]{40}", row["login"])
    return bool(is_hash or _TEST_STUDENT.fullmatch(fold(_name_in(row))))


def _name_in(row: dict[str, str]) -> str:
    """Return a row's name with the first name first, from whichever columns have it."""
    last, _, first = row["student"].partition(",")
    for name in (row["name"], f"{first} {last}", f"{row['first']} {row['last']}"):
        if name.strip():
            return name.strip()
    return ""


def _id_in(columns: list[str], row: dict[str, str]) -> str:
    """Return a row's id. Without a column called `id`, another column may stand in for it."""
    if "id" in columns:
        return row["id"]
    for column in _ID_COLUMNS:
        if row[column]:
            return row[column]
    return ""


def _read_person(columns: list[str], row: dict[str, str], needs_id: bool) -> Person:
    """Make a person of a class list's row. Raises `InputError` if a cell cannot be used.

    With `needs_id`, the row must have an id, and a name or an alias.
    """
    id_ = _id_in(columns, row)
    name = _name_in(row) or row["identifier"]
    alias = row["alias"]
    if needs_id and not id_:
        raise InputError(f"{name or 'This row'} has no id.")
    if needs_id and not (name or alias):
        raise InputError(f"{id_} has no name.")
    if max(map(len, (id_, name, alias))) > 100:
        raise InputError("An id, a name or an alias can have at most 100 characters.")
    if _GARBLED.search(f"{name} {alias}"):
        raise InputError(f"The letters of {name} are garbled. Save the file as CSV UTF-8.")
    try:
        deadline = read_deadline(row["deadline"]) if row["deadline"] else None
    except InputError as error:
        raise InputError(f"{error} In a spreadsheet, format the column as text.") from None
    canvas_id = row["canvas_id"]
    if not canvas_id and _is_canvas(columns):
        canvas_id = id_
    is_export = _is_canvas(columns) or "id" not in columns
    if is_export:
        id_ = _without_separators(id_)
    return Person(
        id=_restore_id(id_),
        name=name or alias,
        alias=alias,
        canvas_id=_restore_id(_without_separators(canvas_id)),
        moodle_id=_restore_id(row["moodle_id"] or row["identifier"]),
        deadline=deadline,
    )


def _without_separators(cell: str) -> str:
    """Remove any separators between an id's thousands. Only a spreadsheet would write them."""
    if re.fullmatch(r"[1-9]\d{0,2}([ .,]\d{3})+", cell):
        return re.sub(r"\D", "", cell)
    return cell


def _restore_id(cell: str) -> str:
    """Return an id as it was before a spreadsheet took it for a number. Raises if it is lost."""
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", cell, re.IGNORECASE):
        raise InputError(
            f"The spreadsheet has rounded the id to {cell}. Format the column as text."
        )
    return re.sub(r"^(\d+)[.,]00?$", r"\1", cell)
