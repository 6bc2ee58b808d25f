"""This module reads the list of hand-ins from a bots folder, and turns it back into text."""

import json
from pathlib import Path

import msgspec

from arena.config.course.hand_ins.records import Imports
from arena.config.marks import IMPORTS
from arena.errors import InputError


def read_imports(bots_dir: Path | None) -> Imports:
    """Read the list. One of version 1 is upgraded in memory, and its file is not changed."""
    if not (bots_dir and (bots_dir / IMPORTS).exists()):
        return Imports()
    try:
        stored = json.loads((bots_dir / IMPORTS).read_bytes())
        if isinstance(stored, list):
            from arena.config.course.hand_ins.upgrading import upgraded

            imports = upgraded(stored, bots_dir)
        else:
            imports = msgspec.convert(stored, Imports)
        for person in imports.people:
            if Path(person.folder).name != person.folder or person.folder == "..":
                raise ValueError("it names a folder elsewhere")
    except (ValueError, msgspec.ValidationError) as error:
        raise InputError(
            f"{bots_dir / IMPORTS} is damaged: {error}. Remove it and the folders that were "
            "imported, and import them again."
        ) from None
    return imports


def as_text(imports: Imports) -> str:
    """Return the list as JSON. `json` writes it, since a name may hold what UTF-8 cannot."""
    return json.dumps(msgspec.to_builtins(imports)) + "\n"
