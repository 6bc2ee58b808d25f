"""What people tell a score pad. It keeps every entry, so that the last can always be undone."""

from msgspec import Struct

from arena.game.scoring import Dice


class Points(Struct, tag="points"):
    """A whole turn gave these points. 0 is a bust."""

    points: int


class Thrown(Struct, tag="thrown"):
    """The player threw these dice."""

    dice: Dice


class Chosen(Struct, tag="chosen"):
    """The player made this move, given as its byte, at the last throw."""

    move: int


class TakenOver(Struct, tag="taken over"):
    """The player took over the last bank's points, with so many dice to throw."""

    dice: int


class Declined(Struct, tag="declined"):
    """The player did not take over the last bank, and begins as usual."""


class Corrected(Struct, tag="corrected"):
    """The turn with this place in `ScorePad.turns` gave these points after all."""

    turn: int
    points: int


class ForgottenBust(Struct, tag="forgotten bust"):
    """A bust came before the turn with this place. Each later turn passes to the next player."""

    turn: int


class Scores(Struct, tag="scores"):
    """The game goes on from these scores and busts, which are by seat, with `seat` to move."""

    scores: list[int]
    busts: list[int]
    seat: int


class FinalScores(Struct, tag="final scores"):
    """The finished game had these scores, by seat. It stays finished, with the same winners."""

    scores: list[int]


Played = Points | Thrown | Chosen | TakenOver | Declined
"""These entries tell what happened next at the table. The others put something right."""

Entry = Played | Corrected | ForgottenBust | Scores | FinalScores
