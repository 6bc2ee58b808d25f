"""Finding submissions that are the same code, comments and layout aside."""

import ast
import re
from collections import defaultdict
from collections.abc import Sequence

from arena.catalog.folder import MANIFEST
from arena.catalog.versions import fingerprint
from arena.contest.python_code import classes_in, parsed
from arena.contest.submission import is_starter
from arena.hosting.entrant import Entrant
from arena.hosting.snapshot import Snapshot

_MAX_PROGRAM_BYTES = 2_000_000


def alike_groups(bots: Sequence[Entrant], snapshot: Snapshot) -> list[list[Entrant]]:
    """Groups of two or more. The names of files and classes do not count either."""
    groups: dict[str, dict[str, Entrant]] = defaultdict(dict)
    for bot in bots:
        if bot.source.in_folder:
            groups[_shape_of(bot, snapshot)].setdefault(bot.source.location, bot)
    return [list(group.values()) for group in groups.values() if len(group) > 1]


def _shape_of(bot: Entrant, snapshot: Snapshot) -> str:
    files, shapes = snapshot.manifest(bot.source.version), []
    for name, file_hash in files.items():
        path = snapshot.path(file_hash)
        if name.split("/")[0] != bot.source.location or name.endswith(f"/{MANIFEST}"):
            continue
        if bot.source.kind == "program":
            is_small = path.stat().st_size <= _MAX_PROGRAM_BYTES
            shapes.append(_without_comments(path.read_bytes()) if is_small else file_hash)
        elif name.lower().endswith(".py") and not is_starter(path.read_bytes()):
            tree = parsed(path.read_bytes())
            shapes.append(_dumped(tree) if tree else file_hash)
    return fingerprint(sorted(filter(None, shapes)))


def _dumped(tree: ast.Module) -> str:
    numbers = {each.name: f"class {at}" for at, each in enumerate(classes_in(tree))}
    for node in ast.walk(tree):
        if isinstance(getattr(node, "body", None), list):
            vars(node)["body"] = [each for each in vars(node)["body"] if not _is_remark(each)]
        if isinstance(node, ast.ClassDef):
            node.name = numbers[node.name]
        elif isinstance(node, ast.Name):
            node.id = numbers.get(node.id, node.id)
    try:
        return ast.dump(tree) if tree.body else ""
    except RecursionError:
        return str(id(tree))


def _is_remark(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _without_comments(code: bytes) -> str:
    """For the languages that write them as C does."""
    return re.sub(rb"//[^\n]*|/\*.*?(?:\*/|\Z)|\s+", b"", code, flags=re.DOTALL).hex()
