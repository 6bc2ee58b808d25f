"""This module tells other people's code from an author's own, by where it lies. It runs none."""

import os
from contextlib import suppress
from pathlib import Path

from arena.config.marks import is_marked
from arena.config.places import files_with_a_roster
from arena.config.settings import Settings
from arena.entrants.starter import is_starter


def holds_handed_in(settings: Settings) -> bool:
    """Whether people hand in to the bots folder, or it has a copy of or a link to a submission."""
    folder = settings.bots_dir
    if settings.expects_handed_in:
        return True
    if folder is None:
        return False
    if _is_handed_in_to(folder.resolve()):
        return True
    return any(map(_is_copy_of_or_link_to_a_submission, folder.iterdir()))


def is_handed_in(path: Path) -> bool:
    """Whether a file or a folder is someone's submission, or a part of one."""
    # A link counts both where it lies and where it leads.
    places = {path.parent.resolve() / path.name, Path(os.path.realpath(path))}
    enclosing = set[Path]()
    possible_bots_folders = set[Path]()
    for place in places:
        enclosing.update([place, *place.parents])
        possible_bots_folders.update([place.parent, place.parent.parent])
    for folder in enclosing:
        if folder.name == "bots" or is_marked(folder):
            possible_bots_folders.add(folder)
    if any(map(_was_imported, enclosing)):
        return True
    return any(map(_is_handed_in_to, possible_bots_folders))


def _is_copy_of_or_link_to_a_submission(path: Path) -> bool:
    if path.is_symlink():
        return is_handed_in(path)
    return _was_imported(path)


def _was_imported(folder: Path) -> bool:
    """Whether a folder has the `__init__.py` that an import writes."""
    init = folder / "__init__.py"
    with suppress(OSError):
        return init.is_file() and is_starter(init.read_bytes())
    return False


def _is_handed_in_to(folder: Path) -> bool:
    """Whether a folder is a club's, has had an import or an upload, or is used with a roster."""
    return is_marked(folder) or any(files_with_a_roster(folder))
