"""A family's own combinations, such as `aaabb` for a full house or `1111` for four 1s."""

from collections.abc import Iterator, Mapping, Sequence
from string import ascii_lowercase

from arena.errors import InputError
from arena.game.scoring import THROWS, Dice


class Combinations(Mapping[str, int]):
    """Points by pattern. It cannot be changed, so that `Rules` can be hashed."""

    def __init__(self, points: Mapping[str, int] | None = None) -> None:
        self._points = dict(sorted((points or {}).items()))

    def __getitem__(self, pattern: str) -> int:
        return self._points[pattern]

    def __iter__(self) -> Iterator[str]:
        return iter(self._points)

    def __len__(self) -> int:
        return len(self._points)

    def __hash__(self) -> int:
        return hash(tuple(self._points.items()))

    def __repr__(self) -> str:
        return repr(self._points)

    def __deepcopy__(self, _: object) -> dict[str, int]:
        """So that `dataclasses.asdict(rules)` is plain data, which JSON and YAML can write."""
        return dict(self._points)


def read_pattern(written: object, cup: int) -> str:
    """The one spelling of a pattern: `1 5 1` is `115`, and `XYXYX` is `aaabb`."""
    pattern = "".join(str(written).lower().split())
    is_letters = set(pattern) <= set(ascii_lowercase)
    if not pattern or not (is_letters or set(pattern) <= set("123456")):
        cause = "must be all digits from 1 to 6, or all letters, as in 1111 or aaabb"
    elif len(pattern) > cup:
        cause = f"has {len(pattern)} dice, and the game has {cup}. Write one letter for each die"
    elif is_letters:
        return "".join(letter * size for letter, size in zip("abcdef", shape_of(pattern)))
    else:
        return "".join(sorted(pattern))
    raise InputError(f"The pattern '{str(written)[:40]}' {cause}.", "combinations")


def shape_of(dice: Sequence[object]) -> tuple[int, ...]:
    """How many there are of each face, the most first."""
    return tuple(sorted(map(dice.count, set(dice)), reverse=True))


def dice_of(patterns: Mapping[str, int]) -> dict[Dice, int]:
    """The points of all the sets of dice that the patterns name. Digits beat letters."""
    shapes = {shape_of(each): points for each, points in patterns.items() if each.isalpha()}
    named = {dice: shapes[shape_of(dice)] for dice in THROWS if shapes and shape_of(dice) in shapes}
    return named | {tuple(map(int, each)): patterns[each] for each in patterns if each.isdigit()}
