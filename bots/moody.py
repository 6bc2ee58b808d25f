from arena import Bot, Move, View


class Moody(Bot):
    """Wakes up bold or careful, and gets desperate when a round brings it nothing."""

    def __init__(self) -> None:
        # Each game has its own instance, so this is one game's memory and one game's chance.
        self.nerve = self.rng.choice([250, 350, 600])
        self.last_banked = 0

    def decide(self, view: View) -> Move:
        keep = view.keeps[0]
        wanted = self.nerve + 50 * (view.round - self.last_banked - 1)
        enough = view.would_lead(keep) if view.last_turn else view.total(keep) >= wanted
        if enough and view.can_bank(keep):
            self.last_banked = view.round
            return Move(keep, bank=True)
        return Move(keep)
