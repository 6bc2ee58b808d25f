"""Finding the file that the first word of a command means on Windows."""

import os
import sys
from pathlib import Path

WINDOWS = sys.platform == "win32"
_PROGRAM_SUFFIXES = (".exe", ".com", ".bat", ".cmd")


def find_program(word: str, folder: str | None) -> str:
    """Return what to give `Popen` for the first word of a command that is to run in `folder`.

    Windows would search the parent's folder and not the child's, and only for an `.exe`.
    """
    if not WINDOWS:
        return word
    names = windows_names(word)
    places = [folder] if folder else []
    if "/" not in names[0]:
        places += os.get_exec_path()
    for place in places:
        for name in names:
            file = Path(place, name)
            if os.path.isfile(file):  # noqa: PTH113
                return str(file.absolute())
    return word


def windows_names(word: str) -> list[str]:
    """Return the files that a word may mean on Windows, where the suffix says what can be run."""
    name = word.replace("\\", "/")
    if name.lower().endswith(_PROGRAM_SUFFIXES):
        return [name]
    return [name + suffix for suffix in _PROGRAM_SUFFIXES]
