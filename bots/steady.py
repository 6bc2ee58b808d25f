from arena import Bot, Move, View


class Steady(Bot):
    """Banks at a fixed number of points; on its last turn, throws until it leads."""

    def __init__(self, points: int = 500) -> None:
        self.points = points

    def decide(self, view: View) -> Move:
        keep = view.keeps[0]
        enough = view.would_lead(keep) if view.last_turn else view.total(keep) >= self.points
        return Move(keep, bank=enough and view.can_bank(keep))
