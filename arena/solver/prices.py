"""Pricing throws and moves by estimated chances, many positions at a time."""

from typing import Any, NamedTuple

import numpy as np

from arena.game.compiled import compiled, inlined
from arena.game.moves import ENTERED, GAME, SCORE, THROW, TURN_POINTS, WINNING_THROW
from arena.game.packed import Array, packed_rules
from arena.game.rules import STEP, Rules
from arena.solver import estimates
from arena.solver.estimates import Model, Seated
from arena.solver.lanes import (
    BUST_LEVEL,
    VOID_LEVEL,
    Scratch,
    Throws,
    fill_endings,
    new_scratch,
    new_table,
    seat_players,
    throws_of,
    work_back,
)
from arena.solver.vectors import lanes_of


class Prices(NamedTuple):
    """For each position. The first three are `[position, player]`, counted from the mover."""

    before: Array
    """The chances before the throw."""
    thrown: Array
    """After it, with the reply that `before` counts on. So the difference averages zero."""
    after: Array
    """After the move that was made."""
    best: Array
    """The mover's chance after the best move."""
    with_keep: Array
    """The same, if the dice that were kept are a given."""
    best_move: Array


def price(
    rules: Rules, model: Model, positions: Array, moves: Array, players: int, kind: type
) -> Prices:
    """Judge the moves made at the referee's positions, for the first few players.

    `kind` is the type of float to work in. The throws of a turn must be next to each other.
    """
    size, seats = positions.shape[1], (len(positions) - SCORE) // 2
    starts, (horizons, hashes) = np.empty(size + 1, np.int64), np.empty((2, size), np.int64)
    turns = _list_turns(model, positions, new_table(seats), starts, horizons, hashes)
    horizons = horizons[:turns]
    levels = int(horizons.max(initial=0)) + model.reach + 1
    scratch = new_scratch(seats, players, levels, rules.dice, kind)
    before, thrown, after = np.empty((3, size, players))
    found = Prices(before, thrown, after, np.empty(size), np.empty(size), np.empty(size, np.uint8))
    throws = throws_of(rules, players, kind)
    packed = packed_rules(rules)
    order = np.lexsort((hashes[:turns], horizons))
    _price(model, throws, packed, positions, moves, starts, order, scratch, found)
    return found


@compiled
def _list_turns(
    model: Model, positions: Array, table: Seated, starts: Array, horizons: Array, hashes: Array
) -> int:
    turns, last_base = 0, -1
    for at in range(positions.shape[1]):
        entered, base = seat_players(model, positions, at, table)
        goes_on = base == last_base and positions[GAME, at] == positions[GAME, at - 1]
        if not (goes_on and positions[TURN_POINTS, at]):
            starts[turns], horizons[turns] = at, estimates.horizon_of(model, table, entered, base)
            hashes[turns] = base
            for score in table.scores:
                hashes[turns] = 1009 * hashes[turns] + score
            turns, last_base = turns + 1, base
    starts[turns] = positions.shape[1]
    return turns


@compiled
def _price(
    model: Model,
    throws: Throws,
    packed: Array,
    positions: Array,
    moves: Array,
    starts: Array,
    order: Array,
    scratch: Scratch,
    found: Prices,
) -> None:
    """Turns that begin alike, as many do early in a game, are in a row and share a lane."""
    first = 0
    while first < len(order):
        stop, lane = first + 1, 0
        while stop < len(order):
            is_new = not _begin_alike(
                model, positions, starts[order[stop - 1]], starts[order[stop]]
            )
            if is_new and lane + 1 == lanes_of(scratch.worth):
                break
            stop, lane = stop + 1, lane + is_new
        top: Any = np.int64(0)  # With a plain 0, what takes it would be compiled twice.
        furthest = lane
        for place in range(stop - 1, first - 1, -1):  # The last has the furthest horizon.
            at = starts[order[place]]
            if place == first or not _begin_alike(model, positions, starts[order[place - 1]], at):
                top, lane = fill_endings(model, positions, at, lane, top, scratch), lane - 1
        work_back(throws, scratch.horizons[furthest], top, scratch)
        for place in range(first, stop):
            turn = order[place]
            lane += place == first or not _begin_alike(
                model, positions, starts[order[place - 1]], starts[turn]
            )
            for at in range(starts[turn], starts[turn + 1]):
                _read(model, throws, packed[0], positions, moves[at], at, lane, scratch, found)
        first = stop


@inlined
def _begin_alike(model: Model, positions: Array, one: int, other: int) -> bool:
    """Busts count only under a penalty."""
    stakes = positions[TURN_POINTS, one] // STEP, positions[TURN_POINTS, other] // STEP
    is_alike = estimates.base_of(model, stakes[0]) == estimates.base_of(model, stakes[1])
    is_alike &= positions[ENTERED, one] == positions[ENTERED, other]
    for row in range(SCORE, len(positions), 1 if model.penalty else 2):
        is_alike &= positions[row, one] == positions[row, other]
    return bool(is_alike)


@compiled
def _read(
    model: Model,
    odds: Throws,
    rules: Any,
    positions: Array,
    move: int,
    at: int,
    lane: int,
    s: Scratch,
    found: Prices,
) -> None:
    """Price one position of the turn in this lane."""
    throw, stake, dice = positions[THROW, at], positions[TURN_POINTS, at] // STEP, model.dice
    level, row, lanes = stake - estimates.base_of(model, stake), len(s.means), lanes_of(s.worth)
    reply, made, made_stop, best, best_rank = -1, -1, 0, 0.0, -1.0
    found.best_move[at], found.with_keep[at] = move, 0.0
    for keep in range(rules.keep_count[throw] if move != WINNING_THROW else 0):
        reached = level + min(rules.keep_points[keep, throw] // STEP, model.reach)
        size = rules.keep_dice_left[keep, throw] - 1
        place = reached * row + size * lanes + lane
        stop = reached if odds.may_stop[size] else VOID_LEVEL
        for stops in range(2):
            value = float(s.stops[0, stop, lane] if stops else s.throws[place])
            rank = estimates.rank_of(value, stops == 1)
            if rank > best_rank * estimates.TIE_FACTOR:
                best_rank, found.best_move[at] = rank, 2 * keep + stops
        best = max(best, s.worth[place])
        if odds.useful[throw, keep] and (reply < 0 or s.worth[place] > s.worth[reply]):
            reply = place
        if keep == move // 2:
            made, made_stop, found.with_keep[at] = place, stop, s.worth[place]
    for player in range(len(s.stops)):
        first = player * dice * lanes
        found.before[at, player] = s.throws[first + level * row + odds.sizes[throw] * lanes + lane]
        ended = 1.0 * (player == 0) if move == WINNING_THROW else s.stops[player, BUST_LEVEL, lane]
        found.thrown[at, player] = ended if reply < 0 else s.worth[first + reply]
        if made >= 0:
            ended = s.stops[player, made_stop, lane] if move % 2 else s.throws[first + made]
        found.after[at, player] = ended
    if reply < 0:
        best = found.with_keep[at] = found.after[at, 0]
    found.best[at] = best
