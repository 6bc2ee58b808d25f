"""Turning a Jupyter notebook's cells into Python, without running them."""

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
from arena.hosting.inside.notebook import HEADING, MAY_FAIL, SKIP_MARK, TIMED
from arena.text import fingerprint

_MAX_CELLS = 5000
_MAX_WITH_MAGICS = 20_000
"""Characters in a cell. IPython reads a cell once more for each of its own commands."""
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


@dataclass
class Notebook:
    hashes: list[str]
    """Of each code cell. They are numbered from 1."""
    cells: dict[int, str] = field(default_factory=dict)
    """Those that run."""
    marks: dict[int, list[str]] = field(default_factory=dict)
    """What a cell's heading says about how it runs."""
    skipped: list[int] = field(default_factory=list)
    written: dict[tuple[str, ...], str] = field(default_factory=dict)
    """The files that its `%%writefile` cells make."""
    runs: list[str] = field(default_factory=list)
    """The files that it gives to `%run`."""

    @property
    def text(self) -> str:
        """As `hosting.inside.notebook` reads it."""
        parts = []
        for number, code in self.cells.items():
            heading = " ".join([f"{HEADING}{number}", *self.marks.get(number, ())])
            body = re.sub(f"(?m)^(?={HEADING})", "#", code.rstrip("\n"))
            body = _RUN.sub("get_ipython().run_script(", body)
            parts.append(f"{heading}\n{body}\n\n")
        return "".join(parts)

    def mark(self, number: int, *marks: str) -> None:
        self.marks.setdefault(number, []).extend(marks)


def read_notebook(name: str, data: bytes, skipped: Collection[str] = ()) -> Notebook:
    """`skipped` are hashes of cells. Raises `Refused`."""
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
    if len(cells) > _MAX_CELLS:
        raise Refused(f"{name} has more than {_MAX_CELLS:,} code cells")
    book = Notebook([fingerprint(source) for source in sources])
    for number, (source, own_tags, hashed) in enumerate(zip(sources, tags, book.hashes), start=1):
        is_marked = re.match(SKIP_MARK.replace(" ", " *") + r"\b", source.lstrip(), re.IGNORECASE)
        if is_marked or "skip-execution" in own_tags or hashed in skipped:
            book.skipped.append(number)
        elif source.strip():
            if MAY_FAIL in own_tags:
                book.mark(number, MAY_FAIL)
            _add_cell(book, number, source, f"cell {number} of {name}")
    return book


def _add_cell(book: Notebook, number: int, source: str, where: str) -> None:
    """Each line keeps its number."""
    head, at = "", 0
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
    book.cells[number] = _LINE_MAGIC.sub(lambda found: _line_magic(book, found), code)


def as_python(cell: str) -> str:
    """IPython's own commands become calls, as they do in IPython."""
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
    originals, at = text.split("\n"), 0
    while at < min(len(lines), len(originals)):  # A continued command has become one line.
        if originals[at].endswith("\\") and not lines[at].endswith("\\"):
            lines.insert(at + 1, "")
        at += 1
    return "\n" * (cell.count("\n") - text.count("\n")) + "\n".join(lines)


def _line_magic(book: Notebook, found: re.Match[str]) -> str:
    """What is timed just runs."""
    match parsed(found[2]):
        case ast.Module(body=[ast.Expr(value=ast.Constant(value=str(line)))]):
            if found[1] != "run":
                return as_python(split_options(found[1], line)[1]).strip() or "None"
            for name in [word for word in _words(line) if not word.startswith("-")][:1]:
                book.runs.append(name if PurePosixPath(name).suffix else f"{name}.py")
    return found[0]


def _write(book: Notebook, number: int, line: str, text: str, where: str) -> None:
    """Colab's notebooks run in /content. Of any other full path, only the name counts."""
    words = _words(line)
    names = [word for word in words if word not in ("-a", "--append")]
    name = names[0].removeprefix("/content/") if len(names) == 1 else ""
    parts = parts_of(name)[-1:] if re.match(r"[/~]|[A-Za-z]:", name) else parts_of(name)
    if not name or not parts or name.endswith("/"):
        raise Refused(f"%%writefile in {where} needs the name of one file")
    before = book.written.get(parts)
    book.written[parts] = (before or "") * (len(words) > 1) + text.removesuffix("\n") + "\n"
    if before not in (None, book.written[parts]):
        used = outline_of_trees(filter(None, map(parsed, book.cells.values())))
        known = {*used.texts, *book.runs, *(f"{each}.py" for each in used.imports)}
        if parts[-1] in (name.rpartition("/")[2] for name in known):
            book.cells[number] = f"get_ipython().rewrite({parts[-1]!r})"


def _words(line: str) -> list[str]:
    try:
        return shlex.split(line.replace("\\", "/"))
    except ValueError:
        return []
