"""The options that families disagree about, and the named sets of them."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from arena.errors import InputError
from arena.game.scoring import Keep, keeps_of
from arena.text import fold_key, suggest

STEP = 50
"""All points are multiples of this."""

MAX_POINTS = 1_000_000
MAX_ROUNDS = 10_000
MAX_PLAYERS = 8
MORE_OF_A_KIND = ("double", "linear", "flat", "none")


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class Rules:
    """A set of house rules; `Rules()` is the `danish` preset. 0 turns a combination off."""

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

    def __post_init__(self) -> None:
        for option, kind in OPTIONS.items():
            value = getattr(self, option)
            if kind is int and not isinstance(value, bool) and hasattr(value, "__index__"):
                object.__setattr__(self, option, value := int(value))  # NumPy's integers too.
            if need := _unmet_need(option, value):
                raise InputError(f"{option} must be {need}, not {value!r}.", key=option)

    @classmethod
    def preset(cls, name: str, **options: Any) -> "Rules":
        """The built-in or plugin preset of that name, with `options` changed."""
        found = _named(name, PRESETS)
        if found is None:
            from arena.plugins.manager import rule_presets

            known = rule_presets()
            if (found := _named(name, known)) is None:
                raise InputError(f"There is no preset '{name}'.{suggest(name, known)}", "preset")
        return cls(**asdict(found) | options)

    def keeps(self, dice: Iterable[int]) -> tuple[Keep, ...]:
        """Every legal keep from a throw: most points first, then fewest dice. None for a bust."""
        throw = tuple(sorted(dice))
        if not 1 <= len(throw) <= self.dice:
            raise InputError(f"A throw has 1 to {self.dice} dice, not {len(throw)}.")
        if wrong := [face for face in throw if face not in range(1, 7)]:
            raise InputError(f"A die shows 1 to 6, not {wrong[0]!r}.")
        return keeps_of(self)[tuple(map(int, throw))]

    def points(self, dice: Iterable[int]) -> int:
        """The points of the best keep from a throw, 0 for a bust."""
        keeps = self.keeps(dice)
        return keeps[0].points if keeps else 0

    def __repr__(self) -> str:
        changed = (
            f"{field.name}={getattr(self, field.name)!r}"
            for field in fields(self)
            if getattr(self, field.name) != field.default
        )
        return f"Rules({', '.join(changed)})"


OPTIONS: dict[str, type] = {field.name: type(field.default) for field in fields(Rules)}


def least_bank(rules: Rules, entered: bool) -> int:
    """The fewest points that a stop must hold to score."""
    return rules.min_bank if entered else max(rules.min_bank, rules.entry)


def _named(name: str, presets: Mapping[str, Rules]) -> Rules | None:
    return next((rules for key, rules in presets.items() if fold_key(key) == fold_key(name)), None)


def _unmet_need(option: str, value: Any) -> str | None:
    if OPTIONS[option] is bool:
        return None if isinstance(value, bool) else "true or false"
    if option == "more_of_a_kind":
        return None if value in MORE_OF_A_KIND else f"one of {', '.join(MORE_OF_A_KIND)}"
    if option == "dice":
        allowed, need = range(5, 7), "5 or 6"
    elif option == "max_rounds":
        allowed, need = range(1, MAX_ROUNDS + 1), f"a whole number from 1 to {MAX_ROUNDS:,}"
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
}
