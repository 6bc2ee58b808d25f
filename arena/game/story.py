"""One game, throw by throw, for people to read."""

from dataclasses import dataclass
from typing import Any

from arena.game import moves
from arena.game.bot import View
from arena.game.records import Trace
from arena.game.rules import Rules
from arena.game.scoring import THROWS


@dataclass(frozen=True)
class Throw:
    seat: int
    view: View
    move: int
    scores: tuple[int, ...]
    """By seat, after the move."""

    @property
    def decided(self) -> bool:
        return self.move < moves.MOVES

    @property
    def asked(self) -> bool:
        return self.decided or self.move == moves.FORFEIT

    def words(self) -> str:
        if self.move == moves.BUST:
            lost = self.view.turn_points
            return f"bust, losing {lost:,}" if lost else "bust"
        if self.move == moves.WINNING_THROW:
            return "six 1s win the game"
        return moves.describe(self.view, self.move) if self.decided else "forfeit"


def throws_of(trace: Trace, rules: Rules) -> list[Throw]:
    """The throws of a trace that holds one game."""
    players = int(trace.games["players"][0])
    scores, out, story = [0] * players, set(), []
    for event in trace.events:
        seat, move = int(event["seat"]), int(event["move"])
        others = [(seat + step) % players for step in range(1, players)]
        view = view_of(
            event, rules, tuple(0 if other in out else scores[other] for other in others)
        )
        scores[seat] += int(event["banked"])
        if move == moves.FORFEIT:
            out.add(seat)
        story.append(Throw(seat, view, move, tuple(scores)))
    return story


def view_of(event: Any, rules: Rules, opponents: tuple[int, ...] = ()) -> View:
    """What the player saw at a `THROW_EVENT`. By default, of the opponents only the leader."""
    position = int(event["turn_points"]), int(event["score"]), opponents or (int(event["rival"]),)
    return View.of(THROWS[event["throw"]], *position, rules, round=int(event["round"]))


def seats_in(mask: int) -> list[int]:
    return [seat for seat in range(int(mask).bit_length()) if mask >> seat & 1]
