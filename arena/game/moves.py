"""Moves as single bytes, the form in which the referee takes them and records keep them.

A move is twice the keep's place in `View.keeps`, plus one for banking.
"""

from arena.game.bot import IllegalMove, Move, View, why_illegal
from arena.game.scoring import MAX_KEEPS

MOVES = 2 * MAX_KEEPS
ABSENT = 240
"""Plus a seat, at the head of a record: that seat forfeits before the first throw."""
BUST = 252
WINNING_THROW = 253
"""With `BUST`, what a trace shows for a throw on which nobody was asked."""
END = 254
"""Closes each game in a batch's records."""
FORFEIT = 255

_WRITE = "End every branch with a line such as `return Move(keep, bank=view.can_bank(keep))`"
NO_SUCH_KEEP = "the throw has no keep at that place; see Views.keep_count"

# The rows of the positions that the referee hands out. From `SCORE` on, each player has a row for
# the score and one for the busts in a row: the mover first, and then the others in turn.
GAME, THROW, TURN_POINTS, ROUND, ENTERED, SCORE, BUSTS, OPPONENTS = range(8)


def row_count(players: int) -> int:
    return SCORE + 2 * players


def encode(view: View, move: object) -> int:
    """The byte for a bot's answer, or `IllegalMove`."""
    if not isinstance(move, Move):
        raise IllegalMove(f"decide must return a Move, not {type(move).__name__}. {_WRITE}")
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
            f"keep must be a Keep or a list of faces, not {move.keep!r:.80}. {_WRITE}"
        ) from None
    if not all(hasattr(face, "__index__") for face in dice):
        raise IllegalMove(f"faces must be whole numbers, not {list(dice)!r:.80}. {_WRITE}")
    for place, keep in enumerate(view.keeps):
        if keep.dice == dice:
            return 2 * place + bank
    raise IllegalMove(why_illegal(view, dice))


def decode(view: View, code: int) -> Move:
    """The move that a legal byte stands for."""
    return Move(view.keeps[code // 2], bank=bool(code % 2))
