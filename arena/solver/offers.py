"""This module estimates everyone's chance after a bank that leaves an offer, under `take_over`.

It builds on `estimates`, and is plain Python that `lanes` compiles in the same way.

An offer adds some share of its points to the next player's mean turn. It is taken to give that
player all of its points with that share as the chance, and otherwise nothing. Whoever gets the
points leaves them on offer in turn, so the player after may get them too.

In a final round, the chasers try to pass the best score one after another. Each takes over from the
player before, if that gives a better chance of passing than a fresh start does.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from arena.solver import estimates
from arena.solver.estimates import Model, Seated

USUAL_DICE_LEFT = 2
"""A bank that is only foreseen is taken to leave this many dice."""


_STRIDE = 4
"""What getting an offer's points does to the chances is worked out once for this many stakes."""


class OfferScratch(NamedTuple):
    """This is the working memory of `after_bank`, for the rising stakes of one turn."""

    table: Seated
    """This is the table as it would be if some players had got the offer's points."""
    chances: Any
    one_gains: Any
    """For each step on offer, each player's chance changes by this if the next player gets it."""
    two_gain: Any
    """It changes by this much more if the player after gets it too."""
    holds_below: Any
    """Its one entry is the stake at which those two have to be worked out again."""
    by_dice: Any
    """`by_dice[dice, player]` is the result of `after_bank`. It is flat."""


def new_scratch(table: Seated, dice: int, zeros: Callable[[int], Any]) -> OfferScratch:
    """Make the working memory round an empty table. `zeros` makes a list or an array of floats."""
    players = len(table.scores)
    return OfferScratch(
        table, zeros(players), zeros(players), zeros(players), zeros(1), zeros(dice * players)
    )


def begin_turn(scratch: OfferScratch) -> None:
    """Make working memory that has been used ready for another turn."""
    scratch.holds_below[0] = 0


def after_bank(model: Model, table: Seated, stake: int, scratch: OfferScratch) -> None:
    """Fill `scratch.by_dice` with everyone's chance after a bank, for each number of dice left."""
    players = len(table.scores)
    chances = scratch.chances
    if estimates.closer_of(model, table) or table.scores[0] + stake >= model.target:
        for size in range(model.dice):
            _in_final_round(model, table, stake, size + 1, chances)
            for player in range(players):
                scratch.by_dice[size * players + player] = chances[player]
        return

    estimates.after_turn(model, table, table.scores[0] + stake, 0, True, chances)
    if stake >= scratch.holds_below[0]:
        _work_out_gains(model, table, stake, scratch)
        scratch.holds_below[0] = stake + _STRIDE
    shares_at = min(stake * model.dice, len(model.offer_shares) - model.dice)
    passed_on = model.offer_shares[shares_at + USUAL_DICE_LEFT - 1]
    # The gains were worked out for a lower stake, so they may have to stop short of this one.
    steps = float(stake)
    for player in range(players):
        slope = scratch.one_gains[player] + passed_on * scratch.two_gain[player]
        if chances[player] + steps * slope < 0:
            steps = -chances[player] / slope
    for player in range(players):
        change = steps * (scratch.one_gains[player] + passed_on * scratch.two_gain[player])
        for size in range(model.dice):
            share = model.offer_shares[shares_at + size]
            scratch.by_dice[size * players + player] = chances[player] + share * change


def _work_out_gains(model: Model, table: Seated, stake: int, scratch: OfferScratch) -> None:
    """Fill in `one_gains` and `two_gain`.

    `scratch.chances` must hold the chances after the bank alone.
    """
    one_gains = scratch.one_gains
    two_gain = scratch.two_gain
    taker = _next_player(table, 0)
    second_taker = _next_player(table, taker)
    is_offered = _has_entered(model, table.scores[taker])
    is_passed_on = second_taker == 0 or _has_entered(model, table.scores[second_taker])
    if is_offered:
        _if_they_gain(model, table, stake, taker, taker, scratch.table, one_gains)
    if is_offered and is_passed_on:
        _if_they_gain(model, table, stake, taker, second_taker, scratch.table, two_gain)
    for player in range(len(table.scores)):
        one = one_gains[player] if is_offered else scratch.chances[player]
        two = two_gain[player] if is_offered and is_passed_on else one
        one_gains[player] = (one - scratch.chances[player]) / stake
        two_gain[player] = (two - one) / stake


def _next_player(table: Seated, player: int) -> int:
    """Return the first player after this one who has not forfeited. The mover never has."""
    for later in range(player + 1, len(table.scores)):
        if table.scores[later] >= 0:
            return later
    return 0


def _has_entered(model: Model, score: int) -> bool:
    return score > 0 or not model.entry


def _if_they_gain(
    model: Model, table: Seated, stake: int, one: int, other: int, changed: Seated, chances: Any
) -> None:
    """Fill in everyone's chance if the mover banks `stake`, and two players get as much.

    They may be the same player, who then gets it once. If that takes anyone to the target, all the
    scores are moved back until the best is one step short of it. `changed` is working memory.
    """
    players = len(table.scores)
    best = 0
    for player in range(players):
        score = table.scores[player]
        if player == 0:
            score += stake
        if player == one or player == other:  # noqa: SIM109, since a tuple would not compile.
            score += stake
        changed.scores[player] = score
        changed.busts[player] = table.busts[player]
        best = max(best, score)
    excess = max(best - (model.target - 1), 0)
    for player in range(players):
        if changed.scores[player] > 0:
            changed.scores[player] = max(changed.scores[player] - excess, 1)
    estimates.prepare(model, changed)
    estimates.after_turn(model, changed, changed.scores[0], 0, True, chances)


def _in_final_round(model: Model, table: Seated, stake: int, dice: int, chances: Any) -> None:
    """Estimate everyone's chance in a final round, once the mover has banked and left an offer.

    A chaser who takes the lead is assumed to end two thirds of a usual turn above the best score,
    or above what taking over gave. While the chasers take their turns, `chances` holds the chance
    that each of them is in the lead.
    """
    scores = table.scores
    first_done = estimates.first_done_of(model, table)
    banked = scores[0] + stake
    best = banked
    holders = 1
    for player in range(first_done, len(scores)):
        if scores[player] > best:
            best = scores[player]
            holders = 1
        elif scores[player] == best:
            holders += 1

    margin = 2 * model.usual_turn // 3
    raised_best = best + margin
    holds = 1.0
    previous = 0
    for chaser in range(1, first_done):
        chances[chaser] = 0.0
        score = scores[chaser]
        if score < 0:
            continue
        passes = estimates.chase_chance(model, score, best)
        if previous == 0:
            passes_with_offer = _chase_with_offer(model, score, best, stake, dice)
            if passes_with_offer > passes:
                passes = passes_with_offer
                raised_best = max(best, score + stake) + margin
        chances[chaser] = holds * passes
        holds *= 1 - passes
        for leader in range(1, chaser):
            passes = estimates.chase_chance(model, score, raised_best)
            if leader == previous:
                offered = raised_best - scores[leader]
                passes = max(
                    passes, _chase_with_offer(model, score, raised_best, offered, USUAL_DICE_LEFT)
                )
            chances[chaser] += chances[leader] * passes
            chances[leader] *= 1 - passes
        previous = chaser

    chances[0] = holds / holders if banked == best else 0.0
    for player in range(first_done, len(scores)):
        chances[player] = holds / holders if scores[player] == best else 0.0


def _chase_with_offer(model: Model, score: int, best: int, stake: int, dice: int) -> float:
    """Return the chance of passing the best score by taking over, or 0 if one gets no offer."""
    if not _has_entered(model, score):
        return 0.0
    needed = min(max(best + 1 - score - stake, 0), model.longest)
    row = model.longest + 1 + needed  # The table's second half allows for a draw.
    return float(model.chases_by_dice[row * model.dice + dice - 1])
