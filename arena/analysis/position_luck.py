"""The mistake luck that depends on the whole position, for two players under `take_over`.

Under that rule, one habit can cost almost nothing at some scores and half the game at others: a
bank may hand the opponent a winning offer. A mean cost for each kind of throw misses that. So two
more things are learnt about each bot, and like all mistake luck, only from earlier deals.

- How much of what is to be lost between stopping and throwing on it does lose. The solution says
  how much that is after each throw that could have come, so being spared it can be measured.
- How far the players' later mistakes undo a throw's luck, or add to it. Between weak players, a
  lead is not worth what it is between perfect ones.

Each gives a figure that averages zero over the throws, whatever has been learnt.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from arena.analysis.moments import Replay
from arena.game.compiled import compiled, inlined
from arena.game.moves import FORFEIT, MOVES
from arena.game.packed import Array, packed_rules
from arena.game.rules import STEP, Rules
from arena.game.scoring import THROWS, chance_of
from arena.game.state import is_offer
from arena.solver.kernels import in_table, least_bank_at, stop_value, throw_value
from arena.solver.solution import Solution
from arena.solver.values import Values

_STEPS = 30
"""Turns that hold more steps than this are not told apart."""
_LAST_TURN, _CANNOT_BANK, _FIRST_BANK = range(3)
_CHOICES = _FIRST_BANK + 2 * (_STEPS + 1)
"""So many situations of a choice are told apart; see `_choice_at`."""
_STAGES = 4
_CHANCE_BANDS = 5

_STOP_PRIOR = 1e-5
_LUCK_PRIOR = 3.0
"""Each of the two factors starts as if it had been 0, with this much weight."""

_STOPS_SHAPE = (2, _CHOICES, 7, 2, 2)
_LUCK_SHAPE = (2, _STAGES, _CHANCE_BANDS, 2)
SIZE = int(np.prod(_STOPS_SHAPE) + np.prod(_LUCK_SHAPE))
"""What has been learnt is a flat array of this many sums."""


class _Fits(NamedTuple):
    """These are the sums of least-squares fits. Their last axis is the products and the squares."""

    stops: Array
    """The other axes are `[bot, choice, dice left, whether stopping is right]`."""
    luck: Array
    """The other axes are `[bot, stage, band of its chance]`."""


class _BestKeeps(NamedTuple):
    """These are the keeps with most points that throws can bring, sorted by the dice thrown."""

    starts: Array
    """Those for n dice lie from `starts[n]` up to `starts[n + 1]`."""
    steps: Array
    dice_left: Array
    chances: Array


class PositionLuck:
    """This measures that luck in some deals of a match, given the sums of the `earlier` deals."""

    def __init__(self, solution: Solution, earlier: Array) -> None:
        self.sums = np.zeros(SIZE)
        """These are the sums of the deals that were given to `luck`, without the earlier ones."""
        self._solution = solution
        self._earlier = _fits_in(earlier.copy())
        self._earlier.stops[..., 1] += _STOP_PRIOR
        self._earlier.luck[..., 1] += _LUCK_PRIOR

    def luck(self, replays: Sequence[Replay], verdicts: Sequence[Array]) -> Array:
        """Return the luck of each bot's own throws as `[rotation, deal, bot]`, and learn."""
        rules = self._solution.rules
        bots = np.stack([replay.bots for replay in replays])
        events = tuple(replay.trace.events for replay in replays)
        games = np.arange(bots.shape[1] + 1)
        starts = np.stack([np.searchsorted(each["game"], games) for each in events])
        luck = np.zeros(bots.shape)
        _measure_and_learn(
            self._solution._arrays,
            packed_rules(rules),
            _best_keeps(rules),
            events,
            tuple(verdicts),
            starts,
            bots,
            self._earlier,
            _fits_in(self.sums),
            luck,
        )
        return luck


def _fits_in(sums: Array) -> _Fits:
    """Return the two tables that lie in a flat array of sums. They share its memory."""
    stops, luck = np.split(sums, [np.prod(_STOPS_SHAPE)])
    return _Fits(stops.reshape(_STOPS_SHAPE), luck.reshape(_LUCK_SHAPE))


@lru_cache(maxsize=8)
def _best_keeps(rules: Rules) -> _BestKeeps:
    """List the different best keeps of the throws on which a player is asked."""
    packed = packed_rules(rules)[0]
    chances: defaultdict[tuple[int, int, int], float] = defaultdict(float)
    for number, throw in enumerate(THROWS):
        if packed["keep_count"][number] and number != packed["winning_throw"]:
            steps = packed["keep_points"][0, number] // STEP
            chances[len(throw), steps, packed["keep_dice_left"][0, number]] += chance_of(throw)
    keeps = sorted(chances)
    sizes, steps, dice_left = np.array(keeps, dtype=np.int64).T.copy()
    starts = np.searchsorted(sizes, np.arange(8))
    return _BestKeeps(starts, steps, dice_left, np.array([chances[keep] for keep in keeps]))


@compiled
def _measure_and_learn(
    values: Values,
    packed: Array,
    keeps: _BestKeeps,
    events: Any,
    verdicts: Any,
    starts: Array,
    bots: Array,
    earlier: _Fits,
    own: _Fits,
    luck: Array,
) -> None:
    """Add each deal's luck to `luck`, and only then add what the deal teaches to `own`.

    `events` and `verdicts` have an array for each rotation, in which a deal's events begin at
    `starts[rotation, deal]`.
    """
    rules = packed[0]
    for deal in range(luck.shape[1]):
        for rotation in range(len(events)):
            for at in range(starts[rotation, deal], starts[rotation, deal + 1]):
                event = events[rotation][at]
                if _has_luck(values, event):
                    verdict = verdicts[rotation][at]
                    bot = bots[rotation, deal, event.seat]
                    place = bot, _stage_of(values, event), _band_of(verdict)
                    undone = _factor(earlier.luck[place], own.luck[place]) * _luck_of(verdict)
                    spared = _spared(
                        values, rules, keeps, event, earlier.stops[bot], own.stops[bot]
                    )
                    luck[rotation, deal, bot] += spared - undone
        for rotation in range(len(events)):
            first = starts[rotation, deal]
            stop = starts[rotation, deal + 1]
            game = events[rotation][first:stop]
            _learn(values, rules, game, verdicts[rotation][first:stop], bots[rotation, deal], own)


@inlined
def _spared(
    values: Values, rules: Any, keeps: _BestKeeps, event: Any, earlier: Array, own: Array
) -> float:
    """Return how much less the mover is expected to lose after this throw than after a mean one."""
    spared = 0.0
    for keep in range(keeps.starts[event.dice], keeps.starts[event.dice + 1]):
        loss = _expected_loss(values, event, keeps.steps[keep], keeps.dice_left[keep], earlier, own)
        spared += keeps.chances[keep] * loss
    if rules.keep_count[event.throw] and event.throw != rules.winning_throw:
        steps = rules.keep_points[0, event.throw] // STEP
        dice_left = rules.keep_dice_left[0, event.throw]
        spared -= _expected_loss(values, event, steps, dice_left, earlier, own)
    return spared


@inlined
def _expected_loss(
    values: Values, event: Any, steps: int, dice_left: int, earlier: Array, own: Array
) -> float:
    """Return what the mover is expected to lose by its choice to stop or throw after this keep."""
    stake = event.turn_points // STEP + steps
    gain = _gain_by_stopping(values, event, stake, dice_left)
    place = _choice_at(values, event, stake), dice_left, int(gain > 0)
    return abs(gain) * _factor(earlier[place], own[place])


@inlined
def _learn(values: Values, rules: Any, events: Any, verdicts: Any, bots: Array, own: _Fits) -> None:
    """Add one game to the sums in `own`. `bots` has the bot in each seat."""
    # These are what the first seat's mistakes cost beyond the second's: in later turns, and in all.
    in_later_turns = so_far = 0.0
    for at in range(len(events) - 1, -1, -1):
        event = events[at]
        verdict = verdicts[at]
        bot = bots[event.seat]
        sign = -1.0 if event.seat else 1.0
        if at + 1 < len(events) and events[at + 1].seat != event.seat:
            in_later_turns = so_far
        if event.move != FORFEIT:
            so_far += sign * verdict.cost
        if not _has_luck(values, event):
            continue
        sums = own.luck[bot, _stage_of(values, event), _band_of(verdict)]
        sums[0] += _luck_of(verdict) * sign * in_later_turns
        sums[1] += _luck_of(verdict) ** 2
        if event.move < MOVES:
            stake = (event.turn_points + rules.keep_points[0, event.throw]) // STEP
            dice_left = rules.keep_dice_left[0, event.throw]
            gain = _gain_by_stopping(values, event, stake, dice_left)
            sums = own.stops[bot, _choice_at(values, event, stake), dice_left, int(gain > 0)]
            sums[0] += abs(gain) * (verdict.cost - verdict.keep_cost)
            sums[1] += gain**2


@inlined
def _factor(earlier: Array, own: Array) -> float:
    """Return the factor that fits best, given two parts of its sums."""
    return float((earlier[0] + own[0]) / (earlier[1] + own[1]))


@inlined
def _has_luck(values: Values, event: Any) -> bool:
    """Whether an event is a throw whose luck is counted."""
    stake = event.turn_points // STEP
    is_exact = in_table(values, event.score // STEP, event.rival // STEP, stake)
    return is_exact and not is_offer(event.throw)


@inlined
def _luck_of(verdict: Any) -> float:
    return float(verdict.value + verdict.cost - verdict.before)


@inlined
def _gain_by_stopping(values: Values, event: Any, stake: int, dice_left: int) -> float:
    """Return how much better stopping is than throwing on. It is below 0 where it is worse."""
    score = event.score // STEP
    rival = event.rival // STEP
    stopping = stop_value(values, score, rival, stake, dice_left)
    return stopping - throw_value(values, score, rival, stake, dice_left)


@inlined
def _choice_at(values: Values, event: Any, stake: int) -> int:
    """Return the situation of a choice to stop or throw on, as one number.

    Where a bank is possible before the last turn, it tells apart the steps at stake and whether
    banking them reaches the target.
    """
    score = event.score // STEP
    if event.rival // STEP >= values.target:
        return _LAST_TURN
    if stake < least_bank_at(values, score):
        return _CANNOT_BANK
    return int(_FIRST_BANK + 2 * min(stake, _STEPS) + (score + stake >= values.target))


@inlined
def _stage_of(values: Values, event: Any) -> int:
    """Return how near the end the game is: 0 early, 1 late, 2 in the endgame, 3 in a last turn."""
    if event.rival // STEP >= values.target:
        return 3
    progress = (max(event.score, event.rival) + event.turn_points) / (STEP * values.target)
    return int(progress >= 0.6) + int(progress >= 0.9)


@inlined
def _band_of(verdict: Any) -> int:
    """Return in which of the equally wide bands the mover's chance lay before the throw."""
    return min(int(verdict.before * _CHANCE_BANDS), _CHANCE_BANDS - 1)
