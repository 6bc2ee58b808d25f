from typing import TYPE_CHECKING

from arena import Bot, Move, View

if TYPE_CHECKING:  # The commit that `baseline` compares with may have no offers.
    from arena import Offer


class Plain(Bot):
    """A threshold bot. With `lapse`, that share of its games is played at 1,000 instead."""

    def __init__(self, points: int = 350, lapse: float = 0.0) -> None:
        self.points = 1000 if lapse and self.rng.random() < lapse else points

    def decide(self, view: View) -> Move:
        keep = view.keeps[0]
        enough = view.would_lead(keep) if view.last_turn else view.total(keep) >= self.points
        return Move(keep, bank=enough and view.can_bank(keep))

    def take_over(self, offer: "Offer") -> bool:
        return offer.points * offer.dice_left >= 1800
