"""These fingerprints cover the code that can decide a match, besides the bots' and Arena's."""

import hashlib
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from site import getsitepackages, getusersitepackages

from arena.files import is_clutter
from arena.text import fingerprint

_ARENAS_FOLDER = Path(__file__).resolve().parents[2]
_SETUPTOOLS_MARK = "__editable__."


def python() -> str:
    """Return the name and the version of this Python, such as `cpython 3.12.4`."""
    return f"{sys.implementation.name} {platform.python_version()}"


def packages() -> str:
    """Return a fingerprint of the installed packages and their versions.

    A library that is installed as editable, or is on `PYTHONPATH`, changes without a new version.
    The sizes and the times of its files count too.
    """
    folders = {*getsitepackages(), getusersitepackages(), *sys.path[1:]}
    names = set[str]()
    editable = set[Path]()
    for folder in filter(None, folders):
        for name in _names_in(folder):
            # Installers put a package's name and version in the name of a folder.
            if name.endswith("-info") and "." in name:
                names.add(name)
            elif name.endswith(".pth"):
                editable.update(_installed_by(Path(folder, name)))
    for folder in filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)):
        editable.update(_importable_in(Path(folder)))
    stamps = [stamp for place in editable for stamp in _stamps_of(place)]
    return fingerprint(sorted(names) + sorted(stamps))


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


def _names_in(folder: str | Path) -> list[str]:
    """List a folder. Python's path may also have files, and places that do not exist."""
    try:
        return os.listdir(folder)  # noqa: PTH208 - Making a path of each name is slower.
    except OSError:
        return []


def _installed_by(path_file: Path) -> Iterator[Path]:
    """Yield the packages and modules that a `.pth` file makes importable from elsewhere.

    Such a file lists folders. That of setuptools may instead start a finder, which finds the
    packages that the distribution's `top_level.txt` names.
    """
    for line in _lines_of(path_file):
        if not line.startswith(("#", "import ", "import\t")):
            folder = Path(os.path.normpath(path_file.parent / line))
            if not folder.is_relative_to(path_file.parent):
                yield from _importable_in(folder)
    if path_file.stem.startswith(_SETUPTOOLS_MARK):
        distribution = path_file.stem.removeprefix(_SETUPTOOLS_MARK)
        for name in _lines_of(path_file.with_name(f"{distribution}.dist-info") / "top_level.txt"):
            with suppress(ImportError, ValueError):
                if name != "arena" and (spec := find_spec(name)):
                    yield from map(Path, spec.submodule_search_locations or [str(spec.origin)])


def _lines_of(file: Path) -> list[str]:
    """Return a file's lines that are not blank. A file that cannot be read has none."""
    try:
        text = file.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return []
    return [line.rstrip() for line in text.splitlines() if line.strip()]


def _importable_in(folder: Path) -> Iterator[Path]:
    """Yield a folder's packages and modules. The rest of a project, such as results, is left out.

    Arena's own checkout is left out too, since Arena's version has a hash of its code. So is a
    folder of installed packages, since those have versions.
    """
    names = _names_in(folder)
    if folder.resolve() == _ARENAS_FOLDER or any(name.endswith(".dist-info") for name in names):
        return
    for name in names:
        if not name.removesuffix(".py").isidentifier():
            continue
        if name.endswith(".py") or "__init__.py" in _names_in(folder / name):
            yield folder / name


def _stamps_of(place: Path) -> Iterator[str]:
    """Yield the path, the size and the time of a module, or of each file in a package."""
    files = [place] if place.suffix == ".py" else []
    for folder, subfolders, names in os.walk(place):
        subfolders[:] = [name for name in subfolders if not is_clutter(Path(name))]
        files += [Path(folder, name) for name in names if not is_clutter(Path(name))]
    for file in files:
        with suppress(OSError):
            status = file.stat()
            yield f"{str(file)!a} {status.st_size} {status.st_mtime_ns}"
