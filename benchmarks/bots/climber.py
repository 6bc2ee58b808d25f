from arena import Bot, Move, View


class Climber(Bot):
    """The tutorial's last bot, with flat values in place of its constants."""

    def __init__(self, calm: int = 2000, **values: int) -> None:
        self.bank_at = {left: values.get(f"bank_{left}", 500) for left in range(1, 7)}
        self.worth = {left: values.get(f"worth_{left}", 200) for left in range(1, 7)}
        self.leads = values.get("lead_few", 1000), values.get("lead_many", 1000)
        self.calm = calm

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
            enough = banked - rival >= self.leads[keep.dice_left > 4]
        return Move(most, bank=True) if enough and view.can_bank(most) else Move(keep)
