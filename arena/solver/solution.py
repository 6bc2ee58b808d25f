"""A solved game, in the words of the rules."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from numbers import Real

from arena.errors import InputError
from arena.game.bot import Move, View, check_busts
from arena.game.moves import decode
from arena.game.packed import Array
from arena.game.rules import MAX_PLAYERS, STEP, Rules
from arena.game.scoring import SIX_ONES
from arena.solver import estimates
from arena.solver.final_round import make_exact
from arena.solver.model import model_of, solvable_rules
from arena.solver.table_turn import estimated_endings, table_of, work_back
from arena.solver.turn import long_run
from arena.solver.values import Values, start_value, stop_value, throw_value

Steps = tuple[int, ...]
Choices = Sequence[tuple[int, int]]
"""Each is the turn's points and the dice left."""


class Solution:
    """The chances of players who each play as well as they can. A draw is shared.

    They are exact in a final round, and for two players if `exact` is true. Otherwise they are
    estimates. `is_exact` says which.
    """

    def __init__(self, rules: Rules, values: Values) -> None:
        self.rules = rules
        self.exact = solvable_rules(rules) == rules
        self._arrays = values
        # Python reads single numbers much faster from a memoryview than from an array.
        self._values = Values._make(getattr(field, "data", field) for field in values)
        self._turn = lru_cache(maxsize=256)(self._work_out)

    def is_exact(self, scores: Iterable[int]) -> bool:
        """Whether the chances are exact when the players have these scores."""
        scores = tuple(scores)
        return (self.exact and len(scores) == 2) or max(scores) >= self.rules.target

    def win_probability(self, score: int = 0, opponent_score: int = 0) -> float:
        """The chance of the one of two players who is about to start a turn.

        Args:
            score: That player's banked score. Any score above 0 has entered.
            opponent_score: The other's. At or over the target, this is the last turn.
        """
        return self.win_probabilities((score, opponent_score))[0]

    def win_probabilities(
        self, scores: Iterable[int], busts: Iterable[int] = ()
    ) -> tuple[float, ...]:
        """Each player's chance.

        Args:
            scores: Of 2 to 8 players in the order of play; the first is about to start a turn. In a
                final round, the first score at or over the target is that of the player who closed,
                and those before it still have their turn.
            busts: Each player's busts in a row so far.
        """
        steps = self._steps(scores)
        counts = tuple(busts) or (0,) * len(steps)
        check_busts(self.rules, counts, len(steps))
        if self.exact and len(steps) == 2:
            first = start_value(self._values, *steps)
            return first, 1 - first
        entered, is_final = steps[0] > 0 or not self.rules.entry, max(steps) >= self._model.target
        throwing, _ = self._turn(steps, counts, entered, 0, is_final)
        return tuple(throwing[0, -1].clip(0, 1).tolist())

    def move_values(self, view: View) -> dict[Move, float]:
        """Every legal move at `view`, with the chance to win after it, best first."""
        if view.rules != self.rules:
            raise InputError("This position is under other rules than the solution.")
        self._steps((view.score, *view.opponent_scores))
        won = self.rules.six_ones_wins and view.dice == SIX_ONES
        values = self._values_of(view, [(view.total(k), k.dice_left) for k in view.keeps], True)
        ranked = [(decode(view, code), 1.0 if won else value) for code, value in enumerate(values)]
        return dict(sorted(ranked, key=lambda pair: -estimates.rank_of(pair[1], pair[0].bank)))

    def best_turn(self) -> float:
        """The best mean turn in the long run, once entered. Six 1s count as points only."""
        return long_run(self.rules).mean_turn

    def fair_head_start(self) -> int:
        """The second of two players' starting score that makes the game most nearly even."""
        edges: dict[int, float] = {}
        for score in range(0, self.rules.target, STEP):
            edges[score] = self.win_probability(0, score) - 0.5
            if edges[score] < 0 and not self.exact:
                break
        return min(edges, key=lambda score: abs(edges[score]))

    def should_bank(
        self, turn_points: int, dice_left: int, score: int, opponent_score: int | Iterable[int]
    ) -> bool:
        """Whether stopping is better than throwing.

        Args:
            turn_points: What is at stake, the keep included.
            dice_left: How many dice would be thrown.
            score: The player's banked score.
            opponent_score: The other's; or those of several, the next player first.
        """
        if not 1 <= dice_left <= self.rules.dice or turn_points < 0 or turn_points % STEP:
            raise InputError(f"No turn holds {turn_points} points with {dice_left} dice left.")
        others = opponent_score if isinstance(opponent_score, Iterable) else (opponent_score,)
        view = View.of([1], turn_points, score, others, self.rules)
        throwing, stopping = self._throw_or_stop(view, dice_left)
        return stopping > throwing + 1e-7

    def _throw_or_stop(self, view: View, dice_left: int) -> list[float]:
        """The chances after each, with the view's turn points already kept."""
        self._steps((view.score, *view.opponent_scores))
        return self._values_of(view, [(view.turn_points, dice_left)], True)

    def _values_of(self, view: View, choices: Choices, exact_final_round: bool) -> list[float]:
        """For each choice, the mover's chance on throwing and then on stopping."""
        score, found = view.score // STEP, list[float]()
        if self.exact and len(view.opponent_scores) == 1:
            pair = self._values, score, view.opponent_scores[0] // STEP
            for points, left in choices:
                found += (
                    throw_value(*pair, points // STEP, left),
                    stop_value(*pair, points // STEP, left),
                )
            return found
        model, stake = self._model, view.turn_points // STEP
        steps = score, *(each // STEP for each in view.opponent_scores)
        highest = max((*steps, *(score + points // STEP for points, _ in choices)))
        is_final = exact_final_round and highest >= model.target
        for points, left in choices:
            reached = points // STEP
            if is_final:
                base = estimates.base_of(model, reached)
            else:
                base, reached = estimates.base_of(model, stake), min(reached, stake + model.reach)
            turn = self._turn(
                steps, (view.busts, *view.opponent_busts), view.entered, base, is_final
            )
            found += [min(float(each[reached - base, left - 1, 0]), 1.0) for each in turn]
        return found

    def _work_out(
        self, scores: Steps, busts: Steps, entered: bool, base: int, is_final: bool
    ) -> tuple[Array, Array]:
        """As `work_back`, for one case. With `is_final`, a final round is worked out exactly."""
        model = self._plain_model
        table = table_of(model, scores, busts)
        horizon = estimates.horizon_of(model, table, entered, base) + 6 * model.usual * is_final
        endings = estimated_endings(model, table, entered, base, horizon)
        if is_final:
            make_exact(self.rules, model, table, entered, base, endings)
        throwing, stopping = work_back(self.rules, endings)
        return throwing[..., 0], stopping[..., 0]

    @cached_property
    def _model(self) -> estimates.Model:
        return model_of(self.rules, self._arrays)

    @cached_property
    def _plain_model(self) -> estimates.Model:
        return estimates.Model._make(getattr(field, "data", field) for field in self._model)

    def _steps(self, scores: Iterable[int]) -> Steps:
        scores, target = tuple(scores), self.rules.target
        if not 2 <= len(scores) <= MAX_PLAYERS:
            raise InputError(f"A table seats 2 to {MAX_PLAYERS} players, not {len(scores)}.")
        if any(not isinstance(score, Real) or float(score) < 0 or score % STEP for score in scores):
            raise InputError(f"Scores are multiples of {STEP} from 0 up.")
        if scores[0] >= target:
            raise InputError(f"A player who has reached {target:,} takes no more turns.")
        if max(scores) >= target and not self.rules.final_round:
            raise InputError(f"An opponent has reached {target:,}, and there is no final round.")
        return tuple(int(score) // STEP for score in scores)
