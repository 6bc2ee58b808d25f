"""Solving the game from a script or a bot."""

from arena.files import Location
from arena.game.rules import PRESETS, Rules
from arena.solver import cache
from arena.solver.solution import Solution


def solve(rules: Rules | Location = Rules(), *, estimate: bool = False) -> Solution:
    """Return the solution of some rules. It is exact for two players, and estimated for more.

    The first call for some rules takes seconds; the solution is then kept in the cache folder. It
    assumes no round cap.

    Args:
        rules: A `Rules`, a preset's name, or a tournament file for its rules.
        estimate: Accept estimates for two players too, where the rules cannot be solved exactly.

    Raises:
        InputError: The rules cannot be solved, or with `estimate`, not even estimated.
    """
    if isinstance(rules, str) and rules in PRESETS:
        rules = Rules.preset(rules)
    elif not isinstance(rules, Rules):
        from arena.config.file import read_settings  # A bot's process is spared all of this.

        rules = read_settings(rules).rules
    return cache.solve(rules, estimate=estimate)
