"""Telling other people's code from an author's own, by where it lies. None of it is run."""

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
    if settings.expects_handed_in or folder is None:
        return settings.expects_handed_in
    return _is_handed_in_to(folder.resolve()) or any(
        is_handed_in(each) if each.is_symlink() else _was_imported(each)
        for each in folder.iterdir()
    )


def is_handed_in(path: Path) -> bool:
    """Whether a file or a folder is someone's submission, or a part of one."""
    places = {path.parent.resolve() / path.name, Path(os.path.realpath(path))}
    around = {each for place in places for each in (place, *place.parents)}
    folders = {each for place in places for each in (place.parent, place.parent.parent)}
    folders |= {each for each in around if each.name == "bots" or is_marked(each)}
    return any(map(_was_imported, around)) or any(map(_is_handed_in_to, folders))


def _was_imported(folder: Path) -> bool:
    with suppress(OSError):
        return (folder / "__init__.py").is_file() and is_starter(
            (folder / "__init__.py").read_bytes()
        )
    return False


def _is_handed_in_to(folder: Path) -> bool:
    """It has had an import or an upload, or it is the bots folder of a file with a roster."""
    return is_marked(folder) or any(files_with_a_roster(folder))
