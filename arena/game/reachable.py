"""Whether a position that someone typed can arise in a game."""

from arena.errors import InputError
from arena.game.bot import View
from arena.game.rules import STEP, Rules, keeps_of, least_bank
from arena.game.scoring import SIX_ONES
from arena.language import _
from arena.text import count

_MAX_TURN_POINTS = 1_000_000


def check_reachable(view: View) -> None:
    """Raise `InputError` with the reason if it cannot."""
    check_scores(view)
    points, dice = view.turn_points, len(view.dice)
    if dice not in dice_left_at(view.rules, points):
        hint = " Give the points kept so far with --turn." if not points else ""
        raise InputError(
            f"No turn holds {count(points, 'point')} with {dice} dice to throw: no dice that could "
            f"have been set aside score that.{hint}"
        )


def check_scores(view: View) -> None:
    """As `check_reachable`, for the banked scores alone."""
    rules, first_bank = view.rules, least_bank(view.rules, entered=False)
    if view.score >= rules.target:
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
    """The numbers of dice that a turn with these points can have left to throw."""
    steps = points // STEP
    reached = _turn_points(rules, steps) if points <= _MAX_TURN_POINTS else []
    return [dice for dice, held in enumerate(reached) if held >> steps & 1]


def _turn_points(rules: Rules, most_steps: int) -> list[int]:
    """For each number of dice to throw, a bit for each number of steps that the turn can hold."""
    keeps = {
        (len(throw), keep.points // STEP, keep.dice_left)
        for throw, offer in keeps_of(rules).items()
        for keep in offer
        if len(throw) <= rules.dice and not (rules.six_ones_wins and throw == SIX_ONES)
    }
    reached = [int(dice == rules.dice) for dice in range(rules.dice + 1)]
    before: list[int] = []
    while reached != before:
        before = reached[:]
        for dice, steps, left in keeps:
            reached[left] |= reached[dice] << steps & (2 << most_steps) - 1
    return reached
