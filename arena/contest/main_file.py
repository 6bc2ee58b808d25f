"""Finding the file that holds a submission's bot, and the folder that it was run in."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from arena.catalog.folder import MANIFEST, read_names
from arena.contest.files import File, Refused
from arena.contest.python_code import bases_of, bot_classes, classes_in, parsed, texts_in
from arena.text import listed


def with_bots(files: Sequence[File]) -> list[File]:
    """The Python files with a bot that no other class builds on, or with a broken one."""
    code = [file for file in files if file.suffix == ".py"]
    trees = [parsed(file.read()) for file in code]
    bots = bot_classes(filter(None, trees))
    bases = {
        b for tree in filter(None, trees) for c in classes_in(tree) for b in bases_of(c) - {c.name}
    }
    final = {name for name in bots - bases if not name.startswith("_")}
    return [
        file
        for file, tree in zip(code, trees)
        if (
            any(c.name in final for c in classes_in(tree)) if tree else b"def decide" in file.read()
        )
    ]


def main_file(files: Sequence[File]) -> File:
    """Raises `Refused` if there is none, or there are several."""
    found = with_bots(files) or [file for file in files if file.suffix == ".py"]
    if not found:
        names = listed(str(file.path) for file in files) or "nothing"
        raise Refused(f"it has no .py file, notebook, zip or {MANIFEST}. It holds {names}")
    imported = {name for file in found for name in read_names(file.read())[0]}
    for is_main in (
        lambda file: not re.match(r"(?i)test_|conftest|(tests?|old|backup)/", str(file.path)),
        lambda file: file.path.stem not in imported,
    ):
        found = list(filter(is_main, found)) or found
    depth = min(len(file.parts) for file in found)
    found = [file for file in found if len(file.parts) == depth]
    found = list({f.read(): f for f in sorted(found, key=lambda f: -len(f.path.name))}.values())
    if len(found) > 1:
        names = listed(str(file.path) for file in found)
        if with_bots(files):
            raise Refused(f"several of its files have a bot: {names}. Hand in only one of them")
        raise Refused(f"none of its files has a class that inherits from Bot: {names}")
    return found[0]


def home_of(files: Sequence[File], main: PurePosixPath) -> str:
    """The folder that its author ran it in: the one from which its paths lead to its files."""
    trees = (parsed(file.read()) for file in files if file.suffix == ".py")
    texts = {text.replace("\\", "/") for tree in filter(None, trees) for text in texts_in(tree)}
    paths = {str(each) for file in files for each in (file.path, *file.path.parents[:-1])}

    def found_from(folder: PurePosixPath) -> int:
        return sum(
            posixpath.normpath(f"{folder}/{text}") in paths - {str(folder)} for text in texts
        )

    return str(max(main.parents, key=found_from))
