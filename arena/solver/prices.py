"""This module prices throws and moves by estimated chances, many positions at a time."""

from typing import Any, NamedTuple

import numpy as np

from arena.game.compiled import compiled, inlined
from arena.game.moves import (
    BUST,
    DECLINE,
    ENTERED,
    GAME,
    SCORE,
    TAKE_OVER,
    THROW,
    TURN_POINTS,
    WINNING_THROW,
    is_offer,
)
from arena.game.packed import Array, packed_rules
from arena.game.rules import STEP, Rules
from arena.solver import estimates
from arena.solver.estimates import Model, Seated
from arena.solver.lanes import (
    BUST_LEVEL,
    Scratch,
    ThrowOdds,
    fill_endings,
    first_throws,
    new_scratch,
    new_table,
    seat_players,
    stop_row,
    throw_odds,
    work_back,
)
from arena.solver.vectors import lanes_of


class Prices(NamedTuple):
    """Prices are the chances around the throw and the move at each of some positions.

    The first three arrays are `[position, player]`, with the players counted from the mover.
    """

    before: Array
    """These are the chances before the throw."""
    thrown: Array
    """These are the chances after the throw, with the reply that `before` counts on. So the
    difference between the two averages zero."""
    after: Array
    """These are the chances after the move that was made."""
    best: Array
    """This is the mover's chance after the best move."""
    with_keep: Array
    """This is the mover's chance after the best move that keeps the dice that were kept."""
    best_move: Array


def price(
    rules: Rules, model: Model, positions: Array, moves: Array, players: int, float_type: type
) -> Prices:
    """Price the moves made at the referee's positions, for the first `players` from the mover.

    `float_type` is the type to work in. The throws of a turn must be next to each other. An offer
    is priced as a throw that brings no luck.
    """
    if rules.take_over:
        return _price_with_offers(rules, model, positions, moves, players, float_type)
    return _price_throws(rules, model, positions, moves, players, float_type)


def _price_with_offers(
    rules: Rules, model: Model, positions: Array, moves: Array, players: int, float_type: type
) -> Prices:
    """Do the work of `price` where some positions are offers.

    Each offer is replaced by two first throws, as after declining and as after taking over. What
    those show does not matter: the chances before them are the values of the two answers.
    """
    offers = np.flatnonzero(is_offer(positions[THROW]))
    after_declining, after_taking = first_throws(rules, positions[:, offers])
    # The throw after declining has nothing at stake, so `_list_turns` begins a new turn there.
    throws = np.insert(positions, offers, after_declining, axis=1)
    is_original = np.insert(np.ones(len(moves), dtype=bool), offers, False)
    declining_at = np.flatnonzero(~is_original)
    throws[:, declining_at + 1] = after_taking
    throw_moves = np.insert(moves, offers, BUST)
    throw_moves[declining_at + 1] = BUST
    priced = _price_throws(rules, model, throws, throw_moves, players, float_type)

    prices = Prices(*(array[is_original] for array in priced))
    declining = priced.before[declining_at]
    taking = priced.before[declining_at + 1]
    should_take = taking[:, 0] > declining[:, 0]
    best = np.where(should_take[:, None], taking, declining)
    prices.before[offers] = prices.thrown[offers] = best
    prices.after[offers] = np.where((moves[offers] == TAKE_OVER)[:, None], taking, declining)
    prices.best[offers] = prices.with_keep[offers] = best[:, 0]
    prices.best_move[offers] = np.where(should_take, TAKE_OVER, DECLINE)
    return prices


def _price_throws(
    rules: Rules, model: Model, positions: Array, moves: Array, players: int, float_type: type
) -> Prices:
    """Do the work of `price` where no position is an offer."""
    size = positions.shape[1]
    seats = (len(positions) - SCORE) // 2
    starts = np.empty(size + 1, np.int64)
    horizons, hashes = np.empty((2, size), np.int64)
    turns = _list_turns(model, positions, new_table(seats), starts, horizons, hashes)
    horizons = horizons[:turns]
    order = np.lexsort((hashes[:turns], horizons))

    levels = int(horizons.max(initial=0)) + model.reach + 1
    scratch = new_scratch(rules, seats, players, levels, float_type)
    before, thrown, after = np.empty((3, size, players))
    prices = Prices(before, thrown, after, np.empty(size), np.empty(size), np.empty(size, np.uint8))
    odds = throw_odds(rules, players, float_type)
    _price_turns(model, odds, packed_rules(rules), positions, moves, starts, order, scratch, prices)
    return prices


@compiled
def _list_turns(
    model: Model, positions: Array, table: Seated, starts: Array, horizons: Array, hashes: Array
) -> int:
    """Fill in each turn's first position, its horizon and a hash of its scores and base.

    A turn that reaches a new base counts as a new turn. The number of turns is returned, and
    `starts` gets one more entry, where the last turn ends.
    """
    turns = 0
    last_base = -1
    for at in range(positions.shape[1]):
        entered, base = seat_players(model, positions, at, table)
        may_go_on = base == last_base and positions[GAME, at] == positions[GAME, at - 1]
        if may_go_on and positions[TURN_POINTS, at] != 0:
            continue
        starts[turns] = at
        horizons[turns] = estimates.horizon_of(model, table, entered, base)
        hashes[turns] = base
        for score in table.scores:
            hashes[turns] = 1009 * hashes[turns] + score
        turns += 1
        last_base = base
    starts[turns] = positions.shape[1]
    return turns


@compiled
def _price_turns(
    model: Model,
    odds: ThrowOdds,
    packed: Array,
    positions: Array,
    moves: Array,
    starts: Array,
    order: Array,
    scratch: Scratch,
    prices: Prices,
) -> None:
    """Fill in the prices, working out the turns in this `order`, as many at once as there is room.

    Turns that begin alike, as many do early in a game, are in a row and share a lane.
    """
    first = 0
    while first < len(order):
        # Take the turns from `first` up to `end`, which fill the lanes up to `last_lane`.
        end = first + 1
        last_lane = 0
        while end < len(order):
            if not _begin_alike(model, positions, starts[order[end - 1]], starts[order[end]]):
                if last_lane + 1 == lanes_of(scratch.worth):
                    break
                last_lane += 1
            end += 1

        # Fill the lanes from the last, which has the furthest horizon.
        top: Any = np.int64(0)  # With a plain 0, `fill_endings` would be compiled twice.
        lane = last_lane
        for place in range(end - 1, first - 1, -1):
            at = starts[order[place]]
            if place == first or not _begin_alike(model, positions, starts[order[place - 1]], at):
                top = fill_endings(model, positions, at, lane, top, scratch)
                lane -= 1
        work_back(odds, scratch.horizons[last_lane], top, scratch)

        # Go through the lanes again from the first, and price each turn's positions.
        for place in range(first, end):
            turn = order[place]
            previous = order[place - 1]
            if place == first or not _begin_alike(model, positions, starts[previous], starts[turn]):
                lane += 1
            for at in range(starts[turn], starts[turn + 1]):
                move = moves[at]
                _price_position(model, odds, packed[0], positions, move, at, lane, scratch, prices)
        first = end


@inlined
def _begin_alike(model: Model, positions: Array, one: int, other: int) -> bool:
    """Whether the turns at two positions have the same values. Busts count only under a penalty."""
    one_base = estimates.base_of(model, positions[TURN_POINTS, one] // STEP)
    other_base = estimates.base_of(model, positions[TURN_POINTS, other] // STEP)
    is_alike = one_base == other_base
    is_alike &= positions[ENTERED, one] == positions[ENTERED, other]
    stride = 1 if model.penalty else 2  # The rows are each player's score and busts in turn.
    for row in range(SCORE, len(positions), stride):
        is_alike &= positions[row, one] == positions[row, other]
    return bool(is_alike)


@compiled
def _price_position(
    model: Model,
    odds: ThrowOdds,
    rules: Any,
    positions: Array,
    move: int,
    at: int,
    lane: int,
    scratch: Scratch,
    prices: Prices,
) -> None:
    """Fill in `prices` for the throw and the move at the position `at`.

    Its turn must have been worked out in this `lane` of `scratch`.
    """
    throw = positions[THROW, at]
    stake = positions[TURN_POINTS, at] // STEP
    level = stake - estimates.base_of(model, stake)
    level_size = len(scratch.means)
    lanes = lanes_of(scratch.worth)

    # These become the places in the scratch of the best useful keep and of the keep that was made.
    reply = made = -1
    made_stop = 0
    best = 0.0
    best_rank = -1.0
    prices.best_move[at] = move
    prices.with_keep[at] = 0.0
    keeps = 0 if move == WINNING_THROW else rules.keep_count[throw]
    for keep in range(keeps):
        reached = level + min(rules.keep_points[keep, throw] // STEP, model.reach)
        size = rules.keep_dice_left[keep, throw] - 1
        place = reached * level_size + size * lanes + lane
        stop = stop_row(odds, reached, size)
        for stops in range(2):
            value = float(scratch.stops[0, stop, lane] if stops else scratch.throws[place])
            rank = estimates.rank_of(value, stops == 1)
            if rank > best_rank * estimates.TIE_FACTOR:
                best_rank = rank
                prices.best_move[at] = 2 * keep + stops
        worth = scratch.worth[place]
        best = max(best, worth)
        if odds.useful[throw, keep] and (reply < 0 or worth > scratch.worth[reply]):
            reply = place
        if keep == move // 2:
            made = place
            made_stop = stop
            prices.with_keep[at] = worth

    before = level * level_size + odds.sizes[throw] * lanes + lane
    for player in range(len(scratch.stops)):
        offset = player * model.dice * lanes
        prices.before[at, player] = scratch.throws[offset + before]
        if move == WINNING_THROW:
            without_keep = 1.0 if player == 0 else 0.0
        else:
            without_keep = scratch.stops[player, BUST_LEVEL, lane]
        prices.thrown[at, player] = without_keep if reply < 0 else scratch.worth[offset + reply]
        if made < 0:
            prices.after[at, player] = without_keep
        elif move % 2:
            prices.after[at, player] = scratch.stops[player, made_stop, lane]
        else:
            prices.after[at, player] = scratch.throws[offset + made]
    if reply < 0:  # The throw left no choice, so the move cost nothing.
        best = prices.with_keep[at] = prices.after[at, 0]
    prices.best[at] = best
