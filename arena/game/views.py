"""Turning the referee's positions into `View`s. This is a plain bot's hot path."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from arena.game import moves
from arena.game.bot import View
from arena.game.rules import Rules, keeps_of
from arena.game.scoring import THROWS

Positions = Sequence[Sequence[int]]


class _Draft(View):
    """A view that can still be written to. A frozen one takes five times as long to fill in."""

    __slots__ = ()
    __init__: Any = object.__init__
    __setattr__ = object.__setattr__
    __delattr__ = object.__delattr__


@lru_cache(maxsize=32)
def view_maker(rules: Rules) -> Callable[[Positions], Iterator[View]]:
    """A function that gives one view for each column."""
    keeps, target = list(keeps_of(rules).values()), rules.target

    def views_of(positions: Positions) -> Iterator[View]:
        scores, busts = positions[moves.OPPONENTS :: 2], positions[moves.OPPONENTS + 1 :: 2]
        leaders = scores[0] if len(scores) == 1 else map(max, *scores)
        own = positions[moves.THROW : moves.OPPONENTS]
        for throw, stake, round_, entered, score, busted, leader, others, others_busts in zip(
            *own, leaders, zip(*scores), zip(*busts)
        ):
            view: Any = _Draft()
            view.dice = THROWS[throw]
            view.keeps = keeps[throw]
            view.turn_points = stake
            view.score = score
            view.opponent_scores = others
            view.round = round_
            view.entered = entered == 1
            view.last_turn = leader >= target
            view.rules = rules
            view.busts = busted
            view.opponent_busts = others_busts
            view.__class__ = View
            yield view

    return views_of


def view_at(position: Positions, rules: Rules) -> View:
    """The view of the first column."""
    return next(view_maker(rules)(position))
