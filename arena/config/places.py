"""The files and folders that a tournament file names, or implies."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from arena.config.marks import is_marked
from arena.config.parsing import Value, read_yaml
from arena.errors import ArenaError
from arena.text import file_name, fold_key


def path_in(written: Value, file: Path | None) -> Path:
    """A path that a tournament file gives, relative to that file."""
    return _home(file) / Path(file_name(written.text()).replace("\\", "/")).expanduser()


def file_in(written: Value, file: Path | None) -> Path:
    """As `path_in`, for a file that must be there."""
    path = path_in(written, file)
    if not os.path.isfile(path):  # noqa: PTH113 (Path's own test raises at a long name.)
        raise written.mistake(f"There is no file {written.text()}, seen from {_home(file)}.")
    return path


def bots_dir_of(file: Path | None, written: Value | None) -> Path | None:
    """`written` is the file's `bots_dir`."""
    home = _home(file)
    if written is None:
        near = (home, home.parent if file or home.name == "bots" else home, Path.cwd())
        # Within someone's submission, the results must not become a part of it.
        around = filter(is_marked, home.parents)
        return next(chain(around, (at / "bots" for at in near if (at / "bots").is_dir())), None)
    folder = path_in(written, file)
    if not os.path.isdir(folder):  # noqa: PTH112
        raise written.mistake(f"There is no folder {written.text()}, seen from {home}.")
    return folder.resolve()


def _home(file: Path | None) -> Path:
    return file.parent.resolve() if file else Path.cwd()


def files_with_a_roster(folder: Path) -> Iterator[Path]:
    """The tournament files near a bots folder that use it, and give it a roster."""
    beside = "*" if folder.name == "bots" else "tournaments"
    with suppress(OSError):
        for pattern in ("*.y*ml", f"{beside}/*.y*ml"):
            yield from (
                f for f in sorted(folder.parent.glob(pattern)) if _gives_a_roster(f, folder)
            )


def _gives_a_roster(file: Path, folder: Path) -> bool:
    with suppress(ArenaError, OSError):
        pairs = read_yaml(file, file.name).pairs() if file.is_file() else []
        keys = {fold_key(value.key): value for _, value in pairs if not value.is_empty}
        own = "roster" in keys and bots_dir_of(file, keys.get("bots_dir"))
        return bool(own and own.resolve() == folder)
    return False
