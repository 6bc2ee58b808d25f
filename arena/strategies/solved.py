"""Bots that work out their play from the rules in force."""

import math
from functools import lru_cache
from typing import TYPE_CHECKING

from arena.game.bot import Bot, Move, View
from arena.game.moves import decode
from arena.game.rules import STEP, Rules
from arena.solver.estimates import TIE_FACTOR, rank_of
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
        owed = view.busts + 1 if view.rules.bust_penalty and view.score else 0
        means = self._means[view.entered][owed]
        throw, most = view.keeps[0], -math.inf
        stop = next((keep for keep in view.keeps if view.can_bank(keep)), None)
        for keep in view.keeps:
            steps = view.total(keep) // STEP
            if steps < len(means) and means[steps][keep.dice_left - 1] > most:
                throw, most = keep, means[steps][keep.dice_left - 1]
        if stop and (move := settle(view, stop, view.total(stop) >= most)).bank:
            return move
        return Move(throw)


class Optimal(Bot):
    """Plays for its best chance: perfectly against one opponent, and by estimates against more.

    Under rules that cannot even be estimated, it plays as MaxScore does.
    """

    _arena_needs_solution = True
    _rules: Rules | None = None

    @classmethod
    def load(cls, rules: Rules) -> None:
        """Whatever is slow the first time is done now, and not on a move's clock."""
        dice = next(dice for dice, _ in rules.throws(rules.dice) if rules.keeps(dice))
        Optimal().decide(View.of(dice, 0, 0, [0] * (cls._arena_players - 1), rules))

    def decide(self, view: View) -> Move:
        players = 1 + len(view.opponent_scores)
        if view.rules is not self._rules:
            self._rules = view.rules
            self._solution = None if has_no_values(view.rules) else _solution(view.rules)
        if self._solution is None:
            return MaxScore().decide(view)
        choices = [(view.total(keep), keep.dice_left) for keep in view.keeps]
        values = self._solution._values_of(view, choices, exact_final_round=False)
        if players > 2 or not self._solution.exact:
            return decode(view, _best_estimate(values))
        best = values.index(max(values))
        keep = view.keeps[best // 2]
        # Rounding can make a void stop look a hair better than a throw that has nothing to lose.
        if best % 2 and not view.can_bank(keep) and values[best] - values[best - 1] < 1e-7:
            return Move(keep)
        return Move(keep, best % 2 == 1)


@lru_cache(maxsize=8)
def has_no_values(rules: Rules) -> bool:
    """Whether the rules cannot even be estimated."""
    from arena.solver.layout import NotSolvable
    from arena.solver.model import solvable_rules

    try:
        solvable_rules(rules)
    except NotSolvable:
        return True
    return False


def _best_estimate(values: list[float]) -> int:
    best, best_rank = 0, -1.0
    for code, value in enumerate(values):
        rank = rank_of(value, stops=code % 2 == 1)
        if rank > best_rank * TIE_FACTOR:
            best, best_rank = code, rank
    return best


@lru_cache(maxsize=8)
def _mean_turns(rules: Rules) -> list[list[list[list[float]]]]:
    """`best_means`, before and after entering."""
    from arena.solver.turn import best_means

    return [best_means(rules, entered).tolist() for entered in (False, True)]


@lru_cache(maxsize=2)
def _solution(rules: Rules) -> "Solution | None":
    from arena.solver.cache import solved_already

    return solved_already(rules)
