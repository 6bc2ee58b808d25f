"""Work out the exact chances of three players, and of final rounds, to check estimates by.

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
"""A turn is followed for this many steps past the target, or past the best score."""

_MOST_KEEPS = 16
"""The table of throws has room for this many keeps of each throw."""


class Exact:
    def __init__(self, rules: Rules) -> None:
        self.target = rules.target // 50
        self.entry = rules.entry // 50
        self._throws = _tabulate_throws(rules)
        self._chase = cache(self._solve_chase)

    def final_round(self, chasers: list[int], best: int, holders: int) -> Array:
        """Return the chance of each chaser, and last the joint chance of the best score's holders.

        `chasers` has the scores of the players who still have their last turn.
        """
        gaps = [best - score for score in chasers]
        least_banks = [self._least_bank(score) for score in chasers]
        return self._chase(tuple(zip(gaps, least_banks)), holders)

    def three_players(self) -> Array:
        """Return the chances at the start of a turn, indexed by `[mover, next, last, player]`.

        The first three indices are scores. The last player may have closed the game.
        """
        chances = np.full((self.target, self.target, self.target + PAST, 3), 1 / 3)
        scores = [0, *range(max(self.entry, 1), self.target)]
        closing_scores = range(self.target, self.target + PAST)
        for mover, following, closer in product(scores, scores, closing_scores):
            chances[mover, following, closer] = self.final_round([mover, following], closer, 1)
        for state in sorted(product(scores, repeat=3), key=sum, reverse=True):
            # A bust leads round the table to the same scores, so these three are solved together.
            cycle = [state[turn:] + state[:turn] for turn in (2, 1, 0)]
            if state == min(cycle):
                self._settle(chances, cycle)
        return chances

    def _least_bank(self, score: int) -> int:
        return 1 if score else self.entry

    def _settle(self, chances: Array, cycle: list[tuple[int, ...]]) -> None:
        """Update the chances of a cycle's states, each from the next, until they stop changing."""
        watched = cycle[-1]
        for _ in range(25):  # A few cycles never quite settle.
            before = chances[watched].copy()
            for mover, following, last in cycle:
                endings = np.roll(chances[following, last, mover:], 1, axis=1)
                endings[: self._least_bank(mover)] = endings[0]
                chances[mover, following, last] = _solve_turn(*self._throws, endings)
            if np.abs(chances[watched] - before).max() < 1e-5:
                break

    def _solve_chase(self, chasers: tuple[tuple[int, int], ...], holders: int) -> Array:
        """Work out `final_round`, with each chaser given as its gap and its least bank."""
        if not chasers:
            return np.ones(1)
        gap, least_bank = chasers[0]
        later = chasers[1:]
        needed = max(gap, least_bank)
        endings = np.zeros((needed + PAST, len(chasers) + 1))
        endings[:, 1:] = self._chase(later, holders)
        for stake in range(needed, len(endings)):
            lead = stake - gap
            still_to_play = tuple((min(behind + lead, 2 * PAST), least) for behind, least in later)
            new_holders = 1 if lead else holders + 1
            *later_chances, holders_chance = self._chase(still_to_play, new_holders)
            movers_chance = holders_chance / new_holders
            endings[stake] = movers_chance, *later_chances, holders_chance - movers_chance
        return np.asarray(_solve_turn(*self._throws, endings))


def _tabulate_throws(rules: Rules) -> tuple[Array, Array, Array]:
    """Return each kind of throw's number of dice, its chance, and its keeps as (steps, dice left).

    Six 1s that win have one keep, of -1 steps. Unused places hold 0.
    """
    kinds = Counter[tuple[int, tuple[tuple[int, int], ...]]]()
    for size in range(1, rules.dice + 1):
        for throw in product(range(1, 7), repeat=size):
            if rules.six_ones_wins and throw == (1,) * 6:
                keeps = {(-1, 0)}
            else:
                keeps = {(keep.points // 50, keep.dice_left) for keep in rules.keeps(throw)}
            kinds[size, tuple(sorted(keeps))] += 1
    sizes = [size for size, _ in kinds]
    chances = [ways / 6**size for (size, _), ways in kinds.items()]
    padded = [list(keeps) + [(0, 0)] * (_MOST_KEEPS - len(keeps)) for _, keeps in kinds]
    return np.array(sizes), np.array(chances), np.array(padded)


@numba.njit  # type: ignore[untyped-decorator]
def _solve_turn(sizes: Array, chances: Array, keeps: Array, endings: Array) -> Array:
    """Return everyone's chance at the start of a turn. The mover is player 0.

    `endings[stake]` has everyone's chance after a bank of that stake, and at 0 after a bust.
    """
    top = len(endings) - 1
    players = endings.shape[1]
    worth = np.zeros((top + 1, 7, players))  # It is indexed by stake, dice left and player.
    throwing = np.zeros((7, players))  # These are the chances if the mover throws on.
    for player in range(players):  # Assigning the whole row would take seconds to compile.
        worth[top, :, player] = endings[top, player]
    for stake in range(top - 1, -1, -1):
        throwing[:] = 0
        for kind in range(len(sizes)):
            best_stake, best_left = -1, 0
            for place in range(_MOST_KEEPS):
                steps, left = keeps[kind, place, 0], keeps[kind, place, 1]
                if steps <= 0:
                    break
                after = min(stake + steps, top)
                if best_stake < 0 or worth[after, left, 0] > worth[best_stake, best_left, 0]:
                    best_stake, best_left = after, left
            for player in range(players):
                if keeps[kind, 0, 0] < 0:  # Six 1s win.
                    value = 1.0 if player == 0 else 0.0
                elif best_stake < 0:  # The throw is a bust.
                    value = endings[0, player]
                else:
                    value = worth[best_stake, best_left, player]
                throwing[sizes[kind], player] += chances[kind] * value
        for left in range(1, 7):
            stops = endings[stake, 0] > throwing[left, 0]
            chosen = endings[stake] if stops else throwing[left]
            for player in range(players):
                worth[stake, left, player] = chosen[player]
    return np.asarray(throwing[sizes.max()])
