"""What a typed name means. Every name that a person or a script gives is looked up here."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from arena.text import fold

Thing = TypeVar("Thing")


class Names(NamedTuple):
    """One thing can be called by these names. The fields go from the surest to the least sure."""

    ids: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    """The labels are what the standings show."""
    owners: tuple[str, ...] = ()
    """These are the other names of the person who owns it."""
    code: tuple[str, ...] = ()
    """These are the names of its class and its file."""


def called(text: str, things: Iterable[Thing], names_of: Callable[[Thing], Names]) -> list[Thing]:
    """Return the things that have `text` as a name, in any letter case.

    Only the surest kind of name that matches counts: if an id matches, labels are not looked at.
    """
    wanted = fold(text)
    named = [(thing, names_of(thing)) for thing in things]
    if not wanted:
        return []
    for kind in range(len(Names._fields)):
        matches = [thing for thing, names in named if wanted in map(fold, names[kind])]
        if matches:
            return matches
    return []
