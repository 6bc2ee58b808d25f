"""This module solves the whole game, one pair of scores after another.

Banked scores never fall, so pairs are solved from the highest sum down. Pairs with the same sum
are independent but for one thing: after a bust at (a, b) the opponent starts at (b, a). A few
secant steps, each one sweep through a turn, settle those two values together.

An offer under `take_over` follows a bank, so its value belongs to a pair that is solved already.
"""

from collections import Counter
from concurrent.futures import Executor, ThreadPoolExecutor
from math import ceil

import numpy as np

from arena.errors import ArenaError
from arena.game.packed import Array
from arena.game.rules import Rules
from arena.game.scoring import MAX_KEEPS
from arena.news import Progress, emit
from arena.solver.kernels import LANES, fill_stops, settle, sweep
from arena.solver.turn import Choice, Odds, may_stop, odds_of
from arena.solver.values import Values, gets_offers

_TOLERANCE = 1e-9
_MAX_SWEEPS = 400
_NOTHING_SETTLED = np.full((6, LANES), -1.0)


def solve_pairs(rules: Rules, values: Values, threads: int) -> None:
    """Fill `values.starts` and `values.throws`, emitting the pairs solved as `Progress`."""
    target = values.target
    turns = [_Turns(rules, values) for _ in range(0, target, LANES)]
    starts = values.starts.reshape(target, target)
    slopes = np.full(target, 0.3)
    with ThreadPoolExecutor(threads) as pool:
        for total in reversed(range(2 * target - 1)):
            scores = np.arange(max(0, total - target + 1), min(total, target - 1) + 1)
            rivals = total - scores
            busy = turns[: ceil(len(scores) / LANES)]
            for turn, lane in zip(busy, range(0, len(scores), LANES)):
                turn.prepare(scores[lane : lane + LANES], rivals[lane : lane + LANES])
            guess = _guess(starts, scores, rivals)
            starts[scores, rivals], slopes[scores] = _converge(pool, busy, guess, slopes[scores])
            for turn in busy:
                turn.store()
            emit(Progress(len(scores)))


def _guess(starts: Array, scores: Array, rivals: Array) -> Array:
    """Guess each pair's starting value by continuing the plane through three solved neighbours."""
    last = len(starts) - 1
    up = np.minimum(scores + 1, last)
    right = np.minimum(rivals + 1, last)
    plane = starts[up, rivals] + starts[scores, right] - starts[up, right]
    return np.where((scores < last) & (rivals < last), plane.clip(0, 1), 0.5)


def _converge(
    pool: Executor, turns: list["_Turns"], guess: Array, slopes: Array
) -> tuple[Array, Array]:
    """Return the values of starting at each pair, and how they move with the value of a bust.

    Reversing the pairs of one sum swaps the players, so `1 - guess[::-1]` is the value of a bust.
    """
    previous: tuple[Array, Array] | None = None
    for attempt in range(_MAX_SWEEPS):
        busts = 1 - guess[::-1]
        parts = [busts[lane : lane + LANES] for lane in range(0, len(busts), LANES)]
        starts = np.concatenate(list(pool.map(_Turns.start_values, turns, parts)))
        if previous is not None:
            previous_busts, previous_starts = previous
            moved = np.abs(busts - previous_busts) > 1e-12
            secant = (starts - previous_starts) / np.where(moved, busts - previous_busts, 1)
            slopes = np.where(moved, secant.clip(0, 1 - 1e-6), slopes)
        previous = busts, starts
        miss = starts - guess
        step = (miss - slopes * miss[::-1]) / (1 - slopes * slopes[::-1])
        if np.abs(miss).max() < 1e-14 or np.abs(step).max() < _TOLERANCE:
            return guess + step, slopes
        # Full steps can circle where both players' best plans keep changing.
        damping = 1 if attempt < 10 else 0.4
        guess = (guess + step * damping).clip(0, 1)
    raise ArenaError("The solver did not settle on values for these rules.")


class _Turns:
    """This is the working memory for the turns of up to `LANES` pairs of scores."""

    def __init__(self, rules: Rules, values: Values) -> None:
        """Set aside the arrays that `sweep` works in, large enough for any pair of scores."""
        odds = odds_of(rules, rules.six_ones_wins)
        dice = rules.dice
        self._values = values
        self._may_stop = may_stop(rules)
        self._nodes, self._chances = tree_of(odds)
        self._odds = np.stack([odds.bust, odds.win, values.chases[:dice]])
        self._reach = odds.longest_jump + 1
        self._stops = np.zeros((values.longest, dice if rules.take_over else 1, LANES))
        self._settled = np.zeros((dice, LANES))
        self._settles = np.zeros(LANES, dtype=bool)
        self._worth = aligned(values.longest * dice * LANES)
        self._throws = aligned(len(self._worth)).reshape(-1, dice, LANES)
        self._best = aligned((MAX_KEEPS + 1) * LANES)

    def prepare(self, scores: Array, rivals: Array) -> None:
        """Take on these pairs of scores, and look up what each bank is worth to them."""
        self._scores = scores
        self._rivals = rivals
        self._edge = int((scores + self._values.depths[scores]).max())
        fill_stops(self._values, scores, rivals, self._edge + self._reach, self._stops)
        if self._values.take_over and self._values.final_round:
            self._settles[:] = False
            self._settles[: len(rivals)] = [gets_offers(self._values, rival) for rival in rivals]

    def start_values(self, busts: Array) -> Array:
        """Return each pair's value of starting a turn, given what a bust is worth to it."""
        lane_busts = np.resize(busts, LANES)
        sweep(
            self._nodes,
            self._chances,
            self._odds,
            self._may_stop,
            self._stops[: self._edge + self._reach],
            lane_busts,
            self._past_the_edge(lane_busts),
            int(self._scores[0]),
            self._edge,
            self._worth,
            self._throws.ravel(),
            self._best,
        )
        return np.asarray(self._throws[self._scores, -1, np.arange(len(busts))])

    def _past_the_edge(self, busts: Array) -> Array:
        """Return the values of throwing past the table's edge, as `[dice, lane]`.

        They are worked out where the opponent can take over for a last turn, and are -1 elsewhere.
        """
        if not self._settles.any():
            return _NOTHING_SETTLED
        settle(
            self._nodes,
            self._chances,
            self._odds,
            self._may_stop,
            self._stops[self._edge],
            busts,
            self._settled,
            self._worth,
            self._throws.ravel(),
            self._best,
        )
        return np.where(self._settles, self._settled, -1.0)

    def store(self) -> None:
        """Copy the last sweep's values of throwing into the solution."""
        values = self._values
        for lane, (score, rival) in enumerate(zip(self._scores.tolist(), self._rivals.tolist())):
            turn = self._throws[score : score + values.depths[score], :, lane]
            start = values.offsets[score] + rival * turn.size
            values.throws[start : start + turn.size].reshape(turn.shape)[:] = turn


def tree_of(odds: Odds) -> tuple[Array, Array]:
    """Return the classes of throws as the tree that `sweep` takes: its nodes, and their chances.

    Common choices are near the root. A node is three offsets: that of its parent in `best`, of its
    choice in `worth`, and of its number of dice in `throws`.
    """
    popularity = Counter(choice for choices in odds.classes for choice in choices)
    paths: dict[tuple[Choice, ...], Array] = {}
    for choices, chances in odds.classes.items():
        path = tuple(sorted(choices, key=lambda choice: (-popularity[choice], choice)))
        for depth in range(1, len(path)):
            paths.setdefault(path[:depth], np.zeros_like(chances))
        paths[path] = chances
    nodes = []
    weights = []
    for path in sorted(paths):
        chances = paths[path]
        steps, left = path[-1]
        # A node at which no class ends is needed once all the same, for the nodes below it.
        sizes = np.flatnonzero(chances).tolist() or [0]
        for size in sizes:
            nodes.append((len(path) - 1, steps * len(chances) + left, size))
            weights.append(chances[size])
    return np.array(nodes, dtype=np.uint64) * LANES, np.array(weights)


def aligned(size: int, float_type: type = np.float64) -> Array:
    """Return zeros that begin on a cache line, so that no vector straddles two."""
    block: Array = np.zeros(size + 16, float_type)
    start = -block.ctypes.data % 64 // block.itemsize
    return block[start : start + size]
