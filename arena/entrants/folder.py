"""Sorting the bots folder into submissions, shared files and strays, without running any of it."""

import ast
import os
import warnings
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from arena.files import is_clutter

MANIFEST = "bot.yaml"


class Outline(NamedTuple):
    """What can be seen of some code without running it."""

    imports: set[str]
    """The top-level names of the modules."""
    classes: set[str]
    texts: set[str]
    """Its string constants, but not its docstrings."""


_MAX_CODE_BYTES = 2_000_000
_ARCHIVE = "it is an archive; unpack it in the bots folder"
_FOREIGN = f"a program in another language needs a subfolder with a {MANIFEST}"
_STRAYS = {
    **dict.fromkeys((".zip", ".rar", ".7z", ".tar", ".tgz"), _ARCHIVE),
    **dict.fromkeys((".js", ".mjs", ".ts", ".java", ".c", ".cpp", ".cs", ".go", ".rs"), _FOREIGN),
    ".ipynb": "it is a notebook; import it with `arena import`, or export it as a .py file",
    ".pyc": "it is compiled; hand in the .py file",
}


@dataclass(frozen=True)
class NotLoaded:
    """Something in the bots folder, or a plugin, that gave no bot."""

    file: str
    error: str
    traceback: str = ""
    names: tuple[str, ...] = ()
    """The bots that it seems meant to hold."""
    is_plugin: bool = False
    place: tuple[str, int] = ("", 0)
    """The file and the line of its error."""
    owner: str = ""
    """This is the label of the person whose file it is, if it is someone's."""


@dataclass
class Contents:
    folder: Path
    submissions: list[Path] = field(default_factory=list)
    shared: list[Path] = field(default_factory=list)
    """Helpers and data, which every Python bot in the folder can use."""
    strays: list[NotLoaded] = field(default_factory=list)


def sort_folder(folder: Path, hidden: Collection[Path]) -> Contents:
    """`hidden` holds what is none of the bots' business, should it lie in their folder."""
    contents = Contents(folder)
    for path in sorted(folder.iterdir()):
        name = path.name.lower()
        if _is_test(name):
            if _is_misnamed_bot(path):
                contents.strays.append(NotLoaded(path.name, why_passed_over(path)))
        elif is_clutter(path) or name == "__init__.py" or path.resolve() in hidden:
            continue
        elif name.startswith("_"):
            contents.shared.append(path)
        elif is_submission(path):
            contents.submissions.append(path)
        elif reason := _why_stray(path):
            contents.strays.append(NotLoaded(path.name, reason))
        elif name != "tests":
            contents.shared.append(path)
    return contents


def why_passed_over(submission: Path) -> str:
    """Why its name alone would keep a submission out of a tournament, if it would."""
    if _is_test(submission.name.lower()):
        return "that name is for tests; rename it"
    if submission.name.startswith("_"):
        return "a name that begins with an underscore is for helpers; rename it"
    return "files with such names are ignored; rename it" if is_clutter(submission) else ""


def is_submission(path: Path) -> bool:
    if os.path.isdir(path):  # noqa: PTH112 (Path's own tests raise where they may not look.)
        return any(os.path.isfile(path / n) for n in ("__init__.py", MANIFEST))  # noqa: PTH113
    return path.suffix.lower() == ".py"


def outline_of(code: bytes) -> Outline:
    """Of code with a syntax error, only the classes are found, so that an error can name it."""
    tree = parsed(code)
    if tree is None:
        words = code.decode(errors="replace").replace("(", " ").replace(":", " ").split()
        return Outline(set(), {name for word, name in pairwise(words) if word == "class"}, set())
    return outline_of_trees([tree])


def outline_of_trees(trees: Iterable[ast.Module]) -> Outline:
    nodes = [node for tree in trees for node in ast.walk(tree)]
    imported: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) and node.module else ""
            dotted = (f"{prefix}{alias.name}".removeprefix("bots.") for alias in node.names)
            imported |= {name.split(".")[0] for name in dotted}
    unused = {node.value for node in nodes if isinstance(node, ast.Expr)}
    values = (n.value for n in nodes if isinstance(n, ast.Constant) and n not in unused)
    classes = {node.name for node in nodes if isinstance(node, ast.ClassDef)}
    return Outline(imported, classes, {value for value in values if isinstance(value, str)})


def _why_stray(path: Path) -> str | None:
    if path.is_dir():
        inside = [file for depth in ("*", "*/*") for file in path.glob(depth)]
        is_code = any(
            file.suffix == ".py" or _STRAYS.get(file.suffix) == _FOREIGN for file in inside
        )
        if path.name != "tests" and (is_code or any(file.name == "bot.yml" for file in inside)):
            return f"a bot's folder needs an __init__.py or a {MANIFEST}"
        return None
    if ".py" in map(str.lower, path.suffixes):
        return "its name must end in .py"
    return _ARCHIVE if path.name.lower().endswith(".tar.gz") else _STRAYS.get(path.suffix.lower())


def _is_test(name: str) -> bool:
    return name.endswith(".py") and (name.startswith("test_") or name == "conftest.py")


def _is_misnamed_bot(file: Path) -> bool:
    """Named as tests are, but with a `decide` and no test."""
    nodes = ast.walk(parsed(code_of(file)) or ast.Module([], []))
    names = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    return not names.isdisjoint(("decide", "decide_batch")) and not any(
        n.startswith("test") for n in names
    )


def code_of(file: Path) -> bytes:
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as code:
                return code.read(_MAX_CODE_BYTES)
    return b""


def parsed(code: str | bytes) -> ast.Module | None:
    """None if it is not Python, or is too large to be anything but data."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code) if len(code) <= _MAX_CODE_BYTES else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
