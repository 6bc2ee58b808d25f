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
"""`200..1000`, `200..1000:50`, `0.5..2.0` or `bold, timid`; or a script's tuple or list."""

_MAX_CHOICES = 1000


@dataclass(frozen=True)
class Range:
    """Both ends are included. With no step, it has all the reals between them."""

    low: float
    high: float
    step: float = 0

    @property
    def size(self) -> float:
        return round((self.high - self.low) / self.step) + 1 if self.step else math.inf

    def at(self, place: int) -> float:
        return round(self.low + place * self.step, 12)

    def tidy(self, value: float) -> float:
        """The nearest step; or as many digits as tell a ten-thousandth of the range."""
        if self.step:
            return self.at(round((value - self.low) / self.step))
        digits = 4 - math.ceil(math.log10(self.high - self.low))
        return min(max(round(float(value), digits), self.low), self.high)

    def centre(self, values: Sequence[float] = ()) -> float:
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
        return max(values, key=values.count, default=self.values[0])


Space = dict[str, Range | Choices]


def size_of(space: Space) -> Any:
    """How many different sets of values it has."""
    return math.prod(each.size for each in space.values())


def is_small(space: Space) -> bool:
    """In a small one, nothing is tried twice."""
    return bool(size_of(space) <= _MAX_CHOICES)


def read_space(bot: Entrant, params: Mapping[str, Written]) -> Space:
    """By the parameters' own spelling."""
    if not params:
        known = ", ".join(name for name in bot.info.takes if name != "*") or "none"
        raise InputError(
            f"Name a parameter to tune, as in points=200..1000. {bot.name} has: {known}."
        )
    keys = Value.of(dict.fromkeys(params), argument("params", flag="--param"))
    names = read_params(bot, keys, ParamReader())
    return {name: _read(bot, name, written) for name, written in zip(names, params.values())}


def _read(bot: Entrant, name: str, written: Written) -> Range | Choices:
    kind, label = bot.info.takes.get(name, ""), argument("params", name, flag="--param")
    if isinstance(written, range) and written.step > 0 and len(written) > 1:
        written = (written[0], written[-1], written.step)
    if isinstance(written, str) and ".." in written:
        parts = re.fullmatch(r"([^:]*?)\.\.([^:]*)(?::(.*))?", written)
        texts = [each for each in parts.groups() if each is not None] if parts else [written]
        written = _ends([Value.of(each, label) for each in texts], kind)
    if isinstance(written, tuple):
        return _range(label, written, kind)
    if isinstance(written, str) and re.search("[,|]", written):
        listed = parse_yaml(
            f"[{written.strip('[]').replace(',', ', ').replace('|', ', ')}]", label, False
        )
        written = [
            ParamReader().read(replace(each, key=name), name, kind) for each in listed.items()
        ]
    if not (isinstance(written, list | range) and 2 <= len(written) <= _MAX_CHOICES):
        raise InputError(
            f"{label}: Give a range such as 200..1000, or 2 to {_MAX_CHOICES:,} choices: a,b,c."
        )
    return Choices(tuple({repr(each): each for each in written}.values()))


def _ends(ends: list[Value], kind: str) -> tuple[Any, ...]:
    """As in a file, 1.000 is a thousand unless a real is wanted or stands beside it."""
    wholes = [end.number(whole=True) for end in ends]
    is_whole = kind != "float" and all(isinstance(each, int) for each in wholes)
    return tuple(wholes) if is_whole else tuple(end.decimal() for end in ends)


def _range(label: str, ends: tuple[Any, ...], kind: str) -> Range:
    ends = tuple(end.item() if hasattr(end, "item") else end for end in ends)
    are_numbers = all(type(end) in (int, float) and abs(end) < 1e15 for end in ends)
    if len(ends) not in (2, 3) or not are_numbers or not ends[0] < ends[1]:
        raise InputError(
            f"{label}: A range is two numbers, the lower first, and perhaps a step: 200..1000:50."
        )
    if kind in ("str", "bool"):
        raise InputError(f"{label}: It is no number, so give choices, as in a,b,c.")
    is_whole = kind != "float" and all(type(end) is int for end in ends)
    low, high, *step = ends if is_whole else map(float, ends)
    if not step:
        return Range(low, high, int(is_whole))
    if not 0 < step[0] <= high - low + 1e-9 or (high - low) / step[0] > 1e15:
        raise InputError(f"{label}: The step must be above 0, and no longer than the range.")
    return Range(low, round(low + math.floor((high - low) / step[0] + 1e-9) * step[0], 12), step[0])
