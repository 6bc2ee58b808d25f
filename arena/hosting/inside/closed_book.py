"""What `closed_book` keeps from a submission. A sandbox also lacks the files."""

import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

WITHHELD = (
    *("strategies", "solver", "stats", "analysis", "api", "envs", "tournament", "entrants"),
    *("history", "store", "config", "report", "contest", "site", "cli"),
)
"""All of Arena's packages but the game, and what runs a bot."""


class ClosedBook(ModuleNotFoundError):
    """A notebook passes over it as over any other missing import."""


class _Refusal:
    def __init__(self, plugins: Collection[str]) -> None:
        self._prefixes = (*(f"arena.{name}." for name in WITHHELD), *(f"{n}." for n in plugins))

    def holds(self, module: str) -> bool:
        return f"{module}.".startswith(self._prefixes)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if self.holds(name):
            raise ClosedBook(
                "this tournament gives a bot the game and the search API, but no built-in bot, "
                "solver or plugin",
                name=name,
            )


@contextmanager
def closed_book(plugins: Collection[str]) -> Iterator[None]:
    """`plugins` are their packages. This may be Arena's own process, so all is put back."""
    refusal, arena = _Refusal(plugins), vars(sys.modules["arena"])
    homes = arena["_HOMES"].items()
    names = [*WITHHELD, *(n for home, own in homes if refusal.holds(f"arena.{home}") for n in own)]
    modules = {name: sys.modules.pop(name) for name in list(sys.modules) if refusal.holds(name)}
    values = {name: arena.pop(name) for name in (*names, "__all__", "__getattr__") if name in arena}
    arena["__all__"] = [name for name in values["__all__"] if name not in names]
    arena["__getattr__"] = lambda name: (
        refusal.find_spec(f"arena.{name}") or values["__getattr__"](name)
    )
    sys.meta_path.insert(0, refusal)
    try:
        yield
    finally:
        sys.meta_path[:] = [each for each in sys.meta_path if each is not refusal]
        sys.modules.update(modules)
        arena.update(values)
