"""The built-in bots again, deciding all of a step's positions in one compiled call.

A worker plays them this way, with no process of their own. Each must choose exactly as its class's
`decide` does, which is what subclasses and scripts use; a test holds the two together.
"""

import random
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any

import numpy as np

from arena.game.compiled import compiled, inlined
from arena.game.moves import BUSTS, ENTERED, GAME, OPPONENTS, ROUND, SCORE, THROW, TURN_POINTS
from arena.game.packed import Array, packed_rules
from arena.game.rules import STEP, Rules, keeps_of
from arena.game.state import may_bank
from arena.solver.cache import solve
from arena.solver.kernels import stop_value, throw_value
from arena.solver.turn import best_means
from arena.solver.values import Values
from arena.strategies.folk import Threshold, smallest_keep
from arena.strategies.solved import has_no_values

Decide = Callable[[Array, Array], None]
"""Takes the referee's positions, and writes a move for each into the second array."""

_TIMID, _THRESHOLD, _DAREDEVIL, _CHASER = range(4)
_FIRST_KEEP = {"Timid": _TIMID, "Threshold": _THRESHOLD, "Daredevil": _DAREDEVIL, "Chaser": _CHASER}


def array_player(
    name: str,
    params: Mapping[str, Any],
    rules: Rules,
    players: int,
    rng_of: Callable[[int], random.Random],
) -> Decide:
    """The built-in bot of that name. `rng_of` gives the generator of a game."""
    packed = packed_rules(rules)
    if name in _FIRST_KEEP:
        return partial(_first_keep, packed, _FIRST_KEEP[name], float(Threshold(**params).points))
    if name == "Random":
        return partial(_random, packed, rng_of)
    if name == "Grandma":
        return partial(_grandma, packed, _fewest_with_all_ones(rules))
    if name == "MaxScore" or has_no_values(rules):
        return partial(_max_score, packed, best_means(rules, False), best_means(rules, True))
    solution = solve(rules, estimate=True)
    if solution.exact and players == 2:
        return partial(_optimal, packed, solution._arrays)
    from arena.solver.best_moves import BestMoves  # It imports Numba.

    return BestMoves(rules, solution._model, players)


@inlined
def _rival(positions: Array, at: int) -> Any:
    best = positions[OPPONENTS, at]
    for row in range(OPPONENTS + 2, len(positions), 2):
        best = max(best, positions[row, at])
    return best


@inlined
def _after(rules: Any, positions: Array, at: int, keep: int) -> tuple[Any, Any, Any]:
    """The turn's points with a keep, the dice left, and whether stopping would score."""
    throw = positions[THROW, at]
    total = positions[TURN_POINTS, at] + rules.keep_points[keep, throw]
    left = rules.keep_dice_left[keep, throw]
    return total, left, may_bank(rules, positions[ENTERED, at] > 0, total, left)


@inlined
def _settle(rules: Any, positions: Array, at: int, keep: int, content: bool) -> Any:
    """As `folk.settle`, giving the move's byte."""
    total, _, allowed = _after(rules, positions, at, keep)
    banked, rival = positions[SCORE, at] + total, _rival(positions, at)
    if rival >= rules.target or positions[ROUND, at] == rules.max_rounds:
        content = banked > rival and (rival >= rules.target or content)
    elif not rules.final_round and banked >= rules.target:
        content = True
    return 2 * keep + (content & allowed)


@compiled
def _first_keep(packed: Array, bot: int, points: float, positions: Array, moves: Array) -> None:
    rules = packed[0]
    for at in range(len(moves)):
        total, left, _ = _after(rules, positions, at, 0)
        score = positions[SCORE, at]
        if bot == _DAREDEVIL:
            content = (total >= 1500 and left < rules.dice) or score + total >= rules.target
        elif bot == _CHASER:
            behind = (_rival(positions, at) - score) / rules.target
            content = total >= max(250, 350 + 600 * behind) * (1 if left < 4 else left - 1)
        else:
            content = bot == _TIMID or total >= points
        moves[at] = _settle(rules, positions, at, 0, content)


def _random(
    packed: Array, rng_of: Callable[[int], random.Random], positions: Array, moves: Array
) -> None:
    """Each game has its own Python generator, so only the drawing is done one at a time."""
    counts = packed["keep_count"][0].take(positions[THROW]).tolist()
    last_turns = (positions[OPPONENTS::2].max(axis=0) >= packed["target"]).tolist()
    moves[:] = [
        (0 if last_turn else 2 * rng.choice(range(count))) + (rng.random() < 0.5)
        for rng, count, last_turn in zip(map(rng_of, positions[GAME].tolist()), counts, last_turns)
    ]
    _settle_all(packed, positions, moves)


@compiled
def _settle_all(packed: Array, positions: Array, moves: Array) -> None:
    for at in range(len(moves)):
        moves[at] = _settle(packed[0], positions, at, moves[at] // 2, moves[at] % 2 == 1)


@lru_cache(maxsize=8)
def _fewest_with_all_ones(rules: Rules) -> Array:
    """For each throw, the place of the keep that `Grandma` throws on with."""
    offers = keeps_of(rules).items()
    return np.array([keeps.index(smallest_keep(t, keeps)) if keeps else 0 for t, keeps in offers])


@compiled
def _grandma(packed: Array, smallest: Array, positions: Array, moves: Array) -> None:
    rules = packed[0]
    for at in range(len(moves)):
        total, left, _ = _after(rules, positions, at, 0)
        little = smallest[positions[THROW, at]]
        far_behind = positions[SCORE, at] + total + rules.target // 4 < _rival(positions, at)
        few_left = _after(rules, positions, at, little)[1] <= (1 if far_behind else 2)
        stop = _settle(rules, positions, at, 0, few_left and left < rules.dice)
        moves[at] = stop if stop or left == rules.dice else 2 * little


@compiled
def _max_score(
    packed: Array, before: Array, entered: Array, positions: Array, moves: Array
) -> None:
    rules = packed[0]
    for at in range(len(moves)):
        owed = positions[BUSTS, at] + 1 if rules.bust_penalty and positions[SCORE, at] else 0
        means = entered[owed] if positions[ENTERED, at] else before[owed]
        throw, most, stop, banked = 0, -np.inf, -1, 0
        for keep in range(rules.keep_count[positions[THROW, at]]):
            total, left, allowed = _after(rules, positions, at, keep)
            if allowed and stop < 0:
                stop, banked = keep, total
            if total // STEP < len(means) and means[total // STEP, left - 1] > most:
                throw, most = keep, means[total // STEP, left - 1]
        move = _settle(rules, positions, at, stop, banked >= most) if stop >= 0 else 0
        moves[at] = move if move % 2 else 2 * throw


@compiled
def _optimal(packed: Array, values: Values, positions: Array, moves: Array) -> None:
    rules = packed[0]
    for at in range(len(moves)):
        score, rival, best = positions[SCORE, at] // STEP, _rival(positions, at) // STEP, -1.0
        for keep in range(rules.keep_count[positions[THROW, at]]):
            total, left, allowed = _after(rules, positions, at, keep)
            throwing = throw_value(values, score, rival, total // STEP, left)
            stopping = stop_value(values, score, rival, total // STEP, left)
            if max(throwing, stopping) > best:
                stops = stopping > throwing and (allowed or stopping - throwing >= 1e-7)
                best, moves[at] = max(throwing, stopping), 2 * keep + stops
