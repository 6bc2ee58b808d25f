"""Win rates and Elo ratings of a whole field, with their covariances.

Between near-identical bots few deals differ, and a plain normal interval is then too narrow or
has no width at all. So each bot's variance includes z² imaginary deals that swing by `swing`,
as in the Agresti-Coull interval. They weigh nothing once real deals differ often.

The swing is from 0% to 100%, and without luck from 25% to 75%. With `same_dice`, a bot's results
on shared deals are first added up in 128 groups, and the interval comes from their spread.

Elo has a prior about 520 wide, which keeps a perfect score finite, and a sandwich estimate of its
covariance. The field splits into tiers wherever nobody below wins 2% of a match with anyone above.
The size of such a gap cannot be known, so the main field is the best tier with two or more bots,
less any bot that forfeits over a tenth of its games.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arena.stats.tally import GROUPS, Array, Moments

Z = 1.959964
RAW_SWING = 0.5
"""Both games of a deal won, or both lost."""
ADJUSTED_SWING = 0.25
"""With the luck out, the worst common event is one game of a deal thrown away."""

ELO = 400 / math.log(10)
WEAK_PRIOR = 1 / 9
"""The precision of a normal prior on each strength, about 520 Elo wide. It keeps 100% finite."""
HARDLY_EVER = 0.02
_SURE_DEALS = 20


@dataclass(frozen=True)
class Estimate:
    values: Array
    covariance: Array

    def error(self, bot: int) -> float:
        """Half the width of the 95% interval."""
        return Z * math.sqrt(max(self.covariance[bot, bot], 0))

    def differ(self, one: int, other: int) -> bool:
        return bool(
            abs(self.values[one] - self.values[other]) > Z * self.spread_between(one, other)
        )

    def spread_between(self, one: int, other: int) -> float:
        """The standard error of their difference."""
        cov = self.covariance
        return math.sqrt(max(cov[one, one] + cov[other, other] - 2 * cov[one, other], 0))


@dataclass(frozen=True)
class Ratings(Estimate):
    anchor: Array
    """Marks the bots that average 1500."""
    tiers: Array
    """From 0 for the best. For a bot with too few deals to tell, it is -1."""

    def differ(self, one: int, other: int) -> bool:
        """Across a gap between tiers the intervals are wide, but the order is sure."""
        tiers = self.tiers[[one, other]]
        return bool(tiers.min() >= 0 and tiers[0] != tiers[1]) or super().differ(one, other)


class Evidence:
    """Matches as arrays. `tables[match]` holds the numbers of its bots."""

    def __init__(
        self, bots: int, tables: Sequence[Sequence[int]], moments: Sequence[Moments], swing: float
    ) -> None:
        self.bots, self._tables = bots, np.array(tables)
        self._deals = np.array([each.deals for each in moments])
        self._sums = np.array([each.sums for each in moments])
        self._scatter = np.array([each.scatter for each in moments])
        self._shared = self._on_shared_dice(moments)
        # What one bot gains in an imaginary deal, the others lose between them.
        self._imaginary = (Z * swing) ** 2 * (np.eye(bots) * bots - 1) / (bots - 1)
        self.deals = self._by_bot(np.broadcast_to(self._deals[:, None], self._tables.shape))

    def win_rates(self) -> Estimate:
        deals = np.maximum(self.deals, 1)
        covariance = (self._by_pair(self._scatter) + self._shared + self._imaginary) / np.outer(
            deals, deals
        )
        return Estimate(self._by_bot(self._sums) / deals, covariance)

    def ratings(
        self,
        unsound: Array,
        prior: Array | None = None,
        among: Array | None = None,
        like: Ratings | None = None,
    ) -> Ratings:
        """Elo, fitted to all matches at once: a bot's share of wins goes as exp(strength).

        The covariance is a sandwich over deals, since the games of a deal are not independent.
        `prior` is a precision matrix. The `_main_field` of the bots marked in `among`, by default
        of all, averages 1500; or else that of the ratings that these are to be `like`.
        """
        players = self._tables.shape[1]
        prior = WEAK_PRIOR * np.eye(self.bots) if prior is None else prior
        wins = players * self._sums.clip(0, self._deals[:, None])
        games = wins.sum(axis=1, keepdims=True)
        strengths = np.zeros(self.bots)
        for _ in range(200):
            odds = np.exp(strengths[self._tables])
            chances = odds / odds.sum(axis=1, keepdims=True)
            leaning = np.eye(players) - chances[:, :, None]
            curvature = self._by_pair(leaning * (games * chances)[:, None, :]) + prior
            slope = self._by_bot(wins - games * chances) - prior @ strengths
            step = np.linalg.solve(curvature, slope)
            if (longest := np.abs(step).max()) < 1e-9:
                break
            strengths += step / max(longest, 1)
        scatter = self._by_pair(leaning @ self._scatter @ leaning.transpose(0, 2, 1))
        among = np.ones(self.bots, bool) if among is None else among
        anchor = like.anchor if like else self._main_field(strengths, among, unsound)
        tiers = np.where(self.deals < _SURE_DEALS, -1, self._tiers(strengths, np.zeros_like(among)))
        centre = ELO * (np.eye(self.bots) - anchor / anchor.sum())
        bread = centre @ np.linalg.inv(curvature)
        filling = players**2 * (scatter + self._shared + self._imaginary) + prior
        covariance = bread @ filling @ bread.T
        # Near 100% the sandwich explodes, but playing cannot leave us less sure than the prior.
        at_most = (centre**2).sum(axis=1) / WEAK_PRIOR
        trim = np.sqrt(at_most / np.maximum(covariance.diagonal(), at_most))
        return Ratings(
            1500 + centre @ strengths,
            covariance * np.outer(trim, trim),
            anchor,
            like.tiers if like else tiers,
        )

    def _main_field(self, strengths: Array, among: Array, unsound: Array) -> Array:
        """The best tier that has two sound ones of these bots; failing that, all of them.

        How wide the gap between two tiers is stays unknown, so an average across it would blur
        every rating.
        """
        tiers, sound = self._tiers(strengths, unsound), among & ~unsound
        wide = np.flatnonzero(np.bincount(tiers[sound]) > 1)
        return np.asarray(sound & (tiers == wide[0]) if len(wide) else among)

    def _tiers(self, strengths: Array, ignored: Array) -> Array:
        """One ends where nobody below wins more than `HARDLY_EVER` at a table with anyone above.

        The wins of the `ignored` bots, and wins over none but them, do not count.
        """
        places = np.argsort(np.argsort(-strengths))
        seated, is_ignored = places[self._tables], ignored[self._tables]
        best = np.where(is_ignored, self.bots, seated).min(axis=1, keepdims=True)
        wins = (self._sums >= HARDLY_EVER * self._deals[:, None]) & ~is_ignored
        spans = np.broadcast_to(best, seated.shape)[wins], seated[wins]
        begun, ended = (np.bincount(ends, minlength=self.bots) for ends in spans)
        is_last = np.cumsum(begun - ended) == 0
        return np.asarray((np.cumsum(is_last) - is_last)[places])

    def _on_shared_dice(self, moments: Sequence[Moments]) -> Array:
        """The scatter of matches that play the same deals, which takes the place of their own.

        They are not independent, so each bot's results are first added up over them.
        """
        sharing: dict[tuple[str, int], list[int]] = defaultdict(list)
        for match, each in enumerate(moments):
            if each.dice and each.deals > 1:
                sharing[each.dice, each.deals].append(match)
        scatter = np.zeros((self.bots, self.bots))
        for (_, deals), matches in sharing.items():
            if len(matches) > 1:
                sums = np.zeros((GROUPS, self.bots))
                sizes = np.bincount(np.arange(deals) % GROUPS, minlength=GROUPS)
                for match in matches:
                    sums[:, self._tables[match]] += moments[match].groups
                spread = sums - np.outer(sizes / deals, sums.sum(axis=0))
                groups = min(deals, GROUPS)
                scatter += spread.T @ spread * groups / (groups - 1)
                self._scatter[matches] = 0
        return scatter

    def _by_bot(self, values: Array) -> Array:
        return np.bincount(self._tables.ravel(), values.ravel(), self.bots)

    def _by_pair(self, values: Array) -> Array:
        pairs = self._tables[:, :, None] * self.bots + self._tables[:, None, :]
        return np.bincount(pairs.ravel(), values.ravel(), self.bots**2).reshape(self.bots, -1)
