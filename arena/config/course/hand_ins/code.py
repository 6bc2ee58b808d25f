"""This module makes the hash by which the code of a hand-in is known, wherever that code lies."""

import hashlib
import os
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path, PurePosixPath

from arena.files import is_clutter
from arena.text import fingerprint, from_file_name

_MAX_FILES = 20_000
"""A submission with more files than this cannot play."""


def code_hash(files: Mapping[str, str]) -> str:
    """Hash a submission, given each file's SHA-256 by its path within the submission.

    The hash is stored, so the formula stays as it is. It leaves out the files' modes and the way
    that accents are written, since copying a folder can change both.
    """
    kept = []
    for name, sha256 in files.items():
        if not any(is_clutter(PurePosixPath(part)) for part in name.split("/")):
            kept.append((unicodedata.normalize("NFC", from_file_name(name)), sha256))
    return fingerprint(sorted(kept))


def code_at(path: Path) -> str:
    """Return the `code_hash` of a folder, or of a submission that is a single file."""
    if not os.path.isdir(path):  # noqa: PTH112 (Path's own test raises where it may not look.)
        return code_hash({"": _sha256_of(path)})
    files = islice(_files_in(path), _MAX_FILES)
    return code_hash({file.relative_to(path).as_posix(): _sha256_of(file) for file in files})


def code_in_manifest(manifest: Mapping[str, str], location: str) -> str:
    """Return the `code_hash` of the submission at `location`, given all the files of a bot.

    `manifest` has each file's hash by its path in the bots folder.
    """
    own = {}
    for name, file_hash in manifest.items():
        top, _, rest = name.partition("/")
        if top == location:
            own[rest] = file_hash.removesuffix("x")  # The x marks a program.
    return code_hash(own)


def _files_in(folder: Path) -> Iterator[Path]:
    """Yield the files below a folder in a fixed order, without entering folders of clutter."""
    for home, folders, names in os.walk(folder, followlinks=True):
        folders[:] = sorted(name for name in folders if not is_clutter(PurePosixPath(name)))
        for name in sorted(names):
            if os.path.isfile(Path(home, name)):  # noqa: PTH113
                yield Path(home, name)


def _sha256_of(file: Path) -> str:
    """Hash a file, or return "" if it cannot be read. Whoever loads the bot is told why."""
    try:
        if not file.is_file():
            return ""
        with file.open("rb") as contents:
            return hashlib.file_digest(contents, "sha256").hexdigest()
    except OSError:
        return ""
