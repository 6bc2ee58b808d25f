"""A game with real dice, as its entries tell it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from arena.game import state
from arena.game.compiled import compiled
from arena.game.entries import (
    Chosen,
    Corrected,
    Entry,
    FinalScores,
    ForgottenBust,
    Points,
    Scores,
    Thrown,
)
from arena.game.human import HumanGame
from arena.game.moves import BUST, WINNING_THROW
from arena.game.packed import Array, packed_rules
from arena.game.records import new_games
from arena.game.rules import Rules
from arena.game.scoring import SIX_ONES, THROW_NUMBER, Dice
from arena.game.story import Throw

_BANK = 1


class Between(NamedTuple):
    """A game between two turns. The lists are by seat."""

    seat: int
    scores: tuple[int, ...]
    busts: tuple[int, ...]
    entered: tuple[bool, ...]


@dataclass(frozen=True)
class Turn:
    round: int
    before: Between
    after: Between
    points: int
    """What it stopped with, or 0 for a bust."""
    throws: tuple[Throw, ...]
    """None if it was given as points. A bust's own dice may be missing."""

    @property
    def seat(self) -> int:
        return self.before.seat

    @property
    def banked(self) -> int:
        """Below 0 for a penalty."""
        return self.after.scores[self.seat] - self.before.scores[self.seat]

    @property
    def is_void(self) -> bool:
        return bool(self.points and not self.banked)


class ScorePad(HumanGame):
    """Entries past the end of the game are passed over: a correction may bring them back."""

    def __init__(self, rules: Rules, names: Sequence[str], entries: Sequence[Entry]) -> None:
        super().__init__(rules, names, new_games(len(names), np.zeros(1)))
        self.turns: list[Turn] = []
        self.throws: list[Throw] = []
        """Of the turn that is being played."""
        self.must_choose = False
        """Whether `view` has a throw. If not, its dice mean nothing."""
        self.typed_scores: dict[int, list[int]] = {}
        """The scores of each `Scores` or `FinalScores`, by how many turns came before it."""
        self.first_movable = 0
        """The place of the first turn that began after the last typed scores."""
        self._packed = packed_rules(rules)
        self._corrected, self._forgotten = _amendments(entries)
        _begin(self._packed, self._games)
        for entry in entries:
            if isinstance(entry, Scores):
                self._go_on_from(entry)
            elif isinstance(entry, FinalScores):
                self._end_with(entry)
            elif isinstance(entry, Points | Thrown | Chosen):
                self._enter(entry)

    @property
    def between(self) -> Between:
        """As it was when this turn began."""
        seats, now = range(len(self.names)), self.state
        scores, busts = (tuple(now[field][: len(seats)].tolist()) for field in ("scores", "busts"))
        return Between(
            self.seat, scores, busts, tuple(bool(now["entered"] >> s & 1) for s in seats)
        )

    @property
    def settled(self) -> int:
        """So many turns came before the last `Scores`, so correcting them would change nothing."""
        return max(self.typed_scores, default=0)

    @property
    def dice_left(self) -> int:
        return int(self.state["dice_left"])

    def play(self, code: int) -> None:
        view, self.must_choose = self.view, False
        keep = view.keeps[code // 2]
        self.throws.append(Throw(self.seat, view, code, self.between.scores, 0))
        self.state["turn_points"], self.state["dice_left"] = view.total(keep), keep.dice_left
        if code % 2:
            self._end_turn(_BANK, view.total(keep))

    def _enter(self, entry: Points | Thrown | Chosen) -> None:
        while len(self.turns) in self._forgotten and not self.is_over:
            self._give(0)
        if self.is_over:
            return
        match entry:
            case Points(points):
                self._give(points, keeps_dice=not points and not self.must_choose)
            case Thrown(dice):
                self._throw(dice)
            case Chosen(move):
                self.play(move)

    def _throw(self, dice: Dice) -> None:
        self.state["throw"] = THROW_NUMBER[dice]
        view, wins = self.view, self.rules.six_ones_wins and dice == SIX_ONES
        self.must_choose = bool(view.keeps) and not wins
        if not self.must_choose:
            move = WINNING_THROW if wins else BUST
            self.throws.append(Throw(self.seat, view, move, self.between.scores, 0))
            self._end_turn(move, view.turn_points + self.rules.points(dice) if wins else 0)

    def _give(self, points: int, keeps_dice: bool = False) -> None:
        self.throws = self.throws if keeps_dice else []
        self.state["turn_points"], self.state["dice_left"] = points, 1  # So they are not hot.
        self._end_turn(_BANK if points else BUST, points)

    def _end_turn(self, move: int, points: int) -> None:
        if len(self.turns) in self._corrected:
            self._give(self._corrected.pop(len(self.turns)))
            return
        before, round_ = self.between, int(self.state["round"])
        _stop(self._packed, self._games, move)
        turn = Turn(round_, before, self.between, points, ())
        last = [replace(e, scores=turn.after.scores, banked=turn.banked) for e in self.throws[-1:]]
        self.turns.append(replace(turn, throws=(*self.throws[:-1], *last)))
        self.throws, self.must_choose = [], False

    def _go_on_from(self, entry: Scores) -> None:
        """In a final round, whoever is next after the mover and at the target has closed."""
        now, before, players = self.state, self.between, len(self.names)
        for seat, score in enumerate(entry.scores):
            stays = score == before.scores[seat] and before.entered[seat]
            has_entered = bool(score or stays or not self.rules.entry)
            now["entered"] = int(now["entered"]) & (255 ^ 1 << seat) | has_entered << seat
        order = ((entry.seat + step) % players for step in range(players))
        closers = (seat for seat in order if entry.scores[seat] >= self.rules.target)
        now["scores"][:players], now["busts"][:players] = entry.scores, entry.busts
        now["seat"], now["closer"], now["winners"] = entry.seat, next(closers, state.NOBODY), 0
        if entry.seat != before.seat:  # If not, the turn under way goes on.
            now["turn_points"], now["dice_left"] = 0, self.rules.dice
            self.throws, self.must_choose = [], False
        if self.turns:
            now["round"] = self.turns[-1].round + (entry.seat <= self.turns[-1].seat)
        self.typed_scores[len(self.turns)] = entry.scores
        is_under_way = bool(self.throws) or self.must_choose
        self.first_movable = len(self.turns) + 1 if is_under_way else len(self.turns)

    def _end_with(self, entry: FinalScores) -> None:
        self.state["scores"][: len(self.names)] = entry.scores
        self.typed_scores[len(self.turns)] = entry.scores
        self.first_movable = len(self.turns)


def _amendments(entries: Sequence[Entry]) -> tuple[dict[int, int], set[int]]:
    """Returns the corrected points by their turn's place, and the places of the forgotten busts.

    An entry names the place that its turn had then. A bust that was put in later has moved it on.
    """
    corrected: dict[int, int] = {}
    forgotten: set[int] = set()
    for entry in entries:
        if isinstance(entry, Corrected):
            corrected[entry.turn] = entry.points
        elif isinstance(entry, ForgottenBust):
            corrected = {_moved(place, entry): points for place, points in corrected.items()}
            forgotten = {_moved(place, entry) for place in forgotten}
            forgotten.add(entry.turn)
    return corrected, forgotten


def _moved(place: int, bust: ForgottenBust) -> int:
    return place + 1 if place >= bust.turn else place


@compiled
def _begin(packed: Array, games: Array) -> None:
    state.begin(packed[0], games[0])


@compiled
def _stop(packed: Array, games: Array, move: int) -> None:
    state.stop(packed[0], games[0], move)
