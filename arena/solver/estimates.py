"""Estimating every player's chance between two turns, from the exact chances of pairs.

As in `values`, the functions are plain Python that `kernels` compiles too, and points are in steps
of 50. Players are numbered from the mover, in the order of play. One who has forfeited has a score
below 0.

A player's chance is 1 / (1 + the sum of each opponent's two-player odds against that player). Two
corrections were fitted to the exact chances of three players: a quarter of the sum is replaced by
the sum of squares / the sum, and the next player's chance is raised by a fiftieth. All are then
scaled to add up to 1.

The odds come from the nearest solved game. Under a penalty that is the game without it, and each
bust in a row lowers a score by what it costs in the long run. For a larger target it is the game
to 10,000: the distances left are scaled down, and the log of the odds is multiplied by the root
of the scale.

A turn is worked out for the points at stake plus at least two average turns, and near the end of
the game past the target. Beyond that, a player is taken to throw at most once more. In a final
round, the best score is taken to hold if each player who is left would fail to pass it alone.
"""

import math
from typing import Any, NamedTuple

from arena.game.rules import PENALTY_BUSTS

TIE_FACTOR = 1 + 1e-12
"""A move is better than an earlier one only by this factor, which rounding cannot make."""

_NEXT_TO_THROW = 1.02
"""Beside the exact chances of three players, the pairs' odds give the next one this much less."""


class Model(NamedTuple):
    """What the estimates are made from. The tables are flat."""

    target: int
    dice: int
    entry: int
    min_bank: int
    penalty: int
    must_roll: bool
    final_round: bool
    usual: int
    """About the mean turn. Distances are measured in these."""
    reach: int
    """A keep of more steps counts as this many."""
    solved: int
    """The target of the solved game. If ours is larger, positions are scaled down to it."""
    tempo: float
    """What throwing first is worth."""
    handicap: float
    """What having yet to enter costs."""
    longest: int
    odds: Any
    """`[first, second]`: in the solved game, the odds against the player who throws first."""
    log_odds: Any
    chases: Any
    """`[can draw, steps needed up to longest]`: the chance of getting them from a full cup."""
    bust_costs: Any
    """What 0, 1 and 2 busts in a row cost."""


class Seated(NamedTuple):
    """The players during one turn. `prepare` works out the other lists from the first two."""

    scores: Any
    busts: Any
    worths: Any
    against: Any
    """The sum of the odds against each opponent, from all but the mover."""
    squares: Any
    """The sum of their squares."""


def least_of(model: Model, entered: bool) -> int:
    """The least bank."""
    return max(model.min_bank, 1 if entered else model.entry, 1)


def worth_of(model: Model, score: int, busts: int, entered: bool) -> float:
    """The score that is as good, in a game with no penalty."""
    if not entered:
        return -model.handicap
    worth = float(score)
    if model.penalty:
        worth -= model.bust_costs[busts] * min(score, model.penalty) / model.penalty
    return max(worth, 1.0) if model.entry else max(worth, 0.0)


def odds_against(model: Model, first: float, second: float) -> float:
    """Against the one of two players who throws first."""
    last = model.solved - 1
    if model.target == model.solved and not model.penalty:
        return float(model.odds[int(first) * model.solved + int(second)])
    ahead, behind, stretch = model.target - first, model.target - second, 1.0
    if model.target > model.solved and max(ahead, behind) > last:
        # Over n times the distance, a lead must be the root of n times as large to count the same.
        scale = last / max(ahead, behind)
        ahead, behind = ahead * scale + (1 - scale) * model.tempo, behind * scale
        stretch = 1 / math.sqrt(scale)
        ahead, behind = min(ahead, last), behind - max(ahead - last, 0.0)
    row, column = min(model.solved - ahead, last), min(model.solved - behind, last)
    down, across = row - int(row), column - int(column)
    at = int(row) * model.solved + int(column)
    below, beside = model.solved * (down > 0), int(across > 0)
    upper = (1 - across) * model.log_odds[at] + across * model.log_odds[at + beside]
    lower = (1 - across) * model.log_odds[at + below] + across * model.log_odds[at + below + beside]
    return math.exp(min(max(stretch * (upper + down * (lower - upper)), -40.0), 40.0))


def closer_of(model: Model, table: Seated) -> int:
    """Who began the final round, or 0 if it has not begun."""
    for player in range(1, len(table.scores)):
        if table.scores[player] >= model.target:
            return player
    return 0


def prepare(model: Model, table: Seated) -> None:
    if closer_of(model, table):
        return
    for player in range(1, len(table.scores)):
        score, table.against[player], table.squares[player] = table.scores[player], 0.0, 0.0
        entered = score > 0 or not model.entry
        table.worths[player] = worth_of(model, score, table.busts[player], entered)
        for earlier in range(1, player):
            if score >= 0 and table.scores[earlier] >= 0:
                odds = odds_against(model, table.worths[earlier], table.worths[player])
                table.against[earlier] += odds
                table.against[player] += 1 / odds
                table.squares[earlier] += odds * odds
                table.squares[player] += 1 / (odds * odds)


def after_turn(
    model: Model, table: Seated, score: int, busts: int, entered: bool, chances: Any
) -> None:
    """Fill in everyone's chance once the mover has ended the turn on this score.

    Each comes from the two-player odds against that player, and they are scaled to add up to 1.
    """
    players, closer = len(table.scores), closer_of(model, table)
    if closer or score >= model.target:
        _in_final_round(
            model, table, score, closer or (players if model.final_round else 1), chances
        )
        return
    worth, against, squares, total = worth_of(model, score, busts, entered), 0.0, 0.0, 0.0
    for player in range(1, players):
        chances[player] = 0.0
        if table.scores[player] >= 0:
            odds = odds_against(model, table.worths[player], worth)
            inverse = 1 / odds
            against, squares = against + inverse, squares + inverse * inverse
            chances[player] = _chance(
                table.against[player] + odds, table.squares[player] + odds * odds
            )
            if player == 1 and table.against[player]:
                chances[player] *= _NEXT_TO_THROW
            total += chances[player]
    chances[0] = _chance(against, squares)
    scale = 1 / (total + chances[0])
    for player in range(players):
        chances[player] *= scale


def _chance(odds: float, squares: float) -> float:
    """1 / (1 + the sum of the odds against). A player who beats one opponent has more likely beaten
    the others too, so a quarter of the sum gives way to the odds' mean, weighted by themselves.
    """
    return odds / (odds + 0.75 * odds * odds + 0.25 * squares)


def bust_of(model: Model, table: Seated) -> tuple[int, int]:
    """The mover's score and busts in a row after one more."""
    score, busts = table.scores[0], table.busts[0] + 1
    if model.penalty and busts == PENALTY_BUSTS:
        score, busts = max(score - model.penalty, 0), 0
    return score, busts


def chase_chance(model: Model, score: int, best: int) -> float:
    """Of passing the best score in one turn, a draw counting half."""
    if score < 0:
        return 0.0
    gap, least = best - score, least_of(model, score > 0)
    needed = min(max(gap + 1, least), model.longest)
    return float(model.chases[needed + (model.longest + 1 if gap >= least else 0)])


def _in_final_round(model: Model, table: Seated, score: int, done: int, chances: Any) -> None:
    """The players from 1 up to `done` have their last turn left.

    The best score holds if each of them fails to pass it. What is left is shared as if one who does
    pass it ends two thirds of a usual turn ahead.
    """
    scores, best, holders = table.scores, score, 1
    for player in range(done, len(scores)):
        holders = 1 if scores[player] > best else holders + (scores[player] == best)
        best = max(best, scores[player])
    unbeaten = 1.0
    for player in range(done - 1, 0, -1):
        chances[player] = unbeaten
        unbeaten *= 1 - chase_chance(model, scores[player], best + 2 * model.usual // 3)
    holds, total = 1.0, 0.0
    for player in range(1, done):
        further = chase_chance(model, scores[player], best + 2 * model.usual // 3)
        passes = chase_chance(model, scores[player], best)
        chances[player] *= holds * passes + (1 - holds) * further
        total += chances[player]
        holds *= 1 - passes
    for player in range(1, done):
        chances[player] *= (1 - holds) / total if total else 0.0
    chances[0] = holds / holders * (score == best)
    for player in range(done, len(scores)):
        chances[player] = holds / holders * (scores[player] == best)


# These are in usual turns.
_BASE_TURNS = 3
"""From one base to the next."""
_AHEAD_TURNS = 2
"""How far past the points at stake every throw is worked out, at least."""
_THREAT_TURNS = 4
"""An opponent this near the target may end the game soon."""

_STRIDE = 4


def span_of(model: Model) -> int:
    """The steps from one base to the next."""
    return _BASE_TURNS * model.usual


def base_of(model: Model, stake: int) -> int:
    """A turn is worked out from this stake up, so a long turn is worked out more than once."""
    return stake - stake % span_of(model)


def horizon_of(model: Model, table: Seated, entered: bool, base: int) -> int:
    """For how many steps above `base` every throw is worked out. Near the end, it spans the end."""
    leader = 0
    for player in range(1, len(table.scores)):
        leader = max(leader, table.scores[player])
    horizon = max(least_of(model, entered) - base, _AHEAD_TURNS * model.usual)
    covered = (_BASE_TURNS + _AHEAD_TURNS) * model.usual
    finish = max(model.target, leader) - table.scores[0] - base
    if leader + _THREAT_TURNS * model.usual >= model.target or finish < covered:
        horizon = max(horizon, min(finish, model.longest) + model.usual)
    return int(horizon + _BASE_TURNS * model.usual)


def level_of(model: Model, level: int, horizon: int) -> int:
    """The level whose ending stands for this one's. Past the horizon, one in `_STRIDE` does."""
    return (
        level
        if level < horizon
        else horizon + min(level - horizon, model.reach) // _STRIDE * _STRIDE
    )


def rank_of(value: float, stops: bool) -> float:
    """By which moves are compared. Of equals, stopping is for a player who is winning."""
    return value * (1 + stops * (1e-9 if value > 0.5 else -1e-9))
