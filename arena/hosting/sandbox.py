"""The bubblewrap command that shows a bot Python, the libraries and its own files, and no more."""

import os
import shutil
import site
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

from arena.game.entrant import Source
from arena.hosting import bubblewrap
from arena.hosting.inside.closed_book import WITHHELD
from arena.hosting.process import PINNED
from arena.plugins.manager import plugin_packages

FOLDER = Path("/arena/bots")
"""Where a sandboxed bot finds its files."""

_SCRATCH_BYTES = 64 * 2**20
_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
_SETTINGS = ("java*", "crypto-policies", "mono", "perl", "php*", "R")
"""In /etc. Distributions move parts of these languages there."""
_BESIDE_BIN = ("lib", "lib64", "libexec", "conf")
_USERS = range(0x5000_0000, 0x5100_0000)


def user() -> int | None:
    """Under root, a user id for one sandbox alone, so that no two share a limit on processes."""
    return _USERS[int.from_bytes(os.urandom(3))] if _has_all_users() else None


def limits_processes() -> bool:
    """Linux exempts its own root user, who in a user namespace may have no other to become."""
    return _has_all_users() or Path("/proc/sys/kernel").stat().st_uid != os.geteuid()


def is_outside_system(source: Source) -> bool:
    """Whether a program's interpreter lies where the sandbox may not show all that it needs."""
    return any(not _is_system(path) for path in _interpreter(source))


def command(source: Source, folder: Path | None, secrets: Iterable[Path]) -> list[str]:
    """The words that go before the supervisor's own command."""
    words = [bubblewrap.find(), "--as-pid-1", "--new-session", "--cap-drop", "ALL"]
    words += [f"--unshare-{space}" for space in ("ipc", "pid", "net", "uts", "cgroup-try")]
    if _has_all_users():  # The supervisor uses these to give up root, and with it them.
        for capability in ("CAP_SETUID", "CAP_SETGID", "CAP_SETPCAP"):
            words += ["--cap-add", capability]
    else:
        words += ["--unshare-user", "--disable-userns"]
        if os.geteuid() == 0:
            words += ["--uid", "1000", "--gid", "1000"]
    words += ["--hostname", "arena", "--proc", "/proc", "--dev", "/dev"]
    scratch = ["--perms", "1777", "--size", str(_SCRATCH_BYTES), "--tmpfs"]
    words += [*scratch, "/dev/shm"]
    shown = {path: path for path in _libraries(source)}
    links = dict(pairwise(_offered(source)))
    if folder:
        shown[FOLDER] = folder
    words += [*scratch, "/tmp", *_mounts(shown, links, secrets)]
    return [*words, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp", "--"]


def books() -> list[Path]:
    """What `closed_book` hides."""
    specs = filter(None, map(find_spec, plugin_packages()))
    places = [
        Path(at) for s in specs for at in s.submodule_search_locations or [s.origin or "/none"]
    ]
    compiled = [each for at in places for each in at.parent.glob(f"__pycache__/{at.stem}.*")]
    return [*(Path(__file__).parents[1] / name for name in WITHHELD), *places, *compiled]


def environment(source: Source) -> dict[str, str]:
    folders = [Path(sys.executable).parent, *(path.parent for path in _offered(source)[:1])]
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
    paths |= {path for pattern in _SETTINGS for path in Path("/etc").glob(pattern)}
    for real in (path for path in _offered(source)[1:] if not _is_system(path)):
        is_installed = real.parent.name == "bin" and real.parents[1] != Path.home().resolve()
        paths |= {real, *(real.parents[1] / part for part in _BESIDE_BIN if is_installed)}
    return {path for path in paths if path.exists()}


def _has_all_users() -> bool:
    """Root in a user namespace, as in rootless Podman, has few or none to give away."""
    if os.geteuid() != 0:
        return False
    with suppress(FileNotFoundError):  # A kernel without user namespaces.
        ranges = (
            map(int, line.split()) for line in Path("/proc/self/uid_map").read_text().splitlines()
        )
        return any(
            first <= _USERS.start and _USERS.stop <= first + size for first, _, size in ranges
        )
    return True


def _interpreter(source: Source) -> list[Path]:
    """Where a program's first word is found, and where its links lead. None for its own file."""
    name = source.command[0] if source.command else "./"
    found = shutil.which(name) if "/" not in name or name.startswith("/") else None
    return [Path(found).absolute(), Path(found).resolve()] if found else []


def _offered(source: Source) -> list[Path]:
    """As `_interpreter`, if it is on our PATH. A bot must not choose what else it is shown."""
    found = _interpreter(source)
    return found if found and found[0].parent in map(Path, os.get_exec_path()) else []


def _is_system(path: Path) -> bool:
    return any(path.is_relative_to(folder) for folder in _SYSTEM)


def _mounts(shown: dict[Path, Path], links: dict[Path, Path], secrets: Iterable[Path]) -> list[str]:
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
    links = {
        place: real
        for place, real in links.items()
        if shown.keys().isdisjoint([place, *place.parents])
    }
    words: list[str] = []
    made: set[Path] = {Path("/"), Path("/tmp")}
    for place in sorted([*shown, *links, *covered], key=lambda path: (len(path.parts), path)):
        for parent in reversed(place.parents):
            if parent not in made:  # Or bubblewrap would make it for root alone.
                words += ["--perms", "755", "--dir", str(parent)]
                made.add(parent)
        if place in shown:
            words += ["--ro-bind", str(shown[place]), str(place)]
        elif place in links:
            words += ["--symlink", str(links[place]), str(place)]
        elif place.is_dir():
            words += ["--perms", "755", "--tmpfs", str(place)]
        else:
            words += ["--ro-bind", os.devnull, str(place)]
    for place in covered:
        words += ["--remount-ro", str(place)] if place.is_dir() else []
    return words
