"""Writing files that people open, and naming them in messages."""

import os
from contextlib import suppress
from pathlib import Path, PurePath

from arena.errors import ArenaError

Location = str | os.PathLike[str]
"""A file or a folder, as a script may give it."""

_CLUTTER = ("__pycache__", "__macosx", "thumbs.db", "desktop.ini")


def write_file(path: Path, text: str | bytes, private: bool = False) -> None:
    """Write a file whole or not at all, so that a full disk does not cost last week's page.

    A link stays a link, and the file that it points to is written.

    Only its owner can read a `private` file, or list a folder that is made for it.
    """
    target = path.resolve() if os.path.isfile(path) else path  # noqa: PTH113 (Path's own test raises at a long name.)
    partial = target.with_name(f".{target.name}.{os.getpid()}")
    if isinstance(text, bytes):
        data = text
    else:
        data = text.replace("\n", os.linesep).encode(errors="replace")
    try:
        if path.exists() and not path.is_file():  # Such as /dev/null, which must not be replaced.
            path.write_bytes(data)
            return
        path.parent.mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)
        partial.touch(0o600 if private else 0o666)
        partial.write_bytes(data)
        partial.replace(target)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise ArenaError(f"{path} cannot be written: {error.strerror}.") from None


def is_clutter(path: PurePath) -> bool:
    """Whether a file is hidden, or is one that an editor or a system leaves behind."""
    return path.name.startswith(".") or path.name.endswith("~") or path.name.lower() in _CLUTTER


def shown(path: Path) -> Path:
    """Return a path for a message: relative to the current directory, if it lies there."""
    with suppress(ValueError):
        return path.relative_to(Path.cwd())
    return path


def relative(path: Path, start: Path) -> str:
    """Return the path from `start` to `path`, with forward slashes.

    A path on another of Windows' drives stays absolute.
    """
    with suppress(ValueError):
        path = Path(os.path.relpath(path, start))
    return path.as_posix()
