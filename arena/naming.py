"""What a typed name means. Every name that a person or a script gives is looked up here."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from arena.text import fold

Thing = TypeVar("Thing")


class Names(NamedTuple):
    """What one thing can be called, the surest first."""

    ids: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    """As the standings have it."""
    owners: tuple[str, ...] = ()
    """Its person's other names."""
    code: tuple[str, ...] = ()
    """Those of its class and its file."""


def called(text: str, things: Iterable[Thing], names_of: Callable[[Thing], Names]) -> list[Thing]:
    """All that go by this text in the surest way that any does, in any letter case."""
    wanted, named = fold(text), [(thing, names_of(thing)) for thing in things]
    for kind in range(len(Names._fields) if wanted else 0):
        found = [thing for thing, names in named if wanted in map(fold, names[kind])]
        if found:
            return found
    return []
