"""A family's own combinations, such as `aaabb` for a full house or `1111` for four 1s."""

from collections.abc import Iterator, Mapping, Sequence
from string import ascii_lowercase

from arena.errors import InputError
from arena.game.scoring import THROWS, Dice


class Combinations(Mapping[str, int]):
    """A mapping from patterns to points. It cannot be changed, so that `Rules` can be hashed."""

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
        """Copy to a dict, so that `dataclasses.asdict(rules)` is data that JSON and YAML take."""
        return dict(self._points)


def read_pattern(written: object, cup: int) -> str:
    """Check a pattern and return its one spelling: `1 5 1` is `115`, and `XYXYX` is `aaabb`."""
    pattern = "".join(str(written).lower().split())
    is_letters = set(pattern) <= set(ascii_lowercase)
    is_digits = set(pattern) <= set("123456")
    if not pattern or not (is_letters or is_digits):
        cause = "must be all digits from 1 to 6, or all letters, as in 1111 or aaabb"
        raise _bad_pattern(written, cause)
    if len(pattern) > cup:
        cause = f"has {len(pattern)} dice, and the game has {cup}. Write one letter for each die"
        raise _bad_pattern(written, cause)
    if is_letters:
        return "".join(letter * size for letter, size in zip("abcdef", shape_of(pattern)))
    return "".join(sorted(pattern))


def _bad_pattern(written: object, cause: str) -> InputError:
    return InputError(f"The pattern '{str(written)[:40]}' {cause}.", "combinations")


def shape_of(dice: Sequence[object]) -> tuple[int, ...]:
    """Return how many there are of each face, the most first."""
    return tuple(sorted(map(dice.count, set(dice)), reverse=True))


def dice_of(patterns: Mapping[str, int]) -> dict[Dice, int]:
    """Return the points of every set of dice that the patterns name.

    Where a pattern of digits and one of letters name the same dice, the digits count.
    """
    by_shape = {
        shape_of(pattern): points for pattern, points in patterns.items() if pattern.isalpha()
    }
    by_dice = {}
    if by_shape:
        by_dice = {dice: by_shape[shape_of(dice)] for dice in THROWS if shape_of(dice) in by_shape}
    for pattern, points in patterns.items():
        if pattern.isdigit():
            by_dice[tuple(map(int, pattern))] = points
    return by_dice
