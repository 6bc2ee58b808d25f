"""This module turns a Jupyter notebook's cells into Python, without running them."""

import ast
import json
import re
import shlex
import warnings
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from arena.contest.intake.files import Refused, parts_of
from arena.entrants.folder import outline_of_trees, parsed
from arena.hosting.inside.magics import capture_marks, split_options
from arena.hosting.inside.notebook_marks import HEADING, MAY_FAIL, SKIP_MARK, STRICT, TIMED
from arena.text import fingerprint

_MAX_CELLS = 5000
_MAX_WITH_MAGICS = 20_000
"""A cell with more characters is left as it is, since IPython reads it anew for each command."""
_RUNS_ITS_CELL = ("time", "timeit", "capture", "prun")
_WITHOUT_PERCENT = re.compile(
    r"\s*(?:(?:pip|conda|mamba|ls|cd|cat|mkdir|run|time|timeit|matplotlib) +[^\s=(].*|ls|pwd)\s*"
)
_CELL_MAGIC = re.compile(r"(?:[^\S\n]*(?:#.*)?\n)*+[^\S\n]*%%(\w+)(.*)\n?")
"""Colab allows comments above it, such as a form's `#@title`."""
_LINE_MAGIC = re.compile(
    r"""get_ipython\(\)\.run_line_magic\('(time|prun|run)', (['"].*['"])\)$""", re.M
)
_RUN = re.compile(r"""get_ipython\(\)\.run_line_magic\('run', (?=['"].*['"]\)$)""", re.M)
"""Only the stored text has Arena's own call in its place, so cells still equal their export."""
_MAY_ASSERT = re.compile(r"\b(?:assert|raise|run_script)\b")
"""Only such cells are marked `STRICT`, so that other notebooks keep the hash of their code."""


@dataclass
class Notebook:
    hashes: list[str]
    """Each code cell has a hash here. The cells are numbered from 1."""
    cells: dict[int, str] = field(default_factory=dict)
    """This has the code of the cells that run, by their numbers."""
    marks: dict[int, list[str]] = field(default_factory=dict)
    """A cell's heading has these words, which say how it runs."""
    skipped: list[int] = field(default_factory=list)
    written: dict[tuple[str, ...], str] = field(default_factory=dict)
    """These are the files that its `%%writefile` cells make."""
    runs: list[str] = field(default_factory=list)
    """These are the files that it gives to `%run`."""

    @property
    def text(self) -> str:
        """Return the cells that run as one text, which `hosting.inside.notebook` can read."""
        parts = []
        for number, code in self.cells.items():
            heading = " ".join([f"{HEADING}{number}", *self.marks.get(number, ())])
            body = re.sub(f"(?m)^(?={HEADING})", "#", code.rstrip("\n"))
            body = _RUN.sub("get_ipython().run_script(", body)
            if _MAY_ASSERT.search(body):
                heading += f" {STRICT}"
            parts.append(f"{heading}\n{body}\n\n")
        return "".join(parts)

    def mark(self, number: int, *marks: str) -> None:
        """Add words to a cell's heading, which say how the cell is to run."""
        self.marks.setdefault(number, []).extend(marks)


def read_notebook(name: str, data: bytes, skipped: Collection[str] = ()) -> Notebook:
    """Read a notebook, leaving out the cells whose hashes are `skipped`. Raises `Refused`."""
    sources, tags = _code_cells(name, data)
    if len(sources) > _MAX_CELLS:
        raise Refused(f"{name} has more than {_MAX_CELLS:,} code cells")
    book = Notebook([fingerprint(source) for source in sources])
    for number, (source, cell_tags, hashed) in enumerate(zip(sources, tags, book.hashes), start=1):
        is_marked = re.match(SKIP_MARK.replace(" ", " *") + r"\b", source.lstrip(), re.IGNORECASE)
        if is_marked or "skip-execution" in cell_tags or hashed in skipped:
            book.skipped.append(number)
        elif source.strip():
            if MAY_FAIL in cell_tags:
                book.mark(number, MAY_FAIL)
            _add_cell(book, number, source, f"cell {number} of {name}")
    return book


def _code_cells(name: str, data: bytes) -> tuple[list[str], list[list[str]]]:
    """Return the source of each code cell, and the tags of each. Raises `Refused`."""
    try:
        document = json.loads(data)
        if document.get("nbformat") in (1, 2, 3) and "cells" not in document:
            raise Refused(
                f"{name} is in the old notebook format {document['nbformat']}. Open it in "
                "Jupyter and save it, which writes today's format, and hand it in again"
            )
        cells = [cell for cell in document["cells"] if cell["cell_type"] == "code"]
        texts = ("".join(cell["source"]).encode(errors="replace").decode() for cell in cells)
        sources = [re.sub(r"\r\n?", "\n", text) for text in texts]
        tags = [list((cell.get("metadata") or {}).get("tags") or ()) for cell in cells]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Refused(f"{name} is damaged, or is not a Jupyter notebook") from None
    return sources, tags


def _add_cell(book: Notebook, number: int, source: str, where: str) -> None:
    """Add a cell as Python, and obey the `%%` commands at its top. Each line keeps its number."""
    head = ""
    at = 0
    while magic := _CELL_MAGIC.match(source, at):
        name, rest = magic.groups()
        head += "\n" * source.count("\n", at, magic.start(1))
        if name in ("writefile", "file"):
            _write(book, number, rest, source[magic.end() :], where)
            return
        if name not in _RUNS_ITS_CELL:
            book.cells[number] = f"{head}get_ipython().run_cell_magic({name!r}, '', '')"
            return
        if name == "capture":
            book.mark(number, *capture_marks(rest))
        if name == "timeit":
            book.mark(number, TIMED)
        if name in ("timeit", "prun"):  # The rest of their line is code that runs first.
            head += split_options(name, rest)[1]
        head += "\n"
        at = magic.end()
    code = head + as_python(source[at:])
    book.cells[number] = _LINE_MAGIC.sub(lambda call: _line_magic(book, call), code)


def as_python(cell: str) -> str:
    """Turn IPython's own commands into calls, as IPython does. Each line keeps its number."""
    if _WITHOUT_PERCENT.fullmatch(cell) and (" " not in cell.strip() or not parsed(cell)):
        cell = f"%{cell.strip()}"
    if parsed(cell) or len(cell) > _MAX_WITH_MAGICS:
        return cell
    from IPython.core.inputtransformer2 import TransformerManager

    text = re.sub(r"^(?:[ \t]*\n)+", "", cell)
    try:
        with warnings.catch_warnings(action="ignore"):
            lines = TransformerManager().transform_cell(text).split("\n")
    except Exception:  # Python will say what is wrong with it.
        return cell
    originals = text.split("\n")
    at = 0
    while at < min(len(lines), len(originals)):  # A continued command has become one line.
        if originals[at].endswith("\\") and not lines[at].endswith("\\"):
            lines.insert(at + 1, "")
        at += 1
    blank_lines_above = cell.count("\n") - text.count("\n")
    return "\n" * blank_lines_above + "\n".join(lines)


def _line_magic(book: Notebook, call: re.Match[str]) -> str:
    """Return the code for a call of `%time`, `%prun` or `%run`.

    What is timed just runs. A `%run` stays as it is, and its file is noted in the notebook.
    """
    match parsed(call[2]):
        case ast.Module(body=[ast.Expr(value=ast.Constant(value=str(line)))]):
            if call[1] != "run":
                return as_python(split_options(call[1], line)[1]).strip() or "None"
            arguments = [word for word in _words(line) if not word.startswith("-")]
            if arguments:
                name = arguments[0]
                book.runs.append(name if PurePosixPath(name).suffix else f"{name}.py")
    return call[0]


def _write(book: Notebook, number: int, line: str, text: str, where: str) -> None:
    """Note the file that a `%%writefile` cell makes or appends to. `line` follows the command.

    Colab's notebooks run in /content. In any other full path, only the file's name counts.
    """
    words = _words(line)
    names = [word for word in words if word not in ("-a", "--append")]
    name = names[0].removeprefix("/content/") if len(names) == 1 else ""
    parts = parts_of(name)[-1:] if re.match(r"[/~]|[A-Za-z]:", name) else parts_of(name)
    if not name or not parts or name.endswith("/"):
        raise Refused(f"%%writefile in {where} needs the name of one file")
    before = book.written.get(parts)
    after = text.removesuffix("\n") + "\n"
    is_appended = len(words) > 1
    if before and is_appended:
        after = before + after
    book.written[parts] = after
    if before is not None and before != after and _is_used_so_far(book, parts[-1]):
        book.cells[number] = f"get_ipython().rewrite({parts[-1]!r})"


def _is_used_so_far(book: Notebook, name: str) -> bool:
    """Whether the cells that have been added import, run or name a file."""
    outline = outline_of_trees(filter(None, map(parsed, book.cells.values())))
    paths = {*outline.texts, *book.runs, *(f"{module}.py" for module in outline.imports)}
    return any(path.rpartition("/")[2] == name for path in paths)


def _words(line: str) -> list[str]:
    """Split a line into words as a shell would, or return no words if a quote is not closed.

    A backslash is read as the slash of a path.
    """
    try:
        return shlex.split(line.replace("\\", "/"))
    except ValueError:
        return []
