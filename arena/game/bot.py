"""What a bot author sees: a `Bot` is shown a `View` and answers with a `Move`."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

from msgspec import Struct

from arena.errors import InputError
from arena.game.rules import MAX_PLAYERS, PENALTY_BUSTS, STEP, Rules, is_last_turn, keeps_of
from arena.game.scoring import Dice, Keep, spell
from arena.text import count

_DANISH = Rules()
_TAKING_OVER = Rules(take_over=True)


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class View:
    """A position, as the player who has just thrown sees it. `View.of` makes one for a test.

    Attributes:
        dice: The throw, sorted.
        keeps: Every legal `Keep`: most points first, then fewest dice.
        turn_points: What was at stake before this throw.
        score: The player's banked score.
        opponent_scores: The others', the next player first. One who has forfeited has 0.
        round: Counted from 1.
        entered: Whether the player has banked before, or the rules have no entry.
        last_turn: Whether an opponent has reached the target, so that this turn is the last.
        rules: The rules in force.
        busts: The player's busts in a row so far.
        opponent_busts: The others', in the same order as their scores.
    """

    dice: Dice
    keeps: tuple[Keep, ...]
    turn_points: int
    score: int
    opponent_scores: tuple[int, ...]
    round: int
    entered: bool
    last_turn: bool
    rules: Rules
    busts: int = 0
    opponent_busts: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        """Give every opponent 0 busts, unless there is one count of busts for each."""
        if len(self.opponent_busts) != len(self.opponent_scores):
            object.__setattr__(self, "opponent_busts", (0,) * len(self.opponent_scores))

    @classmethod
    def of(
        cls,
        dice: Iterable[int],
        turn_points: int = 0,
        score: int = 0,
        opponent_scores: Iterable[int] = (0,),
        rules: Rules = Rules(),
        *,
        round: int = 1,
        busts: int = 0,
        opponent_busts: Iterable[int] = (),
        entered: bool = False,
    ) -> "View":
        """Make a position for a bot's own tests. The other fields follow from these.

        Args:
            dice: The throw, in any order.
            turn_points: What was at stake before it.
            score: The player's banked score.
            opponent_scores: The others', the next player first.
            rules: The rules in force.
            round: Counted from 1.
            busts: The player's busts in a row so far.
            opponent_busts: The others', in the same order as their scores.
            entered: True for a player who has entered, and whom penalties took back to 0.
        """
        opponents = _checked_opponents(opponent_scores, rules)
        dice = tuple(sorted(dice))
        _check_points(turn_points, score, *opponents)
        opponent_busts = tuple(opponent_busts) or (0,) * len(opponents)
        check_busts(rules, (busts, *opponent_busts), 1 + len(opponents))
        entered = entered or score > 0 or not rules.entry
        last_turn = is_last_turn(rules, max(opponents))
        return cls(
            dice,
            rules.keeps(dice),
            turn_points,
            score,
            opponents,
            round,
            entered,
            last_turn,
            rules,
            busts,
            opponent_busts,
        )

    def total(self, keep: Keep) -> int:
        """Return the turn's points with this keep."""
        return self.turn_points + keep.points

    def can_bank(self, keep: Keep) -> bool:
        """Whether stopping with this keep would score. If not, stopping is a void stop."""
        rules = self.rules
        total = self.turn_points + keep.points
        return (
            total >= rules.min_bank
            and (self.entered or total >= rules.entry)
            and not (rules.must_roll_hot_dice and keep.dice_left == rules.dice)
        )

    def would_lead(self, keep: Keep) -> bool:
        """Whether stopping with this keep would leave me strictly ahead of everyone."""
        banked = self.turn_points + keep.points if self.can_bank(keep) else 0
        return self.score + banked > max(self.opponent_scores)

    def after(self, keep: Keep | Iterable[int], dice: Iterable[int]) -> "View":
        """Return the next position of this turn. If the throw is a bust, it has no keeps.

        Args:
            keep: One of `keeps`, or its faces in any order.
            dice: The next throw, of as many dice as the keep leaves.
        """
        if not isinstance(keep, Keep):
            faces = tuple(sorted(keep))
            matching = [legal for legal in self.keeps if legal.dice == faces]
            if not matching:
                raise InputError(f"That is no keep: {why_illegal(self, faces)}.")
            keep = matching[0]
        throw = tuple(sorted(dice))
        if len(throw) != keep.dice_left:
            left = count(keep.dice_left, "die")
            raise InputError(f"That keep leaves {left} to throw, not {len(throw)}.")
        keeps = keeps_of(self.rules).get(throw)
        return View(
            throw,
            self.rules.keeps(throw) if keeps is None else keeps,
            self.turn_points + keep.points,
            self.score,
            self.opponent_scores,
            self.round,
            self.entered,
            self.last_turn,
            self.rules,
            self.busts,
            self.opponent_busts,
        )

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, View) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[object, ...]:
        """Return what views are compared by. Busts tell positions apart only under a penalty."""
        busts = (self.busts, self.opponent_busts) if self.rules.bust_penalty else ()
        scores = self.turn_points, self.score, self.opponent_scores
        stage = self.round, self.entered, self.last_turn
        return self.dice, self.keeps, scores, stage, self.rules, busts

    def __repr__(self) -> str:
        """Return the call of `View.of` that makes this position."""
        parts = [
            str(list(self.dice)),
            f"turn_points={self.turn_points}",
            f"score={self.score}",
            f"opponent_scores={self.opponent_scores}",
        ]
        parts += _unusual_arguments(self, _DANISH)
        if self.entered and self.rules.entry and not self.score:
            parts.append("entered=True")
        return f"View.of({', '.join(parts)})"


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class Offer:
    """What a bank leaves to the next player, under the rule `take_over`.

    `Offer.of` makes one for a test.

    Attributes:
        points: What was just banked. Whoever takes over begins with this at stake.
        dice_left: How many dice must then be thrown. After hot dice, that is the full cup.
        score: The banked score of the player who gets the offer.
        opponent_scores: The others', the next player first. The banker's includes `points`.
        round: Counted from 1.
        last_turn: Whether an opponent has reached the target, so that this turn is the last.
        rules: The rules in force.
        busts: The player's busts in a row so far.
        opponent_busts: The others', in the same order as their scores.
    """

    points: int
    dice_left: int
    score: int
    opponent_scores: tuple[int, ...]
    round: int
    last_turn: bool
    rules: Rules
    busts: int
    opponent_busts: tuple[int, ...]

    @classmethod
    def of(
        cls,
        points: int,
        dice_left: int,
        score: int = 0,
        opponent_scores: Iterable[int] = (0,),
        rules: Rules = _TAKING_OVER,
        *,
        round: int = 1,
        busts: int = 0,
        opponent_busts: Iterable[int] = (),
    ) -> "Offer":
        """Make an offer for a bot's own tests.

        Args:
            points: What was just banked.
            dice_left: How many dice the banker left.
            score: The banked score of the player who gets the offer.
            opponent_scores: The others', the next player first.
            rules: The rules in force.
            round: Counted from 1.
            busts: The player's busts in a row so far.
            opponent_busts: The others', in the same order as their scores.
        """
        opponents = _checked_opponents(opponent_scores, rules)
        _check_points(points, score, *opponents)
        if not points:
            raise InputError(f"An offer holds at least {STEP} points.")
        if dice_left not in range(1, rules.dice + 1):
            raise InputError(f"An offer has 1 to {rules.dice} dice, not {dice_left!r}.")
        opponent_busts = tuple(opponent_busts) or (0,) * len(opponents)
        check_busts(rules, (busts, *opponent_busts), 1 + len(opponents))
        last_turn = is_last_turn(rules, max(opponents))
        return cls(
            points, dice_left, score, opponents, round, last_turn, rules, busts, opponent_busts
        )

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, Offer) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[object, ...]:
        """Return what offers are compared by. Busts tell them apart only under a penalty."""
        busts = (self.busts, self.opponent_busts) if self.rules.bust_penalty else ()
        scores = self.score, self.opponent_scores
        return self.points, self.dice_left, scores, self.round, self.rules, busts

    def __repr__(self) -> str:
        """Return the call of `Offer.of` that makes this offer."""
        parts = [
            str(self.points),
            f"dice_left={self.dice_left}",
            f"score={self.score}",
            f"opponent_scores={self.opponent_scores}",
            *_unusual_arguments(self, _TAKING_OVER),
        ]
        return f"Offer.of({', '.join(parts)})"


Position = View | Offer
"""A player is asked about a throw, or about an offer."""


def _unusual_arguments(position: Position, usual_rules: Rules) -> list[str]:
    """Return the arguments that `View.of` and `Offer.of` share, unless they have their defaults."""
    arguments = []
    if position.rules != usual_rules:
        arguments.append(f"rules={position.rules!r}")
    if position.round != 1:
        arguments.append(f"round={position.round}")
    if position.busts:
        arguments.append(f"busts={position.busts}")
    if any(position.opponent_busts):
        arguments.append(f"opponent_busts={position.opponent_busts}")
    return arguments


def _checked_opponents(opponent_scores: Iterable[int], rules: Rules) -> tuple[int, ...]:
    """Return the opponents' scores as a tuple. Raise `InputError` if they or the rules are odd."""
    if not isinstance(opponent_scores, Iterable):
        raise InputError(f"opponent_scores must be a tuple: write ({opponent_scores},).")
    if not isinstance(rules, Rules):
        raise InputError(f"rules must be a Rules object: write Rules.preset({rules!r}).")
    opponents = tuple(opponent_scores)
    if not 1 <= len(opponents) < MAX_PLAYERS:
        raise InputError(f"A player has 1 to {MAX_PLAYERS - 1} opponents.")
    return opponents


def _check_points(*amounts: int) -> None:
    for points in amounts:
        if points < 0 or points % STEP:
            raise InputError(f"Points are multiples of {STEP} from 0 up, so not {points}.")


def check_busts(rules: Rules, busts: Sequence[int], players: int) -> None:
    """Raise `InputError` unless these can be the players' busts in a row."""
    if len(busts) != players:
        raise InputError("Give one count of busts for each score, or none.")
    if min(busts) < 0 or (rules.bust_penalty and max(busts) >= PENALTY_BUSTS):
        raise InputError("Busts in a row count from 0, and under a bust penalty up to 2.")


class Move(Struct, eq=False):
    """A bot's answer.

    Args:
        keep: One of `view.keeps`, or the faces to keep in any order.
        bank: Whether to stop and bank. If not, the remaining dice are thrown.
    """

    # A struct is built in C, which saves a plain bot a tenth of its time.
    keep: Keep | Iterable[int]
    bank: bool = False

    @property
    def dice(self) -> Dice:
        """Return the kept faces, sorted."""
        return self.keep.dice if isinstance(self.keep, Keep) else tuple(sorted(self.keep))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Move):
            return NotImplemented
        return self.dice == other.dice and bool(self.bank) == bool(other.bank)

    def __hash__(self) -> int:
        return hash((self.dice, bool(self.bank)))

    def __repr__(self) -> str:
        return f"Move({list(self.dice)}, bank={bool(self.bank)})"


class Bot(ABC):
    """A player. A new instance plays each game, and many games run interleaved in one process."""

    name: ClassVar[str] = "Bot"
    """The name in the standings. It defaults to the class's own name and is not inherited."""

    _arena_seed: str | int | None = None
    _arena_used_seed: str | int | None = None
    _arena_arguments: tuple[tuple[Any, ...], dict[str, Any]]
    _arena_needs_solution: ClassVar[bool] = False
    _arena_players: ClassVar[int] = 2
    """This many players sit at the table that bots are being loaded for."""

    def __init_subclass__(cls, **options: Any) -> None:
        """Name a bot after its class, unless the class itself sets `name`."""
        super().__init_subclass__(**options)
        if "name" not in vars(cls):
            cls.name = cls.__name__

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        if (args or kwargs) and cls.__init__ is object.__init__:
            raise TypeError(f"{cls.__name__}() takes no arguments")
        bot = super().__new__(cls)
        # `duel(Threshold(300), ...)` builds each game's instance from the same arguments.
        object.__setattr__(bot, "_arena_arguments", (args, kwargs))
        return bot

    @cached_property
    def rng(self) -> random.Random:
        """This bot's own generator for this game. It says nothing about the dice."""
        # A bot built by another bot draws on the global generator, which each batch seeds.
        seed = self._arena_seed or random.getrandbits(128)
        object.__setattr__(self, "_arena_used_seed", seed)
        return random.Random(seed)

    @classmethod  # noqa: B027
    def load(cls, rules: Rules) -> None:
        """Runs once per process, before any game: the place to read weights and build tables."""

    def observe(self, event: Any) -> None:  # noqa: B027
        """Optional: hear of each throw and move of every seat, in order, and of the game's end.

        Args:
            event: An `arena.Event`. All that came before a decision is told before it.
        """

    @abstractmethod
    def decide(self, view: View) -> Move:
        """Choose what to keep and whether to bank. A bot is not asked after a bust."""

    def take_over(self, offer: Offer) -> bool:
        """Optional, for the rule `take_over`: whether to begin with the points and dice on offer.

        A bot without this method always declines.
        """
        return False


def seeded_bot(
    kind: type[Bot], seed: str | int | None, arguments: tuple[tuple[Any, ...], dict[str, Any]]
) -> Bot:
    """Make a bot of the class `kind`, whose `rng` has this seed even while `__init__` runs."""
    args, kwargs = arguments
    bot = kind.__new__(kind, *args, **kwargs)
    # This frees the copy that `__new__` made, so that more instances fit in the CPU's cache.
    object.__setattr__(bot, "_arena_arguments", arguments)
    object.__setattr__(bot, "_arena_seed", seed)
    kind.__init__(bot, *args, **kwargs)
    return bot


class IllegalMove(Exception):
    """An answer that the rules do not allow. The message says why."""


def why_illegal(view: View, dice: Dice) -> str:
    """Say why these sorted faces are not one of the view's keeps."""
    if not dice:
        return "at least one scoring die must be kept"
    if any(dice.count(face) > view.dice.count(face) for face in dice):
        return f"the throw {spell(view.dice)} does not hold {spell(dice)}"
    return f"every kept die must score, and in {spell(dice)} not all do"
