"""This module estimates every player's chance between two turns, from the exact chances of pairs.

As in `values`, the functions are plain Python that `lanes` compiles too, and points are in steps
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

`offers` adds what a bank leaves to the next player under `take_over`.
"""

import math
from typing import Any, NamedTuple

from arena.game.rules import PENALTY_BUSTS

TIE_FACTOR = 1 + 1e-12
"""A move is better than an earlier one only by this factor, which rounding cannot make."""

_NEXT_TO_THROW = 1.02
"""The next player's chance is raised by this factor, to fit the exact chances of three players."""

# These three are counted in usual turns.
_BASE_TURNS = 3
"""One base is this far from the next."""
_AHEAD_TURNS = 2
"""Every throw is worked out at least this far past the points at stake."""
_THREAT_TURNS = 4
"""An opponent this near the target may end the game soon."""

_STRIDE = 4
"""Past the horizon, only one level in this many has its ending estimated."""


class Model(NamedTuple):
    """A model holds what the estimates are made from. The tables are flat."""

    target: int
    dice: int
    entry: int
    min_bank: int
    penalty: int
    must_roll: bool
    final_round: bool
    take_over: bool
    usual_turn: int
    """A usual turn is about the mean turn. Distances are measured in these."""
    reach: int
    """A keep of more steps counts as this many."""
    solved_target: int
    """This is the solved game's target. If ours is larger, positions are scaled down to it."""
    tempo: float
    """Throwing first is worth this many steps."""
    handicap: float
    """Having yet to enter costs this many steps."""
    longest: int
    """`chases` covers at most this many steps needed."""
    odds: Any
    """`odds[first, second]` are the odds against the player who throws first in the solved game."""
    log_odds: Any
    chases: Any
    """`chases[can draw, steps needed]` is the chance of getting those steps from a full cup."""
    chases_by_dice: Any
    """`chases_by_dice[can draw, steps needed, dice]` is the same from any number of dice."""
    offer_shares: Any
    """`offer_shares[steps, dice]` is the share of an offer's steps that it adds to a mean turn."""
    bust_costs: Any
    """`bust_costs[busts]` is what 0, 1 or 2 busts in a row cost."""


class Seated(NamedTuple):
    """These are the players during one turn. `prepare` fills the other lists from the first two."""

    scores: Any
    busts: Any
    worths: Any
    """Each opponent's worth is as `worth_of` gives it."""
    against: Any
    """For each opponent, this is the sum of the odds against it, from all but the mover."""
    squares: Any
    """For each opponent, this is the sum of the squares of those odds."""


def least_bank_of(model: Model, entered: bool) -> int:
    """Return the fewest steps that a player may bank."""
    return max(model.min_bank, 1 if entered else model.entry, 1)


def worth_of(model: Model, score: int, busts: int, entered: bool) -> float:
    """Return a player's worth: the score, less what its busts in a row are expected to cost.

    One who has yet to enter is worth the model's `handicap` less than nothing.
    """
    if not entered:
        return -model.handicap
    worth = float(score)
    if model.penalty:
        worth -= model.bust_costs[busts] * min(score, model.penalty) / model.penalty
    return max(worth, 1.0) if model.entry else max(worth, 0.0)


def odds_against(model: Model, first: float, second: float) -> float:
    """Return the odds against the one of two players who throws first, given the worth of each."""
    size = model.solved_target
    if model.target == size and not model.penalty:
        return float(model.odds[int(first) * size + int(second)])

    last = size - 1
    first_to_go = model.target - first
    second_to_go = model.target - second
    stretch = 1.0
    if model.target > size and max(first_to_go, second_to_go) > last:
        # Over n times the distance, a lead must be the root of n times as large to count the same.
        scale = last / max(first_to_go, second_to_go)
        stretch = 1 / math.sqrt(scale)
        first_to_go = first_to_go * scale + (1 - scale) * model.tempo
        # If that is off the table, both players are moved on by the same amount.
        second_to_go = second_to_go * scale - max(first_to_go - last, 0.0)
        first_to_go = min(first_to_go, last)

    # The position lies between four cells of the table, whose log odds are interpolated.
    row = min(size - first_to_go, last)
    column = min(size - second_to_go, last)
    down = row - int(row)
    across = column - int(column)
    at = int(row) * size + int(column)
    below = size if down > 0 else 0
    beside = 1 if across > 0 else 0
    upper = (1 - across) * model.log_odds[at] + across * model.log_odds[at + beside]
    lower = (1 - across) * model.log_odds[at + below] + across * model.log_odds[at + below + beside]
    log_odds = stretch * (upper + down * (lower - upper))
    return math.exp(min(max(log_odds, -40.0), 40.0))


def closer_of(model: Model, table: Seated) -> int:
    """Return the player who began the final round, or 0 if it has not begun."""
    for player in range(1, len(table.scores)):
        if table.scores[player] >= model.target:
            return player
    return 0


def first_done_of(model: Model, table: Seated) -> int:
    """Return the first player after the mover who has no turn left, once the target is reached.

    If all the opponents have one, this is the number of players.
    """
    closer = closer_of(model, table)
    if closer:
        return closer
    return len(table.scores) if model.final_round else 1


def prepare(model: Model, table: Seated) -> None:
    """Fill in the opponents' worths and their odds against each other. A final round needs none."""
    if closer_of(model, table):
        return
    for player in range(1, len(table.scores)):
        score = table.scores[player]
        entered = score > 0 or not model.entry
        table.worths[player] = worth_of(model, score, table.busts[player], entered)
        table.against[player] = 0.0
        table.squares[player] = 0.0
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
    players = len(table.scores)
    closer = closer_of(model, table)
    if closer or score >= model.target:
        _in_final_round(model, table, score, first_done_of(model, table), chances)
        return
    worth = worth_of(model, score, busts, entered)
    against_mover = 0.0
    squares = 0.0
    total = 0.0
    for player in range(1, players):
        chances[player] = 0.0
        if table.scores[player] >= 0:
            odds = odds_against(model, table.worths[player], worth)
            inverse = 1 / odds
            against_mover += inverse
            squares += inverse * inverse
            chances[player] = _chance(
                table.against[player] + odds, table.squares[player] + odds * odds
            )
            if player == 1 and table.against[player]:
                chances[player] *= _NEXT_TO_THROW
            total += chances[player]
    chances[0] = _chance(against_mover, squares)
    scale = 1 / (total + chances[0])
    for player in range(players):
        chances[player] *= scale


def _chance(odds: float, squares: float) -> float:
    """Estimate a player's chance from the sum of the `odds` against it, and of their `squares`.

    It is about 1 / (1 + odds). A player who beats one opponent has more likely beaten the others
    too, so a quarter of the sum gives way to the odds' mean, weighted by themselves.
    """
    return odds / (odds + 0.75 * odds * odds + 0.25 * squares)


def after_bust(model: Model, table: Seated) -> tuple[int, int]:
    """Return the mover's score and busts in a row after one more bust."""
    score = table.scores[0]
    busts = table.busts[0] + 1
    if model.penalty and busts == PENALTY_BUSTS:
        score = max(score - model.penalty, 0)
        busts = 0
    return score, busts


def chase_chance(model: Model, score: int, best: int) -> float:
    """Return the chance of passing the best score in one turn, a draw counting half."""
    if score < 0:
        return 0.0
    gap = best - score
    least_bank = least_bank_of(model, score > 0)
    row = min(max(gap + 1, least_bank), model.longest)
    if gap >= least_bank:  # A draw can be banked, and the table's second half allows for that.
        row += model.longest + 1
    return float(model.chases[row])


def _in_final_round(model: Model, table: Seated, score: int, first_done: int, chances: Any) -> None:
    """Estimate everyone's chance in a final round into `chances`, with the mover on `score`.

    Player 0 is the mover, whose turn is over. The players from 1 up to, but not including,
    `first_done` are the chasers, who still have their last turn. The rest have had theirs.

    The best score so far wins if every chaser fails to pass it, and its holders share that chance.
    The chasers share the remaining chance. For that, one who takes the lead is assumed to end on
    `raised_best`, which is two thirds of a usual turn above the best score.
    """
    scores = table.scores
    best = score
    holders = 1
    for player in range(first_done, len(scores)):
        if scores[player] > best:
            best = scores[player]
            holders = 1
        elif scores[player] == best:
            holders += 1
    raised_best = best + 2 * model.usual_turn // 3

    # Each chaser starts with the chance that nobody after it passes the raised score.
    unbeaten = 1.0
    for player in range(first_done - 1, 0, -1):
        chances[player] = unbeaten
        unbeaten *= 1 - chase_chance(model, scores[player], raised_best)

    # That is multiplied by its chance of taking the lead, from the best score or the raised one.
    holds = 1.0
    total = 0.0
    for player in range(1, first_done):
        passes_raised = chase_chance(model, scores[player], raised_best)
        passes = chase_chance(model, scores[player], best)
        chances[player] *= holds * passes + (1 - holds) * passes_raised
        total += chances[player]
        holds *= 1 - passes
    for player in range(1, first_done):
        chances[player] *= (1 - holds) / total if total else 0.0

    chances[0] = holds / holders if score == best else 0.0
    for player in range(first_done, len(scores)):
        chances[player] = holds / holders if scores[player] == best else 0.0


def span_of(model: Model) -> int:
    """Return the steps between two bases, the stakes from which a turn is worked out."""
    return _BASE_TURNS * model.usual_turn


def base_of(model: Model, stake: int) -> int:
    """Return the base for this stake, which is the stake from which the turn is worked out.

    A long turn passes several bases, and is worked out again from each. A *level* is a stake that
    is counted from the base.
    """
    return stake - stake % span_of(model)


def horizon_of(model: Model, table: Seated, entered: bool, base: int) -> int:
    """Return for how many steps above `base` every throw is worked out.

    Near the end of the game, that reaches past the target and the leader.
    """
    leader = 0
    for player in range(1, len(table.scores)):
        leader = max(leader, table.scores[player])
    usual_turn = model.usual_turn
    horizon = max(least_bank_of(model, entered) - base, _AHEAD_TURNS * usual_turn)
    covered = (_BASE_TURNS + _AHEAD_TURNS) * usual_turn
    to_finish = max(model.target, leader) - table.scores[0] - base
    if leader + _THREAT_TURNS * usual_turn >= model.target or to_finish < covered:
        horizon = max(horizon, min(to_finish, model.longest) + usual_turn)
    return int(horizon + _BASE_TURNS * usual_turn)


def level_of(model: Model, level: int, horizon: int) -> int:
    """Return the level whose estimate is used for a stop at `level`, so that fewer are needed.

    A level is a stake counted from the base. Below the horizon, each has its own estimate. Past it,
    `_STRIDE` levels in a row share that of the first.
    """
    if level < horizon:
        return level
    beyond = min(level - horizon, model.reach)
    return horizon + beyond // _STRIDE * _STRIDE


def rank_of(value: float, stops: bool) -> float:
    """Return the figure by which a move with this value is compared with others.

    It breaks ties: a player who is winning would rather stop, and any other would rather throw.
    """
    if not stops:
        return value
    return value * (1 + 1e-9 if value > 0.5 else 1 - 1e-9)
