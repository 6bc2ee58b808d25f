"""These hidden files mark a bots folder as holding other people's code. No bot gets them."""

import os
from pathlib import Path

IMPORTS = ".imported.json"
"""This file has the list of hand-ins."""
OWNER = ".roster.json"
"""This file says which roster the submissions belong to."""
SCRATCH = ".importing"
"""New code waits in this folder while it is being imported."""


def is_marked(folder: Path) -> bool:
    """Whether a folder is a bots folder that people have handed in to."""
    # Path.exists would raise in a folder that we have no permission to read.
    return any(os.path.exists(folder / name) for name in (IMPORTS, OWNER))  # noqa: PTH110


def has_been_imported_to(folder: Path) -> bool:
    """Whether an import has ever begun in a folder. The first one may have been killed."""
    return is_marked(folder) or any(folder.glob(f"{SCRATCH}*"))
