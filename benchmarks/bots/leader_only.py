from dataclasses import replace

from arena import Move, View
from arena.strategies import Optimal


class LeaderOnly(Optimal):
    """Plays perfectly, as if the leading opponent were the only one."""

    def decide(self, view: View) -> Move:
        return super().decide(replace(view, opponent_scores=(max(view.opponent_scores),)))
