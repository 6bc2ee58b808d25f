"""One value of a YAML file, which knows its line and can be read as the type that is wanted."""

import json
import os
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, cast

import yaml

from arena.config.parsing.numbers import Ambiguous, read_number
from arena.errors import InputError
from arena.text import fold, fold_key, suggest

_TRUTH = {
    **dict.fromkeys(("true", "yes", "on", "y", "1", "ja", "sand"), True),
    **dict.fromkeys(("false", "no", "off", "n", "0", "nej", "falsk"), False),
}
_CURLY = ("“”", "‘’", "””", "„“")


@dataclass(frozen=True)
class Value:
    node: yaml.Node
    label: str
    key: str = "The file"
    has_lines: bool = True

    @classmethod
    def of(cls, data: Any, label: str) -> "Value":
        """A flag or a function's argument, to be read just as the file's own values are."""
        return cls(_node_of(data), label, label, has_lines=False)

    @classmethod
    def of_text(cls, text: str, key: str) -> "Value":
        """The reverse of `as_text`."""
        return cls(cast(yaml.Node, yaml.compose(text, yaml.SafeLoader)), key, key, has_lines=False)

    def as_text(self) -> str:
        """One line of YAML that is read as this value is."""
        if self.is_list:
            return f"[{', '.join(item.as_text() for item in self.items())}]"
        if self.is_mapping:
            return f"{{{', '.join(f'{k.as_text()}: {v.as_text()}' for k, v in self.pairs())}}}"
        is_plain = self.is_bare and re.fullmatch(r"[\w.+-]+", self.text())
        return self.text() if is_plain else json.dumps(self.text(), ensure_ascii=False)

    def mistake(self, cause: str) -> InputError:
        line = f", line {self.node.start_mark.line + 1}" if self.has_lines else ""
        is_named = not line and cause.startswith(f"{self.label} ")
        return InputError(cause if is_named else f"{self.label.removesuffix('=')}{line}: {cause}")

    @contextmanager
    def blamed(self, parts: dict[str, "Value"] | None = None) -> Iterator[None]:
        """Give errors raised inside this value's line, or that of the part that they name."""
        try:
            yield
        except InputError as error:
            raise (parts or {}).get(error.key or "", self).mistake(str(error)) from None

    @property
    def is_list(self) -> bool:
        return isinstance(self.node, yaml.SequenceNode)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    @property
    def is_empty(self) -> bool:
        return self.is_bare and self.node.value in ("", "~", "null", "Null", "NULL")

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.mistake(f"{self.key} must be a single value, not a list or a mapping.")
        text = unicodedata.normalize("NFC", self.node.value).strip()
        return text[1:-1] if self.is_bare and text[:1] + text[-1:] in _CURLY else text

    def all_text(self) -> str:
        """Every single value within this one, a line each."""
        if isinstance(self.node, yaml.ScalarNode):
            return self.text()
        nodes = self.node.value if self.is_list else [node for _, node in self.node.value]
        return "\n".join(replace(self, node=node).all_text() for node in nodes)

    def name(self) -> str:
        text = self.text()
        if not 0 < len(text) <= 200:
            raise self.mistake(f"{self.key} must be text of 1 to 200 characters.")
        return text

    def choice(self, known: Collection[str]) -> str:
        for each in known:
            if fold_key(each) == fold_key(self.text()):
                return each
        raise self.mistake(f"{self.key} cannot be '{self.text()}'.{suggest(self.text(), known)}")

    def truth(self) -> bool:
        if fold(self.text()) not in _TRUTH:
            raise self.mistake(f"{self.key} must be true or false, not '{self.text()}'.")
        return _TRUTH[fold(self.text())]

    def whole(self, least: int | None = None, most: int | None = None) -> int:
        number = self.number(whole=True)
        if number is None or number % 1 != 0:
            raise self.mistake(f"{self.key} must be a whole number, not '{self.text()}'.")
        if least is not None and most is not None and not least <= number <= most:
            raise self.mistake(f"{self.key} must be from {least} to {most:,}, not {self.text()}.")
        return int(number)

    def decimal(self) -> float:
        number = self.number(whole=False)
        if number is None:
            raise self.mistake(f"{self.key} must be a number, not '{self.text()}'.")
        return float(number)

    def items(self) -> list["Value"]:
        """A list's values. A single value is a list of one."""
        if not self.is_list:
            return [self]
        nodes = self.node.value
        for left, right in pairwise(nodes):
            if _split_by_comma(left, right):
                raise replace(self, node=left).mistake(
                    f"In a list, {left.value},{right.value} can be one number or two. Write one "
                    "as 1000 or 0.5, or put a space after the comma between two."
                )
        return [replace(self, node=node) for node in nodes]

    def pairs(self) -> list[tuple["Value", "Value"]]:
        """A mapping's keys and values. A repeated key is a mistake, except after a `<<` merge."""
        if not self.is_mapping:
            said = f", not '{self.text()[:60]}'" if not self.is_list else ", not a list"
            raise self.mistake(f"{self.key} must hold `key: value` pairs{said}.")
        merged: dict[str, tuple[Value, Value]] = {}
        own: dict[str, tuple[Value, Value]] = {}
        for key_node, node in _rejoined(self.node.value):
            key = replace(self, node=key_node, key="A key")
            value = replace(self, node=node, key=key.text())
            if value.key == "<<":
                for source in reversed(value.items()):
                    merged |= {fold_key(pair[0].text()): pair for pair in source.pairs()}
            elif (first := own.setdefault(fold_key(value.key), (key, value))[0]) is not key:
                line = f", first on line {first.node.start_mark.line + 1}" if self.has_lines else ""
                raise key.mistake(f"'{value.key}' is given twice{line}.")
        return list((merged | own).values())

    def mapping(self, known: Collection[str], keep_empty: bool = False) -> dict[str, "Value"]:
        """A mapping by the known keys' own spelling. A key with no value counts as left out."""
        spelling = {fold_key(key): key for key in known}
        found = {}
        for key, value in self.pairs():
            if fold_key(value.key) not in spelling:
                hint = " Put a space after the colon." if ":" in value.key else None
                raise key.mistake(f"Unknown key '{value.key}'.{hint or suggest(value.key, known)}")
            if keep_empty or not value.is_empty:
                found[spelling[fold_key(value.key)]] = value
        return found

    @property
    def is_bare(self) -> bool:
        """Whether it is a single value without quotes."""
        return _is_bare(self.node)

    def number(self, whole: bool) -> int | float | None:
        """The number, if it is one. `whole` settles 1.500 as fifteen hundred."""
        if isinstance(self.node, ScriptNode) and type(self.node.data) in (int, float):
            return cast(float, self.node.data)
        try:
            return read_number(self.text(), whole)
        except Ambiguous as error:
            raise self.mistake(f"{self.key}: {error}") from None


def _is_bare(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style


def _are_adjacent_digits(left: yaml.Node, right: yaml.Node) -> bool:
    """Whether two bare values are digits with only a comma between them."""
    return bool(
        _is_bare(left)
        and _is_bare(right)
        and left.end_mark
        and right.start_mark.index == left.end_mark.index + 1
        and re.fullmatch(r"[-+]?\d[\d.,]*", left.value)
        and re.fullmatch(r"\d[\d.]*", right.value)
    )


def _split_by_comma(left: yaml.Node, right: yaml.Node) -> bool:
    """Whether `1,000` or `0,5` in a list may be one number. `[300,400]` is plainly two."""
    if (
        not _are_adjacent_digits(left, right)
        or not (left.value.lstrip("-+") + right.value).isdigit()
    ):
        return False
    digits = left.value.lstrip("-+")
    thousands = len(digits) <= 2 and len(right.value) == 3
    return bool(digits == "0" or thousands or re.fullmatch(r"0\d+", right.value))


def _rejoined(pairs: list[tuple[yaml.Node, yaml.Node]]) -> list[tuple[yaml.Node, yaml.Node]]:
    """To YAML, `{entry: 1,000}` is an entry of 1 and a key called 000. Nobody means that."""
    joined: list[tuple[yaml.Node, yaml.Node]] = []
    for key, value in pairs:
        if joined and value.value == "" and _are_adjacent_digits(left := joined[-1][1], key):
            whole = yaml.ScalarNode("", f"{left.value},{key.value}", left.start_mark, key.end_mark)
            joined[-1] = (joined[-1][0], whole)
        else:
            joined.append((key, value))
    return joined


class ScriptNode(yaml.ScalarNode):
    """A single value from a script: the object itself, beside its text."""

    def __init__(self, data: object) -> None:
        super().__init__("", "" if data is None else str(data), style='"' * isinstance(data, str))
        self.data = data


def _node_of(data: Any) -> yaml.Node:
    data = data.tolist() if hasattr(data, "tolist") else data  # NumPy's arrays and numbers.
    if isinstance(data, Mapping):
        return yaml.MappingNode("", [(_node_of(key), _node_of(data[key])) for key in data])
    if isinstance(data, list | tuple | range):
        return yaml.SequenceNode("tuple" * isinstance(data, tuple), list(map(_node_of, data)))
    if isinstance(data, type) or (not isinstance(data, str) and str(data).startswith("<")):
        raise InputError(
            f"{data!r} cannot stand in a tournament's settings. Give a bot by its name, and "
            "parameters as numbers, text, lists, tuples or dicts."
        )
    return ScriptNode(os.fspath(data) if isinstance(data, os.PathLike) else data)
