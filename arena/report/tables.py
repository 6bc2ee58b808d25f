"""Rows of cells as text. Whatever a cell holds, it stays text where it is read."""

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
    """`align` has an l or an r for each column. Column `squeeze` wraps to fit in `width`."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [None] * len(headers) if squeeze is None else _widths(headers, cells, squeeze, width)
    # As a first row the headers get no padding from tabulate, which saves two places a column.
    lines = tabulate(
        [list(headers), *cells],
        tablefmt="plain",
        colalign=["left" if side == "l" else "right" for side in align],
        disable_numparse=True,
        maxcolwidths=widths if any(widths) else None,
    ).splitlines()
    lines = [line.rstrip() for line in lines]
    lines.insert(max(header.count("\n") for header in headers) + 1, "-" * max(map(wcswidth, lines)))
    return "\n".join(lines)


def rank_cell(rank: int, is_close: bool) -> str:
    """The ranks stay under each other, since a no-break space is not stripped."""
    return f"{rank}~" if is_close else f"{rank}\u00a0"


def room(headers: Sequence[str], rows: Rows, column: int) -> int:
    """How wide one column can be, with the others as they are."""
    texts = [
        [*header.split("\n"), *(str(row[at]) for row in rows)] for at, header in enumerate(headers)
    ]
    others = (max(map(wcswidth, cells)) + 2 for at, cells in enumerate(texts) if at != column)
    return WIDTH - sum(others)


def markdown(headers: Sequence[str], rows: Rows, align: str) -> str:
    return tabulate(
        [[escape_markdown(str(cell)) for cell in row] for row in rows],
        [" ".join(header.split()) for header in headers],
        tablefmt="pipe",
        colalign=["left" if side == "l" else "right" for side in align],
        disable_numparse=True,
    )


def escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~#$@:]|(?<=www)\.", r"\\\g<0>", printable(text))


def csv_lines(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(
        [_without_formula(c) if isinstance(c, str) else c for c in row] for row in rows
    )
    return text.getvalue()


def paragraph(text: str) -> str:
    return fill(printable(text), WIDTH, break_on_hyphens=False)


@lru_cache(maxsize=4096)
def _without_formula(text: str) -> str:
    """A spreadsheet would run a formula, also after a semicolon where that separates cells."""
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@])", r"\1'", printable(text))


def _widths(
    headers: Sequence[str], cells: list[list[str]], squeeze: int, width: int
) -> list[int | None]:
    most = max(room(headers, cells, squeeze) + width - WIDTH, 12)
    tight = any(wcswidth(row[squeeze]) > most for row in cells)
    return [most if tight and at == squeeze else None for at in range(len(headers))]
