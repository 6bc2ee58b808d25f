"""Single moves that are worth showing, such as a bot's costliest mistakes."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from arena.game.bot import Offer
from arena.game.packed import Array
from arena.game.positions import positions_in
from arena.game.records import Trace
from arena.game.rules import Rules
from arena.game.story import describe, describe_answer
from arena.game.views import view_at
from arena.store.models import Example, StoredMatch


@dataclass(frozen=True)
class Moment:
    """One move, with its position and perhaps the solver's verdict on it.

    Most are soon displaced by better ones, so a moment is put into words only when it is shown.
    """

    game: str
    position: list[list[int]]
    """The position is one column, in the form that the referee hands out."""
    move: int
    best_move: int | None = None
    cost: float = 0.0

    def example(self, rules: Rules) -> Example:
        """Put the moment into words. An offer has no dice, and its points are the turn's."""
        view = view_at(np.array(self.position, dtype=np.int32), rules)
        judged = self.best_move is not None
        if isinstance(view, Offer):
            return Example(
                game=self.game,
                position=repr(view),
                dice=(),
                turn_points=view.points,
                score=view.score,
                opponent_score=max(view.opponent_scores),
                played=describe_answer(view, self.move),
                at_stake=view.points,
                better=describe_answer(view, self.best_move or 0) if judged else "",
                cost=self.cost if judged else None,
            )
        return Example(
            game=self.game,
            position=repr(view),
            dice=view.dice,
            turn_points=view.turn_points,
            score=view.score,
            opponent_score=max(view.opponent_scores),
            played=describe(view, self.move),
            at_stake=view.total(view.keeps[self.move // 2]),
            better=describe(view, self.best_move or 0) if judged else "",
            cost=self.cost if judged else None,
        )


@dataclass(frozen=True)
class Replay:
    """Some consecutive games of one rotation, replayed from their records."""

    match: StoredMatch
    rotation: int
    first_deal: int
    trace: Trace
    seats: Array
    """This holds each bot's seat as `[game, bot]`, with the bots in the match's order."""

    @cached_property
    def bots(self) -> Array:
        """Return the bot in each seat, as `[game, seat]`."""
        return np.ascontiguousarray(self.seats.argsort(axis=1), np.uint8)

    def game_id(self, game: int) -> str:
        """Return the id, without the run, of the game that has this index in the replay."""
        return self.match.game_id(self.first_deal + game, self.rotation)

    def moment(self, at: int, verdicts: Array | None = None) -> Moment:
        """Return the move at the trace's throw number `at`, with its verdict if those are given."""
        events = self.trace.events
        game = int(self.trace.events["game"][at])
        first = bisect_left(events["game"], game)
        stop = bisect_left(events["game"], game + 1)
        positions = positions_in(Trace(self.trace.games, events[first:stop]))
        position = positions[:, at - first, None].tolist()
        moment = Moment(self.game_id(game), position, int(events["move"][at]))
        if verdicts is None:
            return moment
        best_move = int(verdicts["best_move"][at])
        cost = round(float(verdicts["cost"][at]), 6)
        return replace(moment, best_move=best_move, cost=cost)
