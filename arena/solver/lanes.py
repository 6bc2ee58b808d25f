"""This module works out many turns side by side, in compiled code, for analysis and `Optimal`.

Each turn is one lane of the innermost loops. The values are those of `table_turn`.
"""

from functools import lru_cache
from types import FunctionType
from typing import NamedTuple

import numpy as np

from arena.game.compiled import compiled, inlined
from arena.game.moves import ENTERED, OFFER, SCORE, THROW, TURN_POINTS
from arena.game.packed import Array
from arena.game.rules import STEP, Rules, keeps_of
from arena.game.scoring import MAX_KEEPS, THROW_NUMBER, THROWS
from arena.solver import estimates, offers
from arena.solver.estimates import Model, Seated
from arena.solver.kernels import LANES
from arena.solver.model import useful_choices
from arena.solver.offers import USUAL_DICE_LEFT, OfferScratch
from arena.solver.pairs import aligned, tree_of
from arena.solver.turn import choices_of, may_stop
from arena.solver.vectors import add_scaled, choose, lanes_for, lanes_of

BUST_LEVEL, VOID_LEVEL = -2, -1
"""The bust and the void stop have these rows in `stops`. `stop_row` gives those of the banks."""

_THROW_OF_SIZE = np.array([0, *(THROW_NUMBER[(2,) * size] for size in range(1, 7))])
"""This has some throw for each number of dice."""

# Compiled code may call every function of these modules.
for _module in (estimates, offers):
    for _function in vars(_module).values():
        if isinstance(_function, FunctionType) and _function.__module__ == _module.__name__:
            inlined(_function)


class ThrowOdds(NamedTuple):
    """These arrays say what a throw can bring, in the form that compiled code takes."""

    nodes: Array
    """The nodes are the tree of useful choices, as `_for_each_player` gives it."""
    chances: Array
    """Each node has the chance of the throws whose choices end there."""
    bust: Array
    """`bust[dice]` is the chance of a bust."""
    safe: Array
    """`safe[dice]` is the chance of a throw that neither busts nor wins the game."""
    win: Array
    """`win[0, dice]` is the chance of a winning throw. Opponents use `win[1]`, which is zero."""
    gains: Array
    """`gains[dice]` is the mean steps of a throw that scores."""
    may_stop: Array
    stops_a_level: int
    """A level has this many rows of `stops`: one, or under `take_over` one for each dice left."""
    useful: Array
    """`useful[throw, keep]` says whether the keep is one of the `useful_choices`."""
    sizes: Array
    """`sizes[throw]` is the throw's place on the axis of dice."""


class Scratch(NamedTuple):
    """A scratch is the working memory for a turn in each lane.

    `stops` is `[player, row, lane]`. The rest are flat: `throws` and `worth` are
    `[level, player, dice, lane]`, `means` is one such level, and `best` is `[player, depth, lane]`.
    """

    table: Seated
    chances: Array
    horizons: Array
    stops: Array
    throws: Array
    worth: Array
    best: Array
    means: Array
    offer: OfferScratch


def stops_a_level(rules: Rules) -> int:
    """Return how many different banks there are at one stake."""
    return rules.dice if rules.take_over else 1


def new_scratch(rules: Rules, seats: int, players: int, levels: int, float_type: type) -> Scratch:
    """Make the working memory for turns at a table of `seats`, with room for `levels` stakes.

    It holds the chances of the first `players` only, counted from the mover.
    """
    lanes = lanes_for(np.finfo(float_type).bits)
    dice = rules.dice

    def zeros(rows: int) -> Array:
        return aligned(players * rows * lanes, float_type)

    return Scratch(
        table=new_table(seats),
        chances=np.zeros(seats),
        horizons=np.zeros(lanes, np.int32),
        stops=zeros(levels * stops_a_level(rules) + 2).reshape(players, -1, lanes),
        throws=zeros(levels * dice),
        worth=zeros(levels * dice),
        best=zeros(MAX_KEEPS + 1),
        means=zeros(dice),
        offer=offers.new_scratch(new_table(seats), dice, np.zeros),
    )


def new_table(seats: int) -> Seated:
    """Make an empty table, for `seat_players` to fill in."""
    scores, busts = np.zeros((2, seats), np.int64)
    worths, against, squares = np.zeros((3, seats))
    return Seated(scores, busts, worths, against, squares)


@lru_cache(maxsize=8)
def throw_odds(rules: Rules, players: int, float_type: type) -> ThrowOdds:
    """Return the odds of a throw, for a scratch with this many players and this type of float."""
    choices = useful_choices(rules)
    nodes, chances = tree_of(choices.odds)
    bust, win, _ = choices.odds
    # The tree's offsets are for `LANES` lanes, and this type of float may have fewer.
    narrowing = LANES // lanes_for(np.finfo(float_type).bits)
    return ThrowOdds(
        nodes=_for_each_player(nodes, players, rules.dice) // narrowing,
        chances=chances.repeat(players).astype(float_type),
        bust=bust.astype(float_type),
        safe=(1 - bust - win).astype(float_type),
        win=np.array([win, np.zeros_like(win)], float_type),
        gains=choices.gains,
        may_stop=may_stop(rules),
        stops_a_level=stops_a_level(rules),
        useful=_useful_keeps(rules),
        sizes=np.array([len(throw) - 1 for throw in THROWS]),
    )


def _useful_keeps(rules: Rules) -> Array:
    """Mark the keeps that are among the `useful_choices` of their throw, as `[throw, keep]`."""
    choices = useful_choices(rules)
    reach = choices.odds.longest_jump
    is_useful = np.zeros((len(THROWS), MAX_KEEPS), dtype=bool)
    for throw, keeps in enumerate(keeps_of(rules).values()):
        useful = choices.by_class.get(choices_of(keeps), ())
        for place, keep in enumerate(keeps):
            choice = min(keep.points // STEP, reach), keep.dice_left - 1
            is_useful[throw, place] = choice in useful
    return is_useful


def _for_each_player(nodes: Array, players: int, dice: int) -> Array:
    """Repeat each node of `tree_of` for each player. The mover is last, as the others follow it.

    A row holds the mover's offsets in `best` and `worth`, then the player's own in those and in
    `means`. The first is -1 for throws that leave no choice.
    """
    row = dice * LANES  # One player takes this much of a level of `worth`, and of `means`.
    path = (MAX_KEEPS + 1) * LANES  # One player takes this much of `best`.
    parent, choice, mean = nodes.astype(int).T[..., None]
    choice = choice // row * row * players + choice % row
    player = np.arange(players)[::-1]
    own_offsets = parent + player * path, choice + player * row, mean + player * row
    is_only_choice = (parent == 0) & (np.roll(parent, -1) == 0)
    movers_parent = np.where(is_only_choice, -1, parent)
    columns = np.broadcast_arrays(movers_parent, choice, *own_offsets)
    return np.stack(columns, axis=2).reshape(-1, 5)


def first_throws(rules: Rules, positions: Array) -> tuple[Array, Array]:
    """Return positions that could follow offers: after declining, and after taking over.

    Each has some throw of the right number of dice, and serves to ask for the chances before it.
    """
    after_declining = positions.copy(order="C")
    after_declining[THROW] = _THROW_OF_SIZE[rules.dice]
    after_declining[TURN_POINTS] = 0
    after_taking = positions.copy(order="C")
    after_taking[THROW] = _THROW_OF_SIZE[positions[THROW] - OFFER]
    return after_declining, after_taking


@inlined
def stop_row(odds: ThrowOdds, level: int, size: int) -> int:
    """Return the row of `stops` for stopping at a level. `size` is the dice left, less one."""
    if not odds.may_stop[size]:
        return VOID_LEVEL
    return level * odds.stops_a_level + min(size, odds.stops_a_level - 1)


@inlined
def seat_players(model: Model, positions: Array, at: int, table: Seated) -> tuple[bool, int]:
    """Fill in the table's scores and busts from the position `at`.

    Returns whether the mover has entered, and the base: the stake that the turn is worked out from.
    """
    for player in range(len(table.scores)):
        table.scores[player] = positions[SCORE + 2 * player, at] // STEP
        table.busts[player] = positions[SCORE + 2 * player + 1, at]
    entered = positions[ENTERED, at] > 0
    base = estimates.base_of(model, positions[TURN_POINTS, at] // STEP)
    return entered, base


@compiled
def fill_endings(
    model: Model, positions: Array, at: int, lane: int, top: int, scratch: Scratch
) -> int:
    """Fill a lane of `scratch.stops` with the chances after each ending of a position's turn.

    They are those of `table_turn.estimated_endings`. At least `top` levels are filled, and the
    number of levels is returned.
    """
    table = scratch.table
    chances = scratch.chances
    stops = scratch.stops
    entered, base = seat_players(model, positions, at, table)
    estimates.prepare(model, table)
    horizon = estimates.horizon_of(model, table, entered, base)
    scratch.horizons[lane] = horizon
    score = table.scores[0]
    least_bank = estimates.least_bank_of(model, entered)
    top = max(top, horizon + model.reach + 1)
    # The bust, the void stop and the banks share one call of `after_turn`, which compiles sooner.
    for level in range(BUST_LEVEL, 0 if model.take_over else top):
        banks = level >= 0
        if banks:
            end_score = score + base + level
            busts = 0
        elif level == BUST_LEVEL:
            end_score, busts = estimates.after_bust(model, table)
        else:
            end_score = score
            busts = table.busts[0]
        # A level that is not estimated repeats the one before, which at first is the void stop.
        if not banks or (
            base + level >= least_bank and estimates.level_of(model, level, horizon) == level
        ):
            estimates.after_turn(model, table, end_score, busts, entered or banks, chances)
        for player in range(len(stops)):
            stops[player, level, lane] = chances[player]
    if model.take_over:
        _fill_banks_with_offers(model, base, least_bank, top, lane, scratch)
    return top


@compiled
def _fill_banks_with_offers(
    model: Model, base: int, least_bank: int, top: int, lane: int, scratch: Scratch
) -> None:
    """Do the work of `fill_endings` for the banks under `take_over`, for each number of dice left.

    `scratch.chances` must hold the chances after a void stop.
    """
    stops = scratch.stops
    by_dice = scratch.offer.by_dice
    seats = len(scratch.chances)
    horizon = scratch.horizons[lane]
    for place in range(len(by_dice)):
        by_dice[place] = scratch.chances[place % seats]
    offers.begin_turn(scratch.offer)
    for level in range(top):
        if base + level >= least_bank and estimates.level_of(model, level, horizon) == level:
            offers.after_bank(model, scratch.table, base + level, scratch.offer)
        for player in range(len(stops)):
            for size in range(model.dice):
                row = np.uint64(level * model.dice + size)
                stops[player, row, np.uint64(lane)] = by_dice[np.uint64(size * seats + player)]


def _work_back(odds: ThrowOdds, furthest: int, top: int, scratch: Scratch) -> None:
    """Fill `scratch.throws` and `scratch.worth` for every lane, as `table_turn.work_back` does.

    The endings must be filled for `top` levels. `furthest` is the furthest horizon of any lane.
    """
    stops = scratch.stops
    throws = scratch.throws
    worth = scratch.worth
    best = scratch.best
    means = scratch.means
    nodes = odds.nodes
    players = len(stops)
    dice = len(odds.may_stop)
    width = lanes_of(worth)
    lanes = np.uint64(width)
    best[:width] = -1
    for level in range(top - 1, -1, -1):
        start = level * len(means)

        # Add up, over the throws that score, the chances after the mover's best choice.
        means[:] = 0
        if level < furthest:
            for node in range(len(nodes)):
                movers_best = nodes[node, 0]
                movers_choice = start + nodes[node, 1]
                chance = odds.chances[node]
                path = nodes[node, 2]
                choice = start + nodes[node, 3]
                mean = nodes[node, 4]
                if movers_best < 0:
                    add_scaled(means, mean, worth, choice, chance)
                else:
                    choose(
                        best, path + width, best, path, worth, choice, movers_best, movers_choice
                    )
                    add_scaled(means, mean, best, path + width, chance)

        for size in range(dice):
            mover_at = np.uint64(start + size * width)
            banked = stop_row(odds, min(level + odds.gains[size], top - 1), USUAL_DICE_LEFT - 1)
            bust = odds.bust[size]
            safe = odds.safe[size]
            # Work out the chances on throwing. Past a lane's horizon, one more throw is banked.
            for player in range(players):
                mean = np.uint64((player * dice + size) * width)
                win = odds.win[int(player > 0), size]
                for lane in range(lanes):
                    exact = means[mean + lane]
                    rough = safe * stops[player, banked, lane]
                    scoring = exact if level < scratch.horizons[lane] else rough
                    throws[np.uint64(start) + mean + lane] = (
                        win + bust * stops[player, BUST_LEVEL, lane] + scoring
                    )
            # Everyone gets the chance that follows from the mover's better move.
            stop = stop_row(odds, level, size)
            for player in range(players):
                at = mover_at + np.uint64(player * dice * width)
                for lane in range(lanes):
                    stopping = stops[player, stop, lane]
                    throwing = throws[at + lane]
                    mover_stops = stops[0, stop, lane] > throws[mover_at + lane]
                    worth[at + lane] = stopping if mover_stops else throwing


work_back = compiled(_work_back, fastmath=True)
