"""What dice are worth. There are only 923 different throws, so each is scored once."""

from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import combinations_with_replacement
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena.game.rules import Rules

Dice = tuple[int, ...]

FACES = range(1, 7)
THROWS: tuple[Dice, ...] = tuple(
    throw for size in FACES for throw in combinations_with_replacement(FACES, size)
)
"""Every throw of one to six dice. Elsewhere a throw is its place in this tuple."""

THROW_NUMBER = {throw: number for number, throw in enumerate(THROWS)}
SIX_ONES = (1,) * 6
MAX_KEEPS = 15
"""No throw offers more keeps than 1 1 1 5 5 5, under any rules."""


@dataclass(frozen=True, slots=True)
class Keep:
    """Dice set aside from one throw. `dice_left` is the full cup when the dice are hot."""

    dice: Dice
    points: int
    dice_left: int


def spell(dice: Dice) -> str:
    """Dice as people write them: `1 5 5`."""
    return " ".join(map(str, dice))


def combinations(rules: "Rules") -> dict[Dice, int]:
    """The sets of dice that score as one, with their points."""
    table: dict[Dice, int] = {(1,): 100, (5,): 50}
    for face in FACES:
        triple = rules.three_ones if face == 1 else 100 * face
        more = {
            "double": (2 * triple, 4 * triple, 8 * triple),
            "linear": (2 * triple, 3 * triple, 4 * triple),
            "flat": (1000, 2000, 3000),
            "none": (),
        }[rules.more_of_a_kind]
        for size, points in enumerate((triple, *more), start=3):
            table[(face,) * size] = points
    if rules.six_ones:
        table[SIX_ONES] = rules.six_ones
    table[1, 2, 3, 4, 5] = rules.low_straight
    table[2, 3, 4, 5, 6] = rules.high_straight
    shapes = {
        (1, 1, 1, 1, 1, 1): rules.straight,
        (2, 2, 2): rules.three_pairs,
        (2, 4): rules.four_and_pair,
        (3, 3): rules.two_triples,
    }
    for throw in combinations_with_replacement(FACES, 6):
        if (shape := tuple(sorted(map(throw.count, set(throw))))) in shapes:
            table[throw] = shapes[shape]
    return {dice: points for dice, points in table.items() if points and len(dice) <= rules.dice}


@lru_cache(maxsize=32)
def keeps_of(rules: "Rules") -> dict[Dice, tuple[Keep, ...]]:
    """The legal keeps of every throw in `THROWS`, in that order.

    Records name a keep by its place here, so the order of keeps is part of the record format.
    """
    worth = _best_splits(combinations(rules))
    inside: dict[Dice, set[Dice]] = {(): set()}
    for throw in THROWS:  # Smaller throws come first.
        smaller = (inside[throw[:at] + throw[at + 1 :]] for at in range(len(throw)))
        inside[throw] = {throw}.intersection(worth).union(*smaller)

    # Throws share their equal keeps, so that a bot's process has few of them to hold in its cache.
    @cache
    def keep(dice: Dice, thrown: int) -> Keep:
        return Keep(dice, worth[dice], thrown - len(dice) or rules.dice)

    @cache
    def offer(choices: frozenset[Dice], thrown: int) -> tuple[Keep, ...]:
        ranked = sorted(choices, key=lambda dice: (-worth[dice], len(dice), dice))
        return tuple(keep(dice, thrown) for dice in ranked)

    return {throw: offer(frozenset(inside[throw]), len(throw)) for throw in THROWS}


def _best_splits(table: dict[Dice, int]) -> dict[Dice, int]:
    """The best points for each set of dice that splits wholly into combinations."""
    worth = dict(table)
    for dice in THROWS:
        if dice in worth and len(dice) < 6:
            for extra, points in table.items():
                if len(dice) + len(extra) <= 6:
                    both = tuple(sorted(dice + extra))
                    worth[both] = max(worth.get(both, 0), worth[dice] + points)
    return worth
