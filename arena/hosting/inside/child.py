"""The life of a Python bot's process: one order, then positions until the referee ends it.

A request is a length and that many bytes, which come by the pipe unless the request `is_mapped`.
"""

import faulthandler
import json
import mmap
import os
import signal
import struct
import sys
from io import BufferedReader, FileIO
from typing import Any, BinaryIO

from arena.game.rules import Rules
from arena.hosting.inside.serving import reply_of, take_order

LENGTH = struct.Struct("<I")
MARKER = struct.Struct("=i")
"""The marker file begins with the game being decided. After a deadly signal, the stack follows."""
REQUEST_AT = 8192
"""A request that `is_mapped` begins at this place in the marker file."""


class Interrupt(KeyboardInterrupt):
    """Raised at SIGINT. A bot may catch it, as in any Python, and is not blamed if it does not."""


def is_mapped(length: int, file_bytes: int) -> bool:
    """Whether a request of this length is passed in the mapped marker file, and not by the pipe.

    That is faster for a long request, but it must fit in the file's `file_bytes`.
    """
    return 8192 < length <= file_bytes - REQUEST_AT


def main() -> None:
    """Serve the referee from a new interpreter, where there is no fork server."""
    prepare()
    with FileIO(sys.argv[2], "a+") as marker:
        _listen_for_stack_request(marker)
        serve(Rules(**json.loads(sys.argv[1])), marker.fileno())
        os._exit(0)


def request_stack(pid: int, marker_path: str) -> None:
    """Have a process that runs `main` write its stack to its marker file, and die."""
    if sys.platform == "win32":
        import ctypes

        event = _stack_event(marker_path)
        ctypes.windll.kernel32.SetEvent(event)
        ctypes.windll.kernel32.CloseHandle(event)
    else:
        os.kill(pid, signal.SIGUSR2)


def _listen_for_stack_request(marker: FileIO) -> None:
    """Arrange that this process writes its stack to `marker` and dies at `request_stack`.

    No Python code answers the request, since the bot may be stuck in C and hold the GIL.
    """
    if sys.platform == "win32":
        import ctypes
        from ctypes.wintypes import DWORD, HANDLE, LPVOID

        # No signal can be sent to another process, so a thread of Windows' own waits for an event
        # and then calls C's `raise(SIGABRT)`.
        raise_signal = getattr(ctypes.CDLL("ucrtbase"), "raise")
        event = _stack_event(marker.name)
        forever = DWORD(0xFFFFFFFF)
        once = DWORD(8)
        register = ctypes.WinDLL("kernel32").RegisterWaitForSingleObject
        register(ctypes.byref(HANDLE()), event, raise_signal, LPVOID(signal.SIGABRT), forever, once)
    else:  # At SIGABRT, macOS would tell the user that Python quit unexpectedly.
        faulthandler.register(signal.SIGUSR2, marker, all_threads=False, chain=True)


if sys.platform == "win32":

    def _stack_event(marker_path: str) -> object:
        """Return the Windows event that asks the process with this marker file for its stack.

        The referee and the bot both call this, and the first to do so creates the event.
        """
        import ctypes
        from ctypes.wintypes import HANDLE

        create = ctypes.WinDLL("kernel32").CreateEventW
        create.restype = HANDLE
        return HANDLE(create(None, True, False, f"arena-{marker_path.rpartition(os.sep)[2]}"))


def prepare() -> None:
    """Do the setup that is the same for every bot, and so can be done before forking."""
    signal.signal(signal.SIGINT, _interrupt)
    sys.stdout = sys.stderr = os.fdopen(
        2, "w", buffering=1, encoding="utf-8", errors="backslashreplace", closefd=False
    )


def serve(rules: Rules, marker_file: int) -> None:
    """Answer the referee until it has no more requests. At SIGINT, exit as a shell reports it."""
    try:
        _serve(rules, marker_file)
    except Interrupt:
        os._exit(128 + signal.SIGINT)


def _interrupt(number: int, frame: object) -> None:
    raise Interrupt


def _raise_if_interrupted(error: BaseException) -> None:
    if isinstance(error, Interrupt):
        raise error


def _serve(rules: Rules, marker_file: int) -> None:
    """Load the bot that the first request names, then answer each request on standard input."""
    # Move the protocol out of the way: `input` finds nothing, and all output goes to the log.
    requests = BufferedReader(FileIO(os.dup(0), "r"))
    replies = FileIO(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    mapped = mmap.mmap(marker_file, 0)
    marker: Any = memoryview(mapped)[: MARKER.size].cast("i")
    # On Windows, the thread that answers `request_stack` is not the bot's.
    faulthandler.enable(marker_file, all_threads=sys.platform == "win32")
    answerer, notes = take_order(_read(requests, mapped), rules, _raise_if_interrupted, marker)
    _reply(replies, b"", notes)
    while answerer and (request := _read(requests, mapped)):
        codes, forfeits = answerer.answer(request)
        _reply(replies, codes, forfeits)


def _read(requests: BinaryIO, mapped: mmap.mmap) -> bytes:
    """Read the next request: its length from the pipe, its bytes from there or from `mapped`."""
    length = int.from_bytes(requests.read(LENGTH.size), "little")
    if is_mapped(length, len(mapped)):
        return mapped[REQUEST_AT : REQUEST_AT + length]
    return requests.read(length)


def _reply(replies: FileIO, codes: bytes, notes: object) -> None:
    """Flush what the bot has printed, then send the referee the moves in `codes` and the notes."""
    try:  # noqa: SIM105 (`suppress` would cost every message two calls.)
        sys.stdout.flush()
    except Exception:  # The bot may have closed or replaced it.
        pass
    unsent = reply_of(codes, notes)
    while unsent:
        unsent = unsent[replies.write(unsent) :]
