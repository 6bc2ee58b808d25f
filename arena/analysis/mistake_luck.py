"""Mistake luck: being spared the throws that one plays badly.

Once the luck of `judging` is out, a result varies only with the players' mistakes, and how many
those are is partly the dice's doing: a bot that banks hot dice errs only when it gets them. So we
learn what each kind of throw costs each bot in the rest of its turn, and count as luck how far a
throw lies from the mean of that over all throws. This too averages zero whatever has been learnt,
since a deal is judged only by the costs of earlier deals. For two players under `take_over`,
`position_luck` accounts for the choice to stop or throw on at the throw itself.

A long match is summarised in parts, and each would have to wait for the one before. So with more
than two workers, an extra pass computes each part's costs first.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from arena.analysis import position_luck
from arena.analysis.moments import Replay
from arena.analysis.position_luck import PositionLuck
from arena.game.compiled import compiled, inlined
from arena.game.moves import FORFEIT
from arena.game.packed import Array, packed_rules
from arena.game.rules import STEP, Rules
from arena.game.scoring import THROWS, chance_of
from arena.game.state import is_offer
from arena.solver.judging import is_estimated
from arena.solver.solution import Solution

_STEPS = 10
"""Stakes and keeps of more steps than this are not told apart."""
_PRIOR_WEIGHT = 1.0
"""Each kind of throw starts as if it had cost nothing in so many turns."""

_KIND = np.dtype([("number", "u4"), ("chance", "f8")], align=True)
_CELL = np.dtype(
    [(name, "f8") for name in ("known_costs", "known_weight", "costs", "weight", "mean")]
)

ThrowCosts = Array | float
"""These say what each kind of throw has cost each bot: `[costs or weight, bot, situation, kind]`.

They are kept flat, and followed by the sums of a `PositionLuck` where there is one.
They are sums over deals, so they add up. The number 0 stands for no deals.
"""


class MistakeLuck:
    """This measures the mistake luck in some deals of a match, given the earlier deals' costs."""

    def __init__(self, solution: Solution, players: int, earlier: ThrowCosts) -> None:
        """Set up the table of what each kind of throw has cost each bot in the `earlier` deals."""
        self._kinds, by_dice = _kinds_of(solution.rules)
        situations = 2 * (_STEPS + 1)
        table = np.zeros((players, situations, len(by_dice)), _CELL)
        self._table = table
        by_position = solution.rules.take_over and not is_estimated(solution, players)
        # The zeros give `earlier` its shape if it is just 0.
        sums = earlier + np.zeros(2 * table.size + (position_luck.SIZE if by_position else 0))
        own_sums, position_sums = np.split(sums, [2 * table.size])
        self._by_position = PositionLuck(solution, position_sums) if by_position else None
        table["known_costs"], table["known_weight"] = own_sums.reshape(2, *table.shape)
        table["known_weight"] += _PRIOR_WEIGHT
        table["mean"] = table["known_costs"] / table["known_weight"]
        self._usual = np.einsum("bsk,kd->bsd", table["mean"], by_dice)

    def luck(self, replays: Sequence[Replay], verdicts: Sequence[Array]) -> Array:
        """Return the mistake luck of the replayed deals, as `[rotation, deal, bot]`.

        A bot has such luck when it is spared the throws that it plays badly. What one bot is
        spared, the others lose in equal parts. The mistakes in these deals are also learnt, for
        judging later ones.
        """
        bots = np.stack([replay.bots for replay in replays])
        spared = np.zeros(bots.shape)
        places = np.zeros(len(replays), dtype=np.int64)
        events = tuple(replay.trace.events for replay in replays)
        _measure_and_learn(
            events,
            tuple(verdicts),
            bots,
            self._kinds,
            self._by_position is None,
            self._table,
            self._usual,
            places,
            spared,
        )
        if self._by_position:
            spared += self._by_position.luck(replays, verdicts)
        others = spared.sum(axis=2, keepdims=True) - spared
        return np.asarray(spared - others / (len(replays) - 1))

    def throw_costs(self) -> Array:
        """Return what mistakes have cost after each kind of throw, in the form of `ThrowCosts`.

        Only the deals that were given to `luck` count, and not the earlier ones.
        """
        sums = [self._table["costs"].ravel(), self._table["weight"].ravel()]
        if self._by_position:
            sums.append(self._by_position.sums)
        return np.concatenate(sums)


@lru_cache(maxsize=8)
def _kinds_of(rules: Rules) -> tuple[Array, Array]:
    """Return each throw's `_KIND`, and each kind's chance as `[kind, dice thrown]`.

    Throws of as many dice are of one kind if their best keeps are alike.
    """
    packed = packed_rules(rules)[0]
    sizes = list(map(len, THROWS))
    steps = np.minimum(packed["keep_points"][0, : len(THROWS)] // STEP, _STEPS)
    traits = np.stack([sizes, packed["keep_dice_left"][0, : len(THROWS)], steps], axis=1)
    kinds = np.zeros(len(THROWS), _KIND)
    numbers = np.unique(traits, axis=0, return_inverse=True)[1]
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
    charges_own_stop: bool,
    throw_costs: Array,
    usual: Array,
    start: Array,
    spared: Array,
) -> None:
    """Add each deal's mistake luck to `spared`, and only then learn from that deal's mistakes.

    `events` and `verdicts` have an array for each rotation, and `start` is scratch for each
    rotation's next event. `throw_costs` is the table of `_CELL`s. `usual` holds the mean cost over
    all throws, as `[bot, situation, dice thrown]`. Both are updated. Without `charges_own_stop`, a
    throw is not charged for the choice to stop or throw on that follows it at once.
    """
    for deal in range(spared.shape[1]):
        for rotation in range(len(events)):
            for at in range(start[rotation], _end_of_game(events[rotation], start[rotation], deal)):
                event = events[rotation][at]
                if is_offer(event.throw):
                    continue
                bot = bots[rotation, deal, event.seat]
                situation = _situation(event)
                mean = throw_costs[bot, situation, kinds[event.throw].number].mean
                surprise = usual[bot, situation, event.dice] - mean
                spared[rotation, deal, bot] += _openness(verdicts[rotation][at]) * surprise
        # Now learn. Each throw is charged with what the rest of its turn cost.
        for rotation in range(len(events)):
            cost = 0.0
            stop = _end_of_game(events[rotation], start[rotation], deal)
            for at in range(stop - 1, start[rotation] - 1, -1):
                event = events[rotation][at]
                verdict = verdicts[rotation][at]
                if is_offer(event.throw):
                    cost = 0.0  # Going backwards, a turn that has an offer ends there.
                    continue
                bot = bots[rotation, deal, event.seat]
                situation = _situation(event)
                kind = kinds[event.throw]
                cell = throw_costs[bot, situation, kind.number]
                openness = _openness(verdict)
                cost += verdict.cost * (event.move != FORFEIT)
                charged = cost
                if not charges_own_stop and event.move != FORFEIT:
                    charged -= verdict.cost - verdict.keep_cost
                cell.costs += openness * charged
                cell.weight += openness * openness
                mean = (cell.known_costs + cell.costs) / (cell.known_weight + cell.weight)
                usual[bot, situation, event.dice] += kind.chance * (mean - cell.mean)
                cell.mean = mean
                cost *= event.turn_points > 0  # Going backwards, the turn ends at its first throw.
            start[rotation] = stop


@inlined
def _end_of_game(events: Any, at: int, game: int) -> int:
    """Return the place after a game's last event, searching from `at`."""
    while at < len(events) and events[at].game == game:
        at += 1
    return at


@inlined
def _situation(event: Any) -> int:
    """Return the situation at a throw as one number, which indexes the table of throw costs.

    It tells apart the points at stake, up to `_STEPS` steps, and whether the player has any score.
    """
    return int(2 * min(event.turn_points // STEP, _STEPS) + (event.score > 0))


@inlined
def _openness(verdict: Any) -> float:
    """Return how open the game is, from 0 to 1.

    Mistakes cost most in an open game, and nothing in a decided one.
    """
    return float(2 * np.sqrt(max(verdict.before * (1 - verdict.before), 0.0)))
