"""The values that `arena tune` may give a parameter."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from arena.arguments import argument
from arena.config.params import read_params
from arena.errors import InputError
from arena.hosting.entrant import Entrant
from arena.parsing import ParamReader, Value, parse_yaml

Written = str | tuple[float, float] | range | list[Any]
"""`200..1000`, `0.5..2.0` or `bold, timid`; from a script, also `(low, high)` or a list."""

_MAX_CHOICES = 1000


@dataclass(frozen=True)
class Range:
    """Whole numbers if its ends are, and otherwise reals. Both ends are included."""

    low: float
    high: float

    @property
    def is_whole(self) -> bool:
        return isinstance(self.low, int)

    def tidy(self, value: float) -> float:
        """Reals get as many digits as tell a ten-thousandth of the range."""
        if self.is_whole:
            return round(value)
        digits = 4 - math.ceil(math.log10(self.high - self.low))
        return min(max(round(float(value), digits), self.low), self.high)

    def centre(self, values: Sequence[float] = ()) -> float:
        return self.tidy(fmean(values or (self.low, self.high)))


@dataclass(frozen=True)
class Choices:
    values: tuple[Any, ...]

    def centre(self, values: Sequence[Any] = ()) -> Any:
        return max(values, key=values.count, default=self.values[0])


Space = dict[str, Range | Choices]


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
    if isinstance(written, range) and written.step == 1:
        written = (written.start, written.stop - 1)
    if isinstance(written, str) and ".." in written:
        written = _ends([Value.of(end, label) for end in written.split("..")], kind)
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
    return Choices(tuple(written))


def _ends(ends: list[Value], kind: str) -> tuple[Any, ...]:
    """As in a file, 1.000 is a thousand unless a real is wanted or stands beside it."""
    wholes = [end.number(whole=True) for end in ends]
    is_whole = kind != "float" and all(isinstance(each, int) for each in wholes)
    return tuple(wholes) if is_whole else tuple(end.decimal() for end in ends)


def _range(label: str, ends: tuple[Any, ...], kind: str) -> Range:
    ends = tuple(end.item() if hasattr(end, "item") else end for end in ends)
    are_numbers = all(type(end) in (int, float) and abs(end) < 1e15 for end in ends)
    if len(ends) != 2 or not are_numbers or not ends[0] < ends[1]:
        raise InputError(f"{label}: A range is two numbers, the lower first, as in 200..1000.")
    if kind in ("str", "bool"):
        raise InputError(f"{label}: It is no number, so give choices, as in a,b,c.")
    is_whole = kind != "float" and all(type(end) is int for end in ends)
    return Range(*ends) if is_whole else Range(*map(float, ends))
