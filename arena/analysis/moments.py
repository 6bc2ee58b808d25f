"""Single moves that are worth showing, such as a bot's costliest mistakes."""

from dataclasses import dataclass
from typing import Any

from arena.game import moves
from arena.game.records import Trace
from arena.game.rules import Rules
from arena.game.story import view_of
from arena.game.tables import Array
from arena.store.models import Example, StoredMatch


@dataclass(frozen=True)
class Moment:
    """Most are soon displaced by better ones, so it is put into words only when it is shown."""

    game: str
    event: dict[str, Any]
    """The fields of a `THROW_EVENT`."""
    best_move: int | None = None
    cost: float = 0.0

    def example(self, rules: Rules) -> Example:
        view, judged = view_of(self.event, rules), self.best_move is not None
        return Example(
            game=self.game,
            position=repr(view),
            dice=view.dice,
            turn_points=view.turn_points,
            score=view.score,
            opponent_score=view.opponent_scores[0],
            played=moves.describe(view, self.event["move"]),
            better=moves.describe(view, self.best_move or 0) if judged else "",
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
    """`[game, bot]`, with the bots in the match's order."""

    def game_id(self, game: int) -> str:
        return self.match.game_id(self.first_deal + game, self.rotation)

    def moment(self, at: int, verdicts: Array | None = None) -> Moment:
        """The move at one throw."""
        events = self.trace.events
        event = dict(zip(events.dtype.names or (), events[at].item()))
        if verdicts is None:
            return Moment(self.game_id(event["game"]), event)
        best_move, cost = int(verdicts["best_move"][at]), round(float(verdicts["cost"][at]), 6)
        return Moment(self.game_id(event["game"]), event, best_move, cost)
