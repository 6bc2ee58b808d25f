"""What the players of a game in the browser are called, in the visitor's language."""

from inspect import getdoc

from arena import strategies
from arena.language import _
from arena.store.browser_games import BrowserGame
from arena.text import unused_name

_YOU = ("You", "Dig")
"""A person who typed no name is stored as the first. Earlier Danish games stored the second."""


def descriptions() -> dict[str, str]:
    """Return each built-in bot's English description, by its name."""
    return {
        name: str(getdoc(getattr(strategies, name))).split("\n")[0] for name in strategies.__all__
    }


def stored_name(typed: str) -> str:
    """Return the name to store, so that "You" follows a later change of language."""
    return _YOU[0] if typed == _("You") else typed


def shown_names(game: BrowserGame) -> list[str]:
    """Return the names by seat. No two are alike, even if a person has a bot's Danish name."""
    taken: set[str] = set()
    names = []
    for name, bot in zip(game.names, game.bots):
        if bot:
            name = _(bot)
        elif name in _YOU:
            name = _("You")
        names.append(unused_name(name, taken))
    return names
