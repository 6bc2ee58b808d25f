"""The process that solves one set of house rules for the site, and then ends."""

import json
import os
import sys
import threading

from arena.game.rules import Rules
from arena.news import note
from arena.solver.cache import solve_house_rules


def main() -> None:
    """Solve the rules that the process's one argument gives as JSON."""
    threading.Thread(target=_end_with_the_site, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(5)  # Pages come first, and the ladder last.
    try:
        solve_house_rules(Rules(**json.loads(sys.argv[1])))
    except OSError as error:
        note(f"Warning: the solution of a visitor's house rules cannot be kept. {error}")
        sys.exit(1)


def _end_with_the_site() -> None:
    """End this process when its input ends. The site writes nothing, so then the site is gone."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)
