"""Whether a position that someone typed can arise in a game."""

from arena.errors import InputError
from arena.game.bot import View
from arena.game.rules import STEP, Rules, keeps_of, least_bank
from arena.game.scoring import SIX_ONES
from arena.text import count

_MAX_TURN_POINTS = 1_000_000


def check_reachable(view: View, where: str = "with --turn") -> None:
    """Raise `InputError` with the reason if it cannot. `where` says how turn points are given."""
    check_scores(view)
    points, dice = view.turn_points, len(view.dice)
    steps = points // STEP
    if points > _MAX_TURN_POINTS or not _turn_points(view.rules, steps)[dice] >> steps & 1:
        hint = f" Give the points kept so far {where}." if not points else ""
        raise InputError(
            f"No turn holds {count(points, 'point')} with {dice} dice to throw: no dice that could "
            f"have been set aside score that.{hint}"
        )


def check_scores(view: View) -> None:
    """As `check_reachable`, for the banked scores alone."""
    rules, first_bank = view.rules, least_bank(view.rules, entered=False)
    if view.score >= rules.target:
        raise InputError(f"A player who has reached {rules.target:,} takes no more turns.")
    if view.last_turn and not rules.final_round:
        raise InputError(f"An opponent has reached {rules.target:,}, so the game is over.")
    for score in (view.score, *view.opponent_scores):
        if 0 < score < first_bank and not rules.bust_penalty:
            raise InputError(
                f"Nobody has {score:,} points: a first bank is {first_bank:,} or more."
            )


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
