"""What a Python bot is sent, and what it answers, wherever it runs apart from the referee.

First comes an order, then positions. A reply is `REPLY`, the moves, then notes as JSON.
Orders are pickled, since the referee is trusted; nothing that travels the other way is.
"""

import json
import os
import pickle
import struct
import sys
from collections.abc import Callable, MutableSequence
from contextlib import ExitStack
from dataclasses import replace

from arena.game.entrant import PlayOrder
from arena.game.rules import Rules
from arena.hosting.inside.answering import Answerer, loading_fault
from arena.hosting.inside.closed_book import closed_book
from arena.hosting.inside.loading import Workspace
from arena.hosting.inside.seeding import seed_globals

REPLY = struct.Struct("<8sII")
MAGIC = b"\xffarena\x00\x01"

_FOR_GOOD = ExitStack()


def take_order(
    request: bytes,
    rules: Rules,
    raise_if_interrupted: Callable[[BaseException], None],
    marker: MutableSequence[int],
) -> tuple[Answerer | None, object]:
    """Load the bot that an order names, or else list the bots of its source.

    Returns the bot, if it is to play and has loaded, and the notes for the reply.
    """
    location, folder, bytecode, fields, plugins = pickle.loads(request)
    if plugins is not None:
        _FOR_GOOD.enter_context(closed_book(plugins))
    order = PlayOrder(*fields) if fields else None
    seed_globals(order.seed if order else "")
    workspace = Workspace(os.fsdecode(location), os.fsdecode(folder), bytecode)
    workspace.enter()
    try:
        if order:
            return Answerer(order, rules, workspace, raise_if_interrupted, marker), None
        bots = workspace.described()
        if "numpy" in sys.modules:
            bots = [replace(bot, preload_numpy=True) for bot in bots]
        return None, {"bots": bots}
    except BaseException as error:
        raise_if_interrupted(error)
        return None, {"failed": loading_fault(error, workspace.folder)}


def reply_of(codes: bytes, notes: object) -> bytes:
    """Return a reply as it is sent: its header, the moves in `codes`, and any notes as JSON."""
    text = json.dumps(notes, default=vars).encode() if notes else b""
    return REPLY.pack(MAGIC, len(codes), len(text)) + codes + text
