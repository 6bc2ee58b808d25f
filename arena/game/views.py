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
    keeps, target, no_entry = list(keeps_of(rules).values()), rules.target, not rules.entry

    def views_of(positions: Positions) -> Iterator[View]:
        opponents = positions[moves.OPPONENTS :]
        leaders = opponents[0] if len(opponents) == 1 else map(max, *opponents)
        columns = zip(*positions[moves.THROW : moves.OPPONENTS], zip(*opponents), leaders)
        for throw, turn_points, score, round_, opponent_scores, leader in columns:
            view: Any = _Draft()
            view.dice = THROWS[throw]
            view.keeps = keeps[throw]
            view.turn_points = turn_points
            view.score = score
            view.opponent_scores = opponent_scores
            view.round = round_
            view.entered = score > 0 or no_entry
            view.last_turn = leader >= target
            view.rules = rules
            view.__class__ = View
            yield view

    return views_of


def view_at(position: Positions, rules: Rules) -> View:
    """The view of the first column."""
    return next(view_maker(rules)(position))
