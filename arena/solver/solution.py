"""A `Solution` answers questions about a solved game, in points and moves."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from numbers import Real

from arena.errors import InputError
from arena.game.bot import Move, Offer, View, check_busts
from arena.game.moves import decode
from arena.game.packed import Array
from arena.game.rules import MAX_PLAYERS, STEP, Rules, is_last_turn, reaches_target
from arena.game.scoring import SIX_ONES
from arena.solver import estimates
from arena.solver.final_round import make_exact
from arena.solver.model import model_of, solvable_rules
from arena.solver.round_cap import cap_matters
from arena.solver.table_turn import estimated_endings, table_of, work_back
from arena.solver.turn import long_run
from arena.solver.values import Values, start_value, stop_value, throw_value

Steps = tuple[int, ...]
Choices = Sequence[tuple[int, int]]
"""Each choice is the turn's points after a keep, and the dice that are then left."""


class Solution:
    """A solution gives the chances of players who each play as well as they can. A draw is shared.

    They are exact for two players if `exact` is true, and in a final round unless the rules have
    `take_over`. Otherwise they are estimates. `is_exact` says which.
    """

    def __init__(self, rules: Rules, values: Values) -> None:
        self.rules = rules
        self.exact = solvable_rules(rules) == rules
        self._arrays = values
        # Python reads single numbers much faster from a memoryview than from an array.
        self._values = Values._make(getattr(field, "data", field) for field in values)
        self._cached_turn = lru_cache(maxsize=256)(self._work_out_turn)

    def is_exact(self, scores: Iterable[int]) -> bool:
        """Whether the chances are exact when the players have these scores."""
        if cap_matters(self.rules):
            return False
        scores = tuple(scores)
        if self.exact and len(scores) == 2:
            return True
        return not self.rules.take_over and bool(reaches_target(self.rules, max(scores)))

    def win_probability(self, score: int = 0, opponent_score: int = 0) -> float:
        """Return the chance of the one of two players who is about to start a turn.

        Args:
            score: That player's banked score. Any score above 0 has entered.
            opponent_score: The other's. At or over the target, this is the last turn.
        """
        return self.win_probabilities((score, opponent_score))[0]

    def win_probabilities(
        self, scores: Iterable[int], busts: Iterable[int] = ()
    ) -> tuple[float, ...]:
        """Return each player's chance, with no offer on the table.

        Args:
            scores: The scores of 2 to 8 players in the order of play. The first is about to start a
                turn. In a final round, the first score at or over the target is that of the player
                who closed, and those before it still have their turn.
            busts: Each player's busts in a row so far.
        """
        steps = self._steps(scores)
        busts = tuple(busts) or (0,) * len(steps)
        check_busts(self.rules, busts, len(steps))
        if self.exact and len(steps) == 2:
            first = start_value(self._values, *steps)
            return first, 1 - first
        entered = steps[0] > 0 or not self.rules.entry
        is_final = not self.rules.take_over and max(steps) >= self._model.target
        throwing, _ = self._cached_turn(steps, busts, entered, 0, is_final)
        return tuple(throwing[0, -1].clip(0, 1).tolist())

    def move_values(self, view: View) -> dict[Move, float]:
        """Return every legal move at `view`, with the chance to win after it, best first."""
        if view.rules != self.rules:
            raise InputError("This position is under other rules than the solution.")
        self._steps((view.score, *view.opponent_scores))
        choices = [(view.total(keep), keep.dice_left) for keep in view.keeps]
        values = self._values_of(view, choices, exact_final_round=True)
        if self.rules.six_ones_wins and view.dice == SIX_ONES:
            values = [1.0] * len(values)
        moves = [(decode(view, code), value) for code, value in enumerate(values)]
        return dict(sorted(moves, key=lambda pair: -estimates.rank_of(pair[1], pair[0].bank)))

    def offer_values(self, offer: Offer) -> dict[bool, float]:
        """Return the chance to win on taking over (`True`) and on declining, the better first."""
        declining, taking = self._after_answers(offer)
        if _is_better(taking[0], declining[0]):
            return {True: taking[0], False: declining[0]}
        return {False: declining[0], True: taking[0]}

    def should_take_over(self, offer: Offer) -> bool:
        """Whether taking over is better than declining."""
        return next(iter(self.offer_values(offer)))

    def chances_at_offer(self, offer: Offer) -> tuple[float, ...]:
        """Return each player's chance in the order of play, from the one who has the offer."""
        declining, taking = self._after_answers(offer)
        return taking if _is_better(taking[0], declining[0]) else declining

    def best_turn(self) -> float:
        """Return the best mean turn in the long run, once entered. Six 1s count as points only."""
        return long_run(self.rules).mean_turn

    def fair_head_start(self) -> int:
        """Return the starting score for the second of two players that makes the game most even."""
        edges: dict[int, float] = {}
        for score in range(0, self.rules.target, STEP):
            edges[score] = self.win_probability(0, score) - 0.5
            # A larger start only widens the gap, and each estimate takes time to work out.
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

    def _after_answers(self, offer: Offer) -> list[tuple[float, ...]]:
        """Return everyone's chance after declining an offer, and after taking over."""
        if not self.rules.take_over:
            raise InputError("These rules have no offers: solve rules with take_over=True.")
        if offer.rules != self.rules:
            raise InputError("This offer is under other rules than the solution.")
        scores = self._steps((offer.score, *offer.opponent_scores))
        busts = offer.busts, *offer.opponent_busts
        answers: list[tuple[float, ...]] = []
        for stake, dice in ((0, self.rules.dice), (offer.points // STEP, offer.dice_left)):
            if self.exact and len(scores) == 2:
                chance = throw_value(self._values, scores[0], scores[1], stake, dice)
                answers.append((chance, 1 - chance))
            else:
                base = estimates.base_of(self._model, stake)
                throwing, _ = self._cached_turn(scores, busts, True, base, False)
                answers.append(tuple(throwing[stake - base, dice - 1].clip(0, 1).tolist()))
        return answers

    def _throw_or_stop(self, view: View, dice_left: int) -> list[float]:
        """Return the chances on throwing and on stopping, with the view's turn points kept."""
        self._steps((view.score, *view.opponent_scores))
        return self._values_of(view, [(view.turn_points, dice_left)], exact_final_round=True)

    def _values_of(self, view: View, choices: Choices, exact_final_round: bool) -> list[float]:
        """Return two values for each choice: the mover's chance on throwing, and on stopping.

        Without `exact_final_round`, estimates are used in a final round too, which is quicker.
        """
        if not self.exact or len(view.opponent_scores) != 1:
            return self._estimated_values_of(view, choices, exact_final_round)
        score = view.score // STEP
        rival = view.opponent_scores[0] // STEP
        values = []
        for points, dice_left in choices:
            stake = points // STEP
            values.append(throw_value(self._values, score, rival, stake, dice_left))
            values.append(stop_value(self._values, score, rival, stake, dice_left))
        return values

    def _estimated_values_of(
        self, view: View, choices: Choices, exact_final_round: bool
    ) -> list[float]:
        """Return the mover's chance on throwing and on stopping for each choice, by the estimates.

        This is for more than two players, and for rules that have no exact solution.
        """
        model = self._model
        score = view.score // STEP
        stake = view.turn_points // STEP
        scores = score, *(opponent // STEP for opponent in view.opponent_scores)
        busts = view.busts, *view.opponent_busts
        totals = [score + points // STEP for points, _ in choices]
        can_be_exact = exact_final_round and not self.rules.take_over
        is_final = can_be_exact and max((*scores, *totals)) >= model.target
        values = []
        for points, dice_left in choices:
            reached = points // STEP
            if is_final:
                base = estimates.base_of(model, reached)
            else:
                base = estimates.base_of(model, stake)
                reached = min(reached, stake + model.reach)
            throwing, stopping = self._cached_turn(scores, busts, view.entered, base, is_final)
            place = reached - base, dice_left - 1, 0
            values.append(min(float(throwing[place]), 1.0))
            values.append(min(float(stopping[place]), 1.0))
        return values

    def _work_out_turn(
        self, scores: Steps, busts: Steps, entered: bool, base: int, is_final: bool
    ) -> tuple[Array, Array]:
        """Return the chances on throwing and on stopping, each as `[level, dice, player]`.

        With `is_final`, a final round is worked out exactly.
        """
        model = self._plain_model
        table = table_of(model, scores, busts)
        horizon = estimates.horizon_of(model, table, entered, base)
        if is_final:
            horizon += 6 * model.usual_turn
        endings = estimated_endings(model, table, entered, base, horizon)
        if is_final:
            make_exact(self.rules, model, table, entered, base, endings)
        throwing, stopping = work_back(self.rules, endings)
        return throwing[..., 0], stopping[..., 0]

    @cached_property
    def _model(self) -> estimates.Model:
        """Return the figures and tables from which chances are estimated under these rules."""
        return model_of(self.rules, self._arrays)

    @cached_property
    def _plain_model(self) -> estimates.Model:
        """Return the model with memoryviews for its arrays, which plain Python reads faster."""
        return estimates.Model._make(getattr(field, "data", field) for field in self._model)

    def _steps(self, scores: Iterable[int]) -> Steps:
        """Return the scores in steps. Raise `InputError` if no turn can start with them."""
        scores = tuple(scores)
        target = self.rules.target
        if not 2 <= len(scores) <= MAX_PLAYERS:
            raise InputError(f"A table seats 2 to {MAX_PLAYERS} players, not {len(scores)}.")
        if any(not isinstance(score, Real) or float(score) < 0 or score % STEP for score in scores):
            raise InputError(f"Scores are multiples of {STEP} from 0 up.")
        if reaches_target(self.rules, scores[0]):
            raise InputError(f"A player who has reached {target:,} takes no more turns.")
        if is_last_turn(self.rules, max(scores)) and not self.rules.final_round:
            raise InputError(f"An opponent has reached {target:,}, and there is no final round.")
        return tuple(int(score) // STEP for score in scores)


def _is_better(taking: float, declining: float) -> bool:
    """Whether taking over is the better answer. In a tie, the offer is declined."""
    return taking > declining * estimates.TIE_FACTOR
