"""This module reads and fills one column of a gradebook's export.

Every character outside the cells that are filled stays as it is.
"""

import codecs
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from arena.config.course.roster import ClassList, ClassListRow, refuse_spreadsheet
from arena.config.parsing.document import read_encoded
from arena.config.parsing.numbers import Ambiguous, read_number
from arena.errors import InputError
from arena.text import fold, listed

_EMPTY = ("", "-")
"""Moodle's gradebook writes a dash."""
_DECIMAL = re.compile(r"-?\d+([.,])\d{1,2}(?: ?%)?|-?\d+([.,])\d{4,5}")
_END_OF_A_NAME = re.compile(r" \((\w+|read only)\)$")
_KIND_BEFORE_A_NAME = re.compile(r"^[^:]{1,20}: (?=.*\(\w+\)$)")
_READ_ONLY = "(read only)"


class Sheet:
    def __init__(self, path: Path, column: str) -> None:
        """Read the sheet. Raises `InputError` unless it has that column, and it can take grades."""
        self.label = str(path)
        refuse_spreadsheet(path, self.label)
        data, self._encoding = read_encoded(path, self.label)
        for mark, order in ((codecs.BOM_UTF16_LE, "le"), (codecs.BOM_UTF16_BE, "be")):
            if data.startswith(mark):
                self._encoding = f"utf-16-{order}"
        self._encoding = self._encoding.lower().removesuffix("-sig")  # A mark is kept as text.
        self._text = data.decode(self._encoding, "surrogateescape")
        self._table = ClassList(self._text.replace("\ufeff", "", 1), self.label)
        self.entries = list(self._table.entries(need_ids=False))
        self._column = self._place_of(column)
        self.heading = self._table.headings[self._column]
        self._refuse_read_only()
        self.maximum = self._stated_maximum()
        """This is the most points that the column is worth, if the sheet says so."""
        self._decimal_mark = self._usual_decimal_mark()

    def cell(self, entry: ClassListRow) -> str:
        """Return what the column has in a row. It is empty if the row has no grade yet."""
        cell = self._cell_in(entry.cells)
        return "" if cell in _EMPTY else cell

    def written(self, grade: float) -> str:
        """Write a grade with two decimals, and with the sheet's own decimal mark."""
        return f"{grade:.2f}".replace(".", self._decimal_mark)

    def with_grades(self, by_line: Mapping[int, float]) -> bytes:
        """Return the sheet's bytes, with a grade in the column on each of these lines."""
        starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", self._text))]
        parts = []
        copied_to = 0
        for line, grade in sorted(by_line.items()):
            start, end, missing_separators = self._span(starts[line - 1])
            cell = self.written(grade)
            if self._table.separator in cell or self._text[start:end].startswith('"'):
                cell = f'"{cell}"'
            parts += [self._text[copied_to:start], missing_separators, cell]
            copied_to = end
        return "".join([*parts, self._text[copied_to:]]).encode(self._encoding, "surrogateescape")

    def _place_of(self, column: str) -> int:
        """Find the column that the organiser has named, or raise `InputError`.

        The name may lack what the platform adds to a heading. Canvas adds an assignment's number,
        and Moodle its kind and its scale.
        """
        headings = self._table.headings
        without_end = [_END_OF_A_NAME.sub("", fold(each)) for each in headings]
        without_kind = [_KIND_BEFORE_A_NAME.sub("", fold(each)) for each in headings]
        without_either = [_END_OF_A_NAME.sub("", each) for each in without_kind]
        for names in (headings, without_end, without_kind, without_either):
            found = [at for at, name in enumerate(names) if fold(name) == fold(column)]
            if len(found) > 1:
                both = " or ".join(f"'{headings[at]}'" for at in found)
                raise InputError(f"--column: In {self.label}, '{column}' can mean {both}.")
            if found and self._table.columns[found[0]]:
                raise InputError(f"--column: '{column}' is not a column for grades.")
            if found:
                return found[0]
        free = [name for name, known in zip(headings, self._table.columns) if name and not known]
        known = listed(free, 30) or "none for grades"
        raise InputError(f"--column: {self.label} has no column '{column}'. It has: {known}.")

    def _cells_above_the_people(self) -> list[str]:
        """List the column's cells above the first person.

        Canvas has a row of each column's points there, in which it also marks its own sums.
        """
        first = self.entries[0].line if self.entries else len(self._text)
        return [self._cell_in(cells) for line, cells in self._table.rows if line < first]

    def _refuse_read_only(self) -> None:
        """Raise if the column is read only. Canvas translates its mark, but keeps the brackets."""
        marks = [cell for cell in self._cells_above_the_people() if re.fullmatch(r"\(.+\)", cell)]
        if marks or fold(self.heading).endswith(_READ_ONLY):
            mark = marks[0] if marks else _READ_ONLY
            raise InputError(
                f"--column: In {self.label}, '{self.heading}' is marked {mark}, so Canvas would "
                "discard its grades. Name an assignment's column."
            )

    def _stated_maximum(self) -> float | None:
        """Read the column's maximum. Canvas has it above the people, and Moodle in every row."""
        cells = self._cells_above_the_people() + [each.known["maximum"] for each in self.entries]
        try:
            stated = {read_number(cell, whole=False) for cell in cells}
        except Ambiguous as error:
            raise InputError(f"In {self.label}, the maximum grade {error}") from None
        numbers = sorted(each for each in stated if each is not None)
        if len(numbers) > 1:
            both = " and ".join(f"{each:g}" for each in numbers[:2])
            raise InputError(f"{self.label} gives '{self.heading}' the maximum grades {both}.")
        return numbers[0] if numbers else None

    def _cell_in(self, cells: list[str]) -> str:
        """Return the grade column's cell among a row's cells, or "" if the row is too short."""
        return cells[self._column] if self._column < len(cells) else ""

    def _usual_decimal_mark(self) -> str:
        """Find the sheet's commonest decimal mark. Without one, a point works on every platform."""
        marks = Counter[str]()
        for _, cells in self._table.rows:
            for cell, known in zip(cells, self._table.columns):
                if known in ("", "maximum") and (found := _DECIMAL.fullmatch(cell)):
                    marks[found[1] or found[2]] += 1
        return marks.most_common()[0][0] if marks else "."

    def _span(self, row_start: int) -> tuple[int, int, str]:
        """Find where the grade's cell starts and ends, in the row that begins at `row_start`.

        The third value has the separators that a short row lacks before that cell.
        """
        separator = self._table.separator
        cell = re.compile(rf' *"(?:[^"]|"")*" *|[^{separator}\r\n]*')
        start = row_start
        cells_to_pass = self._column
        while True:
            end = next(cell.finditer(self._text, start)).end()
            if cells_to_pass == 0:
                return start, end, ""
            if not self._text.startswith(separator, end):
                return end, end, separator * cells_to_pass
            start = end + 1
            cells_to_pass -= 1
