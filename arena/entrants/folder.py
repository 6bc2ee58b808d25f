"""This module sorts the bots folder into submissions, shared files and strays. It runs nothing."""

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
from arena.game.faults import Fault

MANIFEST = "bot.yaml"


class Outline(NamedTuple):
    """An outline is what can be seen of some code without running it."""

    imports: set[str]
    """These are the top-level names of the modules that it imports."""
    classes: set[str]
    texts: set[str]
    """These are its string constants, but not its docstrings."""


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
    """This is something in the bots folder, or a plugin, that gave no bot."""

    file: str
    error: str
    traceback: str = ""
    names: tuple[str, ...] = ()
    """These are the bots that it seems meant to hold."""
    is_plugin: bool = False
    fault: Fault | None = field(default=None, compare=False)
    """If it failed as it was being loaded, this is how."""
    log: str = field(default="", compare=False, repr=False)
    """This is what it printed before that fault."""
    advice_to_its_author: str = ""
    """This is a sentence on how to get round the fault, with no word of the organiser's flags."""
    kilobytes: int = 0
    """If it is over `size_kb`, this is its size."""
    owner: str = ""
    """This is the label of the person whose file it is, if it is someone's."""
    stand_in: str = ""
    """If an earlier version plays in its place, this names the edition or run that it is from."""


STILL_LOADING = "it is still loading"
"""This is the error of a submission that the ladder has yet to examine."""


@dataclass
class Contents:
    folder: Path
    submissions: list[Path] = field(default_factory=list)
    shared: list[Path] = field(default_factory=list)
    """These are helpers and data, which every Python bot in the folder can use."""
    strays: list[NotLoaded] = field(default_factory=list)
    """These look like attempts at a submission, but cannot be loaded as they are."""


def sort_folder(folder: Path, hidden: Collection[Path]) -> Contents:
    """Sort what is in a bots folder, leaving out the `hidden` paths, which no bot may read."""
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
    """Say why its name alone would keep a submission out of a tournament, or return ""."""
    if _is_test(submission.name.lower()):
        return "that name is for tests; rename it"
    if submission.name.startswith("_"):
        return "a name that begins with an underscore is for helpers; rename it"
    if is_clutter(submission):
        return "files with such names are ignored; rename it"
    return ""


def is_submission(path: Path) -> bool:
    """Whether a path is a .py file, or a folder with an `__init__.py` or a `bot.yaml`."""
    # Path's own tests would raise in a folder that we have no permission to read.
    if os.path.isdir(path):  # noqa: PTH112
        names = ("__init__.py", MANIFEST)
        return any(os.path.isfile(path / name) for name in names)  # noqa: PTH113
    return path.suffix.lower() == ".py"


def outline_of(code: bytes) -> Outline:
    """Return the outline of a Python file's code.

    If the code has a syntax error, only its classes are found, so that a message can name them.
    """
    tree = parsed(code)
    if tree is None:
        words = code.decode(errors="replace").replace("(", " ").replace(":", " ").split()
        classes = {name for word, name in pairwise(words) if word == "class"}
        return Outline(set(), classes, set())
    return outline_of_trees([tree])


def outline_of_trees(trees: Iterable[ast.Module]) -> Outline:
    """Gather the imports, the classes and the string constants of some parsed code."""
    nodes = [node for tree in trees for node in ast.walk(tree)]
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    outline = Outline(set(), set(), set())
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            outline.imports.update(name.split(".")[0] for name in imported_names(node))
        elif isinstance(node, ast.ClassDef):
            outline.classes.add(node.name)
        elif isinstance(node, ast.Constant):
            is_docstring = node in docstrings
            if isinstance(node.value, str) and not is_docstring:
                outline.texts.add(node.value)
    return outline


def imported_names(statement: ast.Import | ast.ImportFrom) -> list[str]:
    """List the whole dotted name of each thing that is imported, without a leading `bots.`."""
    prefix = ""
    if isinstance(statement, ast.ImportFrom) and statement.module:
        prefix = f"{statement.module}."
    return [f"{prefix}{alias.name}".removeprefix("bots.") for alias in statement.names]


def _why_stray(path: Path) -> str | None:
    """Say what is wrong with something that seems meant as a submission, or return None."""
    if path.is_dir():
        inside = [*path.glob("*"), *path.glob("*/*")]
        if path.name != "tests" and any(map(_seems_part_of_a_bot, inside)):
            return f"a bot's folder needs an __init__.py or a {MANIFEST}"
        return None
    if ".py" in map(str.lower, path.suffixes):
        return "its name must end in .py"
    if path.name.lower().endswith(".tar.gz"):
        return _ARCHIVE
    return _STRAYS.get(path.suffix.lower())


def _seems_part_of_a_bot(file: Path) -> bool:
    """Whether a file is source code in any language, or a `bot.yaml` misspelt as `bot.yml`."""
    # The suffixes of other languages are those for which `_STRAYS` gives the advice `_FOREIGN`.
    is_code = file.suffix == ".py" or _STRAYS.get(file.suffix) == _FOREIGN
    return is_code or file.name == "bot.yml"


def _is_test(name: str) -> bool:
    """Whether a file of this name is for pytest, and so is not loaded as a bot."""
    return name.endswith(".py") and (name.startswith("test_") or name == "conftest.py")


def _is_misnamed_bot(file: Path) -> bool:
    """Whether a file that is named as a test has a `decide` and no test."""
    tree = parsed(read_code(file))
    if tree is None:
        return False
    functions = {node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
    has_decide = "decide" in functions or "decide_batch" in functions
    has_test = any(name.startswith("test") for name in functions)
    return has_decide and not has_test


def read_code(file: Path) -> bytes:
    """Read a file of code, up to `_MAX_CODE_BYTES`. One that cannot be read gives no bytes."""
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as code:
                return code.read(_MAX_CODE_BYTES)
    return b""


def parsed(code: str | bytes) -> ast.Module | None:
    """Parse code, or return None if it is not Python or is too large to be anything but data."""
    if len(code) > _MAX_CODE_BYTES:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
