"""Whether a position that someone typed can arise in a game."""

from arena.errors import InputError
from arena.game.bot import View
from arena.game.rules import STEP, Rules, keeps_of, least_bank, reaches_target
from arena.game.scoring import SIX_ONES
from arena.language import _
from arena.text import count

_MAX_TURN_POINTS = 1_000_000


def check_reachable(view: View) -> None:
    """Raise `InputError` with the reason if the position cannot arise in a game."""
    check_scores(view)
    points = view.turn_points
    dice = len(view.dice)
    if dice not in dice_left_at(view.rules, points):
        hint = " Give the points kept so far with --turn." if not points else ""
        raise InputError(
            f"No turn holds {count(points, 'point')} with {count(dice, 'die')} to throw: "
            f"no dice that could have been set aside score that.{hint}"
        )


def check_scores(view: View) -> None:
    """Raise `InputError` with the reason if the banked scores cannot arise in a game."""
    rules = view.rules
    first_bank = least_bank(view.rules, entered=False)
    if reaches_target(rules, view.score):
        raise InputError(
            _("A player who has reached {target} takes no more turns.", target=rules.target)
        )
    if view.last_turn and not rules.final_round:
        raise InputError(
            _("An opponent has reached {target}, so the game is over.", target=rules.target)
        )
    for score in (view.score, *view.opponent_scores):
        if 0 < score < first_bank and not rules.bust_penalty:
            raise InputError(
                _(
                    "Nobody has {score} points: a first bank is {least} or more.",
                    score=score,
                    least=first_bank,
                )
            )


def dice_left_at(rules: Rules, points: int) -> list[int]:
    """Return the numbers of dice that a turn with these points can have left to throw."""
    if points > _MAX_TURN_POINTS:
        return []
    steps = points // STEP
    return [dice for dice, bits in enumerate(_reachable_steps(rules, steps)) if bits >> steps & 1]


def _reachable_steps(rules: Rules, most_steps: int) -> list[int]:
    """Return, for each number of dice to throw, the points that a turn can hold then.

    The points are a set of bits: bit n is set if the turn can hold n steps, up to `most_steps`.
    """
    keeps: set[tuple[int, int, int]] = set()
    for throw, offer in keeps_of(rules).items():
        wins_game = rules.six_ones_wins and throw == SIX_ONES
        if len(throw) <= rules.dice and not wins_game:
            keeps.update((len(throw), keep.points // STEP, keep.dice_left) for keep in offer)
    wanted_bits = (2 << most_steps) - 1
    reached = [0] * (rules.dice + 1)
    reached[rules.dice] = 1  # A turn begins with a full cup and no points.
    before: list[int] = []
    while reached != before:
        before = reached.copy()
        for dice, steps, dice_left in keeps:
            reached[dice_left] |= (reached[dice] << steps) & wanted_bits
    return reached
