"""Luck and mistakes in played two-player games.

A throw's luck is the value after it, with the best reply, less the value before it. Its mean is
zero whatever the players do. A move's cost is the best move's value less the chosen one's.
"""

import numpy as np

from arena.game.moves import FORFEIT
from arena.game.records import Trace
from arena.game.rules import Rules
from arena.game.tables import Array, sheet_of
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


def judge(solution: Solution, trace: Trace) -> tuple[Array, Array]:
    """A `VERDICT` for each throw, and `[luck, cost or costliest move; game; seat]`."""
    verdicts, sums = np.empty(len(trace.events), VERDICT), np.zeros((3, len(trace.games), 2))
    kernels.judge(solution._arrays, sheet_of(solution.rules), trace.events, verdicts, sums)
    return verdicts, sums


def blame(rules: Rules, events: Array, verdicts: Array) -> Array:
    """`[mistake, kind]`: the cost of some mistakes, split among `KINDS`.

    The endgame begins when the opponent's score, or mine with the best keep, is within a tenth
    of the target.
    """
    move = events["move"]
    most = sheet_of(rules)[0]["keep_points"][events["throw"], 0]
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
