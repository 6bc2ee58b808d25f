"""This module chooses `Optimal`'s moves by estimated chances, for many games at once.

A turn's values follow from the scores at its start, so they are worked out once and kept for its
later decisions.
"""

from typing import Any, NamedTuple

import numpy as np

from arena.game.compiled import compiled, inlined
from arena.game.moves import DECLINE, ENTERED, GAME, TAKE_OVER, THROW, TURN_POINTS, is_offer
from arena.game.packed import Array, packed_rules
from arena.game.rules import STEP, Rules
from arena.solver import estimates
from arena.solver.estimates import Model
from arena.solver.lanes import (
    VOID_LEVEL,
    Scratch,
    ThrowOdds,
    fill_endings,
    first_throws,
    new_scratch,
    seat_players,
    stop_row,
    stops_a_level,
    throw_odds,
    work_back,
)
from arena.solver.vectors import lanes_of

_SLOTS = 1024
"""A game's number decides which of this many slots keeps its turn. Games that share a slot have
their turns worked out more often."""


class _KeptTurns(NamedTuple):
    """These arrays keep the mover's chances in the latest turn of each slot."""

    keys: Array
    """`keys[slot]` says which turn that is. It holds the rows of the turn's positions from
    `ENTERED` on, and then its base plus one."""
    stops: Array
    """`stops[slot, row]` is the chance on stopping, in the row that `stop_row` gives."""
    throws: Array
    """`throws[slot, level, dice]` is the chance on throwing."""


class BestMoves:
    """Calling this writes the move with the best estimated chance for each of many positions."""

    def __init__(self, rules: Rules, model: Model, players: int) -> None:
        self._rules = rules
        self._model = model
        self._players = players
        self._odds = throw_odds(rules, 1, np.float64)
        self._packed = packed_rules(rules)
        levels = estimates.span_of(model) + model.reach
        self._turns = _KeptTurns(
            keys=np.zeros((_SLOTS, 2 * players + 2), np.int32),
            stops=np.empty((_SLOTS, levels * stops_a_level(rules) + 1)),
            throws=np.empty((_SLOTS, levels, rules.dice)),
        )
        self._scratch = self._new_scratch(levels=0)

    def __call__(self, positions: Array, moves: Array) -> None:
        """Write a move for each of the referee's positions."""
        if not (self._rules.take_over and is_offer(positions[THROW].max(initial=0))):
            self._decide_throws(positions, moves)
            return
        offered = is_offer(positions[THROW])
        after_declining, after_taking = first_throws(self._rules, positions[:, offered])
        # Everything is decided in one call, which fills the lanes best.
        throws = np.hstack([positions[:, ~offered], after_declining, after_taking])
        chosen = np.empty(throws.shape[1], np.uint8)
        chances = self._decide_throws(np.ascontiguousarray(throws), chosen)
        decisions = len(moves) - after_taking.shape[1]
        declining, taking = chances[decisions:].reshape(2, -1)
        moves[~offered] = chosen[:decisions]
        moves[offered] = np.where(taking > declining * estimates.TIE_FACTOR, TAKE_OVER, DECLINE)

    def _decide_throws(self, positions: Array, moves: Array) -> Array:
        """Write a move for each of these throws, and return the mover's chance before each."""
        queue = np.empty(len(moves), np.int64)
        chances = np.empty(len(moves))
        while True:
            levels_needed = _decide(
                self._model,
                self._odds,
                self._packed,
                positions,
                moves,
                chances,
                queue,
                self._scratch,
                self._turns,
            )
            if not levels_needed:
                return chances
            self._scratch = self._new_scratch(2 * levels_needed)

    def _new_scratch(self, levels: int) -> Scratch:
        """Make working memory for turns of this many levels, with only the mover's chances."""
        return new_scratch(self._rules, self._players, 1, levels, np.float64)


@compiled
def _decide(
    model: Model,
    odds: ThrowOdds,
    packed: Array,
    positions: Array,
    moves: Array,
    chances: Array,
    queue: Array,
    scratch: Scratch,
    turns: _KeptTurns,
) -> int:
    """Write the best move for each position into `moves`, and return 0.

    `chances` gets the mover's chance before each throw. If the working memory `scratch` is too
    small, stop and return the levels that it needs. `queue` is room for the positions whose turns
    have yet to be worked out.
    """
    size = len(moves)
    waiting = 0
    for at in range(size):
        slot = positions[GAME, at] % _SLOTS
        entered, base = seat_players(model, positions, at, scratch.table)
        is_kept = turns.keys[slot, -1] == base + 1
        for row in range(ENTERED, len(positions)):
            is_kept &= turns.keys[slot, row - ENTERED] == positions[row, at]
        if is_kept:
            moves[at] = _best_move(model, odds, packed[0], positions, at, turns)
            chances[at] = _chance_before(model, odds, positions, at, turns)
            continue
        horizon = estimates.horizon_of(model, scratch.table, entered, base)
        levels = horizon + model.reach + 1
        # The bust and the void stop take two more rows.
        if levels * odds.stops_a_level + 2 > scratch.stops.shape[1]:
            return levels
        queue[waiting] = horizon * size + at  # One number sorts by horizon, and still holds `at`.
        waiting += 1

    _sort(queue, waiting)
    for first in range(0, waiting, lanes_of(scratch.worth)):
        lanes = min(lanes_of(scratch.worth), waiting - first)
        top: Any = np.int64(0)  # With a plain 0, `fill_endings` would be compiled twice.
        for lane in range(lanes - 1, -1, -1):  # The last has the furthest horizon.
            at = queue[first + lane] % size
            top = fill_endings(model, positions, at, lane, top, scratch)
        work_back(odds, scratch.horizons[lanes - 1], top, scratch)
        for lane in range(lanes):
            at = queue[first + lane] % size
            _keep_turn(model, positions, at, lane, scratch, turns)
            moves[at] = _best_move(model, odds, packed[0], positions, at, turns)
            chances[at] = _chance_before(model, odds, positions, at, turns)
    return 0


@inlined
def _sort(values: Array, size: int) -> None:
    """Sort the first `size` values by Shell's method, since NumPy's own sort needs to allocate."""
    gap = size
    while gap > 1:
        gap = gap // 3 + 1
        for start in range(gap, size):
            value = values[start]
            at = start
            while at >= gap and values[at - gap] > value:
                values[at] = values[at - gap]
                at -= gap
            values[at] = value


@inlined
def _keep_turn(
    model: Model, positions: Array, at: int, lane: int, scratch: Scratch, turns: _KeptTurns
) -> None:
    """Keep the chances of a turn that has just been worked out, for its later decisions.

    They are copied from the position's lane of `scratch` to its game's slot in `turns`.
    """
    slot = positions[GAME, at] % _SLOTS
    lanes = lanes_of(scratch.worth)
    for row in range(ENTERED, len(positions)):
        turns.keys[slot, row - ENTERED] = positions[row, at]
    turns.keys[slot, -1] = estimates.base_of(model, positions[TURN_POINTS, at] // STEP) + 1
    turns.stops[slot, VOID_LEVEL] = scratch.stops[0, VOID_LEVEL, lane]
    for row in range(turns.stops.shape[1] - 1):
        turns.stops[slot, row] = scratch.stops[0, row, lane]
    for level in range(turns.throws.shape[1]):
        for size in range(model.dice):
            place = (level * model.dice + size) * lanes + lane
            turns.throws[slot, level, size] = scratch.throws[place]


@inlined
def _chance_before(
    model: Model, odds: ThrowOdds, positions: Array, at: int, turns: _KeptTurns
) -> float:
    """Return the mover's chance before the throw of a position whose turn is kept in its slot."""
    stake = positions[TURN_POINTS, at] // STEP
    level = stake - estimates.base_of(model, stake)
    size = odds.sizes[positions[THROW, at]]
    return float(turns.throws[positions[GAME, at] % _SLOTS, level, size])


@inlined
def _best_move(
    model: Model, odds: ThrowOdds, rules: Any, positions: Array, at: int, turns: _KeptTurns
) -> int:
    """Return the code of the best move at a position whose turn is kept in its slot."""
    slot = positions[GAME, at] % _SLOTS
    throw = positions[THROW, at]
    stake = positions[TURN_POINTS, at] // STEP
    level_before = stake - estimates.base_of(model, stake)
    best_move = 0
    best_rank = -1.0
    for keep in range(rules.keep_count[throw]):
        level = level_before + min(rules.keep_points[keep, throw] // STEP, model.reach)
        size = rules.keep_dice_left[keep, throw] - 1
        stopping = turns.stops[slot, stop_row(odds, level, size)]
        for stops in range(2):
            value = stopping if stops else turns.throws[slot, level, size]
            rank = estimates.rank_of(value, stops == 1)
            if rank > best_rank * estimates.TIE_FACTOR:
                best_rank = rank
                best_move = 2 * keep + stops
    return best_move
