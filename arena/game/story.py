"""One game, throw by throw, for people to read."""

from dataclasses import dataclass

from arena.game import moves
from arena.game.bot import View
from arena.game.positions import positions_in
from arena.game.records import Trace
from arena.game.rules import Rules
from arena.game.scoring import Dice
from arena.game.views import views_in


@dataclass(frozen=True)
class Throw:
    seat: int
    view: View
    move: int
    scores: tuple[int, ...]
    """By seat, after the move."""
    banked: int
    """Below 0 for a penalty."""

    @property
    def decided(self) -> bool:
        return self.move < moves.MOVES

    @property
    def asked(self) -> bool:
        return self.decided or self.move == moves.FORFEIT

    @property
    def kept(self) -> Dice:
        if self.decided:
            return self.view.keeps[self.move // 2].dice
        return self.view.dice if self.move == moves.WINNING_THROW else ()

    @property
    def ends_turn(self) -> bool:
        return not self.decided or self.move % 2 == 1

    def words(self) -> str:
        if self.move == moves.BUST:
            lost = self.view.turn_points
            said = f"bust, losing {lost:,}" if lost else "bust"
            return f"{said}; the third in a row costs {-self.banked:,}" if self.banked else said
        if self.move == moves.WINNING_THROW:
            return "six 1s win the game"
        return moves.describe(self.view, self.move) if self.decided else "forfeit"


def throws_of(trace: Trace, rules: Rules) -> list[Throw]:
    """The throws of a trace that holds one game."""
    scores, story = [0] * int(trace.games["players"][0]), []
    for event, view in zip(trace.events, views_in(positions_in(trace), rules)):
        seat, banked = int(event["seat"]), int(event["banked"])
        scores[seat] += banked
        story.append(Throw(seat, view, int(event["move"]), tuple(scores), banked))
    return story


def seats_in(mask: int) -> list[int]:
    return [seat for seat in range(int(mask).bit_length()) if mask >> seat & 1]
