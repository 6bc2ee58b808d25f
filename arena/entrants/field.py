"""The field is the bots that play in a run."""

from collections.abc import Sequence
from dataclasses import dataclass

from arena.entrants.catalog import Catalog
from arena.entrants.folder import NotLoaded
from arena.game.entrant import Entrant


@dataclass(frozen=True)
class Field:
    entrants: Sequence[Entrant]
    not_loaded: Sequence[NotLoaded] = ()

    def keys_called(self, name: str) -> list[str]:
        """List the keys of the entrants that a name or a group means. Raises `InputError`."""
        catalog = self._catalog()
        playing = {bot.key for bot in self.entrants}
        bots = catalog.group(name) or catalog.find(name)
        return [bot.key for bot in bots if bot.key in playing]

    def _catalog(self) -> Catalog:
        """Return a catalog of the entrants, in which names and groups can be looked up."""
        return Catalog(list(self.entrants), [])
