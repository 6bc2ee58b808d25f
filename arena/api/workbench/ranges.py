"""The values that `arena tune` may give a parameter."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from arena.arguments import argument
from arena.config.parsing import ParamReader, Value, parse_yaml
from arena.entrants.params import read_params
from arena.errors import InputError
from arena.game.entrant import Entrant

Written = str | tuple[float, ...] | range | list[Any]
"""Values are written as `200..1000`, `200..1000:50`, `0.5..2.0` or `bold, timid`.

A script may also give a tuple, a range or a list.
"""

_MAX_CHOICES = 1000


@dataclass(frozen=True)
class Range:
    """A range of numbers, with both ends included. With no step, it has all reals between them."""

    low: float
    high: float
    step: float = 0

    @property
    def size(self) -> float:
        """Return how many values the range has. Without a step, that is infinite."""
        return round((self.high - self.low) / self.step) + 1 if self.step else math.inf

    def at(self, place: int) -> float:
        """Return the value that lies `place` steps above the low end."""
        return round(self.low + place * self.step, 12)

    def tidy(self, value: float) -> float:
        """Round a value to the nearest step, or without steps to about 1/10,000 of the range."""
        if self.step:
            return self.at(round((value - self.low) / self.step))
        digits = 4 - math.ceil(math.log10(self.high - self.low))
        return min(max(round(float(value), digits), self.low), self.high)

    def centre(self, values: Sequence[float] = ()) -> float:
        """Return the rounded mean of the values, or the middle of the range if there are none."""
        return self.tidy(fmean(values or (self.low, self.high)))


@dataclass(frozen=True)
class Choices:
    values: tuple[Any, ...]

    @property
    def size(self) -> float:
        return len(self.values)

    def at(self, place: int) -> Any:
        return self.values[place]

    def centre(self, values: Sequence[Any] = ()) -> Any:
        """Return the commonest of the values, or the first choice if there are none."""
        return max(values, key=values.count, default=self.values[0])


Space = dict[str, Range | Choices]


def size_of(space: Space) -> Any:
    """Return how many different sets of values the space has, which may be infinite."""
    return math.prod(allowed.size for allowed in space.values())


def is_small(space: Space) -> bool:
    """Whether the space is so small that a search tries nothing in it twice."""
    return bool(size_of(space) <= _MAX_CHOICES)


def read_space(bot: Entrant, params: Mapping[str, Written]) -> Space:
    """Return the values that each parameter may have, under its name as the bot spells it."""
    if not params:
        known = ", ".join(name for name in bot.info.takes if name != "*") or "none"
        raise InputError(
            f"Name a parameter to tune, as in points=200..1000. {bot.name} has: {known}."
        )
    keys = Value.of(dict.fromkeys(params), argument("params", flag="--param"))
    names = read_params(bot, keys, ParamReader())
    return {
        name: _read_allowed(bot, name, written) for name, written in zip(names, params.values())
    }


def _read_allowed(bot: Entrant, name: str, written: Written) -> Range | Choices:
    """Return the range or the choices that a user wrote for the bot's parameter `name`."""
    kind = bot.info.takes.get(name, "")
    label = argument("params", name, flag="--param")
    if isinstance(written, range) and written.step > 0 and len(written) > 1:
        written = (written[0], written[-1], written.step)
    if isinstance(written, str) and ".." in written:
        written = _numbers_in_range(written, label, kind)
    if isinstance(written, tuple):
        return _range(label, written, kind)
    if isinstance(written, str) and re.search("[,|]", written):
        written = _choices_in(written, name, label, kind)
    if not (isinstance(written, list | range) and 2 <= len(written) <= _MAX_CHOICES):
        raise InputError(
            f"{label}: Give a range such as 200..1000, or 2 to {_MAX_CHOICES:,} choices: a,b,c."
        )
    distinct = {repr(choice): choice for choice in written}
    return Choices(tuple(distinct.values()))


def _choices_in(text: str, name: str, label: str, kind: str) -> list[Any]:
    """Return the choices in a text such as `bold,timid` or `bold|timid`, read as a YAML list.

    `name` is the parameter, `kind` is its type, and `label` names it in errors.
    """
    items = text.strip("[]").replace(",", ", ").replace("|", ", ")
    choices = parse_yaml(f"[{items}]", label, False)
    return [ParamReader().read(replace(item, key=name), name, kind) for item in choices.items()]


def _numbers_in_range(text: str, label: str, kind: str) -> tuple[Any, ...]:
    """Return the ends, and any step, in a text such as `200..1000:50`.

    As in a file, 1.000 is a thousand, unless the parameter or another of the numbers is a real.
    """
    parts = re.fullmatch(r"([^:]*?)\.\.([^:]*)(?::(.*))?", text)
    texts = [text]
    if parts:
        texts = [part for part in parts.groups() if part is not None]
    values = [Value.of(part, label) for part in texts]
    numbers = [value.number(whole=True) for value in values]
    if kind != "float" and all(isinstance(number, int) for number in numbers):
        return tuple(numbers)
    return tuple(value.decimal() for value in values)


def _range(label: str, numbers: tuple[Any, ...], kind: str) -> Range:
    """Check `(low, high)` or `(low, high, step)`, and return it as a range.

    `kind` is the parameter's type, and `label` names it in errors. With a step, the range ends at
    the last whole step that fits.
    """
    # NumPy's numbers become Python's.
    numbers = tuple(number.item() if hasattr(number, "item") else number for number in numbers)
    are_numbers = all(type(number) in (int, float) and abs(number) < 1e15 for number in numbers)
    if len(numbers) not in (2, 3) or not are_numbers or not numbers[0] < numbers[1]:
        raise InputError(
            f"{label}: A range is two numbers, the lower first, and perhaps a step: 200..1000:50."
        )
    if kind in ("str", "bool"):
        raise InputError(f"{label}: This parameter is not a number, so give choices, as in a,b,c.")
    is_whole = kind != "float" and all(type(number) is int for number in numbers)
    if not is_whole:
        numbers = tuple(float(number) for number in numbers)
    if len(numbers) == 2:
        low, high = numbers
        return Range(low, high, step=1 if is_whole else 0)
    low, high, step = numbers
    if not 0 < step <= high - low + 1e-9 or (high - low) / step > 1e15:
        raise InputError(f"{label}: The step must be above 0, and no longer than the range.")
    whole_steps = math.floor((high - low) / step + 1e-9)
    last_value = round(low + whole_steps * step, 12)
    return Range(low, last_value, step)
