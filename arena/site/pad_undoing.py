"""What Undo takes back on a score pad: its last entry, and nothing else."""

from collections.abc import Sequence

from arena.game.entries import (
    Chosen,
    Corrected,
    Declined,
    Entry,
    ForgottenBust,
    Points,
    Scores,
    TakenOver,
    Thrown,
)
from arena.game.moves import BUST
from arena.game.score_pad import ScorePad
from arena.game.scoring import spell
from arena.game.story import Throw
from arena.language import _


def undoable(pad: ScorePad, entries: Sequence[Entry]) -> str:
    """Name the last entry, to follow the word "Undo". It is empty if there is nothing to undo.

    The scores with which a pad joined a game are where it began, so they are never undone.
    """
    if not entries or (len(entries) == 1 and isinstance(entries[0], Scores)):
        return ""
    match entries[-1]:
        case Points(0):
            return _("{name}’s bust", name=pad.names[pad.turns[-1].seat])
        case Points(points):
            return _("{name}’s {points}", name=pad.names[pad.turns[-1].seat], points=points)
        case Thrown(dice) if pad.must_choose:
            return _("{name}’s throw of {dice}", name=pad.names[pad.seat], dice=spell(dice))
        case Thrown(dice):
            details = {"name": pad.names[pad.turns[-1].seat], "dice": spell(dice)}
            if any(throw.move == BUST for throw in pad.turns[-1].throws):
                return _("{name}’s bust with {dice}", **details)
            return _("{name}’s throw of {dice}", **details)
        case Chosen() if throw := _last_throw(pad):
            return _("{name}’s choice to {move}", name=pad.names[throw.seat], move=throw.words())
        case TakenOver() if pad.answer:
            return _("{name}’s choice to {move}", name=pad.names[pad.seat], move=pad.answer.words())
        case Declined():
            return _("{name}’s choice to decline", name=pad.names[pad.seat])
        case Corrected(place):
            return _(
                "the correction of {name}’s turn in round {round}", **_name_and_round(pad, place)
            )
        case ForgottenBust(place):
            return _("the bust put in for {name} in round {round}", **_name_and_round(pad, place))
        case Chosen() | TakenOver():
            return _("the last choice")
        case _:
            return _("the correction of the scores")


def _last_throw(pad: ScorePad) -> Throw | None:
    throws = pad.throws or pad.turns[-1].throws
    return throws[-1] if throws else None


def _name_and_round(pad: ScorePad, place: int) -> dict[str, object]:
    turn = pad.turns[place]
    return {"name": pad.names[turn.seat], "round": turn.round}
