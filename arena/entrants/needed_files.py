"""A file outside the bots folder brings along what it imports, or names by an exact path."""

import ast
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePosixPath, PureWindowsPath

from arena.entrants.folder import imported_names, outline_of_trees, parsed, read_code
from arena.files import is_clutter
from arena.text import file_name

ReadNotebook = Callable[[Path], tuple[Sequence[ast.Module], set[str]]]
"""Such a function returns a notebook's parsed cells and its string constants."""


def brought_along(submission: Path, read_notebook: ReadNotebook | None = None) -> list[Path]:
    """List the files and folders beside a submission that it needs, and those that they need.

    Without `read_notebook`, notebooks count as data.
    """
    home = submission.parent
    needed = [submission]
    for entry in needed:  # The list grows while we go through it.
        files = sorted(entry.rglob("*")) if entry.is_dir() else [entry]
        for file in files:
            for path in _needed_by(file, home, read_notebook):
                is_included = any(map(path.is_relative_to, needed))
                if path.is_relative_to(home) and not is_included:
                    needed.append(path)
    return needed[1:]


def _needed_by(file: Path, home: Path, read_notebook: ReadNotebook | None) -> list[Path]:
    """List what one file imports or names. `home` is the folder that the submission is in."""
    trees: Sequence[ast.Module]
    if file.suffix.lower() == ".py":
        tree = parsed(read_code(file))
        trees = [tree] if tree else []
        texts = outline_of_trees(trees).texts
    elif read_notebook and file.suffix.lower() == ".ipynb" and file.is_file():
        trees, texts = read_notebook(file)
    else:
        return []
    paths: list[Path] = []
    for tree in trees:
        paths += _imported_files(tree, home, file.parent)
    paths += _named_paths(texts, home)
    if file.parent != home:
        paths += _named_paths(texts, file.parent)
    return paths


def _imported_files(tree: ast.Module, home: Path, folder: Path) -> Iterator[Path]:
    """Yield the files that some code in `folder` imports. An absolute import starts at `home`."""
    for node in ast.walk(tree):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        start = home
        if isinstance(node, ast.ImportFrom) and node.level:
            packages = [folder, *folder.parents]
            if node.level > len(packages):
                continue
            start = packages[node.level - 1]
        for name in imported_names(node):
            yield from _modules_on_the_way(name, start)


def _modules_on_the_way(dotted_name: str, start: Path) -> Iterator[Path]:
    """Yield the files of `a`, `a.b` and `a.b.c` for the name `a.b.c`, as far as they exist."""
    path = start
    for name in dotted_name.split("."):
        path = path / file_name(name)
        for file in (path / "__init__.py", path.with_name(f"{path.name}.py")):
            if os.path.isfile(file):  # noqa: PTH113
                yield file


def _named_paths(texts: set[str], start: Path, depth: int = 0) -> Iterator[Path]:
    """Yield the files and folders below `start` that string constants name.

    A folder comes whole only if its text has a slash. A bare word may be a step of a path, as in
    `Path("data") / "weights.txt"`, or no path at all.
    """
    for text in sorted(texts):
        text = text.replace("\\", "/")
        parts = PurePosixPath(text).parts
        if not parts or PureWindowsPath(text).anchor or ".." in parts:
            continue
        if not text.isprintable() or any(is_clutter(Path(part)) for part in parts):
            continue
        path = start.joinpath(*map(file_name, parts))
        if os.path.isdir(path) and "/" not in text:  # noqa: PTH112
            if depth < 3:
                yield from _named_paths(texts, path, depth + 1)
        elif os.path.exists(path):  # noqa: PTH110
            yield path
