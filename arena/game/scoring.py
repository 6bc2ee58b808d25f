"""What dice are worth. There are only 923 different throws, so each is scored once."""

import itertools
from collections import Counter
from dataclasses import dataclass
from functools import cache
from math import factorial, prod

Dice = tuple[int, ...]

FACES = range(1, 7)
THROWS: tuple[Dice, ...] = tuple(
    throw for size in FACES for throw in itertools.combinations_with_replacement(FACES, size)
)
"""This lists every throw of one to six dice. Elsewhere a throw is its place in this tuple."""

THROW_NUMBER = {throw: number for number, throw in enumerate(THROWS)}
SIX_ONES = (1,) * 6
USUAL_KEEPS = 15
"""The throw 1 1 1 5 5 5 has this many keeps. Only a family's own combinations can give more."""
MAX_KEEPS = 63
"""No throw has more keeps than this, the number of choices from six different faces."""


@dataclass(frozen=True, slots=True)
class Keep:
    """Dice set aside from one throw.

    Attributes:
        dice: Their faces, sorted.
        points: What they are worth.
        dice_left: How many may be thrown next. That is the full cup if all have been kept.
    """

    dice: Dice
    points: int
    dice_left: int


def spell(dice: Dice) -> str:
    """Return dice as people write them: `1 5 5`."""
    return " ".join(map(str, dice))


def chance_of(throw: Dice) -> float:
    """Return the chance of throwing these faces, in any order."""
    orders = factorial(len(throw)) // prod(map(factorial, Counter(throw).values()))
    return float(orders / 6 ** len(throw))


@cache
def throws_of_size(size: int) -> tuple[tuple[Dice, float], ...]:
    """Return each distinct throw of `size` dice with its chance."""
    return tuple((throw, chance_of(throw)) for throw in THROWS if len(throw) == size)


def all_keeps(
    combinations: dict[Dice, int], cup: int, no_score: int
) -> dict[Dice, tuple[Keep, ...]]:
    """Return the legal keeps of every throw in `THROWS`, in that order, for a game with `cup` dice.

    Records name a keep by its place here, so the order of keeps is part of the record format.
    """
    worth = _best_splits(combinations)
    inside: dict[Dice, set[Dice]] = {(): set()}  # The sets of dice that score, within each throw.
    for throw in THROWS:  # Smaller throws come first.
        itself = {throw} if throw in worth else set()
        smaller = itertools.combinations(throw, len(throw) - 1)
        inside[throw] = itself.union(*map(inside.__getitem__, smaller))
    if no_score:
        for throw in THROWS:
            if len(throw) == cup and not inside[throw]:
                inside[throw] = {throw}
                worth[throw] = no_score

    # Throws share their equal keeps, so that a bot's process has few of them to hold in its cache.
    @cache
    def keep(dice: Dice, thrown: int) -> Keep:
        """Return the keep of these dice, out of a throw of `thrown` dice."""
        dice_left = cup if len(dice) == thrown else thrown - len(dice)
        return Keep(dice, worth[dice], dice_left)

    @cache
    def offer(choices: frozenset[Dice], thrown: int) -> tuple[Keep, ...]:
        """Return a throw's keeps for these sets of dice: most points first, then fewest dice."""
        ranked = sorted(choices, key=lambda dice: (-worth[dice], len(dice), dice))
        return tuple(keep(dice, thrown) for dice in ranked)

    return {throw: offer(frozenset(inside[throw]), len(throw)) for throw in THROWS}


def _best_splits(table: dict[Dice, int]) -> dict[Dice, int]:
    """Return the best points for each set of dice that splits wholly into combinations."""
    worth = dict(table)
    for dice in THROWS:
        if dice in worth and len(dice) < 6:
            for extra, points in table.items():
                if len(dice) + len(extra) <= 6:
                    both = tuple(sorted(dice + extra))
                    worth[both] = max(worth.get(both, 0), worth[dice] + points)
    return worth
