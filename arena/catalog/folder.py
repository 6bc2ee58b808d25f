"""Sorting the bots folder into submissions, shared files and strays, without running any of it."""

import ast
import os
import re
import tokenize
import warnings
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

MANIFEST = "bot.yaml"

Names = tuple[set[str], set[str]]
"""The modules that some code imports, and the classes that it defines."""

_CLUTTER = ("__pycache__", "__macosx", "thumbs.db", "desktop.ini")
_ARCHIVE = "it is an archive; unpack it in the bots folder"
_FOREIGN = f"a program in another language needs a subfolder with a {MANIFEST}"
_STRAYS = {
    **dict.fromkeys((".zip", ".rar", ".7z", ".tar", ".tgz"), _ARCHIVE),
    **dict.fromkeys((".js", ".mjs", ".ts", ".java", ".c", ".cpp", ".cs", ".go", ".rs"), _FOREIGN),
    ".ipynb": "it is a notebook; export it as a .py file",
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


@dataclass
class Contents:
    submissions: list[Path] = field(default_factory=list)
    shared: list[Path] = field(default_factory=list)
    """Helpers and data, which every Python bot in the folder can use."""
    strays: list[NotLoaded] = field(default_factory=list)


def sort_folder(folder: Path, hidden: Collection[Path]) -> Contents:
    """`hidden` holds what is none of the bots' business, should it lie in their folder."""
    contents = Contents()
    for path in sorted(folder.iterdir()):
        name = path.name.lower()
        if _is_test(name):
            code = _code_of(path)
            if "def decide" in code and "def test" not in code:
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


def is_clutter(path: Path) -> bool:
    return path.name.startswith(".") or path.name.endswith("~") or path.name.lower() in _CLUTTER


def is_submission(path: Path) -> bool:
    if os.path.isdir(path):  # noqa: PTH112 (Path's own tests raise where they may not look.)
        return any(os.path.isfile(path / n) for n in ("__init__.py", MANIFEST))  # noqa: PTH113
    return path.suffix.lower() == ".py"


def named_by(submission: Path, neighbours: list[Path]) -> list[Path]:
    """The neighbours whose names occur in the submission's code, or in that of one of those."""
    named = [submission]
    for entry in named:
        files = entry.rglob("*") if entry.is_dir() else [entry]
        code = "".join(_code_of(file) for file in files if file.suffix.lower() == ".py")
        for path in neighbours:
            name = re.escape(path.name.removesuffix(".py"))
            pattern = rf"\b{name}\b" if name.startswith("_") else rf"[\"'/]{name}[\"'/]"
            if path not in named and re.search(pattern, code):
                named.append(path)
    return named[1:]


def read_names(code: bytes) -> Names:
    """As far as they can be seen without running the code."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(code[:2_000_000])))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        words = code.decode(errors="replace").replace("(", " ").replace(":", " ").split()
        return set(), {name for word, name in pairwise(words) if word == "class"}
    imported: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) and node.module else ""
            dotted = (f"{prefix}{alias.name}".removeprefix("bots.") for alias in node.names)
            imported |= {name.split(".")[0] for name in dotted}
    return imported, {node.name for node in nodes if isinstance(node, ast.ClassDef)}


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


def _code_of(file: Path) -> str:
    """Decoded as Python would. What Python could not import holds no code."""
    with suppress(OSError, SyntaxError, ValueError):
        if file.is_file():
            with tokenize.open(file) as text:
                return text.read(2_000_000)
    return ""
