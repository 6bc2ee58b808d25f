"""What a file outside the bots folder brings along: what it imports, or names by an exact path."""

import ast
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePosixPath, PureWindowsPath

from arena.entrants.folder import code_of, outline_of_trees, parsed
from arena.files import is_clutter
from arena.text import file_name

ReadNotebook = Callable[[Path], tuple[Sequence[ast.Module], set[str]]]
"""Gives a notebook's cells, and its texts."""


def brought_along(submission: Path, read_notebook: ReadNotebook | None = None) -> list[Path]:
    """From beside it, and what those bring in turn. Without `read_notebook`, notebooks are data."""
    home, found = submission.parent, [submission]
    for entry in found:
        for file in sorted(entry.rglob("*")) if entry.is_dir() else [entry]:
            trees: Sequence[ast.Module] = []
            texts = set[str]()
            if file.suffix.lower() == ".py":
                trees = list(filter(None, [parsed(code_of(file))]))
                texts = outline_of_trees(trees).texts
            elif read_notebook and file.suffix.lower() == ".ipynb" and file.is_file():
                trees, texts = read_notebook(file)
            wanted = [path for tree in trees for path in _imported(tree, home, file.parent)]
            wanted += [
                p for start in dict.fromkeys([home, file.parent]) for p in _named(texts, start)
            ]
            for path in wanted:
                if path.is_relative_to(home) and not any(map(path.is_relative_to, found)):
                    found.append(path)
    return found[1:]


def _imported(tree: ast.Module, home: Path, folder: Path) -> Iterator[Path]:
    """Each module on the way to those that it imports."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, module = getattr(node, "level", 0), getattr(node, "module", None)
            starts = [folder, *folder.parents][level - 1 : level] if level else [home]
            for alias in node.names:
                names = (
                    ".".join(filter(None, [module, alias.name])).removeprefix("bots.").split(".")
                )
                ways = (
                    s.joinpath(*map(file_name, names[: n + 1]))
                    for s in starts
                    for n in range(len(names))
                )
                files = (
                    f
                    for way in ways
                    for f in (way / "__init__.py", way.with_name(f"{way.name}.py"))
                )
                yield from filter(os.path.isfile, files)


def _named(texts: set[str], start: Path, depth: int = 0) -> Iterator[Path]:
    """A folder comes whole only if its text has a slash. A bare word may be a step of a path, as in
    `Path("data") / "weights.txt"`, or no path at all.
    """
    for text in sorted(texts):
        text = text.replace("\\", "/")
        parts = PurePosixPath(text).parts
        is_inside = parts and not PureWindowsPath(text).anchor and ".." not in parts
        if is_inside and text.isprintable() and not any(is_clutter(Path(each)) for each in parts):
            path = start.joinpath(*map(file_name, parts))
            if os.path.isdir(path) and "/" not in text:  # noqa: PTH112
                yield from _named(texts, path, depth + 1) if depth < 3 else ()
            elif os.path.exists(path):  # noqa: PTH110
                yield path
