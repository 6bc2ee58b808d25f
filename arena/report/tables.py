"""This module lays out rows of cells as text. Whatever a cell holds stays text where it is read."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from textwrap import fill

from tabulate import tabulate
from wcwidth import wcswidth

from arena.text import printable

WIDTH = 100

Rows = Sequence[Sequence[object]]


def plain(
    headers: Sequence[str], rows: Rows, align: str, squeeze: int | None = None, width: int = WIDTH
) -> str:
    """Return a table for the terminal.

    `align` has an l or an r for each column. The column with the index `squeeze` is wrapped, so
    that the table fits in `width`.
    """
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    max_widths = None if squeeze is None else _max_widths(headers, cells, squeeze, width)
    # As a first row the headers get no padding from tabulate, which saves two places a column.
    table = tabulate(
        [list(headers), *cells],
        tablefmt="plain",
        colalign=_alignments(align),
        disable_numparse=True,
        maxcolwidths=max_widths,
    )
    lines = [line.rstrip() for line in table.splitlines()]
    header_height = max(header.count("\n") for header in headers) + 1
    rule = "-" * max(map(wcswidth, lines))
    lines.insert(header_height, rule)
    return "\n".join(lines)


def rank_cell(rank: int | None, is_close: bool) -> str:
    """Return a rank, followed by ~ if it is too close to call. A yardstick has a dash instead.

    Any other rank gets a no-break space. That is not stripped, so the digits stay in line.
    """
    if rank is None:
        return "-\u00a0"
    return f"{rank}~" if is_close else f"{rank}\u00a0"


def room(headers: Sequence[str], rows: Rows, column: int) -> int:
    """Return how wide one column can be, if the others are as wide as their contents."""
    taken = 0
    for index, header in enumerate(headers):
        if index != column:
            texts = header.split("\n") + [str(row[index]) for row in rows]
            taken += max(map(wcswidth, texts)) + 2
    return WIDTH - taken


def markdown(headers: Sequence[str], rows: Rows, align: str) -> str:
    return tabulate(
        [[escape_markdown(str(cell)) for cell in row] for row in rows],
        [" ".join(header.split()) for header in headers],
        tablefmt="pipe",
        colalign=_alignments(align),
        disable_numparse=True,
    )


def escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~#$@:]|(?<=www)\.", r"\\\g<0>", printable(text))


def csv_lines(rows: Iterable[Sequence[object]]) -> str:
    """Return rows as CSV in which a spreadsheet finds no formula."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in rows:
        writer.writerow([_without_formula(cell) if isinstance(cell, str) else cell for cell in row])
    return text.getvalue()


def paragraph(text: str) -> str:
    """Make a text printable, and wrap it to the width of a table."""
    return fill(printable(text), WIDTH, break_on_hyphens=False)


@lru_cache(maxsize=4096)
def _without_formula(text: str) -> str:
    """Put an apostrophe before anything that a spreadsheet would run as a formula.

    A formula can also begin after a semicolon, where that separates cells.
    """
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@])", r"\1'", printable(text))


def _alignments(align: str) -> list[str]:
    return ["left" if side == "l" else "right" for side in align]


def _max_widths(
    headers: Sequence[str], cells: list[list[str]], squeeze: int, width: int
) -> list[int | None] | None:
    """Return tabulate's limit for each column, or None if the squeezed column fits as it is."""
    most = max(room(headers, cells, squeeze) + width - WIDTH, 12)
    if all(wcswidth(row[squeeze]) <= most for row in cells):
        return None
    return [most if index == squeeze else None for index in range(len(headers))]
