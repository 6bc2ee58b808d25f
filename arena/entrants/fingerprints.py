"""These fingerprints cover the code that can decide a match, besides the bots' and Arena's."""

import hashlib
import platform
import sys
from importlib.util import find_spec
from pathlib import Path
from site import getsitepackages, getusersitepackages

from arena.files import is_clutter
from arena.text import fingerprint


def python() -> str:
    """Return the name and the version of this Python, such as `cpython 3.12.4`."""
    return f"{sys.implementation.name} {platform.python_version()}"


def packages() -> str:
    """Return a fingerprint of the installed packages and their versions."""
    folders = {*getsitepackages(), getusersitepackages(), *sys.path[1:]}
    names = set[str]()
    for folder in folders:
        if folder:
            # Installers put a package's name and version in the name of a folder.
            names.update(path.name for path in Path(folder).glob("*.*-info"))
    return fingerprint(sorted(names))


def package_of(module: str) -> str:
    """Return a fingerprint of the files of the package that a plugin's module is in."""
    spec = find_spec(module.split(".")[0])
    if spec is None:
        return fingerprint([])
    places = spec.submodule_search_locations or [spec.origin or ""]
    return fingerprint([_hash_files(Path(place)) for place in places])


def _hash_files(root: Path) -> str:
    """Hash the names and the contents of a folder's files, or of one file, leaving out clutter."""
    files = sorted(root.rglob("*")) if root.is_dir() else [root]
    hashes = []
    for file in files:
        if not file.is_file() or is_clutter(file) or is_clutter(file.parent):
            continue
        name = file.relative_to(root).as_posix()
        # Line endings differ between checkouts of the same code.
        content = file.read_bytes().replace(b"\r\n", b"\n")
        hashes.append((name, hashlib.sha256(content).hexdigest()))
    return fingerprint(hashes)
