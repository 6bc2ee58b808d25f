"""This module finds how far the table of a game's values must reach, and whether it can be built.

With a final round a player may throw on past the target, and the table goes as far past it as that
can be worthwhile: about 5,000 points under `danish`. Beyond that, luck counts as zero.

The same table serves under `take_over`. A player who takes over in the final round has the banker's
stake too, so from that far out the stake no longer changes anybody's chance.
"""

from functools import lru_cache

import numpy as np

from arena.errors import InputError
from arena.game.rules import STEP, Rules, changed_options, least_bank
from arena.solver.turn import chase, odds_of
from arena.solver.values import Values

MAX_BYTES = 1_600_000_000
_LONGEST_LEAD = 4000
"""No chase of more steps than this is worked out to size the table."""
_RAREST_BANK = 1e-4
"""Rules are not solved if the chance of a first bank is less than this."""
_SAFEST_THROW = 1e-3
"""This stands in for the risk of a throw that cannot bust."""

COVERED = frozenset(
    {
        "dice",
        "target",
        "entry",
        "min_bank",
        "must_roll_hot_dice",
        "final_round",
        "max_rounds",
        "three_ones",
        "more_of_a_kind",
        "extra_die",
        "six_ones",
        "six_ones_wins",
        "straight",
        "low_straight",
        "high_straight",
        "three_pairs",
        "four_and_pair",
        "two_triples",
        "combinations",
        "no_score",
        "take_over",
    }
)
"""The exact solver accounts for these options, except that it assumes no round cap. Rules that
change any other option are only estimated."""


class NotSolvable(InputError):
    """The solver has no exact values for these rules."""


@lru_cache(maxsize=4)
def lay_out(rules: Rules) -> Values:
    """Return all of a solution but its two large tables, which are left empty.

    Raises `NotSolvable` if the rules cannot be solved exactly.
    """
    uncovered = changed_options(rules).keys() - COVERED
    if uncovered:
        raise NotSolvable(f"Rules with {min(uncovered)} cannot be solved exactly.")
    target = rules.target // STEP
    dice = rules.dice
    entry = least_bank(rules, entered=False) // STEP
    min_bank = rules.min_bank // STEP
    _check_size(target * target * (target + 1) // 2 * dice)
    if entry > _LONGEST_LEAD or chase(rules, entry, can_draw=False)[entry, -1] < _RAREST_BANK:
        raise NotSolvable("These rules are too large to solve: almost no turn can be banked.")
    past_the_target = _safe_lead(rules) if rules.final_round else 0
    scores = np.arange(target)
    depths = np.maximum(target - scores, np.where(scores, min_bank, entry)) + past_the_target
    _check_size(int(depths.sum()) * target * dice)
    # Long enough for any total in the table, one more keep, and the step that takes the lead.
    longest = int((scores + depths).max()) + odds_of(rules, rules.six_ones_wins).longest_jump + 2
    return Values(
        target=target,
        dice=dice,
        entry=entry,
        min_bank=min_bank,
        must_roll=rules.must_roll_hot_dice,
        final_round=rules.final_round,
        take_over=rules.take_over,
        has_entry=rules.entry > 0,
        longest=longest,
        depths=depths,
        offsets=np.concatenate([[0], np.cumsum(depths * target * dice)]),
        chases=np.stack([chase(rules, longest, can_draw) for can_draw in (False, True)]).ravel(),
        starts=np.zeros(0),
        throws=np.zeros(0, dtype=np.float32),
    )


def _safe_lead(rules: Rules) -> int:
    """Return the steps of a lead so safe that risking even a full cup to add to it cannot pay."""
    odds = odds_of(rules, rules.six_ones_wins)
    # Hot dice that must be thrown carry a player past the edge unasked, so it lies further out.
    negligible = max(odds.bust.min(), _SAFEST_THROW) / (100 if rules.must_roll_hot_dice else 10)
    for longest in (_LONGEST_LEAD // 10, _LONGEST_LEAD):
        safe = np.flatnonzero(chase(rules, longest, can_draw=False)[:, -1] < negligible)
        if len(safe):
            return int(safe[0])
    raise NotSolvable("These rules are too large to solve: no lead is safe in the final round.")


def _check_size(values: int) -> None:
    """Raise `NotSolvable` if a table of this many values, of four bytes each, is too large."""
    if 4 * values > MAX_BYTES:
        raise NotSolvable(
            f"These rules are too large to solve: the table would take {4 * values / 1e9:,.1f} GB "
            f"or more, and the limit is {MAX_BYTES / 1e9} GB (a target of about 20,000)."
        )
