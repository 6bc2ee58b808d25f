"""Moves as single bytes, the form in which the referee takes them and records keep them.

A move is twice the keep's place in `View.keeps`, plus one for banking. An offer has two moves of
its own, `DECLINE` and `TAKE_OVER`.
"""

from typing import Any

from arena.game.bot import IllegalMove, Move, View, why_illegal
from arena.game.scoring import MAX_KEEPS, THROWS

MOVES = 2 * MAX_KEEPS
ABSENT = 240
"""The byte `ABSENT + seat` at a record's head says that the seat forfeits before any throw."""
DECLINE = 248
TAKE_OVER = 250
"""These two answer an offer. They are even, like every move after which the turn goes on."""
BUST = 252
WINNING_THROW = 253
"""A trace shows `BUST` or `WINNING_THROW` as the move of a throw on which nobody was asked."""
END = 254
"""This byte closes each game in a batch's records."""
FORFEIT = 255

_HOW_TO_ANSWER = (
    "End every branch with a line such as `return Move(keep, bank=view.can_bank(keep))`"
)
NO_SUCH_KEEP = "the throw has no keep at that place; see Views.keep_count"

# The rows of the positions that the referee hands out. From `SCORE` on, each player has a row for
# the score and one for the busts in a row: the mover first, and then the others in turn.
GAME, THROW, TURN_POINTS, ROUND, ENTERED, SCORE, BUSTS, OPPONENTS = range(8)

OFFER = len(THROWS)
"""An offer of n dice has `OFFER + n` in place of a throw, and its points as the turn's points."""
THROWS_AND_OFFERS = OFFER + 7
"""A table with an entry for each throw needs this many to have one for each offer too."""


def is_offer(throw: Any) -> Any:
    """Whether a position with this in its `THROW` row is an offer. It takes numbers or arrays."""
    return throw >= OFFER


def row_count(players: int) -> int:
    """Return how many rows the positions of a game with so many players have."""
    return SCORE + 2 * players


def encode(view: View, move: object) -> int:
    """Return the byte for a bot's answer, or raise `IllegalMove`."""
    if not isinstance(move, Move):
        raise IllegalMove(f"decide must return a Move, not {type(move).__name__}. {_HOW_TO_ANSWER}")
    bank = move.bank
    if bank is not True and bank is not False:
        if bank is not None and bank not in (0, 1):
            raise IllegalMove(f"bank must be True or False, not {bank!r}")
        bank = bool(bank)
    for place, keep in enumerate(view.keeps):
        if keep is move.keep:
            return 2 * place + bank
    try:
        dice = move.dice
    except TypeError:
        raise IllegalMove(
            f"keep must be a Keep or a list of faces, not {move.keep!r:.80}. {_HOW_TO_ANSWER}"
        ) from None
    if not all(hasattr(face, "__index__") for face in dice):
        raise IllegalMove(f"faces must be whole numbers, not {list(dice)!r:.80}. {_HOW_TO_ANSWER}")
    # The answer is not one of the view's own keeps, so look for one with the same faces.
    for place, keep in enumerate(view.keeps):
        if keep.dice == dice:
            return 2 * place + bank
    raise IllegalMove(why_illegal(view, dice))


def encode_answer(answer: Any) -> int:
    """Return the byte for a bot's answer to an offer, or raise `IllegalMove`."""
    # NumPy's booleans are welcome too. An array has no single truth, even if it can be compared.
    if getattr(answer, "ndim", 0) or answer not in (False, True):
        raise IllegalMove(f"take_over must return True or False, not {answer!r:.80}")
    return TAKE_OVER if answer else DECLINE


def decode(view: View, code: int) -> Move:
    """Return the move that a legal byte stands for."""
    return Move(view.keeps[code // 2], bank=bool(code % 2))
