"""This module reads a bot's parameters and a format's options, whose types may not be stated."""

import math
from collections.abc import Hashable
from datetime import date
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import Any

from arena.config.parsing.value import ScriptNode, Value
from arena.text import fold

_INFINITY = {".inf": math.inf, "+.inf": math.inf, "-.inf": -math.inf}


class ParamReader:
    """A reader of parameters, which remembers the values that it has read for each.

    If a parameter is 0.5 in one place, then `1.000` in another may well mean one, and is refused.
    """

    def __init__(self) -> None:
        self._fractions: dict[Hashable, Value] = {}
        self._thousands: dict[Hashable, Value] = {}

    def read(self, value: Value, parameter: Hashable, kind: str = "") -> Any:
        """Read a parameter's value. `kind` is the type that it expects, if the bot states one."""
        if value.is_list:
            items = [self.read(item, parameter, kind) for item in value.items()]
            return tuple(items) if value.node.tag == "tuple" else items
        if value.is_mapping:
            return {_read_key(key): self.read(part, parameter) for key, part in value.pairs()}
        node = value.node
        if isinstance(node, ScriptNode):
            needs_parsing = isinstance(node.data, str) and _is_number_or_bool(kind)
            if not needs_parsing:
                return _from_script(value, node.data, kind)
        parsed = _from_text(value, kind)
        self._remember(value, parsed, parameter)
        self._refuse_doubtful_thousands(parameter)
        return parsed

    def _remember(self, value: Value, parsed: Any, parameter: Hashable) -> None:
        """Note a parameter's first value such as 0.5, and its first value such as 1.000.

        If the parameter has both, it is unclear whether 1.000 means a thousand or one.
        """
        text = value.text()
        marks = text.count(".") + text.count(",")
        is_number = type(parsed) in (int, float) and any(map(str.isdigit, text))
        is_decimal = is_number and isinstance(value.number(whole=True), float)
        if is_decimal and (marks or parsed % 1):
            self._fractions.setdefault(parameter, value)
        elif type(parsed) is int and abs(parsed) >= 1000 and marks == 1 and text[-4] in ".,":
            self._thousands.setdefault(parameter, value)

    def _refuse_doubtful_thousands(self, parameter: Hashable) -> None:
        """Raise if a parameter has had both a value such as 0.5 and one such as 1.000."""
        if parameter not in self._fractions or parameter not in self._thousands:
            return
        doubtful = self._thousands[parameter]
        fraction = self._fractions[parameter]
        large = int(doubtful.number(whole=True) or 0)
        raise doubtful.mistake(
            f"{doubtful.key}: beside {fraction.text()}, {doubtful.text()} can mean {large} or "
            f"{large / 1000:g}. Write the one that you mean."
        )


def _is_number_or_bool(kind: str) -> bool:
    return kind in ("int", "float", "number", "bool")


def _read_key(key: Value) -> Any:
    """Read a key of a mapping in a parameter. Digits without quotes become a whole number."""
    if isinstance(key.node, ScriptNode):
        return key.node.data
    if key.is_bare and key.text().isdecimal():
        return int(key.text())
    return key.text()


def _from_script(value: Value, data: object, kind: str) -> object:
    """Turn a single value from a script into a plain number, text or None."""
    if isinstance(data, Enum):
        data = data.value
    if isinstance(data, Decimal | Fraction):
        data = float(data)
    if isinstance(data, date):
        data = str(data)
    if not isinstance(data, str | int | float | None):
        raise value.mistake(
            f"{value.key} can hold numbers, text, lists, tuples and dicts, not {type(data)}."
        )
    if kind == "int" and isinstance(data, float) and data.is_integer():
        return int(data)
    return data


def _from_text(value: Value, kind: str) -> object:
    """Read a single value as the type `kind`, or as what it looks like if no type is stated."""
    if value.is_empty:
        return None
    text = value.text()
    if kind == "str":
        return text
    if kind == "bool":
        return value.truth()
    if not kind:
        if not value.is_bare:
            return text
        if fold(text) in ("true", "false"):
            return value.truth()
        if fold(text) in ("yes", "no", "on", "off"):
            raise value.mistake(
                f"'{text}' can be a word or a truth value. Write true or false, or quote it."
            )
    # Nobody writes one as 1.000 for a parameter of no stated type, but 1.500 may be either.
    whole = kind == "int" or (kind in ("", "number") and text.endswith("000"))
    number = _INFINITY.get(fold(text)) or value.number(whole)
    if number is None:
        if kind:
            raise value.mistake(f"{value.key} must be a number, not '{text}'.")
        return text
    if kind == "int" and number % 1 == 0:
        return int(number)
    return number
