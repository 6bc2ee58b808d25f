"""The roster: a CSV file, as a spreadsheet saves it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from arena.catalog.people import Person
from arena.errors import InputError
from arena.parsing import read_text
from arena.text import fold, fold_key

MAX_PEOPLE = 2000

_COLUMNS = ("id", "name", "alias")
_OTHER_IDS = ("canvas_id", "moodle_id")
_MAX_TITLE_ROWS = 30

Row = tuple[int, list[str]]
"""Its line, and its cells."""


def read_roster(path: Path, label: str) -> tuple[Person, ...]:
    """`label` is what messages call the file."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{label} is a spreadsheet's own file. Save it as CSV.")
    header, rows = _table(read_text(path, label), label)
    people: dict[str, Person] = {}
    lines: dict[str, int] = {}
    for line, cells in rows:
        if not any(cells) or cells == ["```"] or _headings(cells) == header:
            continue
        try:
            person = _person(header, cells)
            if lines.setdefault(fold(person.id), line) != line:
                raise InputError(f"The id {person.id} is on line {lines[fold(person.id)]} too.")
            if len(lines) > MAX_PEOPLE:
                raise InputError(f"A roster can have at most {MAX_PEOPLE:,} people.")
        except InputError as error:
            raise InputError(f"{label}, line {line}: {error}") from None
        people[person.id] = person
    return tuple(people.values())


def _table(text: str, label: str) -> tuple[list[str], list[Row]]:
    """The separator is the one that makes a row with the columns id and name."""
    for separator in ",;\t|":
        rows = _rows(text, separator, label)
        with suppress(InputError):  # With the wrong separator, quotes are out of place.
            header = next((row for row in _first(rows) if {"id", "name"} <= set(row)), None)
            if header:
                break
    else:
        first = next((line.strip() for line in text.splitlines() if line.strip()), "")
        begins = f"It begins: {first[:80]}" if first else "It is empty."
        raise InputError(f"{label} needs a row of headings with id and name. {begins}")
    for column in (*_COLUMNS, *_OTHER_IDS):
        if header.count(column) > 1:
            raise InputError(f"{label} has two columns called {column}.")
    return header, list(rows)


def _first(rows: Iterator[Row]) -> Iterator[list[str]]:
    return (_headings(cells) for _, (_, cells) in zip(range(_MAX_TITLE_ROWS), rows))


def _headings(cells: list[str]) -> list[str]:
    keys = list(map(fold_key, cells))
    return keys if "name" in keys else ["name" if key == "navn" else key for key in keys]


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


def _person(header: list[str], cells: list[str]) -> Person:
    if any(cells[len(header) :]):
        raise InputError("This row has more cells than the headings. Quote a name with a comma.")
    row = dict.fromkeys((*_COLUMNS, *_OTHER_IDS), "") | dict(zip(header, cells))
    id_, name, alias = (row[column] for column in _COLUMNS)
    if not id_ or not (name or alias):
        raise InputError(f"{id_ or name or 'This row'} has no {'name' if id_ else 'id'}.")
    if max(map(len, (id_, name, alias))) > 100:
        raise InputError("An id, a name or an alias can have at most 100 characters.")
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", id_, re.IGNORECASE):
        raise InputError(f"The spreadsheet has rounded the id to {id_}. Format the column as text.")
    if re.search(r"\w[¿¾¯�]|[¿¾®¯�]\w", name + " " + alias):
        raise InputError(f"The letters of {name} are garbled. Save the file as CSV UTF-8.")
    others = tuple(row[column] for column in _OTHER_IDS if row[column])
    return Person(re.sub(r"^(\d+)[.,]00?$", r"\1", id_), name or alias, alias, others)
