"""Reading a solved game. Every value is the mover's chance to win, a draw counting half.

The functions are plain Python, which is how a bot's own process runs them, and `kernels` compiles
the very same ones. Scores and points are in steps of 50.
"""

from typing import Any, NamedTuple

from arena.game.moves import BUST, FORFEIT, WINNING_THROW
from arena.game.rules import STEP


class Values(NamedTuple):
    """The tables are flat, so that arrays and memoryviews can both serve."""

    target: int
    dice: int
    entry: int
    min_bank: int
    must_roll: bool
    final_round: bool
    longest: int
    depths: Any
    """`[score]`: for how many steps at stake `throws` holds values."""
    offsets: Any
    """`[score]`: where that score's part of `throws` begins."""
    chases: Any
    """`[can draw, steps needed up to longest, dice]`."""
    starts: Any
    """`[score, rival]`: the value of starting a turn."""
    throws: Any
    """`[score][rival, steps at stake, dice]`: the value of throwing."""


def least(values: Values, score: int) -> int:
    return values.min_bank if score else values.entry


def start_value(values: Values, score: int, rival: int) -> float:
    """Of starting a turn. `score` is below the target."""
    if rival < values.target:
        return float(values.starts[score * values.target + rival])
    return chase_value(values, score, rival, 0, values.dice) if values.final_round else 0.0


def chase_value(values: Values, score: int, rival: int, stake: int, dice: int) -> float:
    """Of throwing in the last turn of the game."""
    gap, bank = rival - score, least(values, score)
    needed = min(max(max(gap + 1, bank) - stake, 0), values.longest)
    row = needed + (values.longest + 1 if gap >= bank else 0)
    return float(values.chases[row * values.dice + dice - 1])


def end_value(values: Values, score: int, rival: int) -> float:
    """Of ending the turn on this score."""
    if rival >= values.target:
        return 1.0 if score > rival else 0.5 if score == rival else 0.0
    return 1.0 - start_value(values, rival, score)


def stop_value(values: Values, score: int, rival: int, stake: int, dice: int) -> float:
    """Of stopping, whether that banks or is void."""
    void = stake < least(values, score) or (values.must_roll and dice == values.dice)
    return end_value(values, score if void else score + stake, rival)


def in_table(values: Values, score: int, rival: int, stake: int) -> bool:
    """Whether `throw_value` is exact here."""
    if rival >= values.target:
        return rival - score < values.longest
    return bool(stake < values.depths[score])


def throw_value(values: Values, score: int, rival: int, stake: int, dice: int) -> float:
    """Of throwing `dice` dice."""
    if rival >= values.target:
        return chase_value(values, score, rival, stake, dice)
    depth = values.depths[score]
    if stake < depth:
        row = rival * depth + stake
        return float(values.throws[values.offsets[score] + row * values.dice + dice - 1])
    # Past the table's edge the game is all but won, and the player banks at the first chance.
    safe = float(values.chases[dice - 1])
    banked, bust = end_value(values, score + stake, rival), end_value(values, score, rival)
    return safe * banked + (1.0 - safe) * bust


def judge(values: Values, packed: Any, events: Any, verdicts: Any, sums: Any) -> None:
    """The loop behind `judging.judge`."""
    rules = packed[0]
    for at in range(len(events)):
        event, verdict = events[at], verdicts[at]
        score, rival, stake = event.score // STEP, event.rival // STEP, event.turn_points // STEP
        best, with_keep, chosen, best_move = -1.0, 0.0, 0.0, event.move
        if event.move == BUST or event.move == WINNING_THROW:
            best = end_value(values, score, rival) if event.move == BUST else 1.0
            with_keep = chosen = best
        else:
            for keep in range(rules.keep_count[event.throw]):
                total = stake + rules.keep_points[keep, event.throw] // STEP
                left = rules.keep_dice_left[keep, event.throw]
                throwing = throw_value(values, score, rival, total, left)
                stopping = stop_value(values, score, rival, total, left)
                better = max(throwing, stopping)
                if better > best:
                    best, best_move = better, 2 * keep + (stopping > throwing)
                if event.move != FORFEIT and keep == event.move // 2:
                    with_keep, chosen = better, stopping if event.move % 2 else throwing
        verdict.before = throw_value(values, score, rival, stake, event.dice)
        verdict.value, verdict.best_move = chosen, best_move
        verdict.cost, verdict.keep_cost = best - chosen, best - with_keep
        if in_table(values, score, rival, stake):
            sums[0, event.game, event.seat] += best - verdict.before
        sums[1, event.game, event.seat] += verdict.cost
        if event.move != FORFEIT:
            sums[2, event.game, event.seat] = max(sums[2, event.game, event.seat], verdict.cost)


def fill_stops(values: Values, scores: Any, rivals: Any, top: int, stops: Any) -> None:
    """`stops[total, pair]`: the value of banking up to that total, or -1 where no bank can."""
    for pair in range(len(scores)):
        for total in range(top):
            stake = total - scores[pair]
            can_bank = stake > 0 and stake >= least(values, scores[pair])
            stops[total, pair] = end_value(values, total, rivals[pair]) if can_bank else -1.0
