"""The exact chances of three players, and of final rounds, written plainly to check estimates by.

Each player maximises its own chance. Points are in steps of 50. It covers rules with a final round,
and with neither a least bank, forced hot dice nor a bust penalty.
"""

from collections import Counter
from functools import cache
from itertools import product
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from arena import Rules

Array = NDArray[Any]

PAST = 130
"""How far past the target, or the best score, a turn is followed."""


class Exact:
    def __init__(self, rules: Rules) -> None:
        self.target, self.entry = rules.target // 50, rules.entry // 50
        self._throws = _throws(rules)
        self._chase = cache(self._chase_of)

    def final_round(self, chasers: list[int], best: int, holders: int) -> Array:
        """The chance of each chaser, and then of all who hold the best score."""
        leasts = [1 if score else self.entry for score in chasers]
        return self._chase(tuple(zip((best - score for score in chasers), leasts)), holders)

    def three_players(self) -> Array:
        """`[mover, next, last, player]`. The last may have closed the game."""
        chances = np.full((self.target, self.target, self.target + PAST, 3), 1 / 3)
        scores = [0, *range(max(self.entry, 1), self.target)]
        for a, b, closed in product(scores, scores, range(self.target, self.target + PAST)):
            chances[a, b, closed] = self.final_round([a, b], closed, 1)
        for state in sorted(product(scores, repeat=3), key=sum, reverse=True):
            cycle = [state[turn:] + state[:turn] for turn in (2, 1, 0)]
            # A bust leads round the table to the same scores. A few cycles never settle quite.
            for _ in range(25 if state == min(cycle) else 0):
                before = chances[state].copy()
                for a, b, c in cycle:
                    endings = np.roll(chances[b, c, a:], 1, axis=1)
                    endings[: 1 if a else self.entry] = endings[0]
                    chances[a, b, c] = _turn(*self._throws, endings)
                if np.abs(chances[state] - before).max() < 1e-5:
                    break
        return chances

    def _chase_of(self, chasers: tuple[tuple[int, int], ...], holders: int) -> Array:
        """Each chaser is how far behind it is, and its least bank."""
        if not chasers:
            return np.ones(1)
        (gap, least), later = chasers[0], chasers[1:]
        endings = np.zeros((max(gap, least) + PAST, len(chasers) + 1))
        endings[:, 1:] = self._chase(later, holders)
        for stake in range(max(gap, least), len(endings)):
            lead = stake - gap
            further = tuple((min(behind + lead, 2 * PAST), need) for behind, need in later)
            *others, held = self._chase(further, 1 if lead else holders + 1)
            own = held if lead else held / (holders + 1)
            endings[stake] = own, *others, held - own
        return np.asarray(_turn(*self._throws, endings))


def _throws(rules: Rules) -> tuple[Array, Array, Array]:
    """For each kind of throw: its dice, its chance, and its keeps as (steps, dice left).

    Six 1s that win have one keep, of -1 steps. Unused places hold 0.
    """
    kinds = Counter[tuple[int, tuple[tuple[int, int], ...]]]()
    for size in range(1, rules.dice + 1):
        for throw in product(range(1, 7), repeat=size):
            keeps = {(keep.points // 50, keep.dice_left) for keep in rules.keeps(throw)}
            wins = rules.six_ones_wins and throw == (1,) * 6
            kinds[size, ((-1, 0),) if wins else tuple(sorted(keeps))] += 1
    padded = [[*keeps, *[(0, 0)] * (16 - len(keeps))] for _, keeps in kinds]
    chances = [ways / 6**size for (size, _), ways in kinds.items()]
    return np.array([size for size, _ in kinds]), np.array(chances), np.array(padded)


@numba.njit  # type: ignore[untyped-decorator]
def _turn(sizes: Array, chances: Array, keeps: Array, endings: Array) -> Array:
    """Everyone's chance at the start of a turn. `endings[stake]` is a stop, or at 0 a bust."""
    top, players = len(endings) - 1, endings.shape[1]
    worth, throwing = np.zeros((top + 1, 7, players)), np.zeros((7, players))
    for player in range(players):  # Assigning the whole row would take seconds to compile.
        worth[top, :, player] = endings[top, player]
    for stake in range(top - 1, -1, -1):
        throwing[:] = 0
        for kind in range(len(sizes)):
            best_stake, best_left = -1, 0
            for place in range(16):
                steps, left = keeps[kind, place, 0], keeps[kind, place, 1]
                if steps <= 0:
                    break
                after = min(stake + steps, top)
                if best_stake < 0 or worth[after, left, 0] > worth[best_stake, best_left, 0]:
                    best_stake, best_left = after, left
            for player in range(players):
                if keeps[kind, 0, 0] < 0:
                    value = 1.0 if player == 0 else 0.0
                elif best_stake < 0:
                    value = endings[0, player]
                else:
                    value = worth[best_stake, best_left, player]
                throwing[sizes[kind], player] += chances[kind] * value
        for left in range(1, 7):
            stops = endings[stake, 0] > throwing[left, 0]
            for player in range(players):
                worth[stake, left, player] = (endings[stake] if stops else throwing[left])[player]
    return np.asarray(throwing[sizes.max()])
