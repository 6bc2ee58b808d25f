"""Writing files that people open, and naming them in messages."""

import os
from contextlib import suppress
from pathlib import Path

from arena.errors import ArenaError

Location = str | os.PathLike[str]
"""A file or a folder, as a script may give it."""


def write_file(path: Path, text: str) -> None:
    """All or nothing, so that a full disk does not cost last week's page."""
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        if path.exists() and not path.is_file():  # Such as /dev/null, which must not be replaced.
            path.write_text(text, encoding="utf-8", errors="replace")
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_text(text, encoding="utf-8", errors="replace")
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise ArenaError(f"{path} cannot be written: {error.strerror}.") from None


def shown(path: Path) -> Path:
    """Relative to the current directory, if it lies there."""
    with suppress(ValueError):
        return path.relative_to(Path.cwd())
    return path
