"""A tally adds up the games of a match.

The deal, which is played once in every rotation of the seats, is the unit of every interval.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Array = NDArray[Any]

GROUPS = 128
"""Matches on the same dice are compared by this many groups of deals."""

UNSOUND = 0.1
"""A bot that forfeits more of its games than this is not judged by the rest: which games it gets
through is no matter of chance. Nor does it count towards the average of the ratings."""


class StoredMoments(Struct, array_like=True, omit_defaults=True):
    """This is the form in which `Moments` are stored."""

    deals: int
    sums: list[float]
    products: list[list[float]]
    dice: str = ""
    groups: list[list[float]] = []


StoredTally = tuple[tuple[str, ...], int, list[list[float]], StoredMoments, StoredMoments]


class Moments:
    """Moments are the sums and products, over deals, of each bot's mean share of the win."""

    def __init__(self, players: int) -> None:
        self.deals = 0
        self.sums = np.zeros(players)
        self.products = np.zeros((players, players))
        self.dice = ""
        """Matches that play the same deals have the same text here. Otherwise it may be empty."""
        self.groups: Array = np.zeros((GROUPS, players))
        """These are the sums by the deal's number modulo `GROUPS`. They count only with `dice`."""

    def add(self, shares: Array, first_deal: int = 0, dice: str = "") -> None:
        """Add the deals from `first_deal` on. `shares[deal, bot]` is a bot's share of the win."""
        self.dice = dice
        # The layout of an array decides the order in which it is summed, and so the rounding.
        shares = np.ascontiguousarray(shares)
        # Rows of zeros before and after the deals put each deal at the place of its group.
        before = first_deal % GROUPS
        after = -(first_deal + len(shares)) % GROUPS
        padded = np.zeros((before + len(shares) + after, shares.shape[1]))
        padded[before : before + len(shares)] = shares
        self.groups += padded.reshape(-1, *self.groups.shape).sum(axis=0)
        self.deals += len(shares)
        self.sums += shares.sum(axis=0)
        self.products += np.einsum("di,dj->ij", shares, shares)

    def merge(self, other: "Moments") -> None:
        """Add other deals of the same match."""
        self.deals += other.deals
        self.sums += other.sums
        self.products += other.products
        self.dice = other.dice
        self.groups = self.groups + other.groups

    @property
    def means(self) -> Array:
        """Return each bot's mean share of the win, which is its win rate."""
        return self.sums / self.deals

    @property
    def scatter(self) -> Array:
        """Estimate the covariance of `sums` without bias. After one deal, guess cautiously."""
        players = len(self.sums)
        if self.deals == 1:
            return np.asarray((np.eye(players) - 1 / players) / players)
        spread = self.products - np.outer(self.sums, self.means)
        return np.asarray(spread * self.deals / (self.deals - 1))

    def stored(self) -> StoredMoments:
        return StoredMoments(
            self.deals, self.sums.tolist(), self.products.tolist(), self.dice, self.groups.tolist()
        )

    @classmethod
    def from_stored(cls, data: StoredMoments) -> "Moments":
        moments = cls(len(data.sums))
        moments.deals = data.deals
        moments.dice = data.dice
        moments.sums = np.array(data.sums)
        moments.products = np.array(data.products)
        moments.groups = np.array(data.groups)
        return moments


@dataclass
class Tally:
    """A tally holds the results of one match so far. Its size does not grow with the games."""

    bots: tuple[str, ...]
    draws: int = 0
    raw: Moments = field(init=False)
    adjusted: Moments = field(init=False)

    def __post_init__(self) -> None:
        players = len(self.bots)
        self.raw = Moments(players)
        self.adjusted = Moments(players)
        self.wins, self.drawn, self.faults = np.zeros((3, players), dtype=np.int64)
        self.given_away = np.zeros(players)
        self.cut_short = np.zeros((3, players))
        """The rows hold each bot's games, what it gave away and its adjusted wins, counting only
        the games that it forfeited or won by forfeit."""

    @property
    def analysed(self) -> bool:
        """Whether the tally also has results with the luck taken out."""
        return self.adjusted.deals > 0

    @property
    def games(self) -> int:
        """Return the number of games. Each deal is played once for each rotation of the seats."""
        return self.raw.deals * len(self.bots)

    def add(self, leads: Array, forfeited: Array, first_deal: int = 0, dice: str = "") -> None:
        """Add games. Each array is `[rotation, deal, bot]`, and `leads` marks a game's leaders."""
        leaders = leads.sum(axis=2, keepdims=True)
        self.draws += int((leaders > 1).sum())
        self.wins += (leads & (leaders == 1)).sum(axis=(0, 1))
        self.drawn += (leads & (leaders > 1)).sum(axis=(0, 1))
        self.faults += forfeited.sum(axis=(0, 1))
        self.raw.add(_shares(leads).mean(axis=0), first_deal, dice)

    def adjust(
        self, leads: Array, forfeited: Array, luck: Array, costs: Array, first_deal: int = 0
    ) -> None:
        """Add the results without luck, and the cost of mistakes, for games that `add` has had.

        Each array is `[rotation, deal, bot]`.
        """
        shares = _shares(leads) - luck
        self.adjusted.add(shares.mean(axis=0), first_deal, self.raw.dice)
        self.given_away += costs.sum(axis=(0, 1))
        at_most_one_is_left = forfeited.sum(axis=2, keepdims=True) >= len(self.bots) - 1
        is_cut = forfeited | at_most_one_is_left
        self.cut_short += [
            is_cut.sum(axis=(0, 1)),
            (is_cut * costs).sum(axis=(0, 1)),
            (is_cut * shares).sum(axis=(0, 1)),
        ]

    def played_out(self, bot: int) -> Array:
        """Return the five figures of a bot that `wasted_share` needs.

        They are the games that it played to the end, what it gave away in those, its adjusted wins
        in those, all its games, and the games that it forfeited.
        """
        adjusted_wins = self.adjusted.sums[bot] * len(self.bots)
        in_all_games = self.games, self.given_away[bot], adjusted_wins
        in_finished_games = in_all_games - self.cut_short[:, bot]
        return np.array([*in_finished_games, self.games, self.faults[bot]])

    def merge(self, other: "Tally") -> None:
        """Add other deals of the same match."""
        self.draws += other.draws
        self.wins += other.wins
        self.drawn += other.drawn
        self.faults += other.faults
        self.given_away += other.given_away
        self.cut_short += other.cut_short
        self.raw.merge(other.raw)
        self.adjusted.merge(other.adjusted)

    def drop_groups(self) -> None:
        """Forget the groups of deals, which are of no use if no other match has the same dice."""
        for moments in (self.raw, self.adjusted):
            moments.dice = ""
            moments.groups = np.zeros(0)

    def stored(self) -> StoredTally:
        """Return the tally as plain values that can be stored, and that `from_stored` reads."""
        rows = [self.wins, self.drawn, self.faults, self.given_away]
        by_bot = np.array([*rows, *self.cut_short]).tolist()
        return self.bots, self.draws, by_bot, self.raw.stored(), self.adjusted.stored()

    @classmethod
    def from_stored(cls, data: StoredTally) -> "Tally":
        bots, draws, by_bot, raw, adjusted = data
        tally = cls(bots, draws)
        tally.wins[:], tally.drawn[:], tally.faults[:], tally.given_away[:] = by_bot[:4]
        tally.cut_short[:] = by_bot[4:]
        tally.raw = Moments.from_stored(raw)
        tally.adjusted = Moments.from_stored(adjusted)
        return tally


def group_sizes(deals: int) -> Array:
    """Return how many of a match's deals fall in each of the `GROUPS`."""
    return np.bincount(np.arange(deals) % GROUPS, minlength=GROUPS)


def unsound_bots(bots: int, tables: Iterable[Sequence[int]], tallies: Iterable[Tally]) -> Array:
    """Mark the bots that forfeited more than the share `UNSOUND` of their games.

    The `bots` are numbered from 0, and `tables` has the numbers of each tally's bots.
    """
    excess = np.zeros(bots)
    for table, tally in zip(tables, tallies):
        excess[table] += tally.faults - UNSOUND * tally.games
    return excess > 0


def wasted_share(played_out: Any) -> float | None:
    """Return the share of its chances to win that a bot gave away, or None if that cannot be told.

    `played_out` is the sum of `Tally.played_out` over the bot's matches.

    A bot's chances are those that it starts with and those that its opponents' mistakes give it.
    With the luck out, each of them ends as a win or is given away.
    """
    finished, given_away, won, games, forfeited = map(float, played_out)
    if not finished or math.isnan(given_away) or forfeited > UNSOUND * games:
        return None
    if given_away <= 0:
        return 0.0
    return round(given_away / (given_away + max(won, 0)), 6)


def _shares(leads: Array) -> Array:
    """Split each game's win evenly among its leaders."""
    return np.asarray(leads / np.maximum(leads.sum(axis=2, keepdims=True), 1))
