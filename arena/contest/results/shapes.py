"""The shape of code: what is left when names, comments and layout are set aside."""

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
_NOT_CHOSEN = {*dir(View), *dir(Keep), "rng"} - {"points", "score", "dice", "total", "round"}
"""The attributes that are Arena's, but for those that an author may well have too."""
_IGNORED = (ast.Import, ast.ImportFrom, ast.expr_context, ast.Pass)
_COMMENT = re.compile(rb"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Shape:
    pieces: tuple[str, ...]
    """Such as a comparison, a call or a number."""
    runs: frozenset[int]
    """A hash of each run of pieces. Which number stands where does not count in it."""

    @classmethod
    def of(cls, files: Iterable[bytes], is_python: bool = True) -> "Shape":
        read = _of_python if is_python else _of_program
        each_file = sorted(list(read(data)) for data in files if len(data) <= _MAX_BYTES)
        runs = set[int]()
        for pieces in each_file:
            plain = ["0" if each[0].isdigit() else each for each in pieces]
            runs.update(map(hash, zip(*(plain[at:] for at in range(_RUN)))))
        return cls(tuple(each for pieces in each_file for each in pieces), frozenset(runs))


def defines_something(file: Path) -> bool:
    """Whether a file is Python with a function or a class in it, and so is more than data."""
    tree = parsed(file.read_bytes()) if file.stat().st_size <= _MAX_BYTES else None
    if tree is None:
        return False
    return any(isinstance(node, ast.FunctionDef | ast.ClassDef) for node in ast.walk(tree))


def _of_python(code: bytes) -> Iterator[str]:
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
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        return f"{min(node.value, 1e300):g}"
    if isinstance(node, ast.Attribute) and node.attr in _NOT_CHOSEN:
        return node.attr
    return type(node).__name__.removeprefix("Ann")


def _of_program(code: bytes) -> Iterator[str]:
    """For the languages that write comments as C does."""
    for word in re.findall(rb"\w+|\S", _COMMENT.sub(b"", code)):
        yield "Name" if re.match(rb"[A-Za-z_]", word) else word.decode("latin-1")
