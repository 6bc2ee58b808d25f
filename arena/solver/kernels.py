"""This module holds the compiled loops of the exact solver."""

import numpy as np

from arena.game.compiled import compiled, inlined
from arena.game.packed import Array
from arena.solver import values

least_bank_at = inlined(values.least_bank_at)
in_table = inlined(values.in_table)
inlined(values.chase_value)
inlined(values.end_value)
inlined(values.gets_offers)
inlined(values.bank_value)
inlined(values.start_value)
stop_value = inlined(values.stop_value)
throw_value = inlined(values.throw_value)

judge = compiled(values.judge)
fill_stops = compiled(values.fill_stops)

LANES = 32
"""This many pairs of scores are solved side by side. The innermost loops take them as vectors."""

_SETTLED = 1e-13
_MAX_THROWS = 5000
"""`settle` looks this many throws ahead at most."""


def _sweep(
    nodes: Array,
    chances: Array,
    odds: Array,
    may_stop: Array,
    stops: Array,
    busts: Array,
    settled: Array,
    bottom: int,
    edge: int,
    worth: Array,
    throws: Array,
    best: Array,
) -> None:
    """Work back through one turn, given what a bust and each bank are worth.

    `worth` (after a keep) and `throws` (before a throw) are `[score plus stake, dice, lane]`, and
    `best` is `[depth, lane]`. All three are flat and take unsigned indices: that is what lets LLVM
    make the innermost loop eight plain vector steps, which is nearly three times faster.

    `nodes` is a tree of choices. A class of throws is the path to a node that has a chance, so
    classes that share choices share the work of finding the best.

    The rows of `odds` are the chances of a bust, of a winning throw, and of reaching a stop that
    scores. `stops` is as `fill_stops` leaves it. Totals from `bottom` up are worked out. From
    `edge` up, a lane has its values from `settled[dice, lane]`, or rough ones if those are below 0.
    """
    dice = len(may_stop)
    lanes = np.uint64(LANES)
    for total in range(len(stops) - 1, bottom - 1, -1):
        level = np.uint64(total * dice * LANES)
        for size in range(dice):
            bust, win, safe = odds[0, size], odds[1, size], odds[2, size]
            at = level + np.uint64(size * LANES)
            for lane in range(lanes):
                if total < edge:
                    throws[at + lane] = win + bust * busts[lane]
                else:  # Roughly, the player banks at the first chance, as in `values.throw_value`.
                    rough = safe * stops[total, 0, lane] + (1.0 - safe) * busts[lane]
                    throws[at + lane] = rough if settled[size, lane] < 0 else settled[size, lane]
        if total < edge:
            for node in range(len(nodes)):
                parent = nodes[node, 0]
                choice = level + nodes[node, 1]
                mean = level + nodes[node, 2]
                chance = chances[node]
                for lane in range(lanes):
                    most = max(best[parent + lane], worth[choice + lane])
                    best[parent + lanes + lane] = most
                    throws[mean + lane] += chance * most
        for size in range(dice):
            at = level + np.uint64(size * LANES)
            allowed = may_stop[size]
            left = np.uint64(min(size, stops.shape[1] - 1))
            for lane in range(lanes):
                stop = stops[total, left, lane]
                void = busts[lane]
                worth[at + lane] = max(throws[at + lane], stop if allowed & (stop >= 0) else void)


sweep = compiled(_sweep, fastmath=True)


def _settle(
    nodes: Array,
    chances: Array,
    odds: Array,
    may_stop: Array,
    stops: Array,
    busts: Array,
    settled: Array,
    worth: Array,
    throws: Array,
    best: Array,
) -> None:
    """Work out the values of throwing in a turn whose stake no longer matters, into `settled`.

    Only the dice left then decide what a bank is worth: `stops[dice, lane]`. Each pass looks one
    throw further ahead, beginning from the values that `settled[dice, lane]` has. The other
    arguments are as in `sweep`, of whose `worth` and `throws` one level serves as scratch.
    """
    dice = len(may_stop)
    lanes = np.uint64(LANES)
    level_size = np.uint64(dice * LANES)
    for _ in range(_MAX_THROWS):
        for size in range(dice):
            at = np.uint64(size * LANES)
            for lane in range(lanes):
                stop = stops[size, lane] if may_stop[size] else busts[lane]
                worth[at + lane] = max(settled[size, lane], stop)
                throws[at + lane] = odds[1, size] + odds[0, size] * busts[lane]
        for node in range(len(nodes)):
            parent = nodes[node, 0]
            choice = nodes[node, 1] % level_size  # A keep's points lead to the same level.
            mean = nodes[node, 2]
            chance = chances[node]
            for lane in range(lanes):
                most = max(best[parent + lane], worth[choice + lane])
                best[parent + lanes + lane] = most
                throws[mean + lane] += chance * most
        changed = 0.0
        for size in range(dice):
            at = np.uint64(size * LANES)
            for lane in range(lanes):
                changed += abs(throws[at + lane] - settled[size, lane])
                settled[size, lane] = throws[at + lane]
        if changed < _SETTLED * level_size:
            return


settle = compiled(_settle, fastmath=True)
