"""Luck and mistakes in played games.

A throw's luck is the value after it, with the best reply, less the value before it. Its mean is
zero whatever the players do. A move's cost is the best move's value less the chosen one's.
"""

from typing import Any, NamedTuple

import numpy as np

from arena.game.compiled import compiled
from arena.game.moves import FORFEIT
from arena.game.packed import Array, packed_rules
from arena.game.positions import positions_in
from arena.game.records import Trace
from arena.game.rules import STEP, Rules
from arena.solver import kernels
from arena.solver.solution import Solution

VERDICT = np.dtype(
    [
        ("before", "f8"),  # The mover's chance before the throw.
        ("value", "f8"),  # The mover's chance after the move.
        ("cost", "f8"),
        ("keep_cost", "f8"),  # The part of the cost that lies in the choice of dice.
        ("best_move", "u1"),
    ],
    align=True,
)

NOTICEABLE = 1e-6
"""A smaller cost is within the table's rounding, and is no mistake."""

KINDS = (
    "kept the wrong dice",
    "banked too early",
    "threw too long",
    "void stops",
    "the endgame",
    "forfeits",
)
WRONG_DICE, TOO_EARLY, TOO_LONG, VOID_STOP, ENDGAME, FORFEITED = range(len(KINDS))


class Judgement(NamedTuple):
    """The sums are `[game, seat]`."""

    verdicts: Array
    """A `VERDICT` for each throw."""
    luck: Array
    """From everyone's throws."""
    costs: Array
    worst: Array
    """The cost of the costliest move."""
    chances: Array | None
    """`[throw, seat]`, after the move. Of two players, the verdict's `value` says it all."""

    def chances_after(self, at: int, seat: int) -> list[float]:
        """By seat, after a throw of this seat."""
        if self.chances is not None:
            return [float(chance) for chance in self.chances[at]]
        value = float(self.verdicts["value"][at])
        return [1 - value, value] if seat else [value, 1 - value]


def is_estimated(solution: Solution, players: int) -> bool:
    """Whether games at this table are judged by estimates."""
    return players > 2 or not solution.exact


def judge(solution: Solution, trace: Trace) -> Judgement:
    rules, events, players = solution.rules, trace.events, int(trace.games["players"][0])
    verdicts, sums = np.empty(len(events), VERDICT), np.zeros((3, len(trace.games), players))
    if not is_estimated(solution, players):
        kernels.judge(solution._arrays, packed_rules(rules), events, verdicts, sums)
        return Judgement(verdicts, sums[0] - sums[0, :, ::-1], sums[1], sums[2], None)
    from arena.solver.prices import price  # It imports Numba.

    positions, chances = positions_in(trace, out=-STEP), np.empty((len(events), players))
    moves = np.ascontiguousarray(events["move"])
    prices = price(rules, solution._model, positions, moves, players - 1, np.float32)
    _add_up(events, prices, verdicts, sums, chances)
    return Judgement(verdicts, sums[0], sums[1], sums[2], chances)


@compiled
def _add_up(events: Array, prices: Any, verdicts: Array, sums: Array, chances: Array) -> None:
    """The prices leave out the player before the mover, who has what the others have not."""
    players = sums.shape[2]
    for at in range(len(events)):
        event, verdict = events[at], verdicts[at]
        game, seat, forfeits = event.game, int(event.seat), event.move == FORFEIT
        verdict.before, verdict.best_move = prices.before[at, 0], prices.best_move[at]
        verdict.value = 0.0 if forfeits else prices.after[at, 0]
        verdict.cost = prices.best[at] - verdict.value
        verdict.keep_cost = prices.best[at] - prices.with_keep[at]
        sums[1, game, seat] += verdict.cost
        if not forfeits:
            sums[2, game, seat] = max(sums[2, game, seat], verdict.cost)
        last, rest = (seat + players - 1) % players, max(1 - prices.after[at, 0], 1e-9)
        chances[at, last] = 1.0
        for player in range(players - 1):
            other = (seat + player) % players
            luck = prices.thrown[at, player] - prices.before[at, player]
            sums[0, game, other] += luck
            sums[0, game, last] -= luck
            chance = prices.after[at, player]
            chances[at, other] = chance * (player > 0) / rest if forfeits else chance
            chances[at, last] -= chances[at, other]


def costs_by_kind(rules: Rules, events: Array, verdicts: Array) -> Array:
    """`[mistake, kind]`: the cost of some mistakes, split among `KINDS`.

    The endgame begins when an opponent's score, or mine with the best keep, is within a tenth
    of the target.
    """
    move = events["move"]
    most = packed_rules(rules)[0]["keep_points"][0, events["throw"]]
    reach = np.maximum(events["rival"], events["score"] + events["turn_points"] + most)
    stopped = move % 2 == 1
    kind = np.select(
        [move == FORFEIT, stopped & (events["banked"] == 0), reach >= 0.9 * rules.target, stopped],
        [FORFEITED, VOID_STOP, ENDGAME, TOO_EARLY],
        TOO_LONG,
    )
    costs = np.zeros((len(events), len(KINDS)))
    costs[:, WRONG_DICE] = verdicts["keep_cost"] * np.isin(kind, (TOO_EARLY, TOO_LONG))
    costs[np.arange(len(events)), kind] = verdicts["cost"] - costs[:, WRONG_DICE]
    return costs
