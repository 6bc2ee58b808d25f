"""Arena writes two kinds of code: a first bot, and the starter of an imported submission.

The starter is the `__init__.py` that runs the file with the bot.
"""

import ast
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

_PLACEHOLDER = "MAIN, HOME"


def first_bot(name: str) -> str:
    """Return the code of a beginner's first bot, whose class has this name."""
    text = Path(__file__).with_name("first_bot.py.txt").read_text(encoding="utf-8")
    return text.replace("NAME", name)


def starter_for(main: str, home: str) -> bytes:
    """Return an imported submission's starter, which is the `__init__.py` that runs its bot.

    `main` is the file with the bot, and `home` the folder that its author ran it in.
    """
    text = _template(is_notebook=not main.endswith(".py"))
    return text.replace(_PLACEHOLDER, f"{main!a}, {home!a}").encode()


def main_of_starter(code: bytes) -> str:
    """Return the path of the file that a starter runs, or "" if the code is no starter."""
    string = r"""(?:'(?:[^'\\\n]|\\.)*'|"[^"\n]*")"""
    for is_notebook in (False, True):
        before, after = map(re.escape, _template(is_notebook).split(_PLACEHOLDER))
        match = re.fullmatch(f"{before}({string}), {string}{after}", code.decode(errors="replace"))
        if match:
            with suppress(SyntaxError, ValueError):
                return str(ast.literal_eval(match[1]))
    return ""


def is_starter(code: bytes) -> bool:
    """Whether some code is the `__init__.py` that an import writes to run a submission's bot."""
    return bool(main_of_starter(code))


def authors_bytes(code: bytes) -> int:
    """Count the bytes of an `__init__.py` that its author chose: in a starter, only two paths."""
    main = main_of_starter(code)
    if not main:
        return len(code)
    home_bytes = max(len(code) - len(starter_for(main, "")), 0)
    return home_bytes + len(main)


@cache
def _template(is_notebook: bool) -> str:
    """Read a starter's template. Stored code has these texts, so they must stay as they are."""
    name = "notebook_starter.py.txt" if is_notebook else "starter.py.txt"
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
