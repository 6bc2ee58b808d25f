"""What can be told of a submission's Python code by reading it."""

import ast
import warnings
from collections.abc import Iterable

from arena import strategies

_MAX_BYTES = 2_000_000


def parsed(code: str | bytes) -> ast.Module | None:
    """None if it is not Python, or is too large to be anything but data."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code) if len(code) <= _MAX_BYTES else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def classes_in(tree: ast.Module) -> list[ast.ClassDef]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]


def bot_classes(trees: Iterable[ast.Module]) -> set[str]:
    """The names of the classes that decide moves, or inherit from a bot."""
    classes = [each for tree in trees for each in classes_in(tree)]
    known, found = {"Bot", "BatchBot", *strategies.__all__}, set[str]()
    while True:
        more = {each.name for each in classes if _decides(each) or bases_of(each) & (known | found)}
        if more <= found:
            return found
        found |= more


def bases_of(definition: ast.ClassDef) -> set[str]:
    return {getattr(base, "attr", None) or getattr(base, "id", "") for base in definition.bases}


def texts_in(tree: ast.Module) -> set[str]:
    """Its string constants."""
    values = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return {value for value in values if isinstance(value, str)}


def _decides(definition: ast.ClassDef) -> bool:
    return any(getattr(each, "name", "") in ("decide", "decide_batch") for each in definition.body)
