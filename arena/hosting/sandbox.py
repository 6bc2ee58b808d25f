"""The bubblewrap command that shows a bot Python, the libraries and its own files, and no more."""

import os
import shutil
import site
import sys
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from arena.errors import ArenaError
from arena.hosting.entrant import Source
from arena.hosting.process import PINNED

FOLDER = Path("/arena/bots")
"""Where a sandboxed bot finds its files."""

ADVICE = (
    "isolation: sandbox needs Linux with bubblewrap (`apt install bubblewrap`) and permission to "
    "create user namespaces. To play without the sandbox, ask for `--isolation process`."
)

_SCRATCH_BYTES = 64 * 2**20
_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")


def find_bubblewrap() -> str:
    program = shutil.which("bwrap") if sys.platform == "linux" else None
    if not program:
        raise ArenaError(f"The sandbox is not available here. {ADVICE}")
    return program


def user() -> int | None:
    """Under root, a user id for one sandbox alone, so that no two share a limit on processes."""
    return 0x5000_0000 + int.from_bytes(os.urandom(3)) if os.geteuid() == 0 else None


def command(source: Source, folder: Path | None, secrets: Iterable[Path]) -> list[str]:
    """The words that go before the supervisor's own command."""
    words = [find_bubblewrap(), "--as-pid-1", "--new-session", "--cap-drop", "ALL"]
    words += [f"--unshare-{space}" for space in ("ipc", "pid", "net", "uts", "cgroup-try")]
    if os.geteuid() == 0:  # The supervisor uses these to give up root, and with it them.
        for capability in ("CAP_SETUID", "CAP_SETGID", "CAP_SETPCAP"):
            words += ["--cap-add", capability]
    else:
        words += ["--unshare-user", "--disable-userns"]
    words += ["--hostname", "arena", "--proc", "/proc", "--dev", "/dev"]
    scratch = ["--perms", "1777", "--size", str(_SCRATCH_BYTES), "--tmpfs"]
    words += [*scratch, "/dev/shm"]
    shown = {path: path for path in _libraries(source)}
    if folder:
        shown[FOLDER] = folder
    words += [*scratch, "/tmp", *_mounts(shown, secrets)]
    return [*words, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp", "--"]


def environment(source: Source) -> dict[str, str]:
    folders = [Path(sys.executable).parent, *(path.parent for path in _program(source))]
    return PINNED | {
        "PATH": ":".join([*map(str, folders), "/usr/local/bin", "/usr/bin", "/bin"]),
        "HOME": "/tmp",
        "LANG": "C.UTF-8",
        "PYTHONUSERBASE": site.getuserbase(),
        "ARENA_CACHE_DIR": "/tmp/cache",
    }


def _libraries(source: Source) -> set[Path]:
    """Of an editable install, only the package: its checkout holds the bots and the results."""
    paths = {*map(Path, _SYSTEM), Path(__file__).parents[1], *map(Path, site.getsitepackages())}
    for prefix in (sys.prefix, sys.base_prefix, Path(sys.executable).resolve().parents[1]):
        paths |= {Path(prefix, part) for part in ("bin", "lib", "lib64", "pyvenv.cfg")}
    paths |= {Path(entry) for entry in sys.path if entry.endswith("-packages")}
    if source.kind == "module" and (spec := find_spec(source.package)):
        paths |= set(map(Path, spec.submodule_search_locations or [spec.origin or ""]))
    return {path for path in paths | set(_program(source)) if path.exists()}


def _program(source: Source) -> list[Path]:
    """An interpreter outside the system's folders, as version managers install them."""
    name = source.command[0] if source.command else "/"
    found = None if "/" in name else shutil.which(name)
    return [Path(found)] if found and not found.startswith(("/usr/", "/bin/")) else []


def _mounts(shown: dict[Path, Path], secrets: Iterable[Path]) -> list[str]:
    """Bind what is shown, outermost first, and cover any secret that lies inside it."""
    shown = {
        place: origin
        for place, origin in shown.items()
        if not any(parent in shown for parent in place.parents) or not place.is_symlink()
    }
    covered = {
        place / secret.relative_to(origin.resolve())
        for secret in (path.resolve() for path in secrets if path.exists())
        for place, origin in shown.items()
        if place == origin and origin.resolve() in secret.parents
    } - shown.keys()
    words: list[str] = []
    made: set[Path] = {Path("/"), Path("/tmp")}
    for place in sorted([*shown, *covered], key=lambda path: (len(path.parts), path)):
        for parent in reversed(place.parents):
            if parent not in made:  # Or bubblewrap would make it for root alone.
                words += ["--perms", "755", "--dir", str(parent)]
                made.add(parent)
        if place in shown:
            words += ["--ro-bind", str(shown[place]), str(place)]
        elif place.is_dir():
            words += ["--perms", "755", "--tmpfs", str(place)]
        else:
            words += ["--ro-bind", os.devnull, str(place)]
    for place in covered:
        words += ["--remount-ro", str(place)] if place.is_dir() else []
    return words
