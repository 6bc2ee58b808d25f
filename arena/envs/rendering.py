"""Showing a learner's position as text."""

from arena.envs.observation import ANSWERS
from arena.errors import InputError
from arena.game.bot import Offer, Position
from arena.game.scoring import spell
from arena.game.story import describe, describe_offer

MODES = ("ansi", "human")
"""With `ansi`, `render` returns the text. With `human`, every reset and step prints it."""


def checked_mode(mode: str | None) -> str | None:
    """Return a render mode as it is, or raise `InputError` if there is no such mode."""
    if mode is not None and mode not in MODES:
        raise InputError(f"render_mode must be 'ansi', 'human' or None, not {mode!r}.")
    return mode


def text_of(view: Position | None) -> str:
    """Describe a position and list its actions. None stands for a game that is over."""
    if view is None:
        return "The game is over."
    others = ", ".join(f"{score:,}" for score in view.opponent_scores)
    head = f"Round {view.round}: {view.score:,} against {others}."
    if view.last_turn:
        head += " Last turn."
    if isinstance(view, Offer):
        on_the_table = f"Offered {describe_offer(view)}."
        codes = list(ANSWERS)
    else:
        on_the_table = f"Threw {spell(view.dice)} with {view.turn_points:,} at stake."
        codes = list(range(2 * len(view.keeps)))
    actions = (f"{action:3}  {describe(view, code)}" for action, code in enumerate(codes))
    return "\n".join([head, on_the_table, *actions])
