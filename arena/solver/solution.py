"""A solved game, in the words of the rules."""

from arena.errors import InputError
from arena.game.bot import Move, View
from arena.game.moves import decode
from arena.game.rules import STEP, Rules
from arena.game.scoring import SIX_ONES
from arena.solver.turn import mean_turns
from arena.solver.values import Values, start_value, stop_value, throw_value


class Solution:
    """Exact chances when both of two players play perfectly. A draw counts half."""

    def __init__(self, rules: Rules, values: Values) -> None:
        self.rules = rules
        self._arrays = values
        # Python reads single numbers much faster from a memoryview than from an array.
        self._values = Values._make(getattr(field, "data", field) for field in values)

    def win_probability(self, score: int = 0, opponent_score: int = 0) -> float:
        """The chance of the player who is about to start a turn.

        Args:
            score: That player's banked score. Any score above 0 has entered.
            opponent_score: The other's. At or over the target, this is the last turn.
        """
        return start_value(self._values, *self._steps(score, opponent_score))

    def move_values(self, view: View) -> dict[Move, float]:
        """Every legal move at `view`, with the chance to win after it, best first."""
        if view.rules != self.rules:
            raise InputError("This position is under other rules than the solution.")
        if len(view.opponent_scores) != 1:
            raise InputError("The solution covers two players, so one opponent.")
        self._steps(view.score, view.opponent_scores[0])
        won = self.rules.six_ones_wins and view.dice == SIX_ONES
        ranked = [
            (decode(view, code), 1.0 if won else value)
            for code, value in enumerate(self._values_by_code(view))
        ]
        return dict(sorted(ranked, key=lambda pair: -pair[1]))

    def best_turn(self) -> float:
        """The best mean turn of a player who has entered. Six 1s count as points only."""
        return float(mean_turns(self.rules, self.rules.min_bank)[0, -1])

    def fair_head_start(self) -> int:
        """The second player's starting score that makes the game most nearly even."""
        scores = range(0, self.rules.target, STEP)
        return min(scores, key=lambda score: abs(self.win_probability(0, score) - 0.5))

    def should_bank(
        self, turn_points: int, dice_left: int, score: int, opponent_score: int
    ) -> bool:
        """Whether stopping is better than throwing.

        Args:
            turn_points: What is at stake, the keep included.
            dice_left: How many dice would be thrown.
            score: The player's banked score.
            opponent_score: The other's.
        """
        if not 1 <= dice_left <= self.rules.dice or turn_points < 0 or turn_points % STEP:
            raise InputError(f"No turn holds {turn_points} points with {dice_left} dice left.")
        place = (*self._steps(score, opponent_score), turn_points // STEP, dice_left)
        return stop_value(self._values, *place) > throw_value(self._values, *place) + 1e-7

    def _values_by_code(self, view: View) -> list[float]:
        """The value of each move byte, against the leading opponent."""
        values, score, rival = self._values, view.score // STEP, max(view.opponent_scores) // STEP
        found = []
        for keep in view.keeps:
            stake = (view.turn_points + keep.points) // STEP
            found.append(throw_value(values, score, rival, stake, keep.dice_left))
            found.append(stop_value(values, score, rival, stake, keep.dice_left))
        return found

    def _steps(self, score: int, opponent_score: int) -> tuple[int, int]:
        target = self.rules.target
        if min(score, opponent_score) < 0 or score % STEP or opponent_score % STEP:
            raise InputError(f"Scores are multiples of {STEP} from 0 up.")
        if score >= target:
            raise InputError(f"A player who has reached {target:,} takes no more turns.")
        if opponent_score >= target and not self.rules.final_round:
            raise InputError(f"The opponent has reached {target:,}, and there is no final round.")
        return score // STEP, opponent_score // STEP
