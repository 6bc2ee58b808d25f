"""This module estimates the win rates and Elo ratings of a whole field, with their covariances.

Between near-identical bots few deals differ, and a plain normal interval is then too narrow or
has no width at all. So each bot's variance includes z² imaginary deals that swing by `swing`,
as in the Agresti-Coull interval. They weigh nothing once real deals differ often.

An imaginary deal swings between 0% and 100%, or with the luck taken out between 25% and 75%. With
`same_dice`, a bot's results on shared deals are first added up in 128 groups, and the interval
comes from the spread of those groups.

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

from arena.stats.elimination import solve
from arena.stats.tally import GROUPS, Array, Moments, group_sizes

Z = 1.959964
"""A 95% interval reaches this many standard errors to each side."""
RAW_SWING = 0.5
"""A deal is this far from even when both its games are won, or both are lost."""
ADJUSTED_SWING = 0.25
"""With the luck out, the worst common event is that one game of a deal is thrown away."""

ELO = 400 / math.log(10)
"""One unit of strength is this many Elo points."""
WEAK_PRIOR = 1 / 9
"""Each strength has a normal prior of this precision, about 520 Elo wide. It keeps 100% finite."""
HARDLY_EVER = 0.02
"""A bot that wins less than this share of a match does not tie its tier to its opponent's."""
_SURE_DEALS = 20
"""A bot that has played fewer deals than this is given no tier."""


@dataclass(frozen=True)
class Estimate:
    """An estimate has a figure for each bot, and the covariance of those figures."""

    values: Array
    covariance: Array

    def error(self, bot: int) -> float:
        """Return half the width of the bot's 95% interval."""
        return Z * math.sqrt(max(self.covariance[bot, bot], 0))

    def differ(self, one: int, other: int) -> bool:
        """Whether the difference between two bots is significant."""
        difference = abs(self.values[one] - self.values[other])
        return bool(difference > Z * self.spread_between(one, other))

    def spread_between(self, one: int, other: int) -> float:
        """Return the standard error of the difference between two bots."""
        covariance = self.covariance
        variance = covariance[one, one] + covariance[other, other] - 2 * covariance[one, other]
        return math.sqrt(max(variance, 0))


@dataclass(frozen=True)
class Ratings(Estimate):
    """Ratings are an estimate whose values are in Elo."""

    anchor: Array
    """This is true for the bots whose ratings average 1500."""
    tiers: Array
    """Each bot has a tier, from 0 for the best. It is -1 for a bot with too few deals to tell."""

    def elo(self, bot: int) -> int:
        """Return the bot's rating as a whole number."""
        return round(float(self.values[bot]))

    def elo_interval(self, bot: int) -> tuple[int, int]:
        """Return the 95% interval of the bot's rating, in whole numbers."""
        elo = float(self.values[bot])
        error = self.error(bot)
        return round(elo - error), round(elo + error)

    def differ(self, one: int, other: int) -> bool:
        """Whether the difference between two bots is significant.

        Across a gap between tiers the intervals are wide, but the order is sure.
        """
        tiers = self.tiers[[one, other]]
        if tiers.min() >= 0 and tiers[0] != tiers[1]:
            return True
        return super().differ(one, other)


class Estimator:
    """An estimator holds the matches of a field as arrays, and gives win rates and ratings.

    The `bots` are numbered from 0, and `tables[match]` holds the numbers of a match's bots.
    """

    def __init__(
        self, bots: int, tables: Sequence[Sequence[int]], moments: Sequence[Moments], swing: float
    ) -> None:
        self.bots = bots
        self._tables = np.array(tables)
        self._deals = np.array([match.deals for match in moments])
        self._sums = np.array([match.sums for match in moments])
        self._scatter = np.array([match.scatter for match in moments])
        self._shared = self._pool_shared_dice(moments)
        # What one bot gains in an imaginary deal, the others lose between them.
        self._imaginary = (Z * swing) ** 2 * (np.eye(bots) * bots - 1) / (bots - 1)
        self.deals = self._sum_by_bot(np.broadcast_to(self._deals[:, None], self._tables.shape))

    def win_rates(self) -> Estimate:
        """Return each bot's win rate over all its matches, with the covariance of those rates."""
        deals = np.maximum(self.deals, 1)
        scatter = self._sum_by_pair(self._scatter) + self._shared + self._imaginary
        return Estimate(self._sum_by_bot(self._sums) / deals, scatter / np.outer(deals, deals))

    def ratings(
        self,
        unsound: Array,
        prior: Array | None = None,
        among: Array | None = None,
        like: Ratings | None = None,
    ) -> Ratings:
        """Fit Elo ratings to all matches at once. A bot's share of wins goes as exp(strength).

        The covariance is a sandwich over deals, since the games of a deal are not independent.

        Args:
            unsound: It is true for the bots that forfeit too often to count in the average.
            prior: The precision matrix of the strengths. By default each has `WEAK_PRIOR`.
            among: It is true for the bots whose `_main_field` averages 1500. By default, for all.
            like: If given, the anchor and the tiers are taken from these ratings.
        """
        players = self._tables.shape[1]
        prior = WEAK_PRIOR * np.eye(self.bots) if prior is None else prior
        wins = players * self._sums.clip(0, self._deals[:, None])
        games = wins.sum(axis=1, keepdims=True)

        # Newton's method finds the likeliest strengths.
        strengths = np.zeros(self.bots)
        for _ in range(200):
            odds = np.exp(strengths[self._tables])
            chances = odds / odds.sum(axis=1, keepdims=True)
            leaning = np.eye(players) - chances[:, :, None]
            curvature = self._sum_by_pair(leaning * (games * chances)[:, None, :]) + prior
            slope = self._sum_by_bot(wins - games * chances) - prior @ strengths
            step = solve(curvature, slope)
            longest = np.abs(step).max()
            if longest < 1e-9:
                break
            strengths += step / max(longest, 1)

        scatter = self._sum_by_pair(leaning @ self._scatter @ leaning.transpose(0, 2, 1))
        among = np.ones(self.bots, bool) if among is None else among
        anchor = like.anchor if like else self._main_field(strengths, among, unsound)
        tiers = np.where(self.deals < _SURE_DEALS, -1, self._tiers(strengths, np.zeros_like(among)))
        weights = anchor / anchor.sum()

        def to_elo(rows: Array) -> Array:
            """Turn strengths into Elo above the anchor's average. Each row is one bot's."""
            return np.asarray(ELO * (rows - weights @ rows))

        filling = players**2 * (scatter + self._shared + self._imaginary) + prior
        half_sandwich = to_elo(solve(curvature, filling))
        covariance = to_elo(solve(curvature, half_sandwich.T))
        # Near 100% the sandwich explodes, but playing cannot leave us less sure than the prior.
        at_most = ELO**2 * (1 - 2 * weights + weights @ weights) / WEAK_PRIOR
        trim = np.sqrt(at_most / np.maximum(covariance.diagonal(), at_most))
        return Ratings(
            1500 + to_elo(strengths),
            covariance * np.outer(trim, trim),
            anchor,
            like.tiers if like else tiers,
        )

    def _main_field(self, strengths: Array, among: Array, unsound: Array) -> Array:
        """Mark the sound bots of the best tier that has at least two sound bots from `among`.

        If no tier has, all the bots of `among` are marked. How wide the gap between two tiers is
        stays unknown, so an average across it would blur every rating.
        """
        tiers = self._tiers(strengths, unsound)
        sound = among & ~unsound
        large_tiers = np.flatnonzero(np.bincount(tiers[sound]) > 1)
        if len(large_tiers) == 0:
            return among
        return np.asarray(sound & (tiers == large_tiers[0]))

    def _tiers(self, strengths: Array, ignored: Array) -> Array:
        """Return each bot's tier, from 0 for the best.

        A tier ends where nobody below wins as much as `HARDLY_EVER` at a table with anyone above.
        The wins of the `ignored` bots, and wins over none but them, do not count.
        """
        places = np.argsort(np.argsort(-strengths))
        seated = places[self._tables]
        is_ignored = ignored[self._tables]
        best = np.where(is_ignored, self.bots, seated).min(axis=1, keepdims=True)
        wins = (self._sums >= HARDLY_EVER * self._deals[:, None]) & ~is_ignored
        # A bot that wins ties together all the places from the best at its table to its own.
        begun = np.bincount(np.broadcast_to(best, seated.shape)[wins], minlength=self.bots)
        ended = np.bincount(seated[wins], minlength=self.bots)
        is_last = np.cumsum(begun - ended) == 0
        return np.asarray((np.cumsum(is_last) - is_last)[places])

    def _pool_shared_dice(self, moments: Sequence[Moments]) -> Array:
        """Return the joint scatter of matches that play the same deals, and set their own to zero.

        Such matches are not independent, so each bot's results are first added up over them.
        """
        sharing: dict[tuple[str, int], list[int]] = defaultdict(list)
        for number, match in enumerate(moments):
            if match.dice and match.deals > 1:
                sharing[match.dice, match.deals].append(number)
        scatter = np.zeros((self.bots, self.bots))
        for (_, deals), matches in sharing.items():
            if len(matches) > 1:
                sums = np.zeros((GROUPS, self.bots))
                sizes = group_sizes(deals)
                for number in matches:
                    sums[:, self._tables[number]] += moments[number].groups
                spread = sums - np.outer(sizes / deals, sums.sum(axis=0))
                groups = min(deals, GROUPS)
                scatter += spread.T @ spread * groups / (groups - 1)
                self._scatter[matches] = 0
        return scatter

    def _sum_by_bot(self, values: Array) -> Array:
        """Add up `values[match, seat]` for each bot."""
        return np.bincount(self._tables.ravel(), values.ravel(), self.bots)

    def _sum_by_pair(self, values: Array) -> Array:
        """Add up `values[match, seat, seat]` for each pair of bots."""
        pairs = self._tables[:, :, None] * self.bots + self._tables[:, None, :]
        return np.bincount(pairs.ravel(), values.ravel(), self.bots**2).reshape(self.bots, -1)
