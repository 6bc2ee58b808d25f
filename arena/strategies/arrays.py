"""The built-in bots again, deciding all of a step's positions in one compiled call.

A worker plays them this way, with no process of their own. Each must choose exactly as its class's
`decide` and `take_over` do, which is what subclasses and scripts use; a test holds them together.
"""

import random
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any

import numpy as np

from arena.game.compiled import compiled, inlined
from arena.game.moves import (
    BUSTS,
    DECLINE,
    ENTERED,
    GAME,
    OFFER,
    OPPONENTS,
    ROUND,
    SCORE,
    TAKE_OVER,
    THROW,
    TURN_POINTS,
)
from arena.game.packed import Array, packed_rules
from arena.game.rules import STEP, Rules, keeps_of
from arena.game.state import is_last_turn, is_offer, may_bank
from arena.solver.cache import solve
from arena.solver.estimates import TIE_FACTOR
from arena.solver.kernels import stop_value, throw_value
from arena.solver.turn import best_means, last_turn_chances
from arena.solver.values import Values
from arena.strategies.folk import Threshold, smallest_keep
from arena.strategies.solved import cannot_be_estimated

Decide = Callable[[Array, Array], None]
"""Such a function takes the referee's positions, and writes their moves into the second array.

Throws and offers come mixed.
"""

_TIMID, _THRESHOLD, _DAREDEVIL, _CHASER = range(4)
_FIRST_KEEP = {"Timid": _TIMID, "Threshold": _THRESHOLD, "Daredevil": _DAREDEVIL, "Chaser": _CHASER}


def array_player(
    name: str,
    params: Mapping[str, Any],
    rules: Rules,
    players: int,
    rng_of: Callable[[int], random.Random],
) -> Decide:
    """Return the function that decides for the built-in bot of that name.

    `rng_of` gives the generator of a game.
    """
    packed = packed_rules(rules)
    if name in _FIRST_KEEP:
        points = float(Threshold(**params).points)
        return partial(_first_keep, packed, _FIRST_KEEP[name], points)
    if name == "Random":
        return partial(_random, rules, packed, rng_of)
    if name == "Grandma":
        return partial(_grandma, packed, _fewest_with_all_ones(rules))
    if name == "MaxScore" or cannot_be_estimated(rules):
        means = best_means(rules, False), best_means(rules, True)
        chances = last_turn_chances(rules) if rules.take_over else np.zeros((0, rules.dice))
        return partial(_max_score, packed, *means, chances)
    solution = solve(rules, estimate=True)
    if solution.exact and players == 2:
        return partial(_optimal, packed, solution._arrays)
    from arena.solver.best_moves import BestMoves  # It imports Numba.

    return BestMoves(rules, solution._model, players)


@inlined
def _best_opponent(positions: Array, at: int) -> Any:
    """Return the best score among the opponents in the position `at`."""
    best = positions[OPPONENTS, at]
    for row in range(OPPONENTS + 2, len(positions), 2):
        best = max(best, positions[row, at])
    return best


@inlined
def _after_keep(rules: Any, positions: Array, at: int, keep: int) -> tuple[Any, Any, Any]:
    """Return the turn's points with a keep, the dice left, and whether stopping would score."""
    throw = positions[THROW, at]
    total = positions[TURN_POINTS, at] + rules.keep_points[keep, throw]
    left = rules.keep_dice_left[keep, throw]
    return total, left, may_bank(rules, positions[ENTERED, at] > 0, total, left)


@inlined
def _settle(rules: Any, positions: Array, at: int, keep: int, content: bool) -> Any:
    """Return the byte of a move with this keep, which banks if the bot is `content`.

    As in `folk.settle`, it never banks for nothing or a sure loss, and always does for a sure win.
    """
    total, _, allowed = _after_keep(rules, positions, at, keep)
    banked = positions[SCORE, at] + total
    rival = _best_opponent(positions, at)
    if is_last_turn(rules, rival):
        content = banked > rival
    elif positions[ROUND, at] == rules.max_rounds:
        content = banked > rival and content
    elif not rules.final_round and banked >= rules.target:
        content = True
    return 2 * keep + (content & allowed)


@inlined
def _answer(takes_over: Any) -> Any:
    """Return the byte of an answer to an offer."""
    return TAKE_OVER if takes_over else DECLINE


@inlined
def _takes_over(rules: Any, bot: int, points: float, positions: Array, at: int) -> Any:
    """Whether one of the four bots of `_first_keep` takes over the offer in the position `at`."""
    offered = positions[TURN_POINTS, at]
    dice_gone = rules.dice - (positions[THROW, at] - OFFER)
    if bot == _DAREDEVIL:
        return True
    if bot == _CHASER:
        behind = (_best_opponent(positions, at) - positions[SCORE, at]) / rules.target
        return offered >= max(50, 250 - 400 * behind) * dice_gone
    return (dice_gone == 0) | ((bot == _THRESHOLD) & (offered >= 2 * points))


@compiled
def _first_keep(packed: Array, bot: int, points: float, positions: Array, moves: Array) -> None:
    """Decide for one of the four bots that always take the keep with most points."""
    rules = packed[0]
    for at in range(len(moves)):
        if is_offer(positions[THROW, at]):
            moves[at] = _answer(_takes_over(rules, bot, points, positions, at))
            continue
        total, left, _ = _after_keep(rules, positions, at, 0)
        score = positions[SCORE, at]
        if bot == _DAREDEVIL:
            content = (total >= 1500 and left < rules.dice) or score + total >= rules.target
        elif bot == _CHASER:
            behind = (_best_opponent(positions, at) - score) / rules.target
            boldness = 1 if left < 4 else left - 1
            content = total >= max(250, 350 + 600 * behind) * boldness
        else:
            content = bot == _TIMID or total >= points
        moves[at] = _settle(rules, positions, at, 0, content)


def _random(
    rules: Rules,
    packed: Array,
    rng_of: Callable[[int], random.Random],
    positions: Array,
    moves: Array,
) -> None:
    """Decide for `Random`.

    Each game has its own Python generator, so the drawing is done one position at a time.
    """
    rngs = map(rng_of, positions[GAME].tolist())
    keep_counts = packed["keep_count"][0].take(positions[THROW]).tolist()
    last_turns = is_last_turn(rules, positions[OPPONENTS::2].max(axis=0)).tolist()
    drawn = []
    for rng, keep_count, last_turn in zip(rngs, keep_counts, last_turns):
        # An offer has no keeps, and takes only the toss of the coin.
        keep = 0 if last_turn or not keep_count else rng.choice(range(keep_count))
        content = rng.random() < 0.5
        drawn.append(2 * keep + content)
    moves[:] = drawn
    _settle_all(packed, positions, moves)


@compiled
def _settle_all(packed: Array, positions: Array, moves: Array) -> None:
    """Replace each wished-for move with the one that `_settle` makes of it."""
    for at in range(len(moves)):
        if is_offer(positions[THROW, at]):
            moves[at] = _answer(moves[at] == 1)
        else:
            moves[at] = _settle(packed[0], positions, at, moves[at] // 2, moves[at] % 2 == 1)


@lru_cache(maxsize=8)
def _fewest_with_all_ones(rules: Rules) -> Array:
    """Return, for each throw, the place of the keep that `Grandma` throws on with."""
    places = [
        keeps.index(smallest_keep(throw, keeps)) if keeps else 0
        for throw, keeps in keeps_of(rules).items()
    ]
    return np.array(places)


@compiled
def _grandma(packed: Array, smallest: Array, positions: Array, moves: Array) -> None:
    """Write `Grandma`'s move for each position.

    `smallest[throw]` is the keep that she throws on with: the fewest dice that take every 1.
    """
    rules = packed[0]
    for at in range(len(moves)):
        total, left, _ = _after_keep(rules, positions, at, 0)
        far_behind = positions[SCORE, at] + total + rules.target // 4 < _best_opponent(
            positions, at
        )
        if is_offer(positions[THROW, at]):  # It has no keep, so `total` is the points on offer.
            moves[at] = _answer(positions[THROW, at] - OFFER > (1 if far_behind else 2))
            continue
        little = smallest[positions[THROW, at]]
        left_after_little = _after_keep(rules, positions, at, little)[1]
        few_left = left_after_little <= (1 if far_behind else 2)
        stop = _settle(rules, positions, at, 0, few_left and left < rules.dice)
        moves[at] = stop if stop or left == rules.dice else 2 * little


@inlined
def _max_score_takes_over(
    rules: Any, means: Array, chances: Array, positions: Array, at: int
) -> Any:
    """Whether `MaxScore` takes over the offer in the position `at`."""
    steps = positions[TURN_POINTS, at] // STEP
    size = positions[THROW, at] - OFFER - 1
    rival = _best_opponent(positions, at)
    if is_last_turn(rules, rival):
        needed = (rival - positions[SCORE, at]) // STEP + 1
        needed_with_offer = min(max(needed - steps, 0), len(chances) - 1)
        return chances[needed_with_offer, size] > chances[min(needed, len(chances) - 1), -1]
    return means[min(steps, len(means) - 1), size] > means[0, -1]


@compiled
def _max_score(
    packed: Array,
    means_before: Array,
    means_after: Array,
    chances: Array,
    positions: Array,
    moves: Array,
) -> None:
    """Decide for `MaxScore`, with the tables of `best_means` for before and after entering.

    `chances` is the table of `last_turn_chances`, which only offers need.
    """
    rules = packed[0]
    for at in range(len(moves)):
        table = positions[BUSTS, at] + 1 if rules.bust_penalty and positions[SCORE, at] else 0
        means = means_after[table] if positions[ENTERED, at] else means_before[table]
        if is_offer(positions[THROW, at]):
            moves[at] = _answer(_max_score_takes_over(rules, means, chances, positions, at))
            continue
        keep_to_throw = 0
        best_mean = -np.inf
        keep_to_bank = -1
        banked = 0
        for keep in range(rules.keep_count[positions[THROW, at]]):
            total, left, allowed = _after_keep(rules, positions, at, keep)
            if allowed and keep_to_bank < 0:
                keep_to_bank = keep
                banked = total
            if total // STEP < len(means) and means[total // STEP, left - 1] > best_mean:
                keep_to_throw = keep
                best_mean = means[total // STEP, left - 1]
        move = (
            _settle(rules, positions, at, keep_to_bank, banked >= best_mean)
            if keep_to_bank >= 0
            else 0
        )
        moves[at] = move if move % 2 else 2 * keep_to_throw


@compiled
def _optimal(packed: Array, values: Values, positions: Array, moves: Array) -> None:
    """Decide for `Optimal` in a game of two, from the exact solution's values."""
    rules = packed[0]
    for at in range(len(moves)):
        score = positions[SCORE, at] // STEP
        rival = _best_opponent(positions, at) // STEP
        if is_offer(positions[THROW, at]):
            stake = positions[TURN_POINTS, at] // STEP
            taking = throw_value(values, score, rival, stake, positions[THROW, at] - OFFER)
            declining = throw_value(values, score, rival, 0, rules.dice)
            moves[at] = _answer(taking > declining * TIE_FACTOR)
            continue
        best = -1.0
        for keep in range(rules.keep_count[positions[THROW, at]]):
            total, left, allowed = _after_keep(rules, positions, at, keep)
            throwing = throw_value(values, score, rival, total // STEP, left)
            stopping = stop_value(values, score, rival, total // STEP, left)
            if max(throwing, stopping) > best:
                # Rounding can make a void stop look a hair better than a throw.
                stops = stopping > throwing and (allowed or stopping - throwing >= 1e-7)
                best = max(throwing, stopping)
                moves[at] = 2 * keep + stops
