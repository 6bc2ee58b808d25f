"""Writing files that people open, and naming them in messages."""

import os
from contextlib import suppress
from pathlib import Path

from arena.errors import ArenaError, InputError

Location = str | os.PathLike[str]
"""A file or a folder, as a script may give it."""

_DOCTYPE = b"<!doctype html>"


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


def write_page(path: Path, html: str) -> None:
    """As `write_file`, to a path that a person may have chosen. A link to a file stays a link."""
    check_page_path(path)
    exists = os.path.isfile(path)  # noqa: PTH113 (Path's own test raises at a long name.)
    write_file(path.resolve() if exists else path, html)


def check_page_path(path: Path) -> None:
    """Refuse a bot, a store or any other file that a page would destroy."""
    if path.suffix.lower() in (".html", ".htm"):
        return
    with suppress(OSError):  # Writing will say what is wrong.
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(len(_DOCTYPE))
            if start not in (b"", _DOCTYPE):
                raise InputError(
                    f"{shown(path)} is not a web page, so it is not replaced. "
                    "Give the page a name that ends in .html."
                )


def shown(path: Path) -> Path:
    """Relative to the current directory, if it lies there."""
    with suppress(ValueError):
        return path.relative_to(Path.cwd())
    return path
