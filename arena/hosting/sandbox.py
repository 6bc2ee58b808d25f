"""The bubblewrap command that shows a bot Python, the libraries and its own files, and no more."""

import os
import shutil
import site
import sys
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from arena.game.entrant import Source
from arena.hosting import bubblewrap
from arena.hosting.inside.closed_book import WITHHELD
from arena.hosting.process import PINNED
from arena.plugins.manager import plugin_packages

FOLDER = Path("/arena/bots")
"""A sandboxed bot finds its files here."""

_SCRATCH_BYTES = 64 * 2**20
_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
_SETTINGS = ("java*", "crypto-policies", "mono", "perl", "php*", "R")
"""Distributions move parts of some languages to these folders in /etc."""
_BESIDE_BIN = ("lib", "lib64", "libexec", "conf")
_USERS = range(0x5000_0000, 0x5100_0000)


def new_user_id() -> int | None:
    """Under root, draw a user id for one sandbox, so that no two share a limit on processes."""
    return _USERS[int.from_bytes(os.urandom(3))] if _has_all_users() else None


def limits_processes() -> bool:
    """Whether a sandbox can limit the number of a bot's processes.

    Linux exempts its own root user, who in a user namespace may have no other to become.
    """
    return _has_all_users() or Path("/proc/sys/kernel").stat().st_uid != os.geteuid()


def is_outside_system(source: Source) -> bool:
    """Whether a program's interpreter lies where the sandbox may not show all that it needs."""
    interpreter = _find_interpreter(source)
    if interpreter is None:
        return False
    return not _is_system(interpreter.found_at) or not _is_system(interpreter.real)


def command(source: Source, folder: Path | None, secrets: Iterable[Path]) -> list[str]:
    """Return the words that go before the supervisor's own command, to run it in a sandbox."""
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
    links: dict[Path, Path] = {}
    if interpreter := _shown_interpreter(source):
        links[interpreter.found_at] = interpreter.real
    if folder:
        shown[FOLDER] = folder
    words += [*scratch, "/tmp", *_mounts(shown, links, secrets)]
    return [*words, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp", "--"]


def closed_book_paths() -> list[Path]:
    """Return the files and folders that `closed_book` hides."""
    withheld = [Path(__file__).parents[1] / name for name in WITHHELD]
    plugins: list[Path] = []
    for package in plugin_packages():
        if spec := find_spec(package):
            plugins += map(Path, spec.submodule_search_locations or [spec.origin or "/none"])
    compiled: list[Path] = []
    for plugin in plugins:
        compiled += plugin.parent.glob(f"__pycache__/{plugin.stem}.*")
    return [*withheld, *plugins, *compiled]


def environment(source: Source) -> dict[str, str]:
    """Return all the environment variables of a sandbox. It inherits none."""
    folders = [Path(sys.executable).parent]
    if interpreter := _shown_interpreter(source):
        folders.append(interpreter.found_at.parent)
    return PINNED | {
        "PATH": ":".join([*map(str, folders), "/usr/local/bin", "/usr/bin", "/bin"]),
        "HOME": "/tmp",
        "LANG": "C.UTF-8",
        "PYTHONUSERBASE": site.getuserbase(),
        "ARENA_CACHE_DIR": "/tmp/cache",
    }


def _libraries(source: Source) -> set[Path]:
    """Return the files and folders that a bot is shown besides its own.

    Of an editable install it sees only the package: the checkout holds the bots and the results.
    """
    paths = {*map(Path, _SYSTEM), Path(__file__).parents[1], *map(Path, site.getsitepackages())}
    for prefix in (sys.prefix, sys.base_prefix, Path(sys.executable).resolve().parents[1]):
        paths |= {Path(prefix, part) for part in ("bin", "lib", "lib64", "pyvenv.cfg")}
    paths |= {Path(entry) for entry in sys.path if entry.endswith("-packages")}
    if source.kind == "module" and (spec := find_spec(source.package)):
        paths |= set(map(Path, spec.submodule_search_locations or [spec.origin or ""]))
    for pattern in _SETTINGS:
        paths.update(Path("/etc").glob(pattern))
    interpreter = _shown_interpreter(source)
    if interpreter and not _is_system(interpreter.real):
        real = interpreter.real
        paths.add(real)
        is_installed = real.parent.name == "bin" and real.parents[1] != Path.home().resolve()
        if is_installed:
            paths |= {real.parents[1] / part for part in _BESIDE_BIN}
    return {path for path in paths if path.exists()}


def _has_all_users() -> bool:
    """Whether this process is root, and can become any of `_USERS`.

    Root in a user namespace, as in rootless Podman, has few user ids or none to give away.
    """
    if os.geteuid() != 0:
        return False
    try:
        id_ranges = Path("/proc/self/uid_map").read_text().splitlines()
    except FileNotFoundError:  # The kernel has no user namespaces.
        return True
    for line in id_ranges:
        first, _, size = map(int, line.split())
        if first <= _USERS.start and _USERS.stop <= first + size:
            return True
    return False


class _Interpreter(NamedTuple):
    found_at: Path
    real: Path
    """This is the file that `found_at` leads to, once all links are followed."""


def _find_interpreter(source: Source) -> _Interpreter | None:
    """Find the first word of a program's command, unless it names one of the bot's own files."""
    if not source.command:
        return None
    word = source.command[0]
    if "/" in word and not word.startswith("/"):
        return None
    path = shutil.which(word)
    if not path:
        return None
    return _Interpreter(Path(path).absolute(), Path(path).resolve())


def _shown_interpreter(source: Source) -> _Interpreter | None:
    """Find a program's interpreter if it is on our PATH. A bot must not choose what it is shown."""
    interpreter = _find_interpreter(source)
    if interpreter and interpreter.found_at.parent in map(Path, os.get_exec_path()):
        return interpreter
    return None


def _is_system(path: Path) -> bool:
    """Whether a path lies in the system's folders, such as /usr, which every sandbox shows."""
    return any(path.is_relative_to(folder) for folder in _SYSTEM)


def _mounts(shown: dict[Path, Path], links: dict[Path, Path], secrets: Iterable[Path]) -> list[str]:
    """Return the words that bind what is shown, outermost first, and cover the secrets in it.

    `shown` maps places in the sandbox to their origins outside, and `links` maps them to targets.
    """
    shown = {
        place: origin
        for place, origin in shown.items()
        if not any(parent in shown for parent in place.parents) or not place.is_symlink()
    }
    covered = _places_of_secrets(shown, secrets) - shown.keys()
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
        if place.is_dir():
            words += ["--remount-ro", str(place)]
    return words


def _places_of_secrets(shown: dict[Path, Path], secrets: Iterable[Path]) -> set[Path]:
    """Return where the sandbox would show secrets, because they lie inside a shown folder."""
    real_secrets = [secret.resolve() for secret in secrets if secret.exists()]
    places = set()
    for place, origin in shown.items():
        if place != origin:  # It is the bot's own folder.
            continue
        real_folder = origin.resolve()
        for secret in real_secrets:
            if real_folder in secret.parents:
                places.add(place / secret.relative_to(real_folder))
    return places
