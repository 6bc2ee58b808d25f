"""This module finds which kinds of mistake cost each bot of a tournament most.

It looks only at the first deals of each match. That tells the kinds apart at little cost.
"""

from bisect import bisect_left

import numpy as np

from arena.analysis.moments import Replay
from arena.game import moves
from arena.game.packed import Array, packed_rules
from arena.game.rules import Rules
from arena.solver.judging import KINDS, NOTICEABLE, costs_by_kind
from arena.store.models import KindOfMistake

SAMPLED_DEALS = 50
_SHAPE = (7, len(KINDS))
"""A bot's costs are `[dice left, kind]`."""


def blank() -> Array:
    return np.zeros(_SHAPE)


def costs_in(rules: Rules, replay: Replay, verdicts: Array) -> Array:
    """Return what the mistakes in a replay's sampled deals cost, as `[bot, dice left, kind]`."""
    totals = np.zeros((len(replay.match.bots), *_SHAPE))
    all_events = replay.trace.events
    sampled = bisect_left(all_events["game"], SAMPLED_DEALS - replay.first_deal)
    is_costly = verdicts["cost"][:sampled] > NOTICEABLE
    places = np.flatnonzero(is_costly & (all_events["move"][:sampled] != moves.FORFEIT))
    events = all_events.take(places)
    is_keep = events["move"] < moves.MOVES
    keeps = np.where(is_keep, events["move"] // 2, 0)
    after_keep = packed_rules(rules)[0]["keep_dice_left"][keeps, events["throw"]]
    dice_left = np.where(is_keep, after_keep, events["dice"])
    cells = replay.bots[events["game"], events["seat"]] * _SHAPE[0] + dice_left.astype(np.intp)
    by_cell = totals.reshape(-1, len(KINDS))
    for kind, costs in enumerate(costs_by_kind(rules, events, verdicts.take(places)).T):
        by_cell[:, kind] = np.bincount(cells, costs, len(by_cell))
    return totals


def costliest_first(costs: Array) -> list[KindOfMistake]:
    """List the kinds of mistake that cost a bot anything. `costs` is `[dice left, kind]`."""
    total = costs.sum()
    kinds = [
        KindOfMistake(kind, round(float(by_dice.sum() / total), 4), int(by_dice.argmax()))
        for kind, by_dice in zip(KINDS, costs.T)
        if by_dice.sum() > NOTICEABLE
    ]
    return sorted(kinds, key=lambda kind: -kind.part)
