"""A page is written to a path that the user has named, or to results/. It replaces only pages."""

from contextlib import suppress
from pathlib import Path

from arena.errors import InputError
from arena.files import shown, write_file

_DOCTYPE = b"<!doctype html>"


def write_page(path: Path, html: str) -> None:
    """Write a page, unless that would destroy a file that is not a web page."""
    check_page_path(path)
    write_file(path, html)


def check_page_path(path: Path) -> None:
    """Refuse a bot, a store or any other file that a page would destroy."""
    if path.suffix.lower() in (".html", ".htm"):
        return
    start = start_of(path)
    if start and not start.startswith(_DOCTYPE):
        raise InputError(
            f"{shown(path)} is not a web page, so it is not replaced. "
            "Give the page a name that ends in .html."
        )


def start_of(path: Path) -> bytes:
    """Return the first 1,000 bytes of a file, or no bytes if it cannot be read."""
    with suppress(OSError):  # Writing will say what is wrong.
        if path.is_file():
            with path.open("rb") as file:
                return file.read(1000)
    return b""
