"""Who sits where. Stored games replay through this, so it is part of the records' format."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from arena.game.dice import place_of, siphash, words_of
from arena.game.packed import Array

Item = TypeVar("Item")

_UNUSED_SEAT = 15
"""No throw is hashed with this seat, so the order says nothing about the dice."""


def rotated(bots: Sequence[Item], rotation: int) -> tuple[Item, ...]:
    """Return a match's bots in the order of one rotation: the first `rotation` of them go last."""
    return (*bots[rotation:], *bots[:rotation])


def seats_of(key: bytes, players: int, deals: range, rotation: int, shuffled: bool) -> Array:
    """Return each player's seat, as `[game, player]`. Unless `shuffled`, player n has seat n.

    It matters who plays before whom, so with `shuffled` the order round the table is drawn for
    each even deal and reversed for the next. Over a deal's rotations, each bot has every seat.
    """
    if not shuffled:
        # A player's seats lie together, as NumPy is slow to go through rows of two.
        return np.arange(players)[:, None].repeat(len(deals), axis=1).T
    deal_numbers = np.arange(deals.start, deals.stop)[:, None]
    places = place_of(deal_numbers // 2, _UNUSED_SEAT, 0, np.arange(players))
    low, high = (np.full_like(places, word) for word in words_of(key))
    order = siphash(low, high, places).argsort(axis=1, kind="stable")
    by_bot = (np.where(deal_numbers % 2, -order, order) - rotation) % players
    return np.asarray(np.roll(by_bot, -rotation, axis=1))
