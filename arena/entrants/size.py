"""This module holds a submission to `size_kb`."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

_DOCUMENT = re.compile(
    r"(readme|licen[cs]e|changelog)(\.txt)?"
    r"|.*\.(md|markdown|rst|pdf|docx?|odt|rtf|pptx?|tex|html?|png|jpe?g|gif|svg)",
    re.IGNORECASE,
)


class TooLarge(Exception):
    """A submission is over `size_kb`. The message says by how much."""

    def __init__(self, kilobytes: int, size_kb: int) -> None:
        super().__init__(f"its files are {kilobytes:,} kB together, and size_kb allows {size_kb:,}")
        self.kilobytes = kilobytes


def is_document(path: str) -> bool:
    """Whether a file is of a kind that is meant for people, such as a README or a report."""
    return bool(_DOCUMENT.fullmatch(PurePosixPath(path).name))


def to_leave_out(sizes: Mapping[str, int], size_kb: int) -> list[str]:
    """List the files that a bot must do without, given each one's bytes by its path.

    A submission that fits gets all its files. One that does not loses its documents and the
    results of its author's own runs. Raises `TooLarge` if that is not enough.
    """
    if _kilobytes(sizes) <= size_kb:
        return []
    store_files = [path for path in map(PurePosixPath, sizes) if path.match("results/arena.db")]
    results_folders = tuple(f"{store.parent}/" for store in store_files)
    needed = {
        path: size
        for path, size in sizes.items()
        if not (is_document(path) or path.startswith(results_folders))
    }
    if _kilobytes(needed) > size_kb:
        raise TooLarge(_kilobytes(needed), size_kb)
    return [path for path in sizes if path not in needed]


def _kilobytes(sizes: Mapping[str, int]) -> int:
    """Return the files' total size in kB, rounded up.

    A file's path counts too, since names could hold a table as well as contents can.
    """
    total = sum(size + len(path.encode(errors="replace")) for path, size in sizes.items())
    return (total + 999) // 1000
