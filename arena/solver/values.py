"""These functions read a solved game. A value is the mover's chance to win, a draw counting half.

They are plain Python, which is how a bot's own process runs them, and `kernels` compiles the very
same ones. Scores and points are in steps of 50. `score` is the mover's banked score, `rival` is the
opponent's, and `stake` is what the turn has gathered so far.
"""

from typing import Any, NamedTuple

from arena.game.moves import BUST, DECLINE, FORFEIT, OFFER, TAKE_OVER, WINNING_THROW
from arena.game.rules import STEP

LUCK, COSTS, WORST = range(3)
"""These are the rows of the sums that `judge` adds to."""


class Values(NamedTuple):
    """A solved game is these tables. They are flat, so arrays and memoryviews can both serve."""

    target: int
    dice: int
    entry: int
    min_bank: int
    must_roll: bool
    final_round: bool
    take_over: bool
    has_entry: bool
    """Whether a player with no score has yet to enter."""
    longest: int
    """`chases` covers at most this many steps still needed."""
    depths: Any
    """`depths[score]` says for how many steps at stake `throws` holds values."""
    offsets: Any
    """`offsets[score]` says where that score's part of `throws` begins."""
    chases: Any
    """`chases[can draw, steps needed, dice]` is the value of throwing in the game's last turn."""
    starts: Any
    """`starts[score, rival]` is the value of starting a turn with nothing taken over."""
    throws: Any
    """`throws[score][rival, steps at stake, dice]` is the value of throwing."""


def least_bank_at(values: Values, score: int) -> int:
    """Return the fewest steps that a player with this score may bank."""
    return values.min_bank if score else values.entry


def start_value(values: Values, score: int, rival: int) -> float:
    """Return the value of starting a turn. `score` must be below the target."""
    if rival < values.target:
        return float(values.starts[score * values.target + rival])
    return chase_value(values, score, rival, 0, values.dice) if values.final_round else 0.0


def chase_value(values: Values, score: int, rival: int, stake: int, dice: int) -> float:
    """Return the value of throwing in the last turn of the game."""
    gap = rival - score
    least_bank = least_bank_at(values, score)
    to_win = max(gap + 1, least_bank)
    row = min(max(to_win - stake, 0), values.longest)
    if gap >= least_bank:  # A draw can be banked, and the table's second half allows for that.
        row += values.longest + 1
    return float(values.chases[row * values.dice + dice - 1])


def end_value(values: Values, score: int, rival: int) -> float:
    """Return the value of ending the turn on this score."""
    if rival < values.target:
        return 1.0 - start_value(values, rival, score)
    if score == rival:
        return 0.5
    return 1.0 if score > rival else 0.0


def gets_offers(values: Values, rival: int) -> bool:
    """Whether a bank leaves an offer to an opponent with this score, if the game goes on."""
    return values.take_over and rival < values.target and (rival > 0 or not values.has_entry)


def bank_value(values: Values, score: int, rival: int, stake: int, dice: int) -> float:
    """Return the value of banking with `dice` dice left. The opponent takes over if that pays."""
    total = score + stake
    if_declined = end_value(values, total, rival)
    if not gets_offers(values, rival) or (total >= values.target and not values.final_round):
        return if_declined
    return min(if_declined, 1.0 - throw_value(values, rival, total, stake, dice))


def stop_value(values: Values, score: int, rival: int, stake: int, dice: int) -> float:
    """Return the value of stopping with `dice` dice left, whether that banks or is void."""
    if stake < least_bank_at(values, score) or (values.must_roll and dice == values.dice):
        return end_value(values, score, rival)
    return bank_value(values, score, rival, stake, dice)


def in_table(values: Values, score: int, rival: int, stake: int) -> bool:
    """Whether `throw_value` is exact here."""
    if rival >= values.target:
        return rival - score < values.longest
    return bool(stake < values.depths[score])


def throw_value(values: Values, score: int, rival: int, stake: int, dice: int) -> float:
    """Return the value of throwing `dice` dice."""
    if rival >= values.target:
        return chase_value(values, score, rival, stake, dice)
    depth = values.depths[score]
    # Where the opponent can take over for a last turn, a stake past the table's edge adds nothing.
    if stake < depth or (values.final_round and gets_offers(values, rival)):
        row = rival * depth + min(stake, depth - 1)
        return float(values.throws[values.offsets[score] + row * values.dice + dice - 1])
    # Otherwise the game is all but won there, and the player banks at the first chance.
    safe = float(values.chases[dice - 1])
    banked = end_value(values, score + stake, rival)
    bust = end_value(values, score, rival)
    return safe * banked + (1.0 - safe) * bust


def judge(values: Values, packed: Any, events: Any, verdicts: Any, sums: Any) -> None:
    """Fill in a verdict for each throw and offer of two-player games, for `judging.judge`.

    `sums[LUCK, game, seat]` gets the luck of the seat's own throws. `sums[COSTS]` gets the cost of
    its moves, and `sums[WORST]` the cost of its costliest move that is no forfeit.
    """
    rules = packed[0]
    for at in range(len(events)):
        event = events[at]
        verdict = verdicts[at]
        score = event.score // STEP
        rival = event.rival // STEP
        stake = event.turn_points // STEP
        best_move = event.move
        # These become the values of the best move, the best with the same keep, and the one made.
        best = -1.0
        with_keep = chosen = 0.0
        before = throw_value(values, score, rival, stake, event.dice)
        if event.throw >= OFFER:
            taking = before
            declining = throw_value(values, score, rival, 0, values.dice)
            best_move = TAKE_OVER if taking > declining else DECLINE
            before = best = with_keep = max(taking, declining)  # So an offer brings no luck.
            if event.move != FORFEIT:
                chosen = taking if event.move == TAKE_OVER else declining
        elif event.move == BUST or event.move == WINNING_THROW:
            best = end_value(values, score, rival) if event.move == BUST else 1.0
            with_keep = chosen = best
        else:
            for keep in range(rules.keep_count[event.throw]):
                total = stake + rules.keep_points[keep, event.throw] // STEP
                dice_left = rules.keep_dice_left[keep, event.throw]
                throwing = throw_value(values, score, rival, total, dice_left)
                stopping = stop_value(values, score, rival, total, dice_left)
                better = max(throwing, stopping)
                if better > best:
                    best = better
                    best_move = 2 * keep + (stopping > throwing)
                if event.move != FORFEIT and keep == event.move // 2:
                    with_keep = better
                    chosen = stopping if event.move % 2 else throwing
        verdict.before = before
        verdict.value = chosen
        verdict.best_move = best_move
        verdict.cost = best - chosen
        verdict.keep_cost = best - with_keep
        if in_table(values, score, rival, stake):
            sums[LUCK, event.game, event.seat] += best - verdict.before
        sums[COSTS, event.game, event.seat] += verdict.cost
        if event.move != FORFEIT:
            worst_so_far = sums[WORST, event.game, event.seat]
            sums[WORST, event.game, event.seat] = max(worst_so_far, verdict.cost)


def fill_stops(values: Values, scores: Any, rivals: Any, top: int, stops: Any) -> None:
    """Set `stops[total, dice, pair]` to the value of banking up to that total, or -1 if none can.

    The dice left matter only under `take_over`. Without it, their axis has one entry.
    """
    for pair in range(len(scores)):
        for total in range(top):
            stake = total - scores[pair]
            can_bank = stake > 0 and stake >= least_bank_at(values, scores[pair])
            for size in range(stops.shape[1]):
                value = -1.0
                if can_bank:
                    value = bank_value(values, scores[pair], rivals[pair], stake, size + 1)
                stops[total, size, pair] = value
