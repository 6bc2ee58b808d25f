"""Turning a Jupyter notebook into a module, without running it."""

import ast
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from arena.contest.files import Refused
from arena.contest.python_code import bot_classes, parsed

_RUNS_ITS_CELL = ("time", "timeit", "capture", "prun")
_MAGIC = re.compile(
    r"(?m)^([ \t]*)(?:%time[ \t]+(?P<timed>.+)|(?:[\w, ]+=[ \t]*)?[%!?].*|[\w.]+\?\??[ \t]*)$"
)


@dataclass
class Converted:
    code: str = ""
    written: dict[str, str] = field(default_factory=dict)
    """The files that its `%%writefile` cells make."""
    left_out: list[int] = field(default_factory=list)
    """The code cells, counted from 1, that are not Python or that only try the bot out."""


def convert(name: str, data: bytes) -> Converted:
    """The code cells in order. IPython's own commands are passed over."""
    converted = Converted()
    cells = [_as_python(source, converted) for source in _sources(name, data)]
    trees = [parsed(cell) for cell in cells]
    needed, parts = _needed(trees), []
    for number, (cell, tree) in enumerate(zip(cells, trees), start=1):
        # A bot with a syntax error stays in, so that its author is told the line.
        if number - 1 in needed or (tree is None and "def decide" in cell):
            parts.append(f"# Cell {number}\n{cell.rstrip()}\n")
        elif tree is None or tree.body:
            converted.left_out.append(number)
    code = "\n".join(parts)
    futures = re.findall(r"(?m)^from __future__ .*\n", code)
    head = futures + ["display = print\n"] * bool(re.search(r"\bdisplay\(", code))
    converted.code = "".join(head) + re.sub(r"(?m)^from __future__ .*\n", "", code)
    return converted


def _sources(name: str, data: bytes) -> list[str]:
    try:
        cells = [cell for cell in json.loads(data)["cells"] if cell["cell_type"] == "code"]
        return ["".join(cell["source"]).replace("\r\n", "\n") for cell in cells]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise Refused(f"{name} is damaged, or is not a Jupyter notebook") from None


def _as_python(cell: str, converted: Converted) -> str:
    magic = re.match(r"\s*%%(\w+)(.*)\n?", cell)
    if magic:
        cell, words = cell[magic.end() :], magic[2].split()
        if magic[1] in ("writefile", "file") and words:
            before = converted.written.get(words[-1], "") if "-a" in words else ""
            converted.written[words[-1]] = f"{before}{cell}\n"
        if magic[1] not in _RUNS_ITS_CELL:
            return ""
    if parsed(cell):
        return cell
    return _MAGIC.sub(lambda line: line[1] + (line["timed"] or "pass" * bool(line[1])), cell)


def _needed(trees: list[ast.Module | None]) -> set[int]:
    """The cells up to the last bot, and those after it that could change how it plays.

    The rest would play duels or draw charts each time that the bot is loaded.
    """
    cells = {at: tree for at, tree in enumerate(trees) if tree and tree.body}
    bots = bot_classes(cells.values())
    last = max((at for at, tree in cells.items() if bots & _bound(tree)), default=len(trees))
    needed = {at for at in cells if at <= last}
    while True:
        kept = [cells[at] for at in needed]
        used, objects = _read(kept), set[str]().union(*(_bound(t, imports=False) for t in kept))
        more = {at for at, tree in cells.items() if _bound(tree) & used or _changes(tree, objects)}
        if more <= needed:
            return needed
        needed |= more


def _bound(tree: ast.Module, imports: bool = True) -> set[str]:
    """The global names that a cell gives a value."""
    names, waiting = set(), list[ast.AST](tree.body)
    for node in waiting:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.alias) and imports:
            names.add((node.asname or node.name).split(".")[0])
        elif not isinstance(node, ast.comprehension):
            waiting += ast.iter_child_nodes(node)
    return names


def _read(trees: Iterable[ast.Module]) -> set[str]:
    """The global names that some cells may need from other cells."""
    names: set[str] = set()
    for tree in trees:
        own = _bound(tree)
        for statement in tree.body:
            nodes = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
            inner = {node.arg for node in ast.walk(statement) if isinstance(node, ast.arg)}
            inner |= {node.id for node in nodes if isinstance(node.ctx, ast.Store)}
            is_deferred = isinstance(statement, ast.FunctionDef | ast.ClassDef)
            names |= {node.id for node in nodes} - (inner if is_deferred else own)
    return names


def _changes(tree: ast.Module, objects: set[str]) -> bool:
    """Whether a cell sets a part of one of the objects, or calls something for its effect alone."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
            changed = node.value
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            changed = node.value.func
        else:
            continue
        while isinstance(changed, ast.Attribute | ast.Subscript):
            changed = changed.value
        if isinstance(changed, ast.Name) and changed.id in objects:
            return True
    return False
