"""The shape of code is what is left when names, comments and layout are set aside."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from arena.entrants.folder import parsed
from arena.game.bot import View
from arena.game.scoring import Keep

_RUN = 8
"""So many pieces in a row are compared at a time."""
_MAX_BYTES = 2_000_000
_ARENAS_ATTRIBUTES = {*dir(View), *dir(Keep), "rng"} - {"points", "score", "dice", "total", "round"}
"""An author did not choose these names. Those that an author may well use too are left out."""
_IGNORED = (ast.Import, ast.ImportFrom, ast.expr_context, ast.Pass)
_COMMENT = re.compile(rb"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Shape:
    pieces: tuple[str, ...]
    """A piece is a small part of the code, such as a comparison, a call or a number."""
    runs: frozenset[int]
    """This has a hash of each run of pieces. All numbers count as the same in it."""

    @classmethod
    def of(cls, files: Iterable[bytes], is_python: bool = True) -> "Shape":
        """Return the shape of the code in these files, whatever order they come in."""
        read = _python_pieces if is_python else _program_pieces
        each_file = sorted(list(read(data)) for data in files if len(data) <= _MAX_BYTES)
        runs = set[int]()
        for pieces in each_file:
            plain = ["0" if each[0].isdigit() else each for each in pieces]
            every_run = zip(*(plain[at:] for at in range(_RUN)))
            runs.update(map(hash, every_run))
        return cls(tuple(each for pieces in each_file for each in pieces), frozenset(runs))


def defines_something(file: Path) -> bool:
    """Whether a file is Python with a function or a class in it, and so is more than data."""
    tree = parsed(file.read_bytes()) if file.stat().st_size <= _MAX_BYTES else None
    if tree is None:
        return False
    return any(isinstance(node, ast.FunctionDef | ast.ClassDef) for node in ast.walk(tree))


def _python_pieces(code: bytes) -> Iterator[str]:
    """Yield the pieces of Python code, without its imports, docstrings and annotations."""
    tree = parsed(code)
    waiting: list[ast.AST] = list(reversed(tree.body)) if tree else []
    while waiting:
        node = waiting.pop()
        is_remark = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_remark or isinstance(node, _IGNORED):
            continue
        if not isinstance(node, ast.keyword):
            yield _piece(node)
        types = [getattr(node, name, None) for name in ("annotation", "returns")]
        waiting += reversed([each for each in ast.iter_child_nodes(node) if each not in types])


def _piece(node: ast.AST) -> str:
    """Return what is compared of a syntax node: a number, an attribute of Arena's, or its kind."""
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        return f"{min(node.value, 1e300):g}"
    if isinstance(node, ast.Attribute) and node.attr in _ARENAS_ATTRIBUTES:
        return node.attr
    # An assignment with an annotation counts as a plain one.
    return type(node).__name__.removeprefix("Ann")


def _program_pieces(code: bytes) -> Iterator[str]:
    """Yield the pieces of code in a language with C's comments. Every name becomes `Name`."""
    for word in re.findall(rb"\w+|\S", _COMMENT.sub(b"", code)):
        yield "Name" if re.match(rb"[A-Za-z_]", word) else word.decode("latin-1")
