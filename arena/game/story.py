"""One game, throw by throw, for people to read."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from arena.game import moves
from arena.game.bot import Offer, Position, View
from arena.game.positions import positions_in
from arena.game.records import Trace
from arena.game.rules import Rules
from arena.game.scoring import Dice, Keep, spell
from arena.game.views import views_in
from arena.language import _


@dataclass(frozen=True)
class Throw:
    """One throw of a game, with the byte of the move that followed it."""

    seat: int
    view: View
    move: int
    scores: tuple[int, ...]
    """These are the scores after the move, by seat."""
    banked: int
    """The move added this to the player's score. It is below 0 for a penalty."""

    @property
    def position(self) -> View:
        return self.view

    @property
    def decided(self) -> bool:
        """Whether the player chose a keep. If not, this was a bust, a win or a forfeit."""
        return self.move < moves.MOVES

    @property
    def asked(self) -> bool:
        """Whether the player was asked for a move."""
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
        """Describe what came of the throw."""
        if self.move == moves.BUST:
            return self._bust_words()
        if self.move == moves.WINNING_THROW:
            return _("six 1s win the game")
        return describe(self.view, self.move) if self.decided else _("forfeit")

    def _bust_words(self) -> str:
        lost = self.view.turn_points
        words = _("bust, losing {points}", points=lost) if lost else _("bust")
        if self.banked:
            words += _("; the third in a row costs {points}", points=-self.banked)
        return words

    def ending(self) -> str:
        """Tell what came of the throw as something past, without naming the kept dice."""
        if self.move == moves.BUST:
            return self._bust_ending()
        if self.move == moves.WINNING_THROW:
            return _("past|six 1s win the game")
        if not self.decided:
            return _("forfeit")
        if self.ends_turn:
            if self.banked > 0:
                return _("banked {points}", points=self.banked)
            return _("stopped for nothing")
        left = self.view.keeps[self.move // 2].dice_left
        return _("threw 1 die") if left == 1 else _("threw {n} dice", n=left)

    def _bust_ending(self) -> str:
        lost = self.view.turn_points
        words = _("past|bust, losing {points}", points=lost) if lost else _("past|bust")
        if self.banked:
            words += _("past|; the third in a row costs {points}", points=-self.banked)
        return words


@dataclass(frozen=True)
class Answer:
    """An offer of the rule `take_over`, with the byte of the move that answered it."""

    seat: int
    offer: Offer
    move: int
    scores: tuple[int, ...]
    """These are the scores by seat. An answer changes none of them."""

    asked = True
    """The player is asked about every offer, unlike every throw."""

    @property
    def position(self) -> Offer:
        return self.offer

    @property
    def kept(self) -> Dice:
        return ()

    @property
    def takes_over(self) -> bool:
        return self.move == moves.TAKE_OVER

    @property
    def ends_turn(self) -> bool:
        """Whether the player forfeited. After either answer, the turn's first throw follows."""
        return self.move == moves.FORFEIT

    def words(self) -> str:
        """Describe what came of the offer."""
        return _("forfeit") if self.ends_turn else describe_answer(self.offer, self.move)

    def ending(self) -> str:
        """Tell what came of the offer as something past."""
        if self.ends_turn:
            return _("forfeit")
        if self.takes_over:
            return _("took over {offer}", offer=describe_offer(self.offer))
        return _("declined {offer}", offer=describe_offer(self.offer))


Step = Throw | Answer
"""A game is told as these steps, one for each event of its trace."""


def describe_offer(offer: Offer) -> str:
    """Return what is on offer in words: `600 with 3 dice`."""
    if offer.dice_left == 1:
        return _("{points} with 1 die", points=offer.points)
    return _("{points} with {n} dice", points=offer.points, n=offer.dice_left)


def describe_answer(offer: Offer, code: int) -> str:
    """Return an answer in words: `take over 600 with 3 dice`."""
    if code == moves.TAKE_OVER:
        return _("take over {offer}", offer=describe_offer(offer))
    return _("decline {offer}", offer=describe_offer(offer))


def describe(view: Position, code: int) -> str:
    """Return a move in words: `keep 1 5 and bank 450`, or an answer to an offer."""
    if isinstance(view, Offer):
        return describe_answer(view, code)
    keep = view.keeps[code // 2]
    then = describe_end(view, keep, bank=code % 2 == 1)
    return _("keep {dice} and {then}", dice=spell(keep.dice), then=then)


def describe_end(view: View, keep: Keep, bank: bool) -> str:
    """Describe what follows a keep: a throw, a bank or a stop for nothing."""
    if not bank:
        return _("throw 1 die") if keep.dice_left == 1 else _("throw {n} dice", n=keep.dice_left)
    if view.can_bank(keep):
        return _("bank {points}", points=view.total(keep))
    return _("stop for nothing")


def turns_in(throws: Sequence[Step]) -> list[list[Step]]:
    """Group steps into turns. The last turn may be unfinished."""
    turn_ends = [at + 1 for at, throw in enumerate(throws) if throw.ends_turn]
    cuts = sorted({0, *turn_ends, len(throws)})
    return [list(throws[start:stop]) for start, stop in pairwise(cuts)]


def throws_of(trace: Trace, rules: Rules) -> list[Step]:
    """Return the throws of a trace that holds one game, and among them its answers to offers."""
    scores = [0] * int(trace.games["players"][0])
    story: list[Step] = []
    for event, view in zip(trace.events, views_in(positions_in(trace), rules)):
        seat = int(event["seat"])
        banked = int(event["banked"])
        scores[seat] += banked
        if isinstance(view, Offer):
            story.append(Answer(seat, view, int(event["move"]), tuple(scores)))
        else:
            story.append(Throw(seat, view, int(event["move"]), tuple(scores), banked))
    return story


def seats_in(mask: int) -> list[int]:
    """Return the seats whose bits are set in a mask, such as a game's `winners`."""
    return [seat for seat in range(int(mask).bit_length()) if mask >> seat & 1]
