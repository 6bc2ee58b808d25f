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
    r"(?m)^([ \t]*)"
    r"(?:%time[ \t]+(?P<timed>.+)|(?P<sets>\w+[ \t]*=)?[ \t]*[%!?].*|[\w.]+\?\??[ \t]*)$"
)
_TRIES_OUT = {
    *("duel", "evaluate", "run", "review", "check", "tune", "input", "display"),
    *("plt", "matplotlib", "seaborn", "sns", "plot", "google", "IPython", "get_ipython"),
}
"""Names that show a cell to be for its author's eyes."""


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
    used = {name for at in needed for name in _mentioned(trees[at], imports=False)}
    for number, (cell, tree) in enumerate(zip(cells, trees), start=1):
        # A bot with a syntax error stays in, so that its author is told the line.
        if number - 1 in needed or (tree is None and "def decide" in cell):
            parts.append(f"# Cell {number}\n{_trimmed(cell, tree, used).rstrip()}\n")
        elif tree is None or tree.body:
            converted.left_out.append(number)
    code = "\n".join(parts)
    futures = re.findall(r"(?m)^from __future__ .*\n", code)
    head = futures + (["display = print\n"] if re.search(r"\bdisplay\(", code) else [])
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
    return _MAGIC.sub(_without_magic, cell)


def _without_magic(line: re.Match[str]) -> str:
    if line["sets"]:
        return f"{line[1]}{line['sets']} []"
    return line[1] + (line["timed"] or ("pass" if line[1] else ""))


def _trimmed(cell: str, tree: ast.Module | None, used: set[str]) -> str:
    """With the statements that the bot can do without made into comments."""
    lines = cell.split("\n")
    for node in tree.body if tree else ():
        own = range(node.lineno - 1, node.end_lineno or 0)
        if _is_needless(node, used) and not any(";" in lines[at] for at in own):
            for at in own:
                lines[at] = f"# {lines[at]}"
    return "\n".join(lines)


def _is_needless(node: ast.stmt, used: set[str]) -> bool:
    """A duel whose result is only shown, or an import for the cells that were left out."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        names = {(each.asname or each.name).split(".")[0] for each in node.names}
        return used.isdisjoint(names) and "*" not in names and "__future__" not in ast.dump(node)
    plays = _mentioned(ast.Module([node], [])) & {"duel", "evaluate", "review", "tune"}
    return isinstance(node, ast.Expr) and bool(plays)


def _needed(trees: list[ast.Module | None]) -> set[int]:
    """The cells that make the bot, or could change how it plays.

    Before the last bot, that is all but those that play duels or draw charts. Those would run each
    time that the bot is loaded.
    """
    cells = {at: tree for at, tree in enumerate(trees) if tree and tree.body}
    bots = bot_classes(cells.values())
    last = max((at for at, tree in cells.items() if bots & _bound(tree)), default=len(trees))
    needed = {
        at
        for at, tree in cells.items()
        if at <= last and (bots & _bound(tree) or _TRIES_OUT.isdisjoint(_mentioned(tree)))
    }
    while True:
        kept = [cells[at] for at in needed]
        objects = set[str]().union(*(_bound(tree, imports=False) for tree in kept))
        in_play = _read(kept, deferred=True)
        unset = (in_play | _read(kept, deferred=False)) - set[str]().union(*map(_bound, kept))
        more = {
            at
            for at, tree in cells.items()
            if _bound(tree, imports=False) & in_play
            or _bound(tree) & unset
            or _changes(tree, objects)
        }
        if more <= needed:
            return needed
        needed |= more


def _mentioned(tree: ast.Module | None, imports: bool = True) -> set[str]:
    nodes = list(ast.walk(tree)) if tree else []
    names = {getattr(node, "id", None) or getattr(node, "attr", "") for node in nodes}
    for node in nodes if imports else ():
        imported = node.name if isinstance(node, ast.alias) else getattr(node, "module", None)
        names.add((imported or "").split(".")[0])
    return names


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
        elif isinstance(node, ast.For):  # Its variable is for that loop.
            waiting += node.body
        elif not isinstance(node, ast.comprehension):
            waiting += ast.iter_child_nodes(node)
    return names


def _read(trees: Iterable[ast.Module], deferred: bool) -> set[str]:
    """The global names that some cells use: in their functions and classes, or outside them."""
    names: set[str] = set()
    for statement in (statement for tree in trees for statement in tree.body):
        if isinstance(statement, ast.FunctionDef | ast.ClassDef) == deferred:
            nodes = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
            own = {node.arg for node in ast.walk(statement) if isinstance(node, ast.arg)}
            own |= {node.id for node in nodes if isinstance(node.ctx, ast.Store)}
            names |= {node.id for node in nodes} - own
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
