"""Working out many turns side by side, in compiled code, for analysis and for `Optimal`.

Each turn is one lane of the innermost loops. The values are those of `table_turn`.
"""

from functools import lru_cache
from types import FunctionType
from typing import NamedTuple

import numpy as np

from arena.game.compiled import compiled, inlined
from arena.game.moves import ENTERED, SCORE, TURN_POINTS
from arena.game.packed import Array
from arena.game.rules import STEP, Rules, keeps_of
from arena.game.scoring import MAX_KEEPS, THROWS
from arena.solver import estimates
from arena.solver.estimates import Model, Seated
from arena.solver.kernels import LANES
from arena.solver.model import useful_choices
from arena.solver.pairs import aligned, tree_of
from arena.solver.turn import choices_of, may_stop
from arena.solver.vectors import add_scaled, choose, lanes_for, lanes_of

BUST_LEVEL, VOID_LEVEL = -2, -1
"""Their places among the levels of `stops`."""

for _function in vars(estimates).values():
    if isinstance(_function, FunctionType) and _function.__module__ == estimates.__name__:
        inlined(_function)


class Throws(NamedTuple):
    nodes: Array
    chances: Array
    bust: Array
    safe: Array
    win: Array
    """`[whether for an opponent, dice]`."""
    gains: Array
    may_stop: Array
    useful: Array
    """`[throw, keep]`."""
    sizes: Array
    """Each throw's place on the axis of dice."""


class Scratch(NamedTuple):
    """The working memory for a turn in each lane.

    `stops` is `[player, level, lane]`. The rest are flat: `throws` and `worth` are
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


def new_scratch(seats: int, players: int, levels: int, dice: int, kind: type) -> Scratch:
    """For a table of `seats`, of which the first `players` are carried, in floats of a `kind`."""
    rows = levels + 2, levels * dice, levels * dice, MAX_KEEPS + 1, dice
    lanes = lanes_for(np.finfo(kind).bits)
    stops, *others = (aligned(players * each * lanes, kind) for each in rows)
    stops = stops.reshape(players, -1, lanes)
    return Scratch(new_table(seats), np.zeros(seats), np.zeros(lanes, np.int32), stops, *others)


def new_table(seats: int) -> Seated:
    return Seated(*np.zeros((2, seats), np.int64), *np.zeros((3, seats)))


@lru_cache(maxsize=8)
def throws_of(rules: Rules, players: int, kind: type) -> Throws:
    choices, useful = useful_choices(rules), np.zeros((len(THROWS), MAX_KEEPS), dtype=bool)
    reach = choices.odds.longest_jump
    for throw, keeps in enumerate(keeps_of(rules).values()):
        offered = choices.of_offer.get(choices_of(keeps), ())
        for place, keep in enumerate(keeps):
            useful[throw, place] = (min(keep.points // STEP, reach), keep.dice_left - 1) in offered
    (nodes, chances), (bust, win, _) = tree_of(choices.odds), choices.odds
    return Throws(
        nodes=_for_each_player(nodes, players, rules.dice)
        // (LANES // lanes_for(np.finfo(kind).bits)),
        chances=chances.repeat(players).astype(kind),
        bust=bust.astype(kind),
        safe=(1 - bust - win).astype(kind),
        win=np.array([win, 0 * win], kind),
        gains=choices.gains,
        may_stop=may_stop(rules),
        useful=useful,
        sizes=np.array([len(throw) - 1 for throw in THROWS]),
    )


def _for_each_player(nodes: Array, players: int, dice: int) -> Array:
    """The nodes of `tree_of`, once for each player. The mover is last, as the others follow it.

    A row holds the mover's offsets in `best` and `worth`, then the player's own in those and in
    `means`. The first is -1 for throws that leave no choice.
    """
    row, path = dice * LANES, (MAX_KEEPS + 1) * LANES
    above, choice, mean = nodes.astype(int).T[..., None]
    choice, player = choice // row * row * players + choice % row, np.arange(players)[::-1]
    own = above + player * path, choice + player * row, mean + player * row
    bars = np.where((above == 0) & (np.roll(above, -1) == 0), -1, above)
    return np.stack(np.broadcast_arrays(bars, choice, *own), axis=2).reshape(-1, 5)


@inlined
def seat_players(model: Model, positions: Array, at: int, table: Seated) -> tuple[bool, int]:
    """Fill in the table. Returns whether the mover has entered, and the turn's base."""
    for player in range(len(table.scores)):
        table.scores[player] = positions[SCORE + 2 * player, at] // STEP
        table.busts[player] = positions[SCORE + 2 * player + 1, at]
    return positions[ENTERED, at] > 0, estimates.base_of(model, positions[TURN_POINTS, at] // STEP)


@compiled
def fill_endings(model: Model, positions: Array, at: int, lane: int, top: int, s: Scratch) -> int:
    """As `table_turn.estimated_endings`, for at least `top` levels. Returns for how many."""
    table, chances, stops = s.table, s.chances, s.stops
    entered, base = seat_players(model, positions, at, table)
    estimates.prepare(model, table)
    horizon = s.horizons[lane] = estimates.horizon_of(model, table, entered, base)
    score, least = table.scores[0], estimates.least_of(model, entered)
    top = max(top, horizon + model.reach + 1)
    for level in range(-2, top):
        # The bust, the void stop and then the banks. One call for them all compiles sooner.
        ended, busts, banks = score + base + level, 0, level >= 0
        if not banks:
            ended, busts = (
                estimates.bust_of(model, table) if level == BUST_LEVEL else (score, table.busts[0])
            )
        if not banks or (
            base + level >= least and estimates.level_of(model, level, horizon) == level
        ):
            estimates.after_turn(model, table, ended, busts, entered or banks, chances)
        for player in range(len(stops)):
            stops[player, level, lane] = chances[player]
    return top


def _work_back(odds: Throws, furthest: int, top: int, s: Scratch) -> None:
    """As `table_turn.work_back`."""
    players, dice, width = len(s.stops), len(odds.may_stop), lanes_of(s.worth)
    lanes = np.uint64(width)
    stops, throws, worth = s.stops, s.throws, s.worth
    best, means, nodes = s.best, s.means, odds.nodes
    best[:width] = -1
    for level in range(top - 1, -1, -1):
        start = level * len(means)
        means[:] = 0
        for node in range(len(nodes) if level < furthest else 0):
            bar, bid, chance = nodes[node, 0], start + nodes[node, 1], odds.chances[node]
            path, choice, mean = nodes[node, 2], start + nodes[node, 3], nodes[node, 4]
            if bar < 0:
                add_scaled(means, mean, worth, choice, chance)
            else:
                choose(best, path + width, best, path, worth, choice, bar, bid)
                add_scaled(means, mean, best, path + width, chance)
        for size in range(dice):
            own, banked = np.uint64(start + size * width), min(level + odds.gains[size], top - 1)
            bust, safe = odds.bust[size], odds.safe[size]
            for player in range(players):
                mean = np.uint64((player * dice + size) * width)
                win = odds.win[int(player > 0), size]
                for lane in range(lanes):
                    exact, rough = means[mean + lane], safe * stops[player, banked, lane]
                    scoring = exact if level < s.horizons[lane] else rough
                    throws[np.uint64(start) + mean + lane] = (
                        win + bust * stops[player, BUST_LEVEL, lane] + scoring
                    )
            stop = level if odds.may_stop[size] else stops.shape[1] + VOID_LEVEL
            for player in range(players):
                at = own + np.uint64(player * dice * width)
                for lane in range(lanes):
                    stopping, throwing = stops[player, stop, lane], throws[at + lane]
                    is_better = stops[0, stop, lane] > throws[own + lane]
                    worth[at + lane] = stopping if is_better else throwing


work_back = compiled(_work_back, fastmath=True)
