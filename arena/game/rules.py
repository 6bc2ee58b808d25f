"""The options that families disagree about, and the named sets of them."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields
from functools import lru_cache
from typing import Any

from arena.errors import InputError
from arena.game.patterns import Combinations, dice_of, read_pattern
from arena.game.scoring import FACES, SIX_ONES, USUAL_KEEPS, Dice, Keep, all_keeps, throws_of_size
from arena.text import fold_key, suggest

STEP = 50
"""All points are multiples of this."""

MAX_POINTS = 1_000_000
MAX_ROUNDS = 10_000
MAX_PLAYERS = 8
PENALTY_BUSTS = 3
"""So many busts in a row cost the `bust_penalty`."""

CHOICES = {"more_of_a_kind": ("double", "linear", "flat", "step", "none")}
"""Each option that is text may have these values."""
COUNTS = {"dice": range(5, 7), "max_rounds": range(1, MAX_ROUNDS + 1)}
"""Each option that counts something other than points may have these values."""


class _HashSlot:
    """This base gives `Rules` a slot to keep its hash in.

    Rules are the key of many caches, some of them read for every move.
    """

    __slots__ = ("_hash",)
    _hash: int


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class Rules(_HashSlot):
    """A set of house rules; `Rules()` is the `danish` preset.

    Points are multiples of 50, and 0 turns a combination off.

    Args:
        dice: How many are in the cup, 5 or 6.
        target: The score that ends the game.
        entry: The least that a player's first bank may be.
        min_bank: The least that any bank may be.
        three_ones: The points for three 1s.
        more_of_a_kind: What four, five and six alike are worth. `double`: 2, 4 and 8 times the
            triple. `linear`: 2, 3 and 4 times. `flat`: 1,000, 2,000 and 3,000. `step`: the triple
            plus `extra_die` for each further die. `none`: they are no combination.
        six_ones: The points for six 1s. With 0, they score as any six alike.
        six_ones_wins: Whether six 1s in one throw win the game.
        straight: The points for 1 to 6.
        low_straight: The points for 1 to 5.
        high_straight: The points for 2 to 6.
        three_pairs: The points for pairs of three different faces.
        four_and_pair: The points for four alike and a pair.
        two_triples: The points for two triples. With 0, they score one by one.
        must_roll_hot_dice: Whether a player who has kept all the dice must throw again to score.
        final_round: Whether the others get one more turn once a player reaches the target.
        max_rounds: The game ends after this round, at the latest.
        extra_die: What each die past the third adds, if `more_of_a_kind` is `step`.
        combinations: Points for your own patterns, such as `{"aaabb": 1500}`.
        no_score: The points for a full cup in which nothing else scores.
        bust_penalty: What a third bust in a row costs.
        take_over: Whether the next player may take over the points and the dice of a bank.
    """

    dice: int = 6
    target: int = 10_000
    entry: int = 1000
    min_bank: int = 0
    three_ones: int = 1000
    more_of_a_kind: str = "double"
    six_ones: int = 10_000
    six_ones_wins: bool = True
    straight: int = 1000
    low_straight: int = 0
    high_straight: int = 0
    three_pairs: int = 1500
    four_and_pair: int = 0
    two_triples: int = 0
    must_roll_hot_dice: bool = False
    final_round: bool = True
    max_rounds: int = 1000
    extra_die: int = 1000
    combinations: Mapping[str, int] = field(default=Combinations())
    no_score: int = 0
    bust_penalty: int = 0
    take_over: bool = False

    def __post_init__(self) -> None:
        """Check every option, and store its value in the one form that Arena uses."""
        for option, kind in OPTIONS.items():
            value = getattr(self, option)
            if kind is Combinations:
                value = read_combinations(value, self.dice)
            else:
                value = _checked_option(option, kind, value)
            object.__setattr__(self, option, value)

    @classmethod
    def preset(cls, name: str, **options: Any) -> "Rules":
        """Return the built-in or plugin preset of that name, with some options changed.

        Args:
            name: Such as `danish` or `farkle`, in any letter case.
            options: Any fields of `Rules`.
        """
        preset = _find_preset(name, PRESETS)
        if preset is None:
            from arena.plugins.manager import Plugins  # Kept out of a plain bot's start-up.

            known = Plugins().named(
                "arena_rule_presets", PRESETS, lambda value: isinstance(value, Rules)
            )
            preset = _find_preset(name, known)
            if preset is None:
                raise InputError(f"There is no preset '{name}'.{suggest(name, known)}", "preset")
        return cls(**asdict(preset) | options)

    def keeps(self, dice: Iterable[int]) -> tuple[Keep, ...]:
        """Return every legal keep from a throw: most points first, then fewest dice.

        For a bust, the tuple is empty.
        """
        throw = tuple(sorted(dice))
        if not 1 <= len(throw) <= self.dice:
            raise InputError(f"A throw has 1 to {self.dice} dice, not {len(throw)}.")
        if wrong := [face for face in throw if face not in range(1, 7)]:
            raise InputError(f"A die shows 1 to 6, not {wrong[0]!r}.")
        return keeps_of(self)[tuple(map(int, throw))]

    def points(self, dice: Iterable[int]) -> int:
        """Return the points of the best keep from a throw, 0 for a bust or for no dice."""
        throw = tuple(dice)
        keeps = self.keeps(throw) if throw else ()
        return keeps[0].points if keeps else 0

    def throws(self, n: int) -> tuple[tuple[Dice, float], ...]:
        """Return each distinct throw of `n` dice as `(dice, chance)`, with the faces sorted."""
        if n not in range(1, self.dice + 1):
            raise InputError(f"A throw has 1 to {self.dice} dice, not {n!r}.")
        return throws_of_size(int(n))

    def bust_chance(self, n: int) -> float:
        """Return the chance that nothing scores in a throw of `n` dice."""
        return _bust_chance(self, n)

    def __hash__(self) -> int:
        """Return the hash of all the options. It is worked out once, and then kept."""
        try:
            return self._hash
        except AttributeError:  # It is no field, so it is not pickled for another process.
            values = tuple(getattr(self, option) for option in OPTIONS)
            object.__setattr__(self, "_hash", hash(values))
            return self._hash

    def __deepcopy__(self, _: object) -> "Rules":
        """Return the rules themselves, since they cannot change."""
        return self

    def __repr__(self) -> str:
        changed = (f"{option}={value!r}" for option, value in changed_options(self).items())
        return f"Rules({', '.join(changed)})"


OPTIONS: dict[str, type] = {option.name: type(option.default) for option in fields(Rules)}

LATER_OPTIONS = ("extra_die", "combinations", "no_score", "bust_penalty", "take_over")
"""The first release had none of these, so at their defaults they are left out of hashes."""

SIX_DICE_OPTIONS = (
    "six_ones",
    "six_ones_wins",
    "straight",
    "three_pairs",
    "four_and_pair",
    "two_triples",
)
"""These have no effect in a game with five dice."""


def changed_options(rules: Rules) -> dict[str, Any]:
    """Return the options that differ from `danish`, with their values."""
    changed = {}
    for option in fields(rules):
        value = getattr(rules, option.name)
        if value != option.default:
            changed[option.name] = value
    return changed


def options_to_hash(rules: Rules) -> dict[str, Any]:
    """Return the options that stored hashes are made from.

    They are the same for the same game in every release.
    """
    changed = changed_options(rules)
    return {
        option: value
        for option, value in asdict(rules).items()
        if option in changed or option not in LATER_OPTIONS
    }


def read_combinations(written: object, cup: int) -> Combinations:
    """Check the patterns and points that a user wrote, and give each pattern its one spelling."""
    if not isinstance(written, Mapping):
        raise InputError("combinations must give points by pattern: {aaabb: 1500}.", "combinations")
    by_pattern: dict[str, int] = {}
    for key, points in written.items():
        pattern = read_pattern(key, cup)
        if pattern in by_pattern:
            raise InputError(f"The pattern '{key}' is given twice, as {pattern}.", "combinations")
        by_pattern[pattern] = _checked_option(str(key), int, points)
    return Combinations(by_pattern)


def combinations(rules: Rules) -> dict[Dice, int]:
    """Return the sets of dice that score as one, with their points."""
    table: dict[Dice, int] = {(1,): 100, (5,): 50}
    for face in FACES:
        triple = rules.three_ones if face == 1 else 100 * face
        more = _more_of_a_kind(rules, triple)
        for size, points in enumerate((triple, *more), start=3):
            table[(face,) * size] = points
    if rules.six_ones:
        table[SIX_ONES] = rules.six_ones
    table[1, 2, 3, 4, 5] = rules.low_straight
    table[2, 3, 4, 5, 6] = rules.high_straight
    shapes = {
        "abcdef": rules.straight,
        "aabbcc": rules.three_pairs,
        "aaaabb": rules.four_and_pair,
        "aaabbb": rules.two_triples,
    }
    table |= dice_of(shapes) | dice_of(rules.combinations)
    return {dice: points for dice, points in table.items() if points and len(dice) <= rules.dice}


def _more_of_a_kind(rules: Rules, triple: int) -> tuple[int, ...]:
    """Return the points for four, five and six alike, where three are worth `triple`."""
    points_by_choice = {
        "double": (2 * triple, 4 * triple, 8 * triple),
        "linear": (2 * triple, 3 * triple, 4 * triple),
        "flat": (1000, 2000, 3000),
        "step": tuple(triple + extra * rules.extra_die for extra in (1, 2, 3)),
        "none": (),
    }
    return points_by_choice[rules.more_of_a_kind]


@lru_cache(maxsize=32)
def keeps_of(rules: Rules) -> dict[Dice, tuple[Keep, ...]]:
    """Return the legal keeps of every throw, in the order of `THROWS`."""
    return all_keeps(combinations(rules), rules.dice, rules.no_score)


@lru_cache(maxsize=32)
def keep_width(rules: Rules) -> int:
    """Return how many places for keeps the arrays of bots and learners have."""
    throws = keeps_of(rules).items()
    return max(USUAL_KEEPS, *(len(keeps) for throw, keeps in throws if len(throw) <= rules.dice))


@lru_cache(maxsize=64)
def _bust_chance(rules: Rules, n: int) -> float:
    """Return the chance that a throw of `n` dice neither scores nor wins the game."""
    keeps = keeps_of(rules)
    winning_throw = SIX_ONES if rules.six_ones_wins else None
    chances = (
        chance for dice, chance in rules.throws(n) if not keeps[dice] and dice != winning_throw
    )
    return sum(chances, 0.0)


def may_bank(rules: Any, entered: Any, total: Any, dice_left: Any) -> Any:
    """Whether stopping scores. It takes numbers or arrays, and compiled code calls it too.

    `View.can_bank` repeats it, to save a plain bot a call.
    """
    allowed = entered | (total >= rules.entry)
    if rules.min_bank:
        allowed &= total >= rules.min_bank
    if rules.must_roll_hot_dice:
        allowed &= dice_left != rules.dice
    return allowed


def reaches_target(rules: Any, score: Any) -> Any:
    """Whether a banked score closes the game. The others then have one more turn at most.

    It takes numbers or arrays, and compiled code calls it too.
    """
    return score >= rules.target


def is_last_turn(rules: Any, best_opponent_score: Any) -> Any:
    """Whether this turn is a player's last, because an opponent has reached the target.

    It takes numbers or arrays, and compiled code calls it too. `views.view_maker` repeats it, to
    save a plain bot a call for every move; a test holds the two together.
    """
    return reaches_target(rules, best_opponent_score)


def least_bank(rules: Rules, entered: bool) -> int:
    """Return the fewest points that a stop must hold to score."""
    return rules.min_bank if entered else max(rules.min_bank, rules.entry)


def _find_preset(name: str, presets: Mapping[str, Rules]) -> Rules | None:
    for preset_name, rules in presets.items():
        if fold_key(preset_name) == fold_key(name):
            return rules
    return None


def _checked_option(option: str, kind: type, value: Any) -> Any:
    """Return the value to store for an option, or raise `InputError` if it is not allowed."""
    if kind is int and not isinstance(value, bool) and hasattr(value, "__index__"):
        value = int(value)  # NumPy's integers too.
    need = _unmet_need(option, kind, value)
    if need:
        raise InputError(f"{option} must be {need}, not {value!r}.", key=option)
    return value


def _unmet_need(option: str, kind: type, value: Any) -> str | None:
    """Return what the option must be, in words, or None if the value is allowed."""
    if kind is bool:
        return None if isinstance(value, bool) else "true or false"
    if kind is str:
        return None if value in CHOICES[option] else f"one of {', '.join(CHOICES[option])}"
    if option in COUNTS:
        allowed = COUNTS[option]
        low, high = allowed[0], allowed[-1]
        need = f"{low} or {high}" if len(allowed) == 2 else f"a whole number from {low} to {high:,}"
    else:
        allowed = range(STEP if option == "target" else 0, MAX_POINTS + 1, STEP)
        need = f"a multiple of {STEP} from {allowed.start} to {MAX_POINTS:,}"
    return None if type(value) is int and value in allowed else need


PRESETS = {
    "danish": Rules(),
    "farkle": Rules(
        entry=500,
        three_ones=300,
        more_of_a_kind="flat",
        six_ones=0,
        six_ones_wins=False,
        straight=1500,
        four_and_pair=1500,
        two_triples=2500,
    ),
    "simple": Rules(
        entry=0,
        more_of_a_kind="none",
        six_ones=0,
        six_ones_wins=False,
        straight=0,
        three_pairs=0,
        final_round=False,
    ),
    "kingdom-come": Rules(
        target=4000,
        entry=0,
        six_ones=0,
        six_ones_wins=False,
        straight=1500,
        low_straight=500,
        high_straight=750,
        three_pairs=0,
        final_round=False,
    ),
    "zilch": Rules(
        entry=0,
        min_bank=300,
        six_ones=0,
        six_ones_wins=False,
        straight=1500,
        four_and_pair=1500,
        no_score=500,
        bust_penalty=500,
    ),
}
