"""What a bot that observes is told: each throw and move of every seat, and the game's end."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from arena.game import moves
from arena.game.bot import Move, Offer, View
from arena.game.rules import Rules
from arena.game.scoring import Dice
from arena.game.views import read_positions, reader_of

# Observations travel as the referee's positions, with three more rows at the end.
KIND, PLAYER, CODE = -3, -2, -1
THROWN, MOVED, ENDED = range(3)
EXTRA_ROWS = 3


@dataclass(frozen=True, slots=True)
class Event:
    """Something that happened in a game, as a bot's `observe` is told of it.

    Players are counted from the observer: 0 is itself, and 1 plays next after it.

    Attributes:
        kind: `throw`; then `move` or `forfeit`, unless the throw was a bust or won the game; and
            at last `end`. Under the rule `take_over`, a turn may begin with `offer` and then
            `take_over`, `decline` or `forfeit`. Only a bot with its own `take_over` hears those.
        game: The game's number in its batch, as in `Views.game`.
        player: Who threw, moved or got the offer. At the end, None.
        view: The position as that player sees it. A bust has no keeps. At an offer and at the
            end, None.
        move: The move that was made, if any.
        scores: Everyone's banked score before this event, or at the end the final ones.
        winners: At the end, the player or players who won.
        offer: The offer as that player sees it, if the event is about one.
    """

    kind: Literal["throw", "move", "forfeit", "end", "offer", "take_over", "decline"]
    game: int
    player: int | None
    view: View | None
    move: Move | None
    scores: tuple[int, ...]
    winners: tuple[int, ...] = ()
    offer: Offer | None = None

    @property
    def dice(self) -> Dice:
        """Return the dice of the throw. At an offer and at the game's end the tuple is empty."""
        return self.view.dice if self.view else ()


_AT_AN_OFFER: dict[int, Literal["take_over", "decline", "forfeit"]] = {
    moves.TAKE_OVER: "take_over",
    moves.DECLINE: "decline",
    moves.FORFEIT: "forfeit",
}


def events_in(
    observations: bytes, rules: Rules, players: int, with_offers: bool
) -> Iterator[Event]:
    """Yield an event for each column of observations, which are laid out by `views.by_column`.

    A bot that knows nothing of offers would not expect their events, so those can be left out.
    """
    rows = moves.row_count(players)
    views = read_positions(observations, rules, rows, EXTRA_ROWS)
    extra_rows = reader_of(rows + EXTRA_ROWS, *range(rows, rows + EXTRA_ROWS))(observations)
    for (game, view), (kind, player, code) in zip(views, extra_rows):
        scores = (view.score, *view.opponent_scores)
        scores = scores[-player:] + scores[:-player]  # Now the observer's comes first.
        if isinstance(view, Offer):
            if with_offers:
                answer = _AT_AN_OFFER[code] if kind == MOVED else None
                yield Event(answer or "offer", game, player, None, None, scores, offer=view)
        elif kind == THROWN:
            yield Event("throw", game, player, view, None, scores)
        elif kind == ENDED:
            winners = tuple(other for other in range(len(scores)) if code >> other & 1)
            yield Event("end", game, None, None, None, scores, winners)
        elif code == moves.FORFEIT:
            yield Event("forfeit", game, player, view, None, scores)
        else:
            yield Event("move", game, player, view, moves.decode(view, code), scores)
