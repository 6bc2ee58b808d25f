"""`Optimal`'s moves by estimated chances, for many games at once.

A turn's values follow from the scores at its start, so they are worked out once and kept for its
later decisions.
"""

from typing import Any, NamedTuple

import numpy as np

from arena.game.compiled import compiled, inlined
from arena.game.moves import ENTERED, GAME, THROW, TURN_POINTS
from arena.game.packed import Array, packed_rules
from arena.game.rules import STEP, Rules
from arena.solver import estimates
from arena.solver.estimates import Model
from arena.solver.lanes import (
    VOID_LEVEL,
    Scratch,
    Throws,
    fill_endings,
    new_scratch,
    seat_players,
    throws_of,
    work_back,
)
from arena.solver.vectors import lanes_of

_SLOTS = 1024
"""A game has the one that its number gives. Games that share a slot work out more turns."""


class _Turns(NamedTuple):
    """The latest turn of each slot."""

    starts: Array
    """The rows of its positions from `ENTERED` on, and then its base plus one."""
    stops: Array
    """`[slot, level]`, with the void stop last."""
    throws: Array
    """`[slot, level, dice]`."""


class BestMoves:
    def __init__(self, rules: Rules, model: Model, players: int) -> None:
        self._rules, self._model, self._players = rules, model, players
        self._given = throws_of(rules, 1, np.float64), packed_rules(rules)
        levels = estimates.span_of(model) + model.reach
        self._turns = _Turns(
            np.zeros((_SLOTS, 2 * players + 2), np.int32),
            np.empty((_SLOTS, levels + 1)),
            np.empty((_SLOTS, levels, rules.dice)),
        )
        self._scratch = new_scratch(players, 1, 0, rules.dice, np.float64)

    def __call__(self, positions: Array, moves: Array) -> None:
        """Write a move for each of the referee's positions."""
        room = np.empty(len(moves), np.int64)
        while levels := _decide(
            self._model, *self._given, positions, moves, room, self._scratch, self._turns
        ):
            self._scratch = new_scratch(self._players, 1, 2 * levels, self._rules.dice, np.float64)


@compiled
def _decide(
    model: Model,
    odds: Throws,
    packed: Array,
    positions: Array,
    moves: Array,
    new: Array,
    s: Scratch,
    turns: _Turns,
) -> int:
    """Returns 0; or, if the scratch is too small, the levels that it needs."""
    size, waiting = len(moves), 0
    for at in range(size):
        slot = positions[GAME, at] % _SLOTS
        entered, base = seat_players(model, positions, at, s.table)
        is_known = turns.starts[slot, -1] == base + 1
        for row in range(ENTERED, len(positions)):
            is_known &= turns.starts[slot, row - ENTERED] == positions[row, at]
        if is_known:
            moves[at] = _best(model, odds, packed[0], positions, at, turns)
            continue
        horizon = estimates.horizon_of(model, s.table, entered, base)
        if horizon + model.reach + 3 > s.stops.shape[1]:
            return horizon + model.reach + 1
        new[waiting], waiting = horizon * size + at, waiting + 1
    _sort(new, waiting)
    for first in range(0, waiting, lanes_of(s.worth)):
        lanes = min(lanes_of(s.worth), waiting - first)
        top: Any = np.int64(0)
        for lane in range(lanes - 1, -1, -1):  # The last has the furthest horizon.
            top = fill_endings(model, positions, new[first + lane] % size, lane, top, s)
        work_back(odds, s.horizons[lanes - 1], top, s)
        for lane in range(lanes):
            at = new[first + lane] % size
            _keep(model, positions, at, lane, s, turns)
            moves[at] = _best(model, odds, packed[0], positions, at, turns)
    return 0


@inlined
def _sort(values: Array, size: int) -> None:
    """Shell's method, since NumPy's own needs to allocate."""
    gap = size
    while gap > 1:
        gap = gap // 3 + 1
        for start in range(gap, size):
            value, at = values[start], start
            while at >= gap and values[at - gap] > value:
                values[at], at = values[at - gap], at - gap
            values[at] = value


@inlined
def _keep(model: Model, positions: Array, at: int, lane: int, s: Scratch, turns: _Turns) -> None:
    slot, lanes = positions[GAME, at] % _SLOTS, lanes_of(s.worth)
    for row in range(ENTERED, len(positions)):
        turns.starts[slot, row - ENTERED] = positions[row, at]
    turns.starts[slot, -1] = estimates.base_of(model, positions[TURN_POINTS, at] // STEP) + 1
    turns.stops[slot, VOID_LEVEL] = s.stops[0, VOID_LEVEL, lane]
    for level in range(turns.throws.shape[1]):
        turns.stops[slot, level] = s.stops[0, level, lane]
        for size in range(model.dice):
            turns.throws[slot, level, size] = s.throws[(level * model.dice + size) * lanes + lane]


@inlined
def _best(model: Model, odds: Throws, rules: Any, positions: Array, at: int, turns: _Turns) -> int:
    slot, throw = positions[GAME, at] % _SLOTS, positions[THROW, at]
    stake, best, best_rank = positions[TURN_POINTS, at] // STEP, 0, -1.0
    for keep in range(rules.keep_count[throw]):
        gain = min(rules.keep_points[keep, throw] // STEP, model.reach)
        level, size = (
            stake - estimates.base_of(model, stake) + gain,
            rules.keep_dice_left[keep, throw] - 1,
        )
        stopping = turns.stops[slot, level if odds.may_stop[size] else VOID_LEVEL]
        for stops in range(2):
            rank = estimates.rank_of(
                stopping if stops else turns.throws[slot, level, size], stops == 1
            )
            if rank > best_rank * estimates.TIE_FACTOR:
                best_rank, best = rank, 2 * keep + stops
    return best
