"""The rules and their scoring as one NumPy record, for compiled code and for `BatchBot`s."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.game.moves import THROWS_AND_OFFERS
from arena.game.rules import Rules, keeps_of
from arena.game.scoring import MAX_KEEPS, SIX_ONES, THROW_NUMBER, THROWS

Array = NDArray[Any]

_OPTIONS = (
    "dice",
    "target",
    "entry",
    "min_bank",
    "must_roll_hot_dice",
    "final_round",
    "max_rounds",
    "bust_penalty",
    "take_over",
)
_PACKED_RULES = np.dtype(
    [
        *((option, "i4") for option in _OPTIONS),
        ("winning_throw", "i4"),
        ("keep_count", "i4", THROWS_AND_OFFERS),
        ("keep_points", "i4", (MAX_KEEPS, THROWS_AND_OFFERS)),
        ("keep_dice_left", "i4", (MAX_KEEPS, THROWS_AND_OFFERS)),
    ],
    align=True,
)

THROW_FACES = np.zeros((THROWS_AND_OFFERS, 6), dtype=np.int32)
"""Each row holds the dice of one throw, padded with zeros. An offer has only zeros."""
THROW_FACES[: len(THROWS)] = [throw + (0,) * (6 - len(throw)) for throw in THROWS]


@lru_cache(maxsize=32)
def packed_rules(rules: Rules) -> Array:
    """Return the rules as an array of one record. Keeps that a throw does not have are zeros.

    Its tables are `[keep, throw]`, so the first keeps, which most moves take, lie close together.
    An offer counts as a throw without keeps.
    """
    packed = np.zeros(1, _PACKED_RULES)
    for option in _OPTIONS:
        packed[option] = getattr(rules, option)
    packed["winning_throw"] = THROW_NUMBER[SIX_ONES] if rules.six_ones_wins else -1
    keeps_by_throw = keeps_of(rules).values()
    packed["keep_count"][0, : len(THROWS)] = [len(keeps) for keeps in keeps_by_throw]
    exists = np.arange(MAX_KEEPS) < packed["keep_count"].T
    every_keep = [keep for keeps in keeps_by_throw for keep in keeps]
    packed["keep_points"][0].T[exists] = [keep.points for keep in every_keep]
    packed["keep_dice_left"][0].T[exists] = [keep.dice_left for keep in every_keep]
    return packed
