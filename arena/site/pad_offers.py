"""What the score pad says of an offer, under the rule `take_over`."""

from typing import Any

from arena.errors import InputError
from arena.game.score_pad import ScorePad
from arena.game.story import describe_offer
from arena.language import _, number
from arena.report import odds
from arena.solver.solution import Solution


def offer_in_words(pad: ScorePad) -> str:
    """Say what the player to move may take over. It is empty if no offer waits for an answer."""
    if not (pad.left and pad.may_answer):
        return ""
    if pad.left.dice:
        offer = describe_offer(pad.between.offer(pad.rules, pad.left.dice))
    else:
        offer = number(pad.left.points)
    return _("{name} may take over {offer}.", name=pad.names[pad.seat], offer=offer)


def advice_on_offer(pad: ScorePad, solution: Solution) -> dict[str, Any]:
    """Return what pad.html shows as advice on the offer that waits.

    If the pad does not know how many dice were left, there is advice for each number.
    """
    if not (pad.left and pad.may_answer):
        raise InputError(_("There is nothing to take over."))
    if pad.left.dice:
        return {"ranked": odds.offer_advice(solution, pad.between.offer(pad.rules, pad.left.dice))}
    rows = []
    for dice in range(1, pad.rules.dice + 1):
        better, worse = odds.offer_advice(solution, pad.between.offer(pad.rules, dice))
        gain = better["win_probability"] - worse["win_probability"]
        rows.append(better | {"dice": dice, "gain": gain})
    return {"by_dice": rows, "best_by_dice": _best_by_dice(rows)}


def _best_by_dice(rows: list[dict[str, Any]]) -> str:
    """Say in one sentence with which numbers of dice to take over."""
    worth_it = [str(row["dice"]) for row in rows if row["take_over"]]
    if not worth_it:
        return _("Best: decline, however many dice are left.")
    if len(worth_it) == len(rows):
        return _("Best: take over, however many dice are left.")
    numbers = _(" or ").join(filter(None, [", ".join(worth_it[:-1]), worth_it[-1]]))
    return _("Best: take over with {numbers} dice.", numbers=numbers)
