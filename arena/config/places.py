"""This module finds the files and folders that a tournament file names or implies."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from arena.config.marks import is_marked
from arena.config.parsing import Value, read_yaml
from arena.errors import ArenaError
from arena.text import file_name, fold_key


def path_in(written: Value, file: Path | None) -> Path:
    """Return the path that a tournament file gives. A relative one starts at the file's folder."""
    home = _home(file)
    name = file_name(written.text()).replace("\\", "/")
    return home / Path(name).expanduser()


def file_in(written: Value, file: Path | None) -> Path:
    """Return the path of a file that a tournament file names. Raises `InputError` if it is gone."""
    path = path_in(written, file)
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises at a long name.)
        raise written.mistake(f"There is no file {written.text()}, seen from {_home(file)}.")
    return path


def bots_dir_of(file: Path | None, written: Value | None) -> Path | None:
    """Return a tournament file's bots folder, if it has one. `written` is its `bots_dir`."""
    if written is None:
        return _usual_bots_dir(file)
    folder = path_in(written, file)
    if not os.path.isdir(folder):  # noqa: PTH112
        raise written.mistake(f"There is no folder {written.text()}, seen from {_home(file)}.")
    return folder.resolve()


def _usual_bots_dir(file: Path | None) -> Path | None:
    """Look for the bots folder of a file that does not name one."""
    home = _home(file)
    # If we are inside someone's submission, the results must not become a part of it.
    for parent in home.parents:
        if is_marked(parent):
            return parent
    places = [home]
    if file or home.name == "bots":
        places.append(home.parent)
    places.append(Path.cwd())
    for place in places:
        if (place / "bots").is_dir():
            return place / "bots"
    return None


def _home(file: Path | None) -> Path:
    """Return the folder that a tournament file's relative paths start at."""
    return file.parent.resolve() if file else Path.cwd()


def files_with_a_roster(folder: Path) -> Iterator[Path]:
    """Yield the tournament files near a bots folder that use it and have a roster."""
    siblings = "*" if folder.name == "bots" else "tournaments"
    with suppress(OSError):
        for pattern in ("*.y*ml", f"{siblings}/*.y*ml"):
            for file in sorted(folder.parent.glob(pattern)):
                if _gives_a_roster(file, folder):
                    yield file


def _gives_a_roster(file: Path, folder: Path) -> bool:
    """Whether a file has a roster, and has this folder as its bots folder."""
    with suppress(ArenaError, OSError):
        if not file.is_file():
            return False
        pairs = read_yaml(file, file.name).pairs()
        written = {fold_key(value.key): value for _, value in pairs if not value.is_empty}
        if "roster" not in written:
            return False
        bots_dir = bots_dir_of(file, written.get("bots_dir"))
        return bots_dir is not None and bots_dir.resolve() == folder
    return False
