"""A batch: the unit of work that is played, stored and resumed whole."""

from dataclasses import dataclass
from typing import Any

from arena.game.dice import dice_key, one_way
from arena.game.rules import Rules
from arena.hosting.entrant import Entrant
from arena.hosting.inside.answering import Seating


@dataclass(frozen=True)
class Batch:
    """Some deals of a match, in one rotation of the seats. No batch holds a deal twice."""

    seed: str
    stage: int
    seated: tuple[Entrant, ...]
    rotation: int
    deals: range

    @property
    def key(self) -> bytes:
        """Of its dice."""
        return dice_key(self.seed, self.stage, [entrant.name for entrant in self.seated])

    def seating(self, rules: Rules, seat: int, core: int | None = None) -> Seating:
        names = [entrant.name for entrant in self.seated]
        seed = one_way("bot", self.seed, self.stage, names, seat, self.deals.start).hex()
        return Seating(self.seated[seat], rules, len(names), len(self.deals), seed, core)


@dataclass(frozen=True)
class PlayedBatch:
    records: bytes
    notes: dict[str, Any]
    """Plain data: `seconds` and `logs` by seat, and `faults`, one entry for each kind."""
    chancy: bool
    """A time or memory limit was hit, so another machine might get another result."""
