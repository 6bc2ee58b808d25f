"""Hints for the mistakes that everyone makes at first. Most of them give the line to write."""

import sys
from difflib import get_close_matches

from arena.game.bot import Offer, View
from arena.game.scoring import Keep

_FROM_ARENA = ("Bot", "Move", "View", "Offer", "Keep", "Event", "Rules")


def hint_for(error: BaseException) -> str:
    """Return a hint to follow the error's own message, or "" if there is none."""
    if type(error) is NameError:
        return _hint_for_name(str(error.name))
    if type(error) is AttributeError:
        return _hint_for_attribute(error.obj, str(error.name))
    if type(error) is EOFError:
        return ". A bot has no keyboard: all that it knows is in `view`"
    return ""


def _hint_for_name(name: str) -> str:
    """Return a hint on what to write for a name that is not defined, or "" if there is none."""
    if name in _FROM_ARENA:
        return f". Write `from arena import {name}` at the top"
    if name in sys.stdlib_module_names or name == "arena":
        return f". Write `import {name}` at the top"
    if name in ("true", "false"):
        return f". Write `{name.title()}`"
    if name in View.__slots__:
        return f". Write `view.{name}`"
    return ""


def _hint_for_attribute(owner: object, name: str) -> str:
    """Return a hint for an attribute that a position, a keep or a tuple of keeps lacks, or ""."""
    if isinstance(owner, View | Offer | Keep):
        public = [attribute for attribute in dir(owner) if not attribute.startswith("_")]
        known = [attribute for attribute in public if attribute != "of"]
        if near := get_close_matches(name, known, 1):
            return f". Write `.{near[0]}`"
        return f". It has {', '.join(known)}"
    if type(owner) is tuple and owner and isinstance(owner[0], Keep):
        return f". Choose one keep first, as in `view.keeps[0].{name}`"
    return ""
