"""A second kind of luck: being spared the throws that one plays badly.

Once the luck of `judging` is out, a result varies only with the players' mistakes, and how many
those are is partly the dice's doing: a bot that banks hot dice errs only when it gets them. So we
learn what each kind of throw costs each bot in the rest of its turn, and count as luck how far a
throw lies from the mean of that over all throws. This too averages zero whatever has been learnt,
since a deal is judged only by what earlier deals taught.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from arena.game.compiled import compiled, inlined
from arena.game.moves import FORFEIT
from arena.game.records import Trace
from arena.game.rules import STEP, Rules
from arena.game.scoring import THROWS
from arena.game.tables import Array, sheet_of
from arena.solver.turn import chance_of

_STEPS = 10
"""Stakes and keeps of more steps than this are not told apart."""
_DOUBT = 1.0
"""Imaginary sightings of each kind of throw in which it cost nothing."""

_KIND = np.dtype([("number", "u4"), ("chance", "f8")], align=True)
_LESSON = np.dtype([("costs", "f8"), ("weight", "f8"), ("mean", "f8")])


class Temptations:
    """What the throws of one pair of bots have cost them so far."""

    def __init__(self, rules: Rules) -> None:
        self._kinds = _kinds_of(rules)
        situations = 2 * (_STEPS + 1)
        self._lessons = np.zeros((2, situations, self._kinds["number"].max() + 1), _LESSON)
        self._usual = np.zeros((2, situations, 7))

    def luck(self, traces: Sequence[Trace], verdicts: Sequence[Array]) -> Array:
        """`[rotation, deal, bot]`, for both rotations of the next deals."""
        spared = np.zeros((2, len(traces[0].games), 2))
        events = traces[0].events, traces[1].events
        _go_through(events, tuple(verdicts), self._kinds, self._lessons, self._usual, spared)
        return np.asarray(spared - spared[..., ::-1])


@lru_cache(maxsize=8)
def _kinds_of(rules: Rules) -> Array:
    """Throws of as many dice are of one kind if their best keeps are alike."""
    sheet = sheet_of(rules)[0]
    steps = np.minimum(sheet["keep_points"][:, 0] // STEP, _STEPS)
    traits = np.stack([list(map(len, THROWS)), sheet["keep_dice_left"][:, 0], steps], axis=1)
    kinds, numbers = np.zeros(len(THROWS), _KIND), np.unique(traits, axis=0, return_inverse=True)[1]
    kinds["number"] = numbers
    kinds["chance"] = np.bincount(numbers, list(map(chance_of, THROWS)))[numbers]
    return kinds


@compiled
def _go_through(
    events: Any, verdicts: Any, kinds: Array, lessons: Array, usual: Array, spared: Array
) -> None:
    start = (0, 0)
    for deal in range(spared.shape[1]):
        stop = _end_of(events[0], start[0], deal), _end_of(events[1], start[1], deal)
        for rotation in range(2):
            for at in range(start[rotation], stop[rotation]):
                event = events[rotation][at]
                bot, situation = event.seat ^ rotation, _situation(event)
                mean = lessons[bot, situation, kinds[event.throw].number].mean
                surprise = usual[bot, situation, event.dice] - mean
                spared[rotation, deal, bot] += _stakes(verdicts[rotation][at]) * surprise
        for rotation in range(2):
            cost = 0.0
            for at in range(stop[rotation] - 1, start[rotation] - 1, -1):
                event, verdict = events[rotation][at], verdicts[rotation][at]
                bot, situation, kind = event.seat ^ rotation, _situation(event), kinds[event.throw]
                lesson, stakes = lessons[bot, situation, kind.number], _stakes(verdict)
                cost += verdict.cost * (event.move != FORFEIT)
                lesson.costs += stakes * cost
                lesson.weight += stakes * stakes
                mean = lesson.costs / (lesson.weight + _DOUBT)
                usual[bot, situation, event.dice] += kind.chance * (mean - lesson.mean)
                lesson.mean = mean
                cost *= event.turn_points > 0  # Going backwards, the turn ends at its first throw.
        start = stop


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
