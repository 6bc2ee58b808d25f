"""The code that Arena writes: a first bot, and the `__init__.py` of an imported submission."""

import ast
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

_PLACE = "MAIN, HOME"


def first_bot(name: str) -> str:
    text = Path(__file__).with_name("first_bot.py.txt").read_text(encoding="utf-8")
    return text.replace("NAME", name)


def starter_for(main: str, home: str) -> bytes:
    """`main` is the file with the bot, and `home` the folder that its author ran it in."""
    text = _text(is_notebook=not main.endswith(".py"))
    return text.replace(_PLACE, f"{main!a}, {home!a}").encode()


def main_of_starter(code: bytes) -> str:
    """Empty if it is no starter."""
    string = r"""(?:'(?:[^'\\\n]|\\.)*'|"[^"\n]*")"""
    for is_notebook in (False, True):
        before, after = map(re.escape, _text(is_notebook).split(_PLACE))
        found = re.fullmatch(f"{before}({string}), {string}{after}", code.decode(errors="replace"))
        with suppress(SyntaxError, ValueError):
            if found:
                return str(ast.literal_eval(found[1]))
    return ""


def is_starter(code: bytes) -> bool:
    return bool(main_of_starter(code))


def authors_bytes(code: bytes) -> int:
    """How much of an `__init__.py` its author chose. Of a starter, that is only the two paths."""
    main = main_of_starter(code)
    if not main:
        return len(code)
    return max(len(code) - len(starter_for(main, "")), 0) + len(main)


@cache
def _text(is_notebook: bool) -> str:
    """Stored code has these texts, so they stay as they are."""
    name = "notebook_starter.py.txt" if is_notebook else "starter.py.txt"
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
