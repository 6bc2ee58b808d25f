"""Which Arena this is."""

from functools import cache

__version__ = "0.3.0"


@cache
def engine() -> str:
    """The version and, since a checkout changes without one, a hash of the code."""
    import hashlib
    from pathlib import Path

    root, digest = Path(__file__).parent, hashlib.sha256()
    for name in sorted(file.relative_to(root).as_posix() for file in root.rglob("[!.]*.py")):
        # Line endings differ between checkouts of the same code.
        digest.update(name.encode() + (root / name).read_bytes().replace(b"\r\n", b"\n"))
    return f"{__version__}+{digest.hexdigest()[:8]}"
