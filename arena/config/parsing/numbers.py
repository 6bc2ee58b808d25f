"""This module reads numbers as people write them.

In Denmark, 10.000 is ten thousand and 0,5 is a half.
"""

import re

_SPACES = "_ '’\u00a0\u2009\u202f"
_GROUPED = re.compile(rf"[-+]?[1-9]\d{{0,2}}([.,{_SPACES}])\d{{3}}(\1\d{{3}})*", re.ASCII)
_PLAIN = re.compile(r"[-+]?\d+(_\d+)*", re.ASCII)
_DECIMAL = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,3})?", re.ASCII)


class Ambiguous(ValueError):
    """The text is a number in more than one way. The message says which."""


def read_number(text: str, whole: bool) -> int | float | None:
    """Return the number that a text means, or None if it is no number.

    A text such as 1.500 is fifteen hundred if a `whole` number is wanted. Otherwise it raises
    `Ambiguous`.
    """
    text = text.strip().replace("\u2212", "-")
    if len(text) > 60:
        return None
    if _PLAIN.fullmatch(text):
        return int(text)
    if grouped := _GROUPED.fullmatch(text):
        separator, later_groups = grouped.groups()
        number = int(text.replace(separator, ""))
        if not whole and separator in ".," and not later_groups:
            either = f"{text} can mean {number} or {number / 1000:g}"
            raise Ambiguous(f"{either}. Write {number} or {_unambiguous(text)}.")
        return number
    if _DECIMAL.fullmatch(text):
        return float(text.replace(",", "."))
    return _read_with_both_marks(text)


def _read_with_both_marks(text: str) -> float | None:
    """Read a number that has both thousands and decimals, such as 10.000,00 or 10,000.00."""
    parts = re.fullmatch(r"(.+)([.,])([0-9]+)", text)
    if not parts:
        return None
    whole_part, decimal_mark, decimals = parts.groups()
    grouped = _GROUPED.fullmatch(whole_part)
    if not grouped or grouped[1] == decimal_mark:
        return None
    digits = whole_part.replace(grouped[1], "")
    return float(f"{digits}.{decimals}")


def _unambiguous(text: str) -> str:
    """Write a text such as 1.500 so that it can only be read as a decimal number."""
    decimal = text.replace(",", ".")
    if decimal.endswith("0"):
        return decimal.rstrip("0").rstrip(".")
    return decimal + "0"
