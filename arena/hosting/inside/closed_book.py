"""What `closed_book` keeps from a submission. A sandbox also lacks the files."""

import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

WITHHELD = (
    *("strategies", "solver", "stats", "analysis", "api", "envs", "tournament", "entrants"),
    *("history", "store", "config", "report", "course", "contest", "site", "cli"),
)
"""These are all of Arena's packages, except the game and what runs a bot."""


class ClosedBook(ModuleNotFoundError):
    """Raised by a withheld import. A notebook passes over it as over any missing import."""


class _Refusal:
    """Refuses, as an import hook, the withheld packages and those of the plugins."""

    def __init__(self, plugins: Collection[str]) -> None:
        packages = [f"arena.{name}" for name in WITHHELD] + list(plugins)
        self._prefixes = tuple(f"{package}." for package in packages)

    def refuses(self, module: str) -> bool:
        """Whether a module is one of the withheld packages, or lies within one."""
        return f"{module}.".startswith(self._prefixes)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        """Raise `ClosedBook` at a withheld module, and leave any other to the next import hook."""
        if self.refuses(name):
            raise ClosedBook(
                "this tournament gives a bot the game and the search API, but no built-in bot, "
                "solver or plugin",
                name=name,
            )


@contextmanager
def closed_book(plugins: Collection[str]) -> Iterator[None]:
    """Hide the withheld parts of Arena, and the packages in `plugins`, within a `with` block.

    This may be Arena's own process, so afterwards all is put back.
    """
    refusal = _Refusal(plugins)
    arena = vars(sys.modules["arena"])
    hidden_names = list(WITHHELD)
    for home, names in arena["_NAMES_BY_MODULE"].items():
        if refusal.refuses(f"arena.{home}"):
            hidden_names += names
    modules = {name: sys.modules.pop(name) for name in list(sys.modules) if refusal.refuses(name)}
    replaced = (*hidden_names, "__all__", "__getattr__")
    originals = {name: arena.pop(name) for name in replaced if name in arena}

    def get_unless_withheld(name: str) -> Any:
        refusal.find_spec(f"arena.{name}")  # This raises `ClosedBook` at a withheld package.
        return originals["__getattr__"](name)

    arena["__all__"] = [name for name in originals["__all__"] if name not in hidden_names]
    arena["__getattr__"] = get_unless_withheld
    sys.meta_path.insert(0, refusal)
    try:
        yield
    finally:
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not refusal]
        sys.modules.update(modules)
        arena.update(originals)
