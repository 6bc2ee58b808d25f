from arena import Bot, Move, View


class Climber(Bot):
    """The tutorial's last bot, with flat values in place of the tuned ones."""

    def __init__(
        self,
        bank_1: int = 500,
        bank_2: int = 500,
        bank_3: int = 500,
        bank_4: int = 500,
        bank_5: int = 500,
        bank_6: int = 500,
        worth_1: int = 200,
        worth_2: int = 200,
        worth_3: int = 200,
        worth_4: int = 200,
        worth_5: int = 200,
        worth_6: int = 200,
        calm: int = 2000,
        lead_few: int = 1000,
        lead_many: int = 1000,
    ) -> None:
        self.bank_at = (0, bank_1, bank_2, bank_3, bank_4, bank_5, bank_6)  # By dice left.
        self.worth = (0, worth_1, worth_2, worth_3, worth_4, worth_5, worth_6)
        self.calm, self.lead_few, self.lead_many = calm, lead_few, lead_many

    def decide(self, view: View) -> Move:
        most = view.keeps[0]
        keep = max(view.keeps, key=lambda keep: keep.points + self.worth[keep.dice_left])
        rival, target = max(view.opponent_scores), view.rules.target
        banked = view.score + view.total(most)
        nerve = 2 ** ((rival - banked) / max(self.calm + target - max(rival, view.score), 500))
        enough = view.total(keep) >= self.bank_at[keep.dice_left] * nerve
        if view.last_turn:
            enough = view.would_lead(most)
        elif banked >= target:
            enough = banked - rival >= (self.lead_many if keep.dice_left > 4 else self.lead_few)
        return Move(most, bank=True) if enough and view.can_bank(most) else Move(keep)
