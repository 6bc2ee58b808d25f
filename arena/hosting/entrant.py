"""A bot as the referee's process knows it: by description, never by its code."""

from dataclasses import dataclass, field
from typing import Any, Literal

BAD_NAME = "a bot's name must be text of 1 to 200 characters"


def is_name(name: object) -> bool:
    return isinstance(name, str) and 0 < len(name.strip()) <= 200


@dataclass(frozen=True)
class Source:
    """Where a bot's code is."""

    kind: Literal["file", "program", "module", "object"]
    location: str
    """A name in the bots folder, or an importable `module` or `module:attribute`."""
    digest: str = ""
    """Of all the files that the bot can use. It also names their snapshot."""
    command: tuple[str, ...] = ()
    bot_class: Any = None
    """For an `object`: the class that a script handed us."""

    @property
    def in_folder(self) -> bool:
        return self.kind in ("file", "program")

    @property
    def built_in(self) -> bool:
        return self.kind == "module" and self.location.startswith("arena.strategies")


@dataclass(frozen=True)
class Entrant:
    """A bot under the name, and with the parameters, that it plays with."""

    name: str
    source: Source
    own_name: str
    """What its source calls it."""
    description: str = ""
    takes: dict[str, str] = field(default_factory=dict)
    """Its parameters, each with `int`, `float`, `str`, `bool` or an empty type. `*` is anything."""
    required: tuple[str, ...] = ()
    params: dict[str, Any] = field(default_factory=dict)
    batched: bool = False
    preload_numpy: bool = False
    """Likely to import NumPy, so it starts from a process that already has."""
    needs_solution: bool = False
    is_base: bool = False
    """Another bot inherits from it."""

    @property
    def identity(self) -> str:
        """Changes when the bot's code, files or parameters do."""
        return repr((self.source.digest, self.own_name, sorted(self.params.items())))


@dataclass(frozen=True)
class NotLoaded:
    """Something in the bots folder, or a plugin, that gave no bot."""

    file: str
    error: str
    traceback: str = ""
    names: tuple[str, ...] = ()
    """The bots that it seems meant to hold."""
