"""A bot for the rule `take_over`, which weighs what its bank leaves. Copy this file into bots/."""

from collections import defaultdict
from typing import ClassVar

from arena import Bot, Keep, Move, Offer, Rules, View

FRESH_TURN = 520  # About what a turn is worth from its start, once its own gift is taken off.
MOST_POINTS = 4000  # More points at stake than this are played as this many.
HORIZON = 8000  # The search looks no further.


class Wary(Bot):
    """Plays for its own points less those that its bank gives the next player."""

    # `worths[points, dice]` is what throwing those dice is worth, with those points at stake.
    worths: ClassVar[dict[tuple[int, int], float]] = {}

    @classmethod
    def load(cls, rules: Rules) -> None:
        """Fill in the worths, from the highest stake down, since a keep only adds to it."""
        kinds = {dice: kinds_of_throws(rules, dice) for dice in range(1, rules.dice + 1)}
        after_keep = {(HORIZON, dice): HORIZON / 2 for dice in kinds}
        for points in range(HORIZON - 50, -1, -50):
            for dice in kinds:
                worth = 0.0
                for keeps, chance in kinds[dice].items():
                    ahead = ((min(points + more, HORIZON), left) for more, left in keeps)
                    worth += chance * max(after_keep[each] for each in ahead)
                cls.worths[points, dice] = worth
                after_keep[points, dice] = max(worth, points - cls.gift(points, dice))

    @classmethod
    def gift(cls, points: int, dice_left: int) -> float:
        """Return what an offer is worth beyond a fresh turn. That is 0 if it is better declined."""
        return max(cls.worths[points, dice_left] - FRESH_TURN, 0)

    def take_over(self, offer: Offer) -> bool:
        return self.gift(min(offer.points, MOST_POINTS), offer.dice_left) > 0

    def decide(self, view: View) -> Move:
        to_throw = max(view.keeps, key=lambda keep: self.throwing(view, keep))
        may_bank = [keep for keep in view.keeps if view.can_bank(keep)]
        if not may_bank:
            return Move(to_throw)
        if view.last_turn:
            is_enough = view.would_lead(may_bank[0])
            return Move(may_bank[0], bank=True) if is_enough else Move(to_throw)
        to_bank = max(may_bank, key=lambda keep: self.banking(view, keep))
        if self.banking(view, to_bank) >= self.throwing(view, to_throw):
            return Move(to_bank, bank=True)
        return Move(to_throw)

    def throwing(self, view: View, keep: Keep) -> float:
        return self.worths[min(view.total(keep), MOST_POINTS), keep.dice_left]

    def banking(self, view: View, keep: Keep) -> float:
        """Return the points of a bank, less what it gives the next player."""
        points = min(view.total(keep), MOST_POINTS)
        return points - self.gift(points, keep.dice_left)


def kinds_of_throws(rules: Rules, dice: int) -> dict[frozenset[tuple[int, int]], float]:
    """Return the chance of each set of keeps, as points and dice left. Busts are left out."""
    kinds: dict[frozenset[tuple[int, int]], float] = defaultdict(float)
    for throw, chance in rules.throws(dice):
        if keeps := rules.keeps(throw):
            kinds[frozenset((keep.points, keep.dice_left) for keep in keeps)] += chance
    return kinds
