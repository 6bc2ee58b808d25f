"""Bots that work out their play from the rules in force."""

from functools import lru_cache
from typing import TYPE_CHECKING

from arena.game.bot import Bot, Move, View
from arena.game.rules import STEP, Rules, least_bank
from arena.strategies.folk import settle

if TYPE_CHECKING:
    from arena.solver.solution import Solution


class MaxScore(Bot):
    """Plays for the best mean turn, blind to the opponents until its last turn."""

    _rules: Rules | None = None

    @classmethod
    def load(cls, rules: Rules) -> None:
        _mean_turns(rules)

    def decide(self, view: View) -> Move:
        if view.rules is not self._rules:
            self._rules, self._means = view.rules, _mean_turns(view.rules)
        means = self._means[view.entered]
        throw, most = view.keeps[0], -1.0
        stop = next((keep for keep in view.keeps if view.can_bank(keep)), None)
        for keep in view.keeps:
            steps = view.total(keep) // STEP
            if steps < len(means) and means[steps][keep.dice_left - 1] > most:
                throw, most = keep, means[steps][keep.dice_left - 1]
        if stop and (move := settle(view, stop, view.total(stop) >= most)).bank:
            return move
        return Move(throw)


class Optimal(Bot):
    """Plays perfectly against one opponent.

    At a larger table it is an approximation: it plays as if the leading opponent were the only
    one. Under rules too large to solve, it plays as MaxScore does.
    """

    _arena_needs_solution = True
    _rules: Rules | None = None

    @classmethod
    def load(cls, rules: Rules) -> None:
        _solution(rules)

    def decide(self, view: View) -> Move:
        if view.rules is not self._rules:
            self._rules, self._solution = view.rules, _solution(view.rules)
        if self._solution is None:
            return MaxScore().decide(view)
        values = self._solution._values_by_code(view)
        best = values.index(max(values))
        keep = view.keeps[best // 2]
        # Rounding can make a void stop look a hair better than a throw that has nothing to lose.
        if best % 2 and not view.can_bank(keep) and values[best] - values[best - 1] < 1e-7:
            return Move(keep)
        return Move(keep, best % 2 == 1)


@lru_cache(maxsize=8)
def _mean_turns(rules: Rules) -> list[list[list[float]]]:
    """`[entered][steps at stake][dice left - 1]`: the mean points of throwing on."""
    from arena.solver.turn import mean_turns

    return [mean_turns(rules, least_bank(rules, entered)).tolist() for entered in (False, True)]


@lru_cache(maxsize=2)
def _solution(rules: Rules) -> "Solution | None":
    from arena.solver.cache import solved_already
    from arena.solver.layout import TooLarge

    try:
        return solved_already(rules)
    except TooLarge:
        return None
