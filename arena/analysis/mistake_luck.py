"""Mistake luck: being spared the throws that one plays badly.

Once the luck of `judging` is out, a result varies only with the players' mistakes, and how many
those are is partly the dice's doing: a bot that banks hot dice errs only when it gets them. So we
learn what each kind of throw costs each bot in the rest of its turn, and count as luck how far a
throw lies from the mean of that over all throws. This too averages zero whatever has been learnt,
since a deal is judged only by the costs of earlier deals.

A long match is summarised in parts, and each would have to wait for the one before. So with more
than two workers, an extra pass computes each part's costs first.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from arena.analysis.moments import Replay
from arena.game.compiled import compiled, inlined
from arena.game.moves import FORFEIT
from arena.game.packed import Array, packed_rules
from arena.game.rules import STEP, Rules
from arena.game.scoring import THROWS, chance_of

_STEPS = 10
"""Stakes and keeps of more steps than this are not told apart."""
_PRIOR_WEIGHT = 1.0
"""Each kind of throw starts as if it had cost nothing in so many turns."""

_KIND = np.dtype([("number", "u4"), ("chance", "f8")], align=True)
_CELL = np.dtype(
    [(name, "f8") for name in ("known_costs", "known_weight", "costs", "weight", "mean")]
)

ThrowCosts = Array | float
"""What each kind of throw has cost each bot: `[costs or weight, bot, situation, kind]`.

They are sums over deals, so they add up. 0 is none.
"""


class MistakeLuck:
    """Goes through some deals of a match, knowing the throw costs of all the earlier ones."""

    def __init__(self, rules: Rules, players: int, earlier: ThrowCosts) -> None:
        self._kinds, by_dice = _kinds_of(rules)
        self._table = table = np.zeros((players, 2 * (_STEPS + 1), len(by_dice)), _CELL)
        table["known_costs"], table["known_weight"] = earlier + self.throw_costs()
        table["known_weight"] += _PRIOR_WEIGHT
        table["mean"] = table["known_costs"] / table["known_weight"]
        self._usual = np.einsum("bsk,kd->bsd", table["mean"], by_dice)

    def luck(self, replays: Sequence[Replay], verdicts: Sequence[Array]) -> Array:
        """`[rotation, deal, bot]`, for all rotations of the next deals.

        What one bot is spared, the others lose in equal parts.
        """
        bots = np.stack([replay.bots for replay in replays])
        spared, places = np.zeros(bots.shape), np.zeros(len(replays), dtype=np.int64)
        events, learnt = tuple(replay.trace.events for replay in replays), self._table
        _measure_and_learn(
            events, tuple(verdicts), bots, self._kinds, learnt, self._usual, places, spared
        )
        others = spared.sum(axis=2, keepdims=True) - spared
        return np.asarray(spared - others / (len(replays) - 1))

    def throw_costs(self) -> Array:
        """Those of these deals alone."""
        return np.stack([self._table["costs"], self._table["weight"]])


@lru_cache(maxsize=8)
def _kinds_of(rules: Rules) -> tuple[Array, Array]:
    """Each throw's `_KIND`, and `[kind, dice thrown]`, its chance.

    Throws of as many dice are of one kind if their best keeps are alike.
    """
    packed, sizes = packed_rules(rules)[0], list(map(len, THROWS))
    steps = np.minimum(packed["keep_points"][0] // STEP, _STEPS)
    traits = np.stack([sizes, packed["keep_dice_left"][0], steps], axis=1)
    kinds, numbers = np.zeros(len(THROWS), _KIND), np.unique(traits, axis=0, return_inverse=True)[1]
    kinds["number"] = numbers
    kinds["chance"] = np.bincount(numbers, list(map(chance_of, THROWS)))[numbers]
    by_dice = np.zeros((numbers.max() + 1, 7))
    by_dice[numbers, sizes] = kinds["chance"]
    return kinds, by_dice


@compiled
def _measure_and_learn(
    events: Any,
    verdicts: Any,
    bots: Array,
    kinds: Array,
    throw_costs: Array,
    usual: Array,
    start: Array,
    spared: Array,
) -> None:
    for deal in range(spared.shape[1]):
        for rotation in range(len(events)):
            for at in range(start[rotation], _end_of(events[rotation], start[rotation], deal)):
                event = events[rotation][at]
                bot, situation = bots[rotation, deal, event.seat], _situation(event)
                mean = throw_costs[bot, situation, kinds[event.throw].number].mean
                surprise = usual[bot, situation, event.dice] - mean
                spared[rotation, deal, bot] += _stakes(verdicts[rotation][at]) * surprise
        for rotation in range(len(events)):
            cost, stop = 0.0, _end_of(events[rotation], start[rotation], deal)
            for at in range(stop - 1, start[rotation] - 1, -1):
                event, verdict = events[rotation][at], verdicts[rotation][at]
                bot, situation = bots[rotation, deal, event.seat], _situation(event)
                kind = kinds[event.throw]
                cell, stakes = throw_costs[bot, situation, kind.number], _stakes(verdict)
                cost += verdict.cost * (event.move != FORFEIT)
                cell.costs += stakes * cost
                cell.weight += stakes * stakes
                mean = (cell.known_costs + cell.costs) / (cell.known_weight + cell.weight)
                usual[bot, situation, event.dice] += kind.chance * (mean - cell.mean)
                cell.mean = mean
                cost *= event.turn_points > 0  # Going backwards, the turn ends at its first throw.
            start[rotation] = stop


@inlined
def _end_of(events: Any, at: int, game: int) -> int:
    while at < len(events) and events[at].game == game:
        at += 1
    return at


@inlined
def _situation(event: Any) -> int:
    return int(2 * min(event.turn_points // STEP, _STEPS) + (event.score > 0))


@inlined
def _stakes(verdict: Any) -> float:
    """Mistakes cost most in an open game, and nothing in a decided one."""
    return float(2 * np.sqrt(max(verdict.before * (1 - verdict.before), 0.0)))
