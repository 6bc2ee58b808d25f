"""Tournaments for bots that play the dice game 10.000.

The names here, in `arena.strategies` and in `arena.envs` are the public interface. They load on
first use, so that a plain bot's process pays for neither NumPy nor Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from arena.version import __version__ as __version__

if TYPE_CHECKING:
    from arena.analysis.review import Review
    from arena.api.bots import check, duel, evaluate, review, tune
    from arena.api.results import Results
    from arena.api.solving import solve
    from arena.api.tournaments import load, run
    from arena.errors import ArenaError, InputError
    from arena.game.batch_bot import BatchBot, Offers, Views
    from arena.game.bot import Bot, Move, Offer, View
    from arena.game.observed import Event
    from arena.game.rules import Rules
    from arena.game.scoring import Keep
    from arena.plugins.hooks import hookimpl
    from arena.solver.solution import Solution
    from arena.stats.outcomes import Check, Duel, Evaluation, Tuning
    from arena.stats.results import Match, Standing
    from arena.tournament.formats.base import Format

__all__ = [
    "ArenaError",
    "BatchBot",
    "Bot",
    "Check",
    "Duel",
    "Evaluation",
    "Event",
    "Format",
    "InputError",
    "Keep",
    "Match",
    "Move",
    "Offer",
    "Offers",
    "Results",
    "Review",
    "Rules",
    "Solution",
    "Standing",
    "Tuning",
    "View",
    "Views",
    "check",
    "duel",
    "evaluate",
    "hookimpl",
    "load",
    "review",
    "run",
    "solve",
    "tune",
]

_NAMES_BY_MODULE = {
    "analysis.review": ("Review",),
    "api.bots": ("check", "duel", "evaluate", "review", "tune"),
    "api.tournaments": ("load", "run"),
    "game.observed": ("Event",),
    "stats.outcomes": ("Check", "Duel", "Evaluation", "Tuning"),
    "errors": ("ArenaError", "InputError"),
    "game.batch_bot": ("BatchBot", "Offers", "Views"),
    "game.bot": ("Bot", "Move", "Offer", "View"),
    "game.rules": ("Rules",),
    "game.scoring": ("Keep",),
    "plugins.hooks": ("hookimpl",),
    "stats.results": ("Match", "Standing"),
    "api.results": ("Results",),
    "api.solving": ("solve",),
    "solver.solution": ("Solution",),
    "tournament.formats.base": ("Format",),
}

if not TYPE_CHECKING:  # Hidden, so that a type checker still catches a misspelt name.

    def __getattr__(name: str) -> object:
        """Import a public name on its first use, and keep it for later uses."""
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                value = getattr(import_module(f"arena.{module}"), name)
                globals()[name] = value
                return value
        raise AttributeError(f"module 'arena' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
