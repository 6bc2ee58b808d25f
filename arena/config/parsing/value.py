"""A `Value` is a part of a YAML file. It knows its line, and can be read as the wanted type."""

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
_CURLY_QUOTES = ("“”", "‘’", "””", "„“")


@dataclass(frozen=True)
class Value:
    node: yaml.Node
    label: str
    """This is what messages call the file, flag or argument that the value comes from."""
    key: str = "The file"
    """This is what messages call the value itself, which is usually the key that it is under."""
    has_lines: bool = True

    @classmethod
    def of(cls, data: Any, label: str) -> "Value":
        """Wrap a flag or a function's argument, so that it is read just as a file's values are."""
        return cls(_node_of(data), label, label, has_lines=False)

    @classmethod
    def of_text(cls, text: str, key: str) -> "Value":
        """Read a value back from the line that `as_text` made of it."""
        node = cast(yaml.Node, yaml.compose(text, yaml.SafeLoader))
        return cls(node, key, key, has_lines=False)

    def as_text(self) -> str:
        """Write the value as one line of YAML, which is read just as the value is."""
        if self.is_list:
            items = [item.as_text() for item in self.items()]
            return "[" + ", ".join(items) + "]"
        if self.is_mapping:
            pairs = [f"{key.as_text()}: {value.as_text()}" for key, value in self.pairs()]
            return "{" + ", ".join(pairs) + "}"
        if self.is_bare and re.fullmatch(r"[\w.+-]+", self.text()):
            return self.text()
        return json.dumps(self.text(), ensure_ascii=False)

    def mistake(self, cause: str) -> InputError:
        """Make an error that says where the value was written, and what is wrong with it."""
        place = self.label.removesuffix("=")
        if self.has_lines:
            return InputError(f"{place}, line {self.node.start_mark.line + 1}: {cause}")
        if cause.startswith(f"{self.label} "):
            return InputError(cause)
        return InputError(f"{place}: {cause}")

    @contextmanager
    def blamed(self, parts: dict[str, "Value"] | None = None) -> Iterator[None]:
        """Put this value's line on an `InputError` that is raised within the block.

        An error whose `key` is one of `parts` gets the line of that part instead.
        """
        try:
            yield
        except InputError as error:
            culprit = parts.get(error.key or "", self) if parts else self
            raise culprit.mistake(str(error)) from None

    @property
    def is_list(self) -> bool:
        return isinstance(self.node, yaml.SequenceNode)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    @property
    def is_empty(self) -> bool:
        """Whether nothing is written here, or only YAML's null."""
        return self.is_bare and self.node.value in ("", "~", "null", "Null", "NULL")

    def text(self) -> str:
        """Return a single value's text, without any curly quotes around it."""
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.mistake(f"{self.key} must be a single value, not a list or a mapping.")
        text = unicodedata.normalize("NFC", self.node.value).strip()
        ends = text[:1] + text[-1:]
        if self.is_bare and ends in _CURLY_QUOTES:
            return text[1:-1]
        return text

    def all_text(self) -> str:
        """Return the text of every single value within this one, each on a line of its own."""
        if isinstance(self.node, yaml.ScalarNode):
            return self.text()
        nodes = self.node.value if self.is_list else [node for _, node in self.node.value]
        return "\n".join(replace(self, node=node).all_text() for node in nodes)

    def name(self) -> str:
        """Return the text, which must have 1 to 200 characters."""
        text = self.text()
        if not 0 < len(text) <= 200:
            raise self.mistake(f"{self.key} must be text of 1 to 200 characters.")
        return text

    def choice(self, known: Collection[str]) -> str:
        """Return the one of the `known` words that the value means, in that word's spelling."""
        for word in known:
            if fold_key(word) == fold_key(self.text()):
                return word
        raise self.mistake(f"{self.key} cannot be '{self.text()}'.{suggest(self.text(), known)}")

    def truth(self) -> bool:
        """Read the value as true or false. Words such as yes, off and ja count too."""
        if fold(self.text()) not in _TRUTH:
            raise self.mistake(f"{self.key} must be true or false, not '{self.text()}'.")
        return _TRUTH[fold(self.text())]

    def whole(self, least: int | None = None, most: int | None = None) -> int:
        """Read a whole number. Its range is only checked if both ends are given."""
        number = self.number(whole=True)
        if number is None or number % 1 != 0:
            raise self.mistake(f"{self.key} must be a whole number, not '{self.text()}'.")
        if least is not None and most is not None and not least <= number <= most:
            raise self.mistake(f"{self.key} must be from {least} to {most:,}, not {self.text()}.")
        return int(number)

    def decimal(self) -> float:
        """Read a number that may have decimals. Raises `InputError` if the value is no number."""
        number = self.number(whole=False)
        if number is None:
            raise self.mistake(f"{self.key} must be a number, not '{self.text()}'.")
        return float(number)

    def items(self) -> list["Value"]:
        """Return a list's values. Any other value counts as a list of one."""
        if not self.is_list:
            return [self]
        nodes = self.node.value
        for left, right in pairwise(nodes):
            if _may_be_one_number(left, right):
                raise replace(self, node=left).mistake(
                    f"In a list, {left.value},{right.value} can be one number or two. Write one "
                    "as 1000 or 0.5, or put a space after the comma between two."
                )
        return [replace(self, node=node) for node in nodes]

    def pairs(self) -> list[tuple["Value", "Value"]]:
        """Return a mapping's keys and values.

        A repeated key is a mistake, but a key may replace one that a `<<` merge brings in.
        """
        if not self.is_mapping:
            instead = "a list" if self.is_list else f"'{self.text()[:60]}'"
            raise self.mistake(f"{self.key} must hold `key: value` pairs, not {instead}.")
        merged: dict[str, tuple[Value, Value]] = {}
        written: dict[str, tuple[Value, Value]] = {}
        for key_node, node in _rejoin_numbers(self.node.value):
            key = replace(self, node=key_node, key="A key")
            value = replace(self, node=node, key=key.text())
            if value.key == "<<":
                for source in reversed(value.items()):
                    merged |= {fold_key(pair[0].text()): pair for pair in source.pairs()}
                continue
            folded = fold_key(value.key)
            if folded in written:
                first, _ = written[folded]
                line = f", first on line {first.node.start_mark.line + 1}" if self.has_lines else ""
                raise key.mistake(f"'{value.key}' is given twice{line}.")
            written[folded] = (key, value)
        return list((merged | written).values())

    def mapping(self, known: Collection[str], keep_empty: bool = False) -> dict[str, "Value"]:
        """Return a mapping's values by key, with each key spelt as it is in `known`.

        An unknown key is a mistake. A key with no value is left out, unless `keep_empty` is set.
        """
        spelling = {fold_key(key): key for key in known}
        values = {}
        for key, value in self.pairs():
            if fold_key(value.key) not in spelling:
                if ":" in value.key:
                    raise key.mistake(f"Unknown key '{value.key}'. Put a space after the colon.")
                raise key.mistake(f"Unknown key '{value.key}'.{suggest(value.key, known)}")
            if keep_empty or not value.is_empty:
                values[spelling[fold_key(value.key)]] = value
        return values

    @property
    def is_bare(self) -> bool:
        """Whether it is a single value without quotes."""
        return _is_bare(self.node)

    def number(self, whole: bool) -> int | float | None:
        """Return the value as a number, or None if it is not one. With `whole`, 1.500 is 1500."""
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


def _may_be_one_number(left: yaml.Node, right: yaml.Node) -> bool:
    """Whether `1,000` or `0,5` in a list may be one number. `[300,400]` is plainly two."""
    if not _are_adjacent_digits(left, right):
        return False
    before = left.value.lstrip("-+")
    after = right.value
    if not (before + after).isdigit():
        return False
    looks_like_thousands = len(before) <= 2 and len(after) == 3
    has_leading_zero = bool(re.fullmatch(r"0\d+", after))
    return before == "0" or looks_like_thousands or has_leading_zero


def _rejoin_numbers(pairs: list[tuple[yaml.Node, yaml.Node]]) -> list[tuple[yaml.Node, yaml.Node]]:
    """Put together the numbers that YAML has split at a comma.

    To YAML, `{entry: 1,000}` is an entry of 1 and a key called 000. Nobody means that.
    """
    joined: list[tuple[yaml.Node, yaml.Node]] = []
    for key, value in pairs:
        if joined and value.value == "":
            last_key, last_value = joined[-1]
            if _are_adjacent_digits(last_value, key):
                text = f"{last_value.value},{key.value}"
                number = yaml.ScalarNode("", text, last_value.start_mark, key.end_mark)
                joined[-1] = (last_key, number)
                continue
        joined.append((key, value))
    return joined


class ScriptNode(yaml.ScalarNode):
    """This node is a single value from a script. It keeps the object itself beside its text."""

    def __init__(self, data: object) -> None:
        text = "" if data is None else str(data)
        quotes = '"' if isinstance(data, str) else ""
        super().__init__("", text, style=quotes)
        self.data = data


def _node_of(data: Any) -> yaml.Node:
    """Turn a script's value into YAML nodes."""
    if hasattr(data, "tolist"):  # NumPy's arrays and numbers have this method.
        data = data.tolist()
    if isinstance(data, Mapping):
        return yaml.MappingNode("", [(_node_of(key), _node_of(data[key])) for key in data])
    if isinstance(data, list | tuple | range):
        tag = "tuple" if isinstance(data, tuple) else ""
        return yaml.SequenceNode(tag, list(map(_node_of, data)))
    if isinstance(data, type) or (not isinstance(data, str) and str(data).startswith("<")):
        raise InputError(
            f"{data!r} cannot stand in a tournament's settings. Give a bot by its name, and "
            "parameters as numbers, text, lists, tuples or dicts."
        )
    if isinstance(data, os.PathLike):
        data = os.fspath(data)
    return ScriptNode(data)
