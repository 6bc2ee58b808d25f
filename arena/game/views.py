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
        own, is_duel = positions[moves.THROW : moves.OPPONENTS], len(scores) == 1
        for throw, stake, round_, entered, score, busted, others, others_busts in zip(
            *own, zip(*scores), zip(*busts)
        ):
            leader = others[0] if is_duel else max(others)
            view: Any = _Draft()
            view.dice = THROWS[throw]
            view.keeps = keeps[throw]
            view.turn_points = stake
            view.score = score
            view.opponent_scores = others
            view.round = round_
            # Python compares faster in a condition than for a value.
            view.entered = True if entered else False  # noqa: SIM210
            view.last_turn = True if leader >= target else False  # noqa: SIM210
            view.rules = rules
            view.busts = busted
            view.opponent_busts = others_busts
            view.__class__ = View
            yield view

    return views_of


def view_at(position: Positions, rules: Rules) -> View:
    """The view of the first column."""
    return next(view_maker(rules)(position))
