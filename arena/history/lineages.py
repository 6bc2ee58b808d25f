"""A lineage knows a bot again by its own file, whatever label other people's files gave it."""

from typing import NamedTuple

from arena.game.entrant import Entrant
from arena.store.entrants import StoredEntrant
from arena.text import fold


class Lineage(NamedTuple):
    location: str
    own_name: str
    """This is the bot's folded label, without the file's name that tells it from a namesake."""


def lineage_of(bot: Entrant | StoredEntrant) -> Lineage:
    return Lineage(bot.source.location, fold(own_name(bot)))


def own_name(bot: Entrant | StoredEntrant) -> str:
    """Return the label that a bot would have if no other had the same name."""
    for prefix in (f"{bot.source.location}.", f"{bot.source.family}."):
        if bot.name.startswith(prefix):
            return bot.name.removeprefix(prefix)
    return bot.name
