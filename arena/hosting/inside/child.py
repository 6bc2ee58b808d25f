"""The life of a Python bot's process: one order, then positions until the referee ends it.

A request is a length and that many bytes. A reply is `REPLY`, the moves, then notes as JSON.
Orders are pickled, since the referee is trusted; nothing that travels the other way is.
"""

import faulthandler
import json
import mmap
import os
import pickle
import struct
import sys
from contextlib import suppress
from dataclasses import asdict
from typing import Any, BinaryIO

from arena.hosting.inside.answering import Answerer, loading_fault
from arena.hosting.inside.loading import Workspace, describe
from arena.hosting.inside.pinning import Pin
from arena.hosting.inside.seeding import seed_globals

LENGTH = struct.Struct("<I")
REPLY = struct.Struct("<8sII")
MAGIC = b"\xffarena\x00\x01"
MARKER = struct.Struct("=i")
"""The head of the marker file. If the process dies of a signal, its stack is written after it."""


def main() -> None:
    """In a new interpreter, where there is no warden to fork from."""
    serve(os.open(sys.argv[1], os.O_RDWR | os.O_APPEND))
    os._exit(0)


def serve(marker_file: int) -> None:
    requests, replies = _take_over_stdio()
    marker: Any = memoryview(mmap.mmap(marker_file, MARKER.size)).cast("i")
    faulthandler.enable(marker_file, all_threads=False)
    source, folder, seating = pickle.loads(_read(requests))
    seed_globals(seating.seed if seating else "")
    workspace = Workspace(source, folder)
    workspace.enter()
    try:
        if seating is None:
            bots = [describe(bot) for bot in workspace.bots()]
            _reply(replies, b"", {"bots": bots, "numpy": "numpy" in sys.modules})
            return
        answerer = Answerer(seating, workspace, marker)
    except BaseException as error:
        _reply(replies, b"", {"failed": asdict(loading_fault(error, folder))})
        return
    _reply(replies, b"", None)
    beside_referee = Pin(seating.core)
    while True:
        with beside_referee:
            positions = _read(requests)
        if not positions:
            return
        codes, forfeits = answerer.answer(memoryview(positions))
        _reply(replies, codes, [(vars(fault), games) for fault, games in forfeits])


def _take_over_stdio() -> tuple[BinaryIO, BinaryIO]:
    """Move the protocol out of the way: `input` finds nothing, and `print` goes to the log."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr = os.fdopen(
        2, "w", buffering=1, encoding="utf-8", errors="backslashreplace", closefd=False
    )
    return requests, replies


def _read(requests: BinaryIO) -> bytes:
    head = requests.read(LENGTH.size)
    return requests.read(LENGTH.unpack(head)[0]) if head else b""


def _reply(replies: BinaryIO, codes: bytes, notes: object) -> None:
    with suppress(Exception):  # The bot may have closed or replaced it.
        sys.stdout.flush()
    text = json.dumps(notes).encode() if notes else b""
    replies.write(REPLY.pack(MAGIC, len(codes), len(text)) + codes + text)
    replies.flush()
