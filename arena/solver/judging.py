"""This module measures the luck and the mistakes in games that were played.

A throw's luck is the value after it, with the best reply, less the value before it. Its mean is
zero whatever the players do. A move's cost is the best move's value less the chosen one's.
The answer to an offer is a move too, and the next throw's luck is counted from what was chosen.
"""

from typing import Any, NamedTuple

import numpy as np

from arena.game.compiled import compiled
from arena.game.moves import DECLINE, FORFEIT, TAKE_OVER, is_offer
from arena.game.packed import Array, packed_rules
from arena.game.positions import positions_in
from arena.game.records import Trace
from arena.game.rules import STEP, Rules
from arena.solver import kernels
from arena.solver.solution import Solution
from arena.solver.values import COSTS, LUCK, WORST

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
    "declined good offers",
    "took over bad offers",
    "forfeits",
)
WRONG_DICE, TOO_EARLY, TOO_LONG, VOID_STOP, ENDGAME, DECLINED, TOOK_OVER, FORFEITED = range(
    len(KINDS)
)


class Judgement(NamedTuple):
    """A judgement holds the luck and the mistakes of some games."""

    verdicts: Array
    """There is a `VERDICT` for each throw and each offer."""
    luck: Array
    """`luck[game, seat]` is what everyone's throws added to the seat's chance."""
    costs: Array
    """`costs[game, seat]` is what all the seat's moves cost it."""
    worst: Array
    """`worst[game, seat]` is the cost of the seat's costliest move."""
    chances: Array | None
    """`chances[throw, seat]` is the chance after the move. It is None for exact two-player games,
    where the verdict's `value` says it all."""

    def chances_after(self, at: int, seat: int) -> list[float]:
        """Return each seat's chance after the throw with the number `at`, which `seat` made."""
        if self.chances is not None:
            return [float(chance) for chance in self.chances[at]]
        value = float(self.verdicts["value"][at])
        return [1 - value, value] if seat else [value, 1 - value]


def is_estimated(solution: Solution, players: int) -> bool:
    """Whether games at this table are judged by estimates."""
    return players > 2 or not solution.exact


def judge(solution: Solution, trace: Trace) -> Judgement:
    """Judge every throw and move in the games of a trace."""
    rules = solution.rules
    events = trace.events
    players = int(trace.games["players"][0])
    verdicts = np.empty(len(events), VERDICT)
    sums = np.zeros((3, len(trace.games), players))
    if not is_estimated(solution, players):
        kernels.judge(solution._arrays, packed_rules(rules), events, verdicts, sums)
        # One player's good luck is the other's bad luck.
        luck = sums[LUCK] - sums[LUCK, :, ::-1]
        return Judgement(verdicts, luck, sums[COSTS], sums[WORST], None)
    from arena.solver.prices import price  # It imports Numba.

    positions = positions_in(trace, out=-STEP)
    moves = np.ascontiguousarray(events["move"])
    prices = price(rules, solution._model, positions, moves, players - 1, np.float32)
    chances = np.empty((len(events), players))
    _add_up(events, prices, verdicts, sums, chances)
    return Judgement(verdicts, sums[LUCK], sums[COSTS], sums[WORST], chances)


@compiled
def _add_up(events: Array, prices: Any, verdicts: Array, sums: Array, chances: Array) -> None:
    """Fill in the `verdicts`, `sums` and `chances` from the prices of the throws.

    The prices leave out the player before the mover, who has whatever the others have not.
    """
    players = sums.shape[2]
    for at in range(len(events)):
        event = events[at]
        game = event.game
        seat = int(event.seat)
        forfeits = event.move == FORFEIT

        verdict = verdicts[at]
        verdict.before = prices.before[at, 0]
        verdict.best_move = prices.best_move[at]
        verdict.value = 0.0 if forfeits else prices.after[at, 0]
        verdict.cost = prices.best[at] - verdict.value
        verdict.keep_cost = prices.best[at] - prices.with_keep[at]
        sums[COSTS, game, seat] += verdict.cost
        if not forfeits:
            sums[WORST, game, seat] = max(sums[WORST, game, seat], verdict.cost)

        last_seat = (seat + players - 1) % players
        opponents_chance = max(1 - prices.after[at, 0], 1e-9)
        chances[at, last_seat] = 1.0
        for player in range(players - 1):
            players_seat = (seat + player) % players
            luck = prices.thrown[at, player] - prices.before[at, player]
            sums[LUCK, game, players_seat] += luck
            sums[LUCK, game, last_seat] -= luck
            if not forfeits:
                chances[at, players_seat] = prices.after[at, player]
            elif player == 0:
                chances[at, players_seat] = 0.0
            else:  # The opponents share the forfeited chance in proportion to their own.
                chances[at, players_seat] = prices.after[at, player] / opponents_chance
            chances[at, last_seat] -= chances[at, players_seat]


def costs_by_kind(rules: Rules, events: Array, verdicts: Array) -> Array:
    """Split the cost of each of these mistakes among the `KINDS`, as `[mistake, kind]`.

    The endgame begins when an opponent's score, or the mover's with the best keep, is within a
    tenth of the target. A wrong answer to an offer is of its own kind even then.
    """
    move = events["move"]
    throw = np.where(is_offer(events["throw"]), 0, events["throw"])
    best_keep = packed_rules(rules)[0]["keep_points"][0, throw]
    highest = np.maximum(events["rival"], events["score"] + events["turn_points"] + best_keep)
    stopped = move % 2 == 1
    is_void = stopped & (events["banked"] == 0)
    is_endgame = highest >= 0.9 * rules.target
    kind = np.select(
        [move == FORFEIT, move == DECLINE, move == TAKE_OVER, is_void, is_endgame, stopped],
        [FORFEITED, DECLINED, TOOK_OVER, VOID_STOP, ENDGAME, TOO_EARLY],
        default=TOO_LONG,
    )
    costs = np.zeros((len(events), len(KINDS)))
    # Only an ordinary mistake is split into the choice of dice and the choice to stop or throw.
    is_ordinary = np.isin(kind, (TOO_EARLY, TOO_LONG))
    costs[:, WRONG_DICE] = verdicts["keep_cost"] * is_ordinary
    costs[np.arange(len(events)), kind] = verdicts["cost"] - costs[:, WRONG_DICE]
    return costs
