"""The built-in bots. Import one to build on it, or to test your own against it."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING

from arena.strategies.folk import Chaser, Daredevil, Grandma, Random, Threshold, Timid

__all__ = ["Chaser", "Daredevil", "Grandma", "MaxScore", "Optimal", "Random", "Threshold", "Timid"]

if TYPE_CHECKING:
    from arena.strategies.solved import MaxScore, Optimal
else:
    if sys.platform == "wasi":  # There, `import *` must leave out the bots that need the solver.
        __all__ = [name for name in __all__ if name in globals()]

    def __getattr__(name: str) -> object:
        """Import `MaxScore` and `Optimal` on first use.

        Isolation `wasm` has no solver, and this way it can still import the other bots.
        """
        if name not in ("MaxScore", "Optimal"):
            raise AttributeError(f"module 'arena.strategies' has no attribute {name!r}")
        return getattr(import_module("arena.strategies.solved"), name)

    def __dir__() -> list[str]:
        return __all__
