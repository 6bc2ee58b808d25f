"""Fingerprints of the code, besides the bots' own and Arena's, that can decide a match."""

import hashlib
import platform
import sys
from importlib.util import find_spec
from pathlib import Path
from site import getsitepackages, getusersitepackages

from arena.files import is_clutter
from arena.text import fingerprint


def python() -> str:
    return f"{sys.implementation.name} {platform.python_version()}"


def packages() -> str:
    """Installers put a package's name and version in the name of a folder."""
    folders = {*getsitepackages(), getusersitepackages(), *sys.path[1:]}
    found = {path.name for folder in folders if folder for path in Path(folder).glob("*.*-info")}
    return fingerprint(sorted(found))


def package_of(module: str) -> str:
    """The files of the package that a plugin's bot comes from."""
    spec = find_spec(module.split(".")[0])
    places = (spec.submodule_search_locations or [spec.origin or ""]) if spec else []
    return fingerprint([_hash_files(Path(place)) for place in places])


def _hash_files(root: Path) -> str:
    files = sorted(root.rglob("*")) if root.is_dir() else [root]
    kept = (f for f in files if f.is_file() and not (is_clutter(f) or is_clutter(f.parent)))
    # Line endings differ between checkouts of the same code.
    contents = ((f.relative_to(root), f.read_bytes().replace(b"\r\n", b"\n")) for f in kept)
    return fingerprint([(name.as_posix(), hashlib.sha256(b).hexdigest()) for name, b in contents])
