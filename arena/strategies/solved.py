"""Bots that work out their play from the rules in force."""

import math
from functools import lru_cache
from typing import TYPE_CHECKING

from arena.game.bot import Bot, Move, Offer, View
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
        if rules.take_over:
            _last_turn_chances(rules)

    def decide(self, view: View) -> Move:
        if view.rules is not self._rules:
            self._rules = view.rules
            self._means = _mean_turns(view.rules)
        # Table 0 is for a player who has no penalty to fear. The others go by the busts in a row.
        table = view.busts + 1 if view.rules.bust_penalty and view.score else 0
        means = self._means[view.entered][table]
        keep_to_throw = view.keeps[0]
        best_mean = -math.inf
        keep_to_bank = next((keep for keep in view.keeps if view.can_bank(keep)), None)
        for keep in view.keeps:
            steps = view.total(keep) // STEP
            if steps < len(means) and means[steps][keep.dice_left - 1] > best_mean:
                keep_to_throw = keep
                best_mean = means[steps][keep.dice_left - 1]
        if keep_to_bank:
            move = settle(view, keep_to_bank, view.total(keep_to_bank) >= best_mean)
            if move.bank:
                return move
        return Move(keep_to_throw)

    def take_over(self, offer: Offer) -> bool:
        """Take over if that raises the turn's mean, or in the last turn the chance to lead."""
        steps = offer.points // STEP
        if offer.last_turn:
            chances = _last_turn_chances(offer.rules)
            needed = (max(offer.opponent_scores) - offer.score) // STEP + 1
            needed_with_offer = min(max(needed - steps, 0), len(chances) - 1)
            fresh_chance = chances[min(needed, len(chances) - 1)][-1]
            return chances[needed_with_offer][offer.dice_left - 1] > fresh_chance
        table = offer.busts + 1 if offer.rules.bust_penalty and offer.score else 0
        means = _mean_turns(offer.rules)[True][table]
        return means[min(steps, len(means) - 1)][offer.dice_left - 1] > means[0][-1]


class Optimal(Bot):
    """Plays for its best chance: perfectly against one opponent, and by estimates against more.

    Under rules that cannot even be estimated, it plays as MaxScore does.
    """

    _arena_needs_solution = True
    _rules: Rules | None = None

    @classmethod
    def load(cls, rules: Rules) -> None:
        """Make one decision now, so that what is slow the first time is not on a move's clock."""
        dice = next(dice for dice, _ in rules.throws(rules.dice) if rules.keeps(dice))
        opponent_scores = [0] * (cls._arena_players - 1)
        Optimal().decide(View.of(dice, opponent_scores=opponent_scores, rules=rules))

    def decide(self, view: View) -> Move:
        players = 1 + len(view.opponent_scores)
        if view.rules is not self._rules:
            self._rules = view.rules
            self._solution = None if cannot_be_estimated(view.rules) else _solution(view.rules)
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

    def take_over(self, offer: Offer) -> bool:
        """Take over if that gives the better chance to win."""
        solution = None if cannot_be_estimated(offer.rules) else _solution(offer.rules)
        if solution is None:
            return MaxScore().take_over(offer)
        return solution.should_take_over(offer)


@lru_cache(maxsize=8)
def cannot_be_estimated(rules: Rules) -> bool:
    """Whether the rules cannot even be estimated."""
    from arena.solver.layout import NotSolvable
    from arena.solver.model import solvable_rules

    try:
        solvable_rules(rules)
    except NotSolvable:
        return True
    return False


def _best_estimate(values: list[float]) -> int:
    """Return the byte of the best move by estimated values. In a near tie, the first wins."""
    best = 0
    best_rank = -1.0
    for code, value in enumerate(values):
        rank = rank_of(value, stops=code % 2 == 1)
        if rank > best_rank * TIE_FACTOR:
            best = code
            best_rank = rank
    return best


@lru_cache(maxsize=8)
def _mean_turns(rules: Rules) -> list[list[list[list[float]]]]:
    """Return the tables of `best_means` as lists: first before entering, and then after."""
    from arena.solver.turn import best_means

    return [best_means(rules, entered).tolist() for entered in (False, True)]


@lru_cache(maxsize=8)
def _last_turn_chances(rules: Rules) -> list[list[float]]:
    """Return the table of `last_turn_chances` as lists."""
    from arena.solver.turn import last_turn_chances

    chances: list[list[float]] = last_turn_chances(rules).tolist()
    return chances


@lru_cache(maxsize=2)
def _solution(rules: Rules) -> "Solution | None":
    """Return the solution of these rules, or None. The solver is imported only now."""
    from arena.solver.cache import solved_already

    return solved_already(rules)
