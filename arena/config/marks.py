"""These hidden files mark a bots folder as holding other people's code. No bot gets them."""

import os
from pathlib import Path

IMPORTS = ".imported.json"
"""This file has the list of hand-ins."""
OWNER = ".roster.json"
"""This file says which roster the submissions belong to."""
CLUB = ".club"
"""This file says that each file in the folder is a member's entry."""
SCRATCH = ".importing"
"""New code waits in this folder while it is being imported."""


def is_marked(folder: Path) -> bool:
    """Whether a folder is a bots folder that people hand in to."""
    return _has_any(folder, IMPORTS, OWNER, CLUB)


def is_a_clubs(folder: Path | None) -> bool:
    """Whether a folder is a club's bots folder."""
    return folder is not None and _has_any(folder, CLUB)


def has_been_imported_to(folder: Path) -> bool:
    """Whether an import has ever begun in a folder. The first one may have been killed."""
    return _has_any(folder, IMPORTS, OWNER) or any(folder.glob(f"{SCRATCH}*"))


def _has_any(folder: Path, *names: str) -> bool:
    # Path.exists would raise in a folder that we have no permission to read.
    return any(os.path.exists(folder / name) for name in names)  # noqa: PTH110
