"""Adding up a match. The deal, played once in every rotation, is the unit of every interval."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Array = NDArray[Any]

GROUPS = 128
"""Matches on the same dice are compared by so many groups of deals."""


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

    def adjust(self, leads: Array, luck: Array, costs: Array, first_deal: int = 0) -> None:
        """The analysis of the same games."""
        self.adjusted.add((_shares(leads) - luck).mean(axis=0), first_deal, self.raw.dice)
        self.given_away += costs.sum(axis=(0, 1))

    def merge(self, other: "Tally") -> None:
        """Add other deals of the same match."""
        self.draws += other.draws
        self.wins += other.wins
        self.drawn += other.drawn
        self.faults += other.faults
        self.given_away += other.given_away
        self.raw.merge(other.raw)
        self.adjusted.merge(other.adjusted)

    def drop_groups(self) -> None:
        """For a match whose dice no other has."""
        for moments in (self.raw, self.adjusted):
            moments.dice, moments.groups = "", np.zeros(0)

    def stored(self) -> StoredTally:
        by_bot = np.array([self.wins, self.drawn, self.faults, self.given_away]).tolist()
        return self.bots, self.draws, by_bot, self.raw.stored(), self.adjusted.stored()

    @classmethod
    def from_stored(cls, data: StoredTally) -> "Tally":
        tally = cls(data[0], data[1])
        tally.wins[:], tally.drawn[:], tally.faults[:], tally.given_away[:] = data[2]
        tally.raw, tally.adjusted = map(Moments.from_stored, data[3:])
        return tally


def _shares(leads: Array) -> Array:
    return np.asarray(leads / np.maximum(leads.sum(axis=2, keepdims=True), 1))
