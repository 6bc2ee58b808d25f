"""Showing a learner's position as text."""

from arena.errors import InputError
from arena.game.bot import View
from arena.game.scoring import spell
from arena.game.story import describe

MODES = ("ansi", "human")
"""`render` returns the text; or it is printed after every reset and step."""


def checked_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in MODES:
        raise InputError(f"render_mode must be 'ansi', 'human' or None, not {mode!r}.")
    return mode


def text_of(view: View | None) -> str:
    """The position and its actions."""
    if view is None:
        return "The game is over."
    others = ", ".join(f"{score:,}" for score in view.opponent_scores)
    head = f"Round {view.round}: {view.score:,} against {others}."
    head += " Last turn." if view.last_turn else ""
    throw = f"Threw {spell(view.dice)} with {view.turn_points:,} at stake."
    actions = (f"{code:3}  {describe(view, code)}" for code in range(2 * len(view.keeps)))
    return "\n".join([head, throw, *actions])
