"""Solutions for the pages of players. No page waits while house rules are being solved."""

import subprocess
import threading
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path

from arena.errors import ArenaError, InputError
from arena.game.rules import Rules
from arena.hosting.process import environment, python_command
from arena.language import _
from arena.site.visits import visit
from arena.solver.cache import MAX_HOUSE_SOLUTIONS, cache_dir, solution_for, stored_solution
from arena.solver.layout import NotSolvable
from arena.solver.round_cap import cap_matters
from arena.solver.solution import Solution
from arena.store.models import to_json


class NotSolvedYet(ArenaError):
    """The rules have no solution yet. The page says so, and asks again shortly."""


class SolvingFailed(InputError):
    """The process that solved the rules has failed. Whoever asks next starts it again."""


def ready_solution(rules: Rules) -> Solution | None:
    """Return the solution, or None if the rules can have none. Raises `NotSolvedYet`.

    It never starts to solve house rules.
    """
    if rules == visit().settings.rules:
        return solution_for(rules)
    try:
        return _open_solution(rules, cache_dir())
    except NotSolvable:
        return None


def needed_solution(rules: Rules) -> Solution | None:
    """Return what `ready_solution` does, but start to solve the rules if it raises."""
    try:
        return ready_solution(rules)
    except NotSolvedYet:
        _SOLVER.ask(rules)
        raise


def ready_to_show(rules: Rules) -> Solution | None:
    """Return what `ready_solution` does, but None if the round cap makes its chances wrong."""
    return None if cap_matters(rules) else ready_solution(rules)


def needed_to_show(rules: Rules) -> Solution | None:
    """Return what `needed_solution` does, but None if the round cap makes its chances wrong."""
    return None if cap_matters(rules) else needed_solution(rules)


@lru_cache(maxsize=MAX_HOUSE_SOLUTIONS)
def _open_solution(rules: Rules, cache: Path) -> Solution:
    """Return the stored solution. Raises `NotSolvedYet`, which `lru_cache` does not remember.

    `cache` only keeps the solutions of two cache folders apart.
    """
    solution = stored_solution(rules)
    if solution is None:
        raise NotSolvedYet
    return solution


class _Solver:
    """Solves one set of rules at a time, in a process of its own.

    It keeps no queue. A page that waits asks again, so rules that nobody waits for any longer are
    never solved.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._rules: Rules | None = None

    def ask(self, rules: Rules) -> None:
        """Start on these rules, unless it is busy. Raises `SolvingFailed` once if they failed."""
        with self._lock:
            if self._process and self._process.poll() is None:
                return
            has_failed = self._clear_away()
            if has_failed and rules == self._rules:
                raise SolvingFailed(_("The server could not work out these rules. Try again."))
            self._rules = rules
            self._process = subprocess.Popen(
                [*python_command("site.solving_process"), to_json(asdict(rules))],
                env=environment(),
                stdin=subprocess.PIPE,
                start_new_session=True,
            )

    def _clear_away(self) -> bool:
        """Forget the process that has ended, and return whether it failed."""
        ended = self._process
        self._process = None
        if ended is None:
            return False
        ended.communicate()
        return ended.returncode != 0


_SOLVER = _Solver()
