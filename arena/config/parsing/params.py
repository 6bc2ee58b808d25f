"""Reading a bot's parameters and a format's options, whose types may not be stated."""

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
    """Remembers what it has read: beside 0.5, `1.000` for the same parameter may well be one."""

    def __init__(self) -> None:
        self._fractions: dict[Hashable, Value] = {}
        self._thousands: dict[Hashable, Value] = {}

    def read(self, value: Value, parameter: Hashable, kind: str = "") -> Any:
        """`kind` is the type that the parameter expects, where the bot says."""
        if value.is_list:
            items = [self.read(item, parameter, kind) for item in value.items()]
            return tuple(items) if value.node.tag == "tuple" else items
        if value.is_mapping:
            return {_key(key): self.read(each, parameter) for key, each in value.pairs()}
        node = value.node
        if isinstance(node, ScriptNode) and not (isinstance(node.data, str) and _is_typed(kind)):
            return _from_script(value, node.data, kind)
        found = _from_text(value, kind)
        self._compare(value, found, parameter)
        return found

    def _compare(self, value: Value, found: Any, parameter: Hashable) -> None:
        marks = value.text().count(".") + value.text().count(",")
        is_number = type(found) in (int, float) and any(map(str.isdigit, value.text()))
        if is_number and isinstance(value.number(whole=True), float) and (marks or found % 1):
            self._fractions.setdefault(parameter, value)
        elif type(found) is int and abs(found) >= 1000 and marks == 1 and value.text()[-4] in ".,":
            self._thousands.setdefault(parameter, value)
        if parameter in self._fractions and parameter in self._thousands:
            doubtful, fraction = self._thousands[parameter], self._fractions[parameter]
            large = int(doubtful.number(whole=True) or 0)
            raise doubtful.mistake(
                f"{doubtful.key}: beside {fraction.text()}, {doubtful.text()} can mean {large} or "
                f"{large / 1000:g}. Write the one that you mean."
            )


def _is_typed(kind: str) -> bool:
    return kind in ("int", "float", "number", "bool")


def _key(key: Value) -> Any:
    if isinstance(key.node, ScriptNode):
        return key.node.data
    return int(key.text()) if key.is_bare and key.text().isdecimal() else key.text()


def _from_script(value: Value, data: object, kind: str) -> object:
    data = data.value if isinstance(data, Enum) else data
    data = float(data) if isinstance(data, Decimal | Fraction) else data
    data = str(data) if isinstance(data, date) else data
    if not isinstance(data, str | int | float | None):
        raise value.mistake(
            f"{value.key} can hold numbers, text, lists, tuples and dicts, not {type(data)}."
        )
    return int(data) if kind == "int" and isinstance(data, float) and data.is_integer() else data


def _from_text(value: Value, kind: str) -> object:
    if value.is_empty:
        return None
    text = value.text()
    if kind == "str" or not (kind or value.is_bare):
        return text
    if kind == "bool" or (not kind and fold(text) in ("true", "false")):
        return value.truth()
    if not kind and fold(text) in ("yes", "no", "on", "off"):
        raise value.mistake(f"'{text}' can be a word or a truth. Write true or false, or quote it.")
    # Nobody writes one as 1.000 for a parameter of no stated type, but 1.500 may be either.
    whole = kind == "int" or (kind in ("", "number") and text.endswith("000"))
    number = _INFINITY.get(fold(text)) or value.number(whole)
    if number is None:
        if kind:
            raise value.mistake(f"{value.key} must be a number, not '{text}'.")
        return text
    return int(number) if kind == "int" and number % 1 == 0 else number
