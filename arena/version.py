"""Which Arena this is."""

from functools import cache

__version__ = "0.4.0"


@cache
def engine() -> str:
    """Return the version with a hash of the code, since a checkout changes within one version."""
    import hashlib
    from pathlib import Path

    root = Path(__file__).parent
    digest = hashlib.sha256()
    for name in sorted(file.relative_to(root).as_posix() for file in root.rglob("[!.]*.py")):
        # Line endings differ between checkouts of the same code.
        digest.update(name.encode() + (root / name).read_bytes().replace(b"\r\n", b"\n"))
    return f"{__version__}+{digest.hexdigest()[:8]}"
