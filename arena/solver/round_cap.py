"""No solution accounts for the round cap. This module says when that makes its chances wrong."""

from functools import lru_cache
from math import ceil

from arena.errors import InputError
from arena.game.rules import STEP, Rules, least_bank
from arena.language import _
from arena.solver.turn import chase, long_run

_USUAL = Rules()
_RAREST_ENTRY = 1e-6
_HARDEST_ENTRY = 100_000
"""A higher entry counts as this many points, since it is out of reach anyway."""


@lru_cache(maxsize=16)
def least_harmless_cap(rules: Rules) -> int:
    """Return the lowest `max_rounds` that good players all but never reach.

    It is ten rounds, plus twice the mean turns to the target, plus five times the mean turns that
    it takes to enter.
    """
    steps_to_enter = min(least_bank(rules, entered=False), _HARDEST_ENTRY) // STEP
    chance_to_enter = chase(rules, steps_to_enter, can_draw=False)[steps_to_enter, -1]
    turns_to_enter = 1 / max(float(chance_to_enter), _RAREST_ENTRY)
    turns_to_target = rules.target / max(long_run(rules).mean_turn, 1)
    return ceil(10 + 2 * turns_to_target + 5 * turns_to_enter)


def cap_matters(rules: Rules) -> bool:
    """Whether the round cap is so low that no chances, costs or advice may be shown."""
    is_no_longer_than_usual = rules.target <= _USUAL.target and rules.entry <= _USUAL.entry
    if is_no_longer_than_usual and rules.max_rounds >= _USUAL.max_rounds:
        return False  # This spares nearly every run the working out.
    return rules.max_rounds < least_harmless_cap(rules)


def why_no_chances(rules: Rules) -> str:
    """Say why no chances are shown if the round cap matters. Otherwise return an empty text."""
    if not cap_matters(rules):
        return ""
    return _(
        "No chances, costs or advice are shown, since the game ends after round {n} and Arena has "
        "solved only the game without such an end. They need a max_rounds of at least {least}.",
        n=rules.max_rounds,
        least=least_harmless_cap(rules),
    )


def refuse_low_cap(rules: Rules) -> None:
    """Raise `InputError` if the round cap matters. It is for commands that show only chances."""
    if reason := why_no_chances(rules):
        raise InputError(reason)
