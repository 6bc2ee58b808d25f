"""A game with real dice, as its entries tell it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from arena.game import state
from arena.game.bot import Offer
from arena.game.compiled import compiled
from arena.game.entries import (
    Chosen,
    Corrected,
    Declined,
    Entry,
    FinalScores,
    ForgottenBust,
    Played,
    Points,
    Scores,
    TakenOver,
    Thrown,
)
from arena.game.human import HumanGame
from arena.game.moves import BUST, DECLINE, TAKE_OVER, WINNING_THROW, is_offer
from arena.game.packed import Array, packed_rules
from arena.game.records import new_games
from arena.game.rules import Rules, reaches_target
from arena.game.scoring import SIX_ONES, THROW_NUMBER, Dice
from arena.game.story import Answer, Throw

_BANK = 1


class Left(NamedTuple):
    """What a bank has left for the next player to take over."""

    points: int
    dice: int | None
    """This is None if the banker's turn was given as points, which say nothing of the dice."""


class Between(NamedTuple):
    """A game between two turns. The lists are by seat."""

    seat: int
    scores: tuple[int, ...]
    busts: tuple[int, ...]
    entered: tuple[bool, ...]
    left: Left | None = None

    def offer(self, rules: Rules, dice: int) -> Offer:
        """Return the offer of what is `left`, with so many dice, as the player to move sees it."""
        assert self.left
        scores = self.scores[self.seat :] + self.scores[: self.seat]
        busts = self.busts[self.seat :] + self.busts[: self.seat]
        return Offer.of(
            self.left.points,
            dice,
            scores[0],
            scores[1:],
            rules,
            busts=busts[0],
            opponent_busts=busts[1:],
        )


@dataclass(frozen=True)
class Turn:
    """A finished turn on the pad."""

    round: int
    before: Between
    after: Between
    points: int
    """The player stopped with these points. They are 0 for a bust."""
    throws: tuple[Throw, ...]
    """This is empty if the turn was given as points. A bust's own dice may be missing."""
    answer: Answer | None = None
    """This is the answer to an offer, if it was entered and the offer's dice are known."""

    @property
    def taken(self) -> int:
        """Return the points that the turn's throws began with, which were taken over."""
        return (
            self.answer.offer.points
            if self.throws and self.answer and self.answer.takes_over
            else 0
        )

    @property
    def seat(self) -> int:
        return self.before.seat

    @property
    def banked(self) -> int:
        """Return how much the turn changed the player's score. It is below 0 for a penalty."""
        return self.after.scores[self.seat] - self.before.scores[self.seat]

    @property
    def is_void(self) -> bool:
        """Whether the player stopped with points that could not be banked."""
        return bool(self.points and not self.banked)


class ScorePad(HumanGame):
    """The game that results from playing a pad's entries in order.

    Entries past the end of the game are passed over: a correction may bring them back.

    An offer need not be answered, since a turn that is given as points holds what was taken over.
    So the pad keeps the offer in `left`, and its `position` is always a throw.
    """

    def __init__(self, rules: Rules, names: Sequence[str], entries: Sequence[Entry]) -> None:
        super().__init__(rules, names, new_games(len(names), np.zeros(1)))
        self.turns: list[Turn] = []
        self.throws: list[Throw] = []
        """These are the throws of the turn that is being played."""
        self.must_choose = False
        """Whether `view` has a throw. If not, its dice mean nothing."""
        self.left: Left | None = None
        """This is what was on offer when the turn that is being played began."""
        self.may_answer = False
        """Whether that offer still waits for its answer."""
        self.answer: Answer | None = None
        self.typed_scores: dict[int, list[int]] = {}
        """These are the scores that were typed in, by how many turns came before them."""
        self.first_movable = 0
        """This is the place of the first turn that began after the last typed scores."""
        self._packed = packed_rules(rules)
        self._corrected, self._forgotten = _amendments(entries)
        _begin(self._packed, self._games)
        for entry in entries:
            if isinstance(entry, Scores):
                self._set_scores(entry)
            elif isinstance(entry, FinalScores):
                self._set_final_scores(entry)
            elif isinstance(entry, Played):
                self._enter(entry)

    @property
    def between(self) -> Between:
        """Return the game as it was when this turn began."""
        players = len(self.names)
        game = self.state
        return Between(
            seat=self.seat,
            scores=tuple(game["scores"][:players].tolist()),
            busts=tuple(game["busts"][:players].tolist()),
            entered=tuple(bool(game["entered"] >> seat & 1) for seat in range(players)),
            left=self.left,
        )

    @property
    def settled(self) -> int:
        """Return how many turns came before the last typed scores.

        Correcting one of those turns would change nothing.
        """
        return max(self.typed_scores, default=0)

    @property
    def dice_left(self) -> int:
        return int(self.state["dice_left"])

    @property
    def taken(self) -> int:
        """Return the points that were taken over in the turn that is being played."""
        return self.answer.offer.points if self.answer and self.answer.takes_over else 0

    def play(self, code: int) -> None:
        view = self.view
        self.must_choose = False
        keep = view.keeps[code // 2]
        self.throws.append(Throw(self.seat, view, code, self.between.scores, 0))
        self.state["turn_points"] = view.total(keep)
        self.state["dice_left"] = keep.dice_left
        if code % 2:
            self._end_turn(_BANK, view.total(keep))

    def _enter(self, entry: Played) -> None:
        """Play one entry, after any forgotten busts that belong before it."""
        while len(self.turns) in self._forgotten and not self.is_over:
            self._end_turn_with_points(0)
        if self.is_over:
            return
        match entry:
            case Points(points):
                is_bust_after_a_keep = not points and not self.must_choose
                self._end_turn_with_points(points, keeps_throws=is_bust_after_a_keep)
            case Thrown(dice):
                self._throw(dice)
            case Chosen(move):
                self.play(move)
            case TakenOver(dice):
                self._take_over(dice)
            case Declined():
                self._note_answer(DECLINE)

    def _take_over(self, dice: int) -> None:
        """Begin the turn with what is on offer. After a correction, that may be no points."""
        self.state["dice_left"] = dice
        if self.left:
            self.left = Left(self.left.points, dice)
            self.state["turn_points"] = self.left.points
        self._note_answer(TAKE_OVER)

    def _note_answer(self, move: int) -> None:
        self.may_answer = False
        if self.left and self.left.dice:
            now = self.between
            offer = replace(now.offer(self.rules, self.left.dice), round=int(self.state["round"]))
            self.answer = Answer(self.seat, offer, move, now.scores)

    def _throw(self, dice: Dice) -> None:
        """Put a throw on the table. A bust or a winning throw ends the turn at once."""
        if self.may_answer:  # A correction has since made an offer, which nobody took over.
            self._note_answer(DECLINE)
        self.state["throw"] = THROW_NUMBER[dice]
        view = self.view
        wins = self.rules.six_ones_wins and dice == SIX_ONES
        self.must_choose = bool(view.keeps) and not wins
        if self.must_choose:
            return
        move = WINNING_THROW if wins else BUST
        points = view.turn_points + self.rules.points(dice) if wins else 0
        self.throws.append(Throw(self.seat, view, move, self.between.scores, 0))
        self._end_turn(move, points)

    def _end_turn_with_points(self, points: int, keeps_throws: bool = False) -> None:
        """End the turn with typed points, or with a bust if they are 0."""
        if not keeps_throws:
            self.throws = []
        self.state["turn_points"] = points
        self.state["dice_left"] = 1  # Hot dice might not be allowed to bank.
        self._end_turn(_BANK if points else BUST, points)

    def _end_turn(self, move: int, points: int) -> None:
        """End the turn and add it to `turns`. If it was corrected later, the correction counts."""
        if len(self.turns) in self._corrected:
            self._end_turn_with_points(self._corrected.pop(len(self.turns)))
            return
        before = self.between
        round_ = int(self.state["round"])
        answer = self.answer
        _stop(self._packed, self._games, move)
        self._set_left(self._withdraw_offer())
        turn = Turn(round_, before, self.between, points, (), answer)
        if self.throws:
            last_throw = replace(self.throws[-1], scores=turn.after.scores, banked=turn.banked)
            turn = replace(turn, throws=(*self.throws[:-1], last_throw))
        self.turns.append(turn)
        self.throws = []
        self.must_choose = False

    def _withdraw_offer(self) -> Left | None:
        """Take the offer that a turn has just left, if any, out of the game's state."""
        game = self.state
        if not is_offer(game["throw"]):
            return None
        left = Left(int(game["turn_points"]), self.dice_left if self.throws else None)
        _decline(self._packed, self._games)
        return left

    def _set_left(self, left: Left | None) -> None:
        """Begin a turn with this on offer."""
        self.left = left
        self.may_answer = left is not None
        self.answer = None

    def _set_scores(self, entry: Scores) -> None:
        """Go on from typed scores, in place of those that the turns gave."""
        game = self.state
        before = self.between
        players = len(self.names)
        for seat, score in enumerate(entry.scores):
            stays_entered = score == before.scores[seat] and before.entered[seat]
            has_entered = bool(score or stays_entered or not self.rules.entry)
            other_seats = int(game["entered"]) & (255 ^ (1 << seat))
            game["entered"] = other_seats | (has_entered << seat)
        game["scores"][:players] = entry.scores
        game["busts"][:players] = entry.busts
        game["seat"] = entry.seat
        game["closer"] = self._closer(entry)
        game["winners"] = 0
        if entry.seat != before.seat:  # If not, the turn under way goes on.
            game["turn_points"] = 0
            game["dice_left"] = self.rules.dice
            self.throws = []
            self.must_choose = False
        has_entered = self.between.entered[entry.seat]
        if entry.seat != before.seat or (self.may_answer and not has_entered):
            self._set_left(None)
        if self.turns:
            latest = self.turns[-1]
            is_new_round = entry.seat <= latest.seat
            game["round"] = latest.round + 1 if is_new_round else latest.round
        self.typed_scores[len(self.turns)] = entry.scores
        is_under_way = bool(self.throws or self.taken) or self.must_choose
        self.first_movable = len(self.turns) + 1 if is_under_way else len(self.turns)

    def _closer(self, entry: Scores) -> int:
        """Return the seat that is taken to have reached the target first, or `NOBODY`.

        It is the first one at the target, going round the table from the player to move.
        """
        players = len(self.names)
        for step in range(players):
            seat = (entry.seat + step) % players
            if reaches_target(self.rules, entry.scores[seat]):
                return seat
        return state.NOBODY

    def _set_final_scores(self, entry: FinalScores) -> None:
        self.state["scores"][: len(self.names)] = entry.scores
        self.typed_scores[len(self.turns)] = entry.scores
        self.first_movable = len(self.turns)


def _amendments(entries: Sequence[Entry]) -> tuple[dict[int, int], set[int]]:
    """Return the corrected points by their turn's place, and the places of the forgotten busts.

    An entry names the place that its turn had then. A bust that was put in later has moved it on.
    """
    corrected: dict[int, int] = {}
    forgotten: set[int] = set()
    for entry in entries:
        if isinstance(entry, Corrected):
            corrected[entry.turn] = entry.points
        elif isinstance(entry, ForgottenBust):
            corrected = {
                _place_after_bust(place, entry): points for place, points in corrected.items()
            }
            forgotten = {_place_after_bust(place, entry) for place in forgotten}
            forgotten.add(entry.turn)
    return corrected, forgotten


def _place_after_bust(place: int, bust: ForgottenBust) -> int:
    """Return the place that a turn has once a forgotten bust is put in."""
    return place + 1 if place >= bust.turn else place


@compiled
def _begin(packed: Array, games: Array) -> None:
    state.begin(packed[0], games[0])


@compiled
def _stop(packed: Array, games: Array, move: int) -> None:
    state.stop(packed[0], games[0], move)


@compiled
def _decline(packed: Array, games: Array) -> None:
    state.answer_offer(packed[0], games[0], DECLINE)
