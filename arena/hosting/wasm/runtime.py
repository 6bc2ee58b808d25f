"""Finding the built guest in the cache, where its key covers all that it depends on."""

import hashlib
import platform
import shutil
import subprocess
import sys
import tempfile
import time
import zlib
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import TYPE_CHECKING

import numpy
from filelock import FileLock

from arena.errors import ArenaError
from arena.hosting.process import environment, python_command
from arena.hosting.wasm.files import LIBRARY
from arena.news import note
from arena.solver.cache import cache_dir

if TYPE_CHECKING:
    from wasmtime import Engine

COMPILED = "guest.bin"
STACK_BYTES = 4 * 2**20
"""This is room for Python's 1,000 nested calls, also through a cache.

The stack of the thread that runs the guest must be larger.
"""
INSTALL = "install Arena with the extra [wasm]: `pip install '.[wasm]'` in its clone"
_SYSTEMS = (
    "It runs on Linux with glibc 2.28 or later, on macOS, and on Windows for x86-64. It does not "
    "run on Windows for Arm, or on a Linux with musl, such as Alpine."
)

_TOOLS = ("wasmtime", "componentize-py")
_CHECKSUM = "checksum"
_UNUSED_DAYS = 30
_SOURCES = {
    ".": "__init__ version errors text naming",
    "game": "__init__ bot entrant faults moves observed patterns rules scoring views",
    "hosting": "__init__",
    "hosting/inside": "__init__ answering closed_book hints loading magics notebook "
    "notebook_marks passing_over seeding serving shadowing tracebacks",
    "hosting/inside/guest": "__init__ boot files serving start",
}


def is_installed() -> bool:
    """Whether the packages that isolation `wasm` needs, wasmtime and componentize-py, are there."""
    with suppress(PackageNotFoundError):
        return bool(tools())
    return False


def check_tools() -> None:
    """Raise `ArenaError` unless the tools are installed, and wasmtime can run on this system."""
    if not is_installed():
        raise ArenaError(f"For isolation wasm, {INSTALL}. {_SYSTEMS}")
    load_tool("wasmtime")


def load_tool(module: str) -> None:
    """Import a tool, or raise `ArenaError`. One can be installed without its compiled library."""
    try:
        import_module(module)
    except (ImportError, OSError, RuntimeError) as error:
        cause = address_limit_advice() or _SYSTEMS
        raise ArenaError(f"Isolation wasm cannot load {module} here ({error}). {cause}") from None


def address_limit_advice() -> str:
    """Say what to do about this process's limit on address space. Return "" if there is none."""
    if sys.platform == "win32":
        return ""
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    if limit == resource.RLIM_INFINITY:
        return ""
    return (
        f"`ulimit -v` allows a process {limit / 2**30:.1f} GB of address space here. Isolation "
        "wasm reserves over 4 GB for each bot at a table, though it uses little of that. Lift the "
        "limit with `ulimit -v unlimited`, or choose another isolation."
    )


@cache
def tools() -> str:
    """Name the tools that build and run the guest, with their versions."""
    return ", ".join(f"{name} {version(name)}" for name in _TOOLS)


def sources() -> dict[str, bytes]:
    """Return the files of Arena that are built into the guest, by their paths."""
    files = {}
    for package, modules in _SOURCES.items():
        for module in modules.split():
            path = Path("arena", package, f"{module}.py")
            files[path.as_posix()] = own_source(path)
    return files


def own_source(name: Path) -> bytes:
    """Read one of Arena's files with LF line endings, since those differ between checkouts."""
    return (Path(__file__).parents[3] / name).read_bytes().replace(b"\r\n", b"\n")


def new_engine() -> "Engine":
    """Make a wasmtime engine that counts fuel, and computes the same on every processor."""
    from wasmtime import Config, Engine, _ffi

    config = Config()
    config.consume_fuel = True
    config.cranelift_nan_canonicalization = True  # Or Intel and Arm give different bits.
    config.max_wasm_stack = STACK_BYTES
    _ffi.wasmtime_config_async_stack_size_set(config.ptr(), 2 * STACK_BYTES)  # Unused, but checked.
    if sys.platform == "darwin":
        config.macos_use_mach_ports = False  # They need a thread of their own.
    return Engine(config)


def built_guest() -> Path:
    """Return the guest's folder. A guest that is missing or damaged is built first."""
    return _built_in(cache_dir() / "wasm")


@cache
def _built_in(home: Path) -> Path:
    """Return the guest's folder within `home`, after building the guest if it is not whole.

    The folder's name is a hash of the tools, the machine and the sources that it is built from.
    """
    builders = [
        own_source(Path("arena/hosting/wasm", name)) for name in ("building.py", "runtime.py")
    ]
    recipe = sources(), builders
    machine = sys.platform, platform.machine(), _processor()
    folder = home / hashlib.sha256(repr((tools(), machine, recipe)).encode()).hexdigest()[:20]
    try:
        home.mkdir(parents=True, exist_ok=True)
        with FileLock(home / "lock"):
            if not _is_whole(folder):
                _build(folder)
            folder.touch()
    except OSError as error:
        raise ArenaError(
            f"Isolation wasm cannot keep its Python in {home}: {error.strerror}. "
            "Set ARENA_CACHE_DIR to another folder."
        ) from None
    return folder


def _processor() -> str:
    """Describe this processor's instruction sets, for the name of the guest's folder.

    Compiled code uses all of them, and different machines may share a cache.
    """
    return repr(numpy.show_config(mode="dicts")["SIMD Extensions"])


def _checksum(folder: Path) -> str:
    """Return a checksum of the compiled guest and its library in this folder."""
    return " ".join(str(zlib.crc32((folder / name).read_bytes())) for name in (COMPILED, LIBRARY))


def _is_whole(folder: Path) -> bool:
    """Whether a folder holds a built guest whose files still match their stored checksum."""
    with suppress(OSError, UnicodeError):
        return (folder / _CHECKSUM).read_text() == _checksum(folder)
    return False


def _build(folder: Path) -> None:
    """Build the guest into this folder, in a new process, and remove long unused guests."""
    note("Building Python for isolation wasm. It takes about half a minute, and is done only once.")
    for old in folder.parent.iterdir():
        if not old.is_dir():
            continue
        is_unused = old.stat().st_mtime < time.time() - _UNUSED_DAYS * 86_400
        if old == folder or is_unused:
            shutil.rmtree(old, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True) as scratch:
        # The guest moves files out of a temporary folder, so that must be on the same disk.
        variables = environment() | dict.fromkeys(("TMPDIR", "TMP", "TEMP"), scratch)
        command = [*python_command("hosting.wasm.building"), scratch]
        done = subprocess.run(command, env=variables, stdin=subprocess.DEVNULL, capture_output=True)
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip()[-2000:]
            cause = address_limit_advice() or said
            raise ArenaError(f"Python for isolation wasm could not be built:\n{cause}")
        built = Path(scratch, "built")
        (built / _CHECKSUM).write_text(_checksum(built))
        built.rename(folder)
