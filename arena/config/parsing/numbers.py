"""Numbers as people write them. In Denmark 10.000 is ten thousand and 0,5 is a half."""

import re

_SPACES = "_ '’\u00a0\u2009\u202f"
_GROUPED = re.compile(rf"[-+]?[1-9]\d{{0,2}}([.,{_SPACES}])\d{{3}}(\1\d{{3}})*", re.ASCII)
_PLAIN = re.compile(r"[-+]?\d+(_\d+)*", re.ASCII)
_DECIMAL = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,3})?", re.ASCII)


class Ambiguous(ValueError):
    """The text is a number in more than one way. The message says which."""


def read_number(text: str, whole: bool) -> int | float | None:
    """The number, or None if the text is none. `whole` settles 1.500 as fifteen hundred."""
    text = text.strip().replace("\u2212", "-")
    if len(text) > 60:
        return None
    if _PLAIN.fullmatch(text):
        return int(text)
    if grouped := _GROUPED.fullmatch(text):
        number = int(text.replace(grouped[1], ""))
        if not whole and grouped[1] in ".," and not grouped[2]:
            either = f"{text} can mean {number} or {number / 1000:g}"
            raise Ambiguous(f"{either}. Write {number} or {_unambiguous(text)}.")
        return number
    if _DECIMAL.fullmatch(text):
        return float(text.replace(",", "."))
    # Both marks, as in 10.000,00 and 10,000.00.
    if (both := re.fullmatch(r"(.+)([.,])([0-9]+)", text)) and (
        (grouped := _GROUPED.fullmatch(both[1])) and grouped[1] != both[2]
    ):
        return float(f"{both[1].replace(grouped[1], '')}.{both[3]}")
    return None


def _unambiguous(text: str) -> str:
    """The smaller reading, written so that it has only one."""
    decimal = text.replace(",", ".")
    return decimal.rstrip("0").rstrip(".") if decimal.endswith("0") else decimal + "0"
