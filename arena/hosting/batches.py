"""A batch: the unit of work that is played, stored and resumed whole."""

from dataclasses import dataclass
from functools import cached_property

from arena.game.dice import dice_key, one_way
from arena.game.entrant import Entrant, SeatSpec
from arena.game.rules import Rules


@dataclass(frozen=True)
class Batch:
    """Holds some deals of a match, in one rotation of the seats. No batch holds a deal twice."""

    seed: str
    stage: int
    players: tuple[Entrant, ...]
    rotation: int
    deals: range
    same_dice: bool = False
    """Whether every match of the stage has these dice, and these seeds for its seats."""
    watches_returns: bool = False
    """Whether an illegal move gets the line of its `return`. That slows a Python bot down."""

    @cached_property
    def key(self) -> bytes:
        """Return the key from which its dice follow."""
        return dice_key(self.seed, self.stage, self._names)

    def seat_spec(self, rules: Rules, player: int) -> SeatSpec:
        """Return what is needed to seat one player in this batch, with a seed of its own."""
        seed = one_way("bot", self.seed, self.stage, self._names, player, self.deals.start).hex()
        return SeatSpec(self.players[player], rules, len(self.players), len(self.deals), seed)

    @property
    def own_sandbox(self) -> object:
        """With `same_dice`, return what tells this match's sandboxes from those of all others."""
        return tuple((bot.key, bot.version) for bot in self.players) if self.same_dice else None

    @property
    def _names(self) -> list[str]:
        """Return the players' keys, to hash into the dice and seeds. With `same_dice`, none."""
        return [] if self.same_dice else [entrant.key for entrant in self.players]
