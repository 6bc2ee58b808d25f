from arena import Bot, Keep, Move, View

BANK_AT = {1: 300, 2: 250, 3: 400, 4: 1000, 5: 2900, 6: 10_000}
DICE_WORTH = {1: 50, 2: 30, 3: 60, 4: 130, 5: 280, 6: 550}


class DiceCounter(Bot):
    """Puts a price on the dice it has left, and will leave points behind to keep them."""

    def decide(self, view: View) -> Move:
        most = view.keeps[0]
        keep = max(view.keeps, key=worth)
        if view.last_turn:
            enough = view.would_lead(most)
        else:
            enough = view.total(keep) >= BANK_AT[keep.dice_left]
        return Move(most, bank=True) if enough and view.can_bank(most) else Move(keep)


def worth(keep: Keep) -> int:
    return keep.points + DICE_WORTH[keep.dice_left]
