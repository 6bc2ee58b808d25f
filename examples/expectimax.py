"""A bot that searches the rest of its turn. Copy this file into bots/."""

from typing import ClassVar

from arena import Bot, Keep, Move, Rules, View

HORIZON = 4000  # With more than this at stake, the search looks only one throw ahead.


class Expectimax(Bot):
    """Searches every throw and keep for the best mean turn. In its last turn, it throws to lead."""

    # The mean of throwing on, by all that it depends on. Every game shares it.
    means: ClassVar[dict[tuple[bool, int, int], float]] = {}

    @classmethod
    def load(cls, rules: Rules) -> None:
        """Search once now, so that no move has to wait for it."""
        cls.means.clear()
        for score in (0, 1000):
            view = View.of([1], score=score, rules=rules)
            cls().throwing(view, Keep(dice=(), points=0, dice_left=rules.dice))

    def decide(self, view: View) -> Move:
        most = view.keeps[0]
        best = max(view.keeps, key=lambda keep: self.throwing(view, keep))
        enough = self.banking(view, most) >= self.throwing(view, best)
        if view.last_turn:
            enough = view.would_lead(most)
        return Move(most, bank=True) if enough else Move(best)

    def banking(self, view: View, keep: Keep) -> float:
        return view.total(keep) if view.can_bank(keep) else 0

    def throwing(self, view: View, keep: Keep) -> float:
        """The mean of this turn, if the dice that this keep leaves are thrown."""
        if view.total(keep) > HORIZON:
            return (1 - view.rules.bust_chance(keep.dice_left)) * (view.total(keep) + 300)
        key = view.entered, view.total(keep), keep.dice_left
        if key not in self.means:
            throws = view.rules.throws(keep.dice_left)
            self.means[key] = sum(
                chance * self.worth(view.after(keep, dice)) for dice, chance in throws
            )
        return self.means[key]

    def worth(self, view: View) -> float:
        """Of a throw, with the best move. A bust has no keeps."""
        values = (max(self.banking(view, keep), self.throwing(view, keep)) for keep in view.keeps)
        return max(values, default=0)
