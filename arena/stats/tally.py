"""Adding up a match. The deal, played once in every rotation, is the unit of every interval."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Array = NDArray[Any]

GROUPS = 128
"""Matches on the same dice are compared by so many groups of deals."""

UNSOUND = 0.1
"""A bot that forfeits more of its games than this is not judged by the rest: which games it gets
through is no matter of chance. Nor does it count towards the average of the ratings."""


class StoredMoments(Struct, array_like=True, omit_defaults=True):
    deals: int
    sums: list[float]
    products: list[list[float]]
    dice: str = ""
    groups: list[list[float]] = []


StoredTally = tuple[tuple[str, ...], int, list[list[float]], StoredMoments, StoredMoments]


class Moments:
    """The sums and products of each bot's mean share of the win in each deal."""

    def __init__(self, players: int) -> None:
        self.deals = 0
        self.sums, self.products = np.zeros(players), np.zeros((players, players))
        self.dice = ""
        """The same for matches that play the same deals, if there are such."""
        self.groups: Array = np.zeros((GROUPS, players))
        """Only with `dice`: the sums, by the deal's number modulo `GROUPS`."""

    def add(self, shares: Array, first_deal: int = 0, dice: str = "") -> None:
        """`shares[deal, bot]`."""
        self.dice = dice
        shares = np.ascontiguousarray(shares)  # The order of a sum is its layout's.
        before, after = first_deal % GROUPS, -(first_deal + len(shares)) % GROUPS
        padded = np.zeros((before + len(shares) + after, shares.shape[1]))
        padded[before : before + len(shares)] = shares
        self.groups += padded.reshape(-1, *self.groups.shape).sum(axis=0)
        self.deals += len(shares)
        self.sums += shares.sum(axis=0)
        self.products += np.einsum("di,dj->ij", shares, shares)

    def merge(self, other: "Moments") -> None:
        self.deals += other.deals
        self.sums += other.sums
        self.products += other.products
        self.dice, self.groups = other.dice, self.groups + other.groups

    @property
    def means(self) -> Array:
        return self.sums / self.deals

    @property
    def scatter(self) -> Array:
        """An unbiased estimate of the covariance of `sums`; after one deal, a cautious guess."""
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
        moments.deals, moments.dice = data.deals, data.dice
        moments.sums, moments.products, moments.groups = map(
            np.array, (data.sums, data.products, data.groups)
        )
        return moments


@dataclass
class Tally:
    """One match so far. Its size does not grow with the games."""

    bots: tuple[str, ...]
    draws: int = 0
    raw: Moments = field(init=False)
    adjusted: Moments = field(init=False)

    def __post_init__(self) -> None:
        players = len(self.bots)
        self.raw, self.adjusted = Moments(players), Moments(players)
        self.wins, self.drawn, self.faults = np.zeros((3, players), dtype=np.int64)
        self.given_away = np.zeros(players)
        self.cut_short = np.zeros((3, players))
        """Of the games that a bot forfeited or won by forfeit, what `played_out` gives."""

    @property
    def analysed(self) -> bool:
        return self.adjusted.deals > 0

    @property
    def games(self) -> int:
        return self.raw.deals * len(self.bots)

    def add(self, leads: Array, forfeited: Array, first_deal: int = 0, dice: str = "") -> None:
        """Each array is `[rotation, deal, bot]`. `leads` marks a game's winner or winners."""
        leaders = leads.sum(axis=2, keepdims=True)
        self.draws += int((leaders > 1).sum())
        self.wins += (leads & (leaders == 1)).sum(axis=(0, 1))
        self.drawn += (leads & (leaders > 1)).sum(axis=(0, 1))
        self.faults += forfeited.sum(axis=(0, 1))
        self.raw.add(_shares(leads).mean(axis=0), first_deal, dice)

    def adjust(
        self, leads: Array, forfeited: Array, luck: Array, costs: Array, first_deal: int = 0
    ) -> None:
        """The analysis of the same games."""
        shares = _shares(leads) - luck
        self.adjusted.add(shares.mean(axis=0), first_deal, self.raw.dice)
        self.given_away += costs.sum(axis=(0, 1))
        is_cut = forfeited | (forfeited.sum(axis=2, keepdims=True) >= len(self.bots) - 1)
        self.cut_short += [(is_cut * each).sum(axis=(0, 1)) for each in (1, costs, shares)]

    def played_out(self, bot: int) -> Array:
        """The games that it played to the end, what it gave away in them, and its adjusted wins;
        then all its games, and those that it forfeited.
        """
        whole = self.games, self.given_away[bot], self.adjusted.sums[bot] * len(self.bots)
        return np.array([*(whole - self.cut_short[:, bot]), self.games, self.faults[bot]])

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
        """For a match whose dice no other has."""
        for moments in (self.raw, self.adjusted):
            moments.dice, moments.groups = "", np.zeros(0)

    def stored(self) -> StoredTally:
        rows = [self.wins, self.drawn, self.faults, self.given_away]
        by_bot = np.array([*rows, *self.cut_short]).tolist()
        return self.bots, self.draws, by_bot, self.raw.stored(), self.adjusted.stored()

    @classmethod
    def from_stored(cls, data: StoredTally) -> "Tally":
        tally = cls(data[0], data[1])
        tally.wins[:], tally.drawn[:], tally.faults[:], tally.given_away[:] = data[2][:4]
        tally.cut_short[:] = data[2][4:]
        tally.raw, tally.adjusted = map(Moments.from_stored, data[3:])
        return tally


def unsound_bots(bots: int, tables: Iterable[Sequence[int]], tallies: Iterable[Tally]) -> Array:
    """A mark for each. `tables` has the numbers of each tally's bots."""
    excess = np.zeros(bots)
    for table, tally in zip(tables, tallies):
        excess[table] += tally.faults - UNSOUND * tally.games
    return excess > 0


def wasted_share(played_out: Any) -> float | None:
    """From the sum of some `Tally.played_out`. None if that does not tell.

    A bot's chances are those that it starts with and those that its opponents' mistakes give it.
    With the luck out, each of them ends as a win or is given away.
    """
    finished, given_away, won, games, forfeited = map(float, played_out)
    if not finished or math.isnan(given_away) or forfeited > UNSOUND * games:
        return None
    return round(given_away / (given_away + max(won, 0)), 6) if given_away > 0 else 0.0


def _shares(leads: Array) -> Array:
    return np.asarray(leads / np.maximum(leads.sum(axis=2, keepdims=True), 1))
