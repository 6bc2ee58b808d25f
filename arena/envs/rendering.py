"""Showing a learner's position as text."""

from arena.errors import InputError
from arena.game.bot import View
from arena.game.scoring import spell
from arena.game.story import describe

MODES = ("ansi", "human")
"""With `ansi`, `render` returns the text. With `human`, every reset and step prints it."""


def checked_mode(mode: str | None) -> str | None:
    """Return a render mode as it is, or raise `InputError` if there is no such mode."""
    if mode is not None and mode not in MODES:
        raise InputError(f"render_mode must be 'ansi', 'human' or None, not {mode!r}.")
    return mode


def text_of(view: View | None) -> str:
    """Describe a position and list its actions. None stands for a game that is over."""
    if view is None:
        return "The game is over."
    others = ", ".join(f"{score:,}" for score in view.opponent_scores)
    head = f"Round {view.round}: {view.score:,} against {others}."
    if view.last_turn:
        head += " Last turn."
    throw = f"Threw {spell(view.dice)} with {view.turn_points:,} at stake."
    actions = (f"{code:3}  {describe(view, code)}" for code in range(2 * len(view.keeps)))
    return "\n".join([head, throw, *actions])
