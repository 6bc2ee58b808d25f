"""For the mistakes that everyone makes at first: the line to write."""

import sys
from difflib import get_close_matches
from typing import Any

from arena.game.bot import View
from arena.game.scoring import Keep

_FROM_ARENA = ("Bot", "Move", "View", "Keep", "Event", "Rules")


def hint_for(error: BaseException) -> str:
    """It follows the error's own message."""
    name = str(getattr(error, "name", ""))
    if type(error) is NameError and name in _FROM_ARENA:
        return f". Write `from arena import {name}` at the top"
    if type(error) is NameError and (name in sys.stdlib_module_names or name == "arena"):
        return f". Write `import {name}` at the top"
    if type(error) is NameError and name in ("true", "false"):
        return f". Write `{name.title()}`"
    if type(error) is NameError and name in View.__slots__:
        return f". Write `view.{name}`"
    if type(error) is EOFError:
        return ". A bot has no keyboard: all that it knows is in `view`"
    owner: Any = getattr(error, "obj", None) if type(error) is AttributeError else None
    if isinstance(owner, View | Keep):
        known = [each for each in dir(owner) if each[0] != "_" and each != "of"]
        near = get_close_matches(name, known, 1)
        return f". Write `.{near[0]}`" if near else f". It has {', '.join(known)}"
    if type(owner) is tuple and owner and isinstance(owner[0], Keep):
        return f". Choose one keep first, as in `view.keeps[0].{name}`"
    return ""
