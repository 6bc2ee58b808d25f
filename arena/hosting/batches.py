"""A batch: the unit of work that is played, stored and resumed whole."""

from dataclasses import dataclass

from arena.game.dice import dice_key, one_way
from arena.game.rules import Rules
from arena.hosting.entrant import Entrant, SeatSpec


@dataclass(frozen=True)
class Batch:
    """Some deals of a match, in one rotation of the seats. No batch holds a deal twice."""

    seed: str
    stage: int
    players: tuple[Entrant, ...]
    rotation: int
    deals: range

    @property
    def key(self) -> bytes:
        """Of its dice."""
        return dice_key(self.seed, self.stage, [entrant.key for entrant in self.players])

    def seat_spec(self, rules: Rules, player: int) -> SeatSpec:
        names = [entrant.key for entrant in self.players]
        seed = one_way("bot", self.seed, self.stage, names, player, self.deals.start).hex()
        return SeatSpec(self.players[player], rules, len(names), len(self.deals), seed)
