"""Writing a page to a path that the user has named, or to results/. It replaces only web pages."""

from contextlib import suppress
from pathlib import Path

from arena.errors import InputError
from arena.files import shown, write_file

_DOCTYPE = b"<!doctype html>"


def write_page(path: Path, html: str) -> None:
    """To a path that the person named, or to results/."""
    check_page_path(path)
    write_file(path, html)


def check_page_path(path: Path) -> None:
    """Refuse a bot, a store or any other file that a page would destroy."""
    is_named_so = path.suffix.lower() in (".html", ".htm")
    if not is_named_so and start_of(path)[: len(_DOCTYPE)] not in (b"", _DOCTYPE):
        raise InputError(
            f"{shown(path)} is not a web page, so it is not replaced. "
            "Give the page a name that ends in .html."
        )


def start_of(path: Path) -> bytes:
    with suppress(OSError):  # Writing will say what is wrong.
        if path.is_file():
            with path.open("rb") as file:
                return file.read(1000)
    return b""
