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
    """These tables have an entry for each least-squares fit: its factor, or else its two sums.

    The sums are on a last axis: that of the products, and that of the squares.
    """

    stops: Array
    """The axes are `[bot, choice, dice left, whether stopping is right]`."""
    luck: Array
    """The axes are `[bot, stage, band of its chance]`."""


class _BestKeeps(NamedTuple):
    """These are the keeps with most points that throws can bring, sorted by the dice thrown."""

    starts: Array
    """Those for n dice lie from `starts[n]` up to `starts[n + 1]`."""
    steps: Array
    dice_left: Array
    chances: Array
    of_throw: Array
    """`of_throw[throw]` is the place of the throw's keep, or -1 if nobody is asked at it."""


class PositionLuck:
    """This measures that luck in some deals of a match, given the sums of the `earlier` deals."""

    def __init__(self, solution: Solution, earlier: Array) -> None:
        self.sums = np.zeros(SIZE)
        """These are the sums of the deals that were given to `luck`, without the earlier ones."""
        self._solution = solution
        self._earlier = _fits_in(earlier.copy())
        self._earlier.stops[..., 1] += _STOP_PRIOR
        self._earlier.luck[..., 1] += _LUCK_PRIOR
        self._factors = _Fits(*(sums[..., 0] / sums[..., 1] for sums in self._earlier))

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
            _best_keeps(rules),
            events,
            tuple(verdicts),
            starts,
            bots,
            self._earlier,
            _fits_in(self.sums),
            self._factors,
            luck,
        )
        return luck


def _fits_in(sums: Array) -> _Fits:
    """Return the two tables that lie in a flat array of sums. They share its memory."""
    stops, luck = np.split(sums, [np.prod(_STOPS_SHAPE)])
    return _Fits(stops.reshape(_STOPS_SHAPE), luck.reshape(_LUCK_SHAPE))


@lru_cache(maxsize=8)
def _best_keeps(rules: Rules) -> _BestKeeps:
    """List the different best keeps of the throws on which a player is asked.

    Joining similar ones would be quicker, but the rare large keeps hold much of the luck.
    """
    packed = packed_rules(rules)[0]
    asked = np.flatnonzero(packed["keep_count"])
    asked = asked[asked != packed["winning_throw"]]
    throws = [THROWS[number] for number in asked]
    traits = [
        list(map(len, throws)),
        packed["keep_points"][0, asked] // STEP,
        packed["keep_dice_left"][0, asked],
    ]
    keeps, places = np.unique(traits, axis=1, return_inverse=True)
    sizes, steps, dice_left = np.ascontiguousarray(keeps)
    of_throw = np.full(len(THROWS), -1)
    of_throw[asked] = places
    chances = np.bincount(places, list(map(chance_of, throws)))
    return _BestKeeps(np.searchsorted(sizes, np.arange(8)), steps, dice_left, chances, of_throw)


@compiled
def _measure_and_learn(
    values: Values,
    keeps: _BestKeeps,
    events: Any,
    verdicts: Any,
    starts: Array,
    bots: Array,
    earlier: _Fits,
    own: _Fits,
    factors: _Fits,
    luck: Array,
) -> None:
    """Add each deal's luck to `luck`, and only then learn from it, into `own` and `factors`.

    `events` and `verdicts` have an array for each rotation, in which a deal's events begin at
    `starts[rotation, deal]`.
    """
    for deal in range(luck.shape[1]):
        for rotation in range(len(events)):
            for at in range(starts[rotation, deal], starts[rotation, deal + 1]):
                event = events[rotation][at]
                if _has_luck(values, event):
                    verdict = verdicts[rotation][at]
                    bot = bots[rotation, deal, event.seat]
                    share = factors.luck[bot, _stage_of(values, event), _band_of(verdict)]
                    spared = _spared(values, keeps, event, factors.stops, bot)
                    luck[rotation, deal, bot] += spared - share * _luck_of(verdict)
        for rotation in range(len(events)):
            game = slice(starts[rotation, deal], starts[rotation, deal + 1])
            _learn(
                values,
                keeps,
                events[rotation][game],
                verdicts[rotation][game],
                bots[rotation, deal],
                earlier,
                own,
                factors,
            )


@inlined
def _spared(values: Values, keeps: _BestKeeps, event: Any, factors: Array, bot: int) -> float:
    """Return how much less the mover is expected to lose after this throw than after a mean one."""
    spared = 0.0
    thrown = keeps.of_throw[event.throw]
    for keep in range(keeps.starts[event.dice], keeps.starts[event.dice + 1]):
        stake = event.turn_points // STEP + keeps.steps[keep]
        dice_left = keeps.dice_left[keep]
        choice = _choice_at(values, event, stake)
        if_throwing_is_right = factors[bot, choice, dice_left, 0]
        if_stopping_is_right = factors[bot, choice, dice_left, 1]
        if if_throwing_is_right or if_stopping_is_right:  # Otherwise the bot never errs here.
            gain = _gain_by_stopping(values, event, stake, dice_left)
            loss = max(gain, 0) * if_stopping_is_right + max(-gain, 0) * if_throwing_is_right
            spared += (keeps.chances[keep] - (keep == thrown)) * loss
    return spared


@inlined
def _learn(
    values: Values,
    keeps: _BestKeeps,
    events: Any,
    verdicts: Any,
    bots: Array,
    earlier: _Fits,
    own: _Fits,
    factors: _Fits,
) -> None:
    """Add one game to the sums in `own`, and update the `factors`. `bots` has each seat's bot."""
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
        band = bot, _stage_of(values, event), _band_of(verdict)
        later = sign * in_later_turns
        _fit(earlier.luck, own.luck, factors.luck, band, _luck_of(verdict), later)
        if event.move < MOVES:
            keep = keeps.of_throw[event.throw]
            stake = event.turn_points // STEP + keeps.steps[keep]
            gain = _gain_by_stopping(values, event, stake, keeps.dice_left[keep])
            choice = bot, _choice_at(values, event, stake), keeps.dice_left[keep], int(gain > 0)
            lost = verdict.cost - verdict.keep_cost
            _fit(earlier.stops, own.stops, factors.stops, choice, abs(gain), lost)


@inlined
def _fit(
    earlier: Array, own: Array, factors: Array, place: Any, cause: float, effect: float
) -> None:
    """Add a case to the fit at this place, whose factor turns a cause into its likely effect."""
    sums = own[place]
    sums[0] += cause * effect
    sums[1] += cause * cause
    factors[place] = (earlier[place][0] + sums[0]) / (earlier[place][1] + sums[1])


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
