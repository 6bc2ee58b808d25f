"""This module estimates everyone's chance after a bank that leaves an offer, under `take_over`.

It builds on `estimates`, and is plain Python that `lanes` compiles in the same way.

An offer adds some share of its points to the next player's mean turn. It is taken to give that
player all of its points with that share as the chance, and otherwise nothing. Whoever gets the
points leaves them on offer in turn, so the player after may get them too.

In a final round, the chasers try to pass the best score one after another. Each takes over from the
player before, if that gives a better chance of passing than a fresh start does.
"""

from typing import Any, NamedTuple

from arena.solver import estimates
from arena.solver.estimates import Model, Seated

USUAL_DICE_LEFT = 2
"""A bank that is only foreseen is taken to leave this many dice."""


class OfferScratch(NamedTuple):
    """This is the working memory of `after_bank`."""

    table: Seated
    """This is the table as it would be if some players had got the offer's points."""
    one_gains: Any
    """These are the chances if the next player gets the points."""
    two_gain: Any
    """These are the chances if the player after gets them too."""
    by_dice: Any
    """`by_dice[dice, player]` is the result of `after_bank`. It is flat."""


def after_bank(
    model: Model, table: Seated, stake: int, declined: Any, scratch: OfferScratch
) -> None:
    """Fill `scratch.by_dice` with everyone's chance after a bank, for each number of dice left.

    `declined` holds the chances that `estimates.after_turn` gives after the same bank.
    """
    players = len(table.scores)
    if estimates.closer_of(model, table) or table.scores[0] + stake >= model.target:
        for dice in range(1, model.dice + 1):
            _in_final_round(model, table, stake, dice, scratch.one_gains)
            for player in range(players):
                scratch.by_dice[(dice - 1) * players + player] = scratch.one_gains[player]
        return

    taker = _next_player(table, 0)
    second_taker = _next_player(table, taker)
    is_offered = _has_entered(model, table.scores[taker])
    is_passed_on = second_taker == 0 or _has_entered(model, table.scores[second_taker])
    if is_offered:
        _if_they_gain(model, table, stake, taker, taker, scratch.table, scratch.one_gains)
        _if_they_gain(model, table, stake, taker, second_taker, scratch.table, scratch.two_gain)
    for dice in range(1, model.dice + 1):
        share = _share_of(model, stake, dice)
        second_share = share * _share_of(model, stake, USUAL_DICE_LEFT) if is_passed_on else 0.0
        for player in range(players):
            chance = declined[player]
            if is_offered:
                chance += share * (scratch.one_gains[player] - declined[player])
                chance += second_share * (scratch.two_gain[player] - scratch.one_gains[player])
            scratch.by_dice[(dice - 1) * players + player] = chance


def _next_player(table: Seated, player: int) -> int:
    """Return the first player after this one who has not forfeited. The mover never has."""
    for later in range(player + 1, len(table.scores)):
        if table.scores[later] >= 0:
            return later
    return 0


def _has_entered(model: Model, score: int) -> bool:
    return score > 0 or not model.entry


def _share_of(model: Model, stake: int, dice: int) -> float:
    """Return the share of an offer's points that it adds to a mean turn."""
    rows = len(model.offer_shares) // model.dice
    return float(model.offer_shares[min(stake, rows - 1) * model.dice + dice - 1])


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
