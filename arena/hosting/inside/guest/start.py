"""This runs once, while the guest is built. Every instance begins with the memory it leaves."""

import gc
import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module, machinery
from types import ModuleType
from typing import Any

import wit_world

from arena.hosting.inside.guest import files

_COMMON = """
    __future__ array bisect cmath copy csv datetime decimal fractions heapq json math operator
    pathlib pickle pprint random statistics string struct textwrap time hashlib base64 zlib gzip
    typing warnings encodings.ascii encodings.latin_1 encodings.utf_8_sig encodings.cp1252
    importlib.util linecache traceback _colorize
"""
"""These are imported now. The rest of the standard library is compiled whenever a bot asks."""


class _Struct:
    """Stands in for msgspec's `Struct`, which is written in C. It is the base of `Move`."""

    def __init_subclass__(cls, eq: bool = False, kw_only: bool = False) -> None:
        """Make the subclass a dataclass, to take and match its fields as a struct does."""
        dataclass(cls, eq=eq, kw_only=kw_only, repr=False)


class _AnyName:
    """Stands in for a folder's listing, so that other people's files change no bot's fuel."""

    def __contains__(self, name: object) -> bool:
        return True


def _import_all() -> Any:
    """Import all that an instance begins with, and return the `Guest` that serves requests."""
    sys.modules["msgspec"] = msgspec = ModuleType("msgspec")
    vars(msgspec)["Struct"] = _Struct
    arena = import_module("arena")
    vars(arena)["__all__"] = [
        "ArenaError",
        "Bot",
        "Event",
        "InputError",
        "Keep",
        "Move",
        "Rules",
        "View",
    ]
    for name in arena.__all__:
        getattr(arena, name)
    del sys.modules["msgspec"]
    guest = import_module("arena.hosting.inside.guest.serving").Guest(wit_world.ask)
    for name in (*_COMMON.split(), "arena.hosting.inside.notebook"):
        import_module(name)
    rows = import_module("arena.game.moves").row_count(2)
    import_module("arena.game.views").view_maker(arena.Rules(), rows)
    return guest


def _hand_over_library(rename: Any) -> None:
    """Move the standard library to where the host finds it, before the builder deletes it.

    The names come from Python, since no folder may be listed.
    """
    for name in sorted({*sys.stdlib_module_names, "_sysconfigdata__wasi_wasm32-wasi"}):
        for entry in (name, f"{name}.py"):
            with suppress(OSError):
                rename(f"/python/{entry}", f"/1/{entry}")


_rename = os.rename
files.install(wit_world.ask)
_guest = _import_all()
_hand_over_library(_rename)
sys.meta_path[-1] = machinery.PathFinder
sys.path[:] = ["/python"]
sys.path_importer_cache.clear()
del sys.path_hooks[:-1]
setattr(machinery.FileFinder, "_fill_cache", lambda self: setattr(self, "_path_cache", _AnyName()))  # noqa: B010
os.environ.clear()
gc.freeze()


class WitWorld(wit_world.WitWorld):  # type: ignore[misc]
    def serve(self, way: str, request: str) -> str:
        """Answer the host. Bytes cross as text, which the host's bindings copy far faster."""
        return str(_guest.serve(way, request.encode("latin-1")), "latin-1")
